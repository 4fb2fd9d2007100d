"""The columns of a table that name its samples, and so are no features."""

import re
from collections.abc import Collection

import numpy as np
import polars as pl

from shrinkpath.data.tables.table import ROW_NAMES, Table, non_numeric
from shrinkpath.inputs import is_identifier

BEING = "subject|patient|participant|person|individual|animal|mouse|donor"
UNIT = f"{BEING}|sample|specimen|record|case"
NAMED = re.compile(rf"(?i:#?[fi]id|(.*[ _.-])?id|({UNIT})[ _.-]?(id|no\.?|number))|.*[a-z]I[Dd]")
NAMED_IF_MANY = re.compile(rf"{UNIT}|(e|pt|u?subj)id|mrn|seqn", re.IGNORECASE)
NAMED_IF_DISTINCT = re.compile(
    rf"{NAMED_IF_MANY.pattern}|index|row(id|name)?|obs|no\.?|#|\.\.\.1|level_0", re.IGNORECASE
)
ANY_NAME = re.compile(f"{NAMED.pattern}|(?i:{NAMED_IF_DISTINCT.pattern})")
MANY = 10  # values, beyond which a column holds neither classes nor a few batches
TEXT = (pl.String, pl.Categorical, pl.Enum)
ENOUGH_ROWS = 5000  # to tell IDs from numbers with a unit or a stray word
R_ROW_NAMES = "X"  # as read.csv renames them, rising even after rows were dropped


def identifiers(table: Table, exempt: Collection[str] = ()) -> list[str]:
    """The one that is likeliest to name the samples comes first."""
    frame, names = table.frame, table.frame.columns
    found = [name for name in filter(ANY_NAME.fullmatch, names) if is_named_id(frame[name])]
    found += [name for name in text_columns(frame) if name == ROW_NAMES or _is_text_id(frame[name])]
    found += [name for name in names[:2] if name == R_ROW_NAMES and _rises(frame[name])]
    found += [] if table.transposed else _counters(frame)
    found = [name for name in dict.fromkeys(found) if name not in exempt]
    return sorted(found, key=lambda name: (not frame[name].is_unique().all(), may_count_rows(frame[name])))


def is_named_id(column: pl.Series) -> bool:
    if NAMED.fullmatch(column.name) and has_codes(column):
        return True
    return bool(NAMED_IF_DISTINCT.fullmatch(column.name)) and _tells_apart(column)


def plink_ids(names: Collection[str]) -> list[str]:
    """The columns FID and IID, or IID alone, in any case and with PLINK 2's #."""
    spelt = {name.lstrip("#").upper(): name for name in names if len(name) < 5}
    return [spelt[name] for name in ("FID", "IID") if name in spelt] if "IID" in spelt else []


def text_columns(frame: pl.DataFrame) -> list[str]:
    return [name for name in non_numeric(frame) if frame[name].dtype in TEXT]


def has_codes(column: pl.Series) -> bool:
    """Whether it is text or whole numbers."""
    if column.dtype.is_numeric():
        return bool((column.cast(pl.Float64).fill_nan(None) % 1 == 0).all())
    return column.dtype in TEXT


def may_count_rows(ids: pl.Series) -> bool:
    """Joining on row numbers, new or old, would go by position."""
    if ids.name in (R_ROW_NAMES, "...1", "index", "level_0", ROW_NAMES):
        numbers = ids.cast(pl.String).cast(pl.Float64, strict=False)
        is_small = ids.name != ROW_NAMES or bool((numbers <= 5 * len(ids)).all())
        return is_small and not numbers.has_nulls()
    return _counts_rows(ids) and not (NAMED.fullmatch(ids.name) or NAMED_IF_MANY.fullmatch(ids.name))


def _is_text_id(column: pl.Series) -> bool:
    return 2 * column.n_unique() > column.count() and is_identifier(column.head(ENOUGH_ROWS))


def _counts_rows(column: pl.Series) -> bool:
    """Whether it counts the rows, from 0 or from 1."""
    numbers = column if column.dtype.is_numeric() else column.cast(pl.String)
    start = numbers.cast(pl.Float64, strict=False).to_numpy() - np.arange(len(column))
    return len(column) > 4 and bool((start == 0).all() or (start == 1).all())


def _counters(frame: pl.DataFrame) -> list[str]:
    """The last row rules out nearly all columns at once."""
    ends = {frame.height - 1, frame.height, str(frame.height - 1), str(frame.height)}
    last = zip(frame.columns, frame.row(-1), strict=True)
    return [
        name for name, cell in last if type(cell) is not list and cell in ends and _counts_rows(frame[name])
    ]


def _rises(column: pl.Series) -> bool:
    return column.dtype.is_numeric() and _tells_apart(column) and column.is_sorted()


def _tells_apart(column: pl.Series) -> bool:
    """Subjects may have several rows each. A few of them have codes, unlike a yes or no named patient."""
    if not has_codes(column) or len(column) < 3:
        return False
    values = column.drop_nulls().unique()
    is_being = re.fullmatch(BEING, column.name, re.IGNORECASE) and len(values) > 1 + column.dtype.is_numeric()
    if is_being and values.cast(pl.String).str.contains(r"\d").all():
        return True
    enough = MANY + 1 if NAMED_IF_MANY.fullmatch(column.name) else len(column)
    return len(values) >= min(enough, len(column))
