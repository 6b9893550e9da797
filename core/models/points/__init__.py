"""A card of whole points: its cut-offs, the search for its items, and its estimators."""
