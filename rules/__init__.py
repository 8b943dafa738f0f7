"""One file for each rule: its documentation, options and check."""
