"""From source text to scored units and findings. No file, git or cache access."""
