"""Results as plain text."""

from collections.abc import Iterable, Sequence
from typing import Any

SHOWN = 10  # the most columns of X that a printed result lists


def table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    """The first column aligned left, the others right."""
    cells = [
        header,
        *(
            [f"{cell:.4g}" if isinstance(cell, float) else "" if cell is None else str(cell) for cell in row]
            for row in rows
        ),
    ]
    first, *widths = (max(map(len, column)) for column in zip(*cells, strict=True))
    return "\n".join("  ".join([row[0].ljust(first), *map(str.rjust, row[1:], widths)]) for row in cells)


def unshown(total: int) -> str:
    """The line under a table that lists only the first `SHOWN` of so many."""
    return f"\n... and {total - SHOWN} more" if total > SHOWN else ""
