"""Turns stored cells and text into numbers, dates and category codes."""
