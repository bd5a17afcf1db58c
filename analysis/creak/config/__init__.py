"""The schema of `creak.toml`, and how it is found, read and edited."""
