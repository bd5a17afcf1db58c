"""Match files and units between two versions."""
