"""Turns a file or a frame into typed, split and sampled rows."""
