"""Utilities with no knowledge of the data sets or models."""
