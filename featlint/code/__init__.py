"""Reads training scripts and notebooks without running them."""
