"""Times shrinkpath against its peers: `uv run python -m benchmarks --help`."""
