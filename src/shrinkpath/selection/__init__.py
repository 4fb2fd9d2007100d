"""Choosing lambda and the penalty on held-out rows."""

from shrinkpath.selection.cross_validation import cross_validate
from shrinkpath.selection.curve import CrossValidation

__all__ = ["CrossValidation", "cross_validate"]
