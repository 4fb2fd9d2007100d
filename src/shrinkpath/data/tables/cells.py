"""Which cells of a table are numbers, which are missing and which are words.

Polars parses the columns whose first cells are plain numbers. The others are judged as text, and all are
if later cells show that the first misled.
"""

import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import reduce
from itertools import compress
from statistics import mode

import numpy as np
import polars as pl

from shrinkpath.arrays import Flags, Ints
from shrinkpath.data.tables.body import Body, Guess, WrongGuessError
from shrinkpath.data.tables.spelling import OTHER, Spelling, find_decimal, is_numeral, respelt, shows

PLAIN = {mark: re.compile(rf" *[-+]?(\d+|\d*[{mark}]\d+)([eE][-+]?\d+)?") for mark in ".,"}


def stacked(columns: Iterable[pl.Series], missing: Collection[str] = ("",)) -> pl.Series:
    """Trimmed, and in one series so that no step is taken once for each column of a wide table."""
    cells, cell = pl.concat(columns, rechunk=True), pl.first()
    return _on_threads(cells, cell.str.strip_chars(), pl.when(~cell.is_in(missing)).then(cell))


def _on_threads(cells: pl.Series, *steps: pl.Expr) -> pl.Series:
    """A series' own methods use one."""
    return reduce(pl.LazyFrame.select, steps, cells.to_frame().lazy()).collect().to_series()


def floats(cells: pl.Series) -> pl.Series:
    return cells if cells.dtype == pl.Float64 else cells.cast(pl.Float64, strict=False)


def read_cells(body: Body, exempt: Flags, spelling: Spelling) -> tuple[pl.DataFrame, str]:
    """The columns and their decimal mark. One with a word is text, and an `exempt` one is as written."""
    if not body.is_stored and (guess := _guess(body, exempt, spelling)):
        with suppress(WrongGuessError):
            return _judged(body, exempt, spelling, guess)
    return _judged(body, exempt, spelling, Guess(np.zeros_like(exempt)))


def put(frame: pl.DataFrame, columns: Ints, cells: pl.Series, which: Flags | slice = slice(None)) -> None:
    """`cells` has the `columns`, one after another."""
    names, height = frame.columns, frame.height
    for k, j in np.c_[: len(columns), columns][which].tolist():
        frame.replace_column(j, cells.slice(k * height, height).alias(names[j]))


def _guess(body: Body, exempt: Flags, spelling: Spelling) -> Guess | None:
    """None if the first rows leave the decimal mark in doubt."""
    cells = np.array(body.sample, object).reshape(-1, body.width)
    gaps = np.vectorize(set(spelling.missing).__contains__, [bool])(cells)
    marks = spelling.decimal or (",." if "," in "".join(body.sample) else ".")
    for mark in marks.replace(body.separator, ""):
        numbers = np.vectorize(PLAIN[mark].fullmatch, [bool])(cells)
        plain = (numbers | gaps).all(0) & numbers.any(0) & ~exempt
        in_doubt = not spelling.decimal and (mark == "," or (body.separator == ";" and b"." in body.text))
        if not in_doubt or shows(pl.Series(cells[:, plain].ravel().tolist(), dtype=pl.String), mark).any():
            return Guess(plain, mark, mode([*filter(None, cells[gaps & ~numbers & plain]), "NA"]))
    return None


def _judged(body: Body, exempt: Flags, spelling: Spelling, guess: Guess) -> tuple[pl.DataFrame, str]:
    frame, decimal = body.parse(guess), spelling.decimal or guess.decimal or "."
    if len(columns := np.flatnonzero(~guess.plain & ~exempt)):
        raw = pl.concat(map(frame.to_series, columns.tolist()), rechunk=True)
        cells = stacked([raw], spelling.missing)
        if (numerals := _on_threads(cells, is_numeral(pl.first()))).any():
            written = (numerals & floats(raw).is_null() if body.is_stored else numerals).arg_true().to_numpy()
            if not spelling.decimal:  # a column of notes has no say, since it may well have a 1,2
                heard = 2 * _counts(numerals, body) > _counts(cells.is_not_null(), body)
                decimal = _vote(body, cells, written[heard[written // body.height]], columns, guess)
            if floats(own := cells.gather(written)).has_nulls() or decimal == ",":
                cells = cells.scatter(written, respelt(own, decimal))
            cells = cells.set(floats(cells).is_in([np.nan, *spelling.codes(decimal)]), None)
        numbers = floats(cells)
        worded = _counts(cells.is_not_null() & numbers.is_null(), body) > 0
        put(frame, columns, cells, worded)
        put(frame, columns, numbers, ~worded)
    codes, parsed = spelling.codes(decimal), list(compress(frame.get_columns(), guess.plain))
    if parsed and (codes or pl.concat(parsed).is_nan().any()):
        frame = frame.with_columns(pl.col(pl.Float64).replace([np.nan, *codes], None))
    return frame, decimal


def _counts(flags: pl.Series, body: Body) -> Ints:
    """For each of the stacked columns."""
    return flags.to_numpy().reshape(-1, body.height).sum(1)


def _vote(body: Body, cells: pl.Series, positions: Ints, columns: Ints, guess: Guess) -> str:
    voters, likely = cells.gather(positions), guess.decimal or "."
    is_opposed = voters.str.contains(OTHER[likely], literal=True).any()
    if is_opposed and guess.decimal:
        raise WrongGuessError
    if not is_opposed and (guess.decimal or body.separator != ";"):
        return likely

    def describe(k: int) -> str:
        slot, row = divmod(int(positions[k]), body.height)
        return f"{body.place(row, columns[slot])} is {voters[k]!r}"

    return find_decimal(voters, describe)
