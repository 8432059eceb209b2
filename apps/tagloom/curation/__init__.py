"""Changes to many images or tags at once, each of which can be undone; the bin; duplicates."""
