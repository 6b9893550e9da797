"""Checks that take refits or a choice from the user, and so run only on request."""
