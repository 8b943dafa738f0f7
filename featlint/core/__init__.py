"""The plain data that every layer shares. Nothing here imports a numeric library."""

VERSION = "0.2.0"
