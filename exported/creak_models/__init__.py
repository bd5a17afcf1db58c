"""Holds the default bundle, which only `creak-train export` writes."""
