"""Kinds of X. They know nothing of losses or penalties."""
