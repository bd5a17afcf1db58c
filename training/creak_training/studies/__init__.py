"""Reproductions of the two studies that Creak builds on."""
