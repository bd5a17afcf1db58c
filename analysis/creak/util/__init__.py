"""Utilities with no knowledge of Java or of the models."""
