"""The parts of soak.py: random problems, and a judge of their solutions."""
