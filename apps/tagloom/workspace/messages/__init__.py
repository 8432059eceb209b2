"""What the workspace can send: the shape of each message, and the service that it calls."""
