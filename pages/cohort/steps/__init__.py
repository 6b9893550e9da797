"""The steps of the question. Each module has a `TITLE`, its `answer` in a line, and `show`."""
