"""Numbers that may stand for missing values. Only the user can know, so the summary asks."""

from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl

from shrinkpath.arrays import Floats
from shrinkpath.checks import listing
from shrinkpath.cli.copies import ENOUGH_ROWS
from shrinkpath.threads import slices

NINES = [10**digits - 1 for digits in range(1, 10)]
BATCH = 1_000_000  # cells


def missing_codes(columns: Iterable[pl.Series]) -> list[str]:
    found: dict[float, list[str]] = {}
    distinct = {column.name: column for column in columns}.values()  # one column may have two roles
    numeric = [column for column in distinct if column.dtype.is_numeric() and len(column) >= ENOUGH_ROWS]
    step = BATCH // len(numeric[0]) + 1 if numeric else 1
    for part in slices(len(numeric), step):
        batch = numeric[part]
        for j, code in _codes(pl.DataFrame(batch).to_numpy().astype(float, copy=False)):
            found.setdefault(code, []).append(batch[j].name)
    return [
        f"{code:.0f} lies far from the other values of {listing(names, 3)}. "
        f"If it stands for a missing value, give --missing {code:.0f}."
        for code, names in list(found.items())[:3]
    ]


def _codes(values: Floats) -> Iterator[tuple[int, float]]:
    """A column's extreme, if it looks like a code and is further from the rest than they span."""
    values = np.where(np.isinf(values), np.nan, values)
    for sign in (-1, 1):
        signed = sign * values
        end = np.fmax.reduce(signed)
        is_end = signed == end
        signed[is_end] = np.nan
        near, far = np.fmax.reduce(signed), np.fmin.reduce(signed)
        repeats, nines = (is_end.sum(0) > 1) & (end > 9) & (end == end.round()), np.isin(end, NINES)
        is_code = nines | repeats if sign < 0 else nines & repeats
        for j in np.flatnonzero(is_code & (near > far) & (end - near > near - far)):
            yield int(j), sign * end[j]
