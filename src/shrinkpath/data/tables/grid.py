"""All the cells of a table in one Polars column, so that no step is taken once for each column."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import polars as pl

from shrinkpath.arrays import Flags, Floats, Ints
from shrinkpath.data.tables.layout import Layout
from shrinkpath.data.tables.rows import BREAK
from shrinkpath.data.tables.spelling import Spelling, find_decimal, is_numeral, respelt

Text = TypeVar("Text", pl.Series, pl.Expr)

BATCH = 250_000  # cells to a task of Polars' threads
VOTERS = 10_000  # cells with each mark that decide which is the decimal one


@dataclass(frozen=True)
class Grid:
    """Positions count the cells row after row."""

    written: pl.Series
    numbers: Floats  # NaN where there is none
    words: Flags  # where a cell is neither a number nor missing
    decimal: str

    def as_written(self, positions: Ints) -> pl.Series:
        return _trimmed(self.written, positions).replace("", None)

    def as_read(self, positions: Ints) -> pl.Series:
        """Null if missing. Numbers are spelt plainly, so that a stray word stands out among them."""
        missing = np.isnan(self.numbers.flat[positions]) & ~self.words.flat[positions]
        return respelt(self.as_written(positions), self.decimal).scatter(np.flatnonzero(missing), None)


def read_cells(layout: Layout, exempt: Flags, spelling: Spelling) -> Grid:
    """`exempt` marks the cells that are text whatever they hold. Each step sees only what the last left."""
    has_commas = any("," in row.text for row in layout.rows)
    written, numbers = _split(layout, has_commas)
    words, decimal = np.zeros(numbers.shape, bool), spelling.decimal or "."
    odd = np.flatnonzero(np.isnan(numbers) & ~exempt)
    text = _trimmed(written, odd)
    numbers.flat[odd] = (values := _numbers(text, has_commas)).to_numpy()
    odd = odd[(values.is_null() & ~text.is_in(spelling.missing)).to_numpy()]
    if len(odd):
        words.flat[odd] = ~is_numeral(_trimmed(written, odd)).to_numpy()

    if has_commas or spelling.doubts_points:
        numerals = ~np.isnan(numbers) & ~exempt
        numerals.flat[odd] = ~words.flat[odd]
        points, commas = (numerals & _holding(written, mark).reshape(numbers.shape) for mark in ".,")
        heard = words.sum(0) < numerals.sum(0)  # a column of notes may well have a 1,2
        if spelling.decimal is None and (spelling.doubts_points or (commas & heard).any()):
            decimal = _vote(layout, written, points & heard, commas & heard)
        odd = np.union1d(odd, np.flatnonzero(commas if decimal == "." else points))

    if len(odd):
        values = _numbers(respelt(_trimmed(written, odd), decimal))
        numbers.flat[odd], words.flat[odd] = values.to_numpy(), values.is_null().to_numpy()
    if spelling.codes:
        numbers[np.isin(numbers, spelling.codes)] = np.nan
    return Grid(written, numbers, words, decimal)


def _split(layout: Layout, has_commas: bool) -> tuple[pl.Series, Floats]:
    rows, cell = pl.DataFrame({"cell": [row.text for row in layout.rows]}), pl.col("cell")
    cells = pl.concat(
        batch.lazy().select(cell.str.split(BREAK).explode()).with_columns(number=_numbers(cell, has_commas))
        for batch in rows.iter_slices(max(BATCH // len(layout.names), 1))
    ).collect()
    return cells["cell"], cells["number"].to_numpy(writable=True).reshape(rows.height, -1)


def _numbers(cells: Text, commas_too: bool = False) -> Text:
    """Until the decimal mark is known, a comma may be one."""
    plain = cells.str.replace(",", ".", literal=True) if commas_too else cells
    return plain.cast(pl.Float64, strict=False)


def _trimmed(written: pl.Series, positions: Ints) -> pl.Series:
    return written.gather(positions.ravel()).str.strip_chars()


def _holding(written: pl.Series, mark: str) -> Flags:
    return written.str.contains(mark, literal=True).to_numpy()


def _vote(layout: Layout, written: pl.Series, *marked: Flags) -> str:
    voters = np.concatenate([np.flatnonzero(each)[:VOTERS] for each in marked])
    text = _trimmed(written, voters)
    return find_decimal(
        text,
        lambda k: (
            f"{layout.file}, {layout.place(*divmod(int(voters[k]), len(layout.names)))}, is {text[k]!r}"
        ),
    )
