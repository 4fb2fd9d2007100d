"""The caller's X as a `Matrix`, and the arguments that go by its rows and columns."""

from shrinkpath.inputs.arguments import by_row, in_task, per_column
from shrinkpath.inputs.cells import is_identifier
from shrinkpath.inputs.frames import Frame, column_names
from shrinkpath.inputs.matrices import as_matrix, is_by_task, predictable, task_matrix

__all__ = [
    "Frame",
    "as_matrix",
    "by_row",
    "column_names",
    "in_task",
    "is_by_task",
    "is_identifier",
    "per_column",
    "predictable",
    "task_matrix",
]
