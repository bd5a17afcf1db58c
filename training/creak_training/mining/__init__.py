"""Mine defect labels from a repository's fix commits."""
