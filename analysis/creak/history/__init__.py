"""File history from git: log, timeline and features, with a disk cache."""
