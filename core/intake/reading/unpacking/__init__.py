"""Workbooks and statistics packages' files as text cells, in a process of its own."""
