"""Finds the rules, runs them, and assembles the result."""
