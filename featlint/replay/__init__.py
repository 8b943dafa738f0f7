"""Runs the user's feature code again with the future hidden, and sees which features change."""
