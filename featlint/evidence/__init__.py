"""Measurements, made lazily and once. `live.Evidence` is the door to all of them."""
