"""Parse Java text into measured units, without I/O or models."""
