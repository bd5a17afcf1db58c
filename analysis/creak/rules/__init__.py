"""The rules. Each module has one rule's options, check, advice and documentation."""
