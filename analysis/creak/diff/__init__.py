"""What a change adds, worsens and improves."""
