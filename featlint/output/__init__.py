"""Renders a result. Nothing here measures or judges."""
