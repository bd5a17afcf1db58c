"""End-to-end training, from labels to a bundle."""
