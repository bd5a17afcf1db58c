"""Classification and ranking measures."""
