"""What a model leans on, and how steadily."""
