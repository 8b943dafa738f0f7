"""Jinja templates and styles for the HTML and PDF reports."""
