"""Each library's trees as a `Forest`."""
