"""The public label tables and the Java sources that they describe."""
