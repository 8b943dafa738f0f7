"""What a selection left out, and what that cost."""
