"""Reads and validates featlint.yaml."""
