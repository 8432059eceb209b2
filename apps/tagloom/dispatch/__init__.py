"""Who gets which image next, and whose submission counts."""
