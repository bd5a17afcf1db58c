"""Fit the classifiers of a bundle: one head for each rule and unit kind."""
