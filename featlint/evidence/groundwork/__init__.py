"""What every measurement shares: bins, counts, folds, fits, and the statistics."""
