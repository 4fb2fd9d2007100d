"""The columns of a table that name its samples, and so are no features."""

import re
from collections.abc import Collection

import numpy as np
import polars as pl

from shrinkpath.files.tables import ROW_NAMES
from shrinkpath.inputs import is_identifier

UNIT = "sample|subject|patient|participant|person|individual|specimen|record|case"
NAMED = re.compile(rf"(?i:#?[fi]id|(.*[ _.-])?id|({UNIT})[ _.-]?(id|no\.?|number))|.*[a-z]I[Dd]")
NAMED_IF_DISTINCT = re.compile(rf"{UNIT}|index|row|obs|no\.?|#", re.IGNORECASE)


def identifiers(frame: pl.DataFrame, exempt: Collection[str] = ()) -> list[str]:
    """The one that is likeliest to name the samples comes first."""
    names, text = frame.columns, {j for j, dtype in enumerate(frame.dtypes) if type(dtype) is pl.String}
    found = [name for name in filter(NAMED.fullmatch, names) if _has_codes(frame[name])]
    found += [name for name in filter(NAMED_IF_DISTINCT.fullmatch, names) if _tells_apart(frame[name])]
    found += [names[j] for j in sorted(text) if names[j] == ROW_NAMES or is_identifier(frame.to_series(j))]
    found += [names[0]] * is_serial(frame.to_series(0))
    found = [name for name in dict.fromkeys(found) if name not in exempt]
    return sorted(found, key=lambda name: (not frame[name].is_unique().all(), _is_row_number(frame[name])))


def is_serial(column: pl.Series) -> bool:
    """Whether it counts the rows, from 0 or from 1."""
    start = column.cast(pl.Float64, strict=False).to_numpy() - np.arange(len(column))
    return len(column) > 4 and bool((start == 0).all() or (start == 1).all())


def _is_row_number(column: pl.Series) -> bool:
    return column.name == ROW_NAMES and is_serial(column)


def _has_codes(column: pl.Series) -> bool:
    return column.dtype == pl.String or bool((column % 1 == 0).all())


def _tells_apart(column: pl.Series) -> bool:
    return _has_codes(column) and len(column) > 2 and bool(column.is_unique().all())
