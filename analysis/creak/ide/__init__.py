"""Hovers, code lenses and rule pages, independent of any protocol."""
