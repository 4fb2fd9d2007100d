"""Pictures of results, drawn from plain arrays."""
