"""The public functions of the exact methods."""
