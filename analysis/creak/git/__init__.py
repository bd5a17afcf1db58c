"""Every git command that Creak runs."""
