"""The families of invented cases: leaks, honest look-alikes, and the other rules."""
