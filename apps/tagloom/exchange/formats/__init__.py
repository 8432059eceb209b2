"""One module for each format of labels, with its reader and its writer side by side."""
