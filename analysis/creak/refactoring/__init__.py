"""Source edits that fix or suppress a finding."""
