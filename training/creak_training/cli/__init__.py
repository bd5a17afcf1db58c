"""The `creak-train` command."""
