"""The steps from the bytes of a file to typed columns."""
