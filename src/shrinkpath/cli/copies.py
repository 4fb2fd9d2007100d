"""Features that are the target under another name, unit or coding."""

from collections.abc import Collection

import numpy as np
import polars as pl

ENOUGH_ROWS = 20  # for a match not to be chance, even among a million columns


def copies(X: pl.DataFrame, targets: Collection[pl.Series]) -> list[str]:
    if X.height < ENOUGH_ROWS:
        return []
    return [name for y in targets for name in _candidates(X, y) if _is_copy(X[name], y)]


def _candidates(X: pl.DataFrame, y: pl.Series) -> list[str]:
    """A few rows, in the order of y, rule out nearly all columns of numbers."""
    rows = y.arg_sort().to_numpy()[np.linspace(0, len(y) - 1, 12).astype(int)]
    cells = np.array([X.row(row) for row in rows.tolist()], object)
    ties = y[rows[1:]].to_numpy() == y[rows[:-1]].to_numpy()
    found = np.flatnonzero(((cells[1:] == cells[:-1]) == ties[:, None]).all(0))
    if y.dtype.is_numeric() and not _is_few(y):
        numbers = pl.Series(cells[:, found].ravel().tolist(), dtype=pl.Float64, strict=False)
        steps = np.diff(numbers.to_numpy().reshape(len(rows), -1), axis=0)
        found = found[(steps >= 0).all(0) | (steps <= 0).all(0)]
    names = X.columns
    return [names[j] for j in found]


def _is_copy(column: pl.Series, y: pl.Series) -> bool:
    """Classes pair off one to one, and measurements put the rows in the same order or its reverse."""
    if _is_few(y):
        return column.n_unique() == y.n_unique() == pl.DataFrame({"x": column, "y": y}).n_unique()
    if not (column.dtype.is_numeric() and y.dtype.is_numeric()) or column.has_nulls():
        return False
    return any((column.rank("dense", descending=down) == y.rank("dense")).all() for down in (False, True))


def _is_few(y: pl.Series) -> bool:
    return y.n_unique() <= len(y) / 3
