"""Held-out scores, compared with a size-only baseline."""
