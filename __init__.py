"""Wardlight: validate a model on a table of patients, then rank today's patients by risk."""

__version__ = "0.1.0"
