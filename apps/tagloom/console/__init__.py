"""The manager's pages, in the admin."""
