"""Feature tables, computed by the code that `creak` serves."""
