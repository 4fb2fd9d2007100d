"""All the cells of a table in one Polars column, so that no step is taken once for each column."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import polars as pl

from shrinkpath.arrays import Array, Flags, Floats
from shrinkpath.files.layout import Layout
from shrinkpath.files.rows import BREAK
from shrinkpath.files.spelling import MISSING, NUMERAL, find_decimal, respelt

BATCH = 250_000  # cells to a task of Polars' threads


@dataclass(frozen=True)
class Grid:
    """Positions count the cells row after row."""

    written: pl.Series
    numbers: Floats  # NaN where there is none
    words: Flags  # where a cell is neither a number nor missing
    decimal: str

    def as_written(self, positions: Array) -> pl.Series:
        return self.written.gather(positions.ravel()).str.strip_chars().replace("", None)

    def as_read(self, positions: Array) -> pl.Series:
        """Null if missing. Numbers are spelt plainly, so that a stray word stands out among them."""
        missing = np.isnan(self.numbers.flat[positions]) & ~self.words.flat[positions]
        return respelt(self.as_written(positions), self.decimal).scatter(np.flatnonzero(missing), None)


def read_cells(
    layout: Layout, exempt: Flags, decimal: str | None, missing: Collection[str], wary: bool
) -> Grid:
    """`exempt` marks cells that are text whatever they hold. If `wary`, 1.234 may be over a thousand."""
    written, numbers = _split(layout)
    odd = np.flatnonzero(np.isnan(numbers) & ~exempt)
    text = written.gather(odd).str.strip_chars()
    if decimal is None:
        decimal = _decimal(layout, written, exempt, wary) if wary or _has_commas(text) else "."
    if decimal == ",":
        odd = np.flatnonzero(~exempt)
        text = written.gather(odd).str.strip_chars()
    values = respelt(text, decimal).cast(pl.Float64, strict=False)
    numbers.flat[odd] = values.to_numpy()
    words = np.zeros(numbers.shape, bool)
    words.flat[odd] = (values.is_null() & ~text.is_in([*MISSING, *missing])).to_numpy()
    codes = pl.Series(list(missing), dtype=pl.String).cast(pl.Float64, strict=False).drop_nulls()
    if len(codes):
        numbers[np.isin(numbers, codes)] = np.nan
    return Grid(written, numbers, words, decimal)


def _split(layout: Layout) -> tuple[pl.Series, Floats]:
    rows = pl.DataFrame({"cell": [row.text for row in layout.rows]})
    step = max(BATCH // len(layout.names), 1)
    cells = pl.concat(
        batch.lazy()
        .select(pl.col("cell").str.split(BREAK).explode())
        .with_columns(number=pl.col("cell").cast(pl.Float64, strict=False))
        for batch in rows.iter_slices(step)
    ).collect()
    return cells["cell"], cells["number"].to_numpy(writable=True).reshape(rows.height, -1)


def _has_commas(text: pl.Series) -> bool:
    return text.str.contains(r"^[^\pL]*,\d+([eE].*)?$|^[^\pL]*\d,\d{3}\.").any()


def _decimal(layout: Layout, written: pl.Series, exempt: Flags, wary: bool) -> str:
    """Columns that are mostly words have no say: a note may well read 1,2."""
    text = written.str.strip_chars()
    numeral = text.str.contains("|".join(NUMERAL.values())).to_numpy().reshape(exempt.shape) & ~exempt
    absent = text.is_in(list(MISSING)).to_numpy().reshape(exempt.shape) | exempt
    voters = np.flatnonzero(numeral & (2 * numeral.sum(0) > (~absent).sum(0)))
    text = text.gather(voters)
    if not wary and not _has_commas(text):
        return "."
    return find_decimal(
        text,
        lambda k: f"{layout.file}, {layout.place(*divmod(int(voters[k]), exempt.shape[1]))}, is {text[k]!r}",
    )
