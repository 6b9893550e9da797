"""The options that the commands and Python share, and the Python interface."""
