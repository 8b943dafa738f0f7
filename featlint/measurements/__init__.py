"""What is measured on a dataset, lazily and once. Nothing here judges."""
