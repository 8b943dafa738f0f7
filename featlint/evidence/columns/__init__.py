"""What is wrong with columns as such: constant, dominant, redundant or dependent."""
