"""A linter for machine-learning feature sets."""
