"""One module for each of the manager's pages. Views only translate; services do the work."""
