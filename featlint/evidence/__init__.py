"""Measurements, made lazily and once."""
