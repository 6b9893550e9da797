"""Several files, or one long export, as a single table."""
