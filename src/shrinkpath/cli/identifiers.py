"""The columns of a table that name its samples, and so are no features."""

import re
from collections.abc import Collection, Iterable

import numpy as np
import polars as pl

from shrinkpath.data.tables.reading import ROW_NAMES
from shrinkpath.inputs import is_identifier

UNIT = "sample|subject|patient|participant|person|individual|specimen|record|case|animal|mouse|donor"
NAMED = re.compile(rf"(?i:#?[fi]id|(.*[ _.-])?id|({UNIT})[ _.-]?(id|no\.?|number))|.*[a-z]I[Dd]")
NAMED_IF_MANY = re.compile(rf"{UNIT}|(e|pt|u?subj)id|mrn|seqn", re.IGNORECASE)
NAMED_IF_DISTINCT = re.compile(
    rf"{NAMED_IF_MANY.pattern}|index|row(id|name)?|obs|no\.?|#|\.\.\.1|level_0", re.IGNORECASE
)
MANY = 10  # values, beyond which a column named patient is no yes or no
R_ROW_NAMES = "X"  # as read.csv renames them, rising even after rows were dropped


def identifiers(frame: pl.DataFrame, exempt: Collection[str] = ()) -> list[str]:
    """The one that is likeliest to name the samples comes first."""
    names, text = frame.columns, {j for j, dtype in enumerate(frame.dtypes) if type(dtype) is pl.String}
    found = [name for name in filter(NAMED.fullmatch, names) if _has_codes(frame[name])]
    found += [name for name in filter(NAMED_IF_DISTINCT.fullmatch, names) if _tells_apart(frame[name])]
    found += [names[j] for j in sorted(text) if names[j] == ROW_NAMES or is_identifier(frame.to_series(j))]
    found += [name for name in names[:2] if name == R_ROW_NAMES and _rises(frame[name])]
    found += _counters(frame)
    found = [name for name in dict.fromkeys(found) if name not in exempt]
    return sorted(found, key=lambda name: (not frame[name].is_unique().all(), may_count_rows(frame[name])))


def names_subjects(name: str) -> bool:
    return bool(NAMED.fullmatch(name) or NAMED_IF_MANY.fullmatch(name))


def subjects(ids: Iterable[pl.Series]) -> pl.Series | None:
    """The coarsest ID that rows share, as codes. A few values are more likely batches or sites."""
    shared = [column for column in ids if MANY < column.drop_nulls().n_unique() < column.count()]
    if not shared:
        return None
    codes = min(shared, key=pl.Series.n_unique).rank("dense").cast(pl.Int64)
    return codes.zip_with(codes.is_not_null(), -pl.int_range(len(codes), eager=True))


def is_serial(column: pl.Series) -> bool:
    """Whether it counts the rows, from 0 or from 1."""
    start = column.cast(pl.Float64, strict=False).to_numpy() - np.arange(len(column))
    return len(column) > 4 and bool((start == 0).all() or (start == 1).all())


def _counters(frame: pl.DataFrame) -> list[str]:
    """The last row rules out nearly all columns at once."""
    ends = (frame.height - 1, frame.height)
    last = zip(frame.columns, frame.row(-1), strict=True)
    return [name for name, cell in last if (cell in ends or type(cell) is str) and is_serial(frame[name])]


def _rises(column: pl.Series) -> bool:
    return column.dtype.is_numeric() and _tells_apart(column) and column.is_sorted()


def may_count_rows(ids: pl.Series) -> bool:
    """Joining on row numbers, new or old, would go by position."""
    if ids.name in (R_ROW_NAMES, "...1"):
        return not ids.cast(pl.Float64, strict=False).has_nulls()
    return is_serial(ids) and not NAMED.fullmatch(ids.name)


def _has_codes(column: pl.Series) -> bool:
    return column.dtype == pl.String or bool((column % 1 == 0).all())


def _tells_apart(column: pl.Series) -> bool:
    """Subjects may have several rows each."""
    enough = MANY + 1 if NAMED_IF_MANY.fullmatch(column.name) else len(column)
    return _has_codes(column) and len(column) > 2 and column.n_unique() >= min(enough, len(column))
