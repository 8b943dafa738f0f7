"""Each tests for one kind of fault, and returns records. The rules put those into words."""
