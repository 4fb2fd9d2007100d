"""The cells under a table's header, which Polars reads on demand."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl

from shrinkpath.arrays import Flags
from shrinkpath.data.tables.layout import Layout
from shrinkpath.data.tables.lines import regular_text
from shrinkpath.data.tables.rows import BREAK, Source, refuse_shape

SAMPLE = 2_000  # cells of the first rows


class Guess(NamedTuple):
    plain: Flags  # the columns of plain numbers
    decimal: str | None = None
    missing: str = ""  # the one spelling that they have, beside an empty cell


class WrongGuessError(Exception):
    pass


class Body:
    def __init__(self, source: Source, layout: Layout) -> None:
        self.file, self.names, self.first = layout.file, layout.names, layout.first
        self.is_stored = source.separator is None
        self.separator = source.separator if source.separator and source.separator.isascii() else "\t"
        self.text, self.start, self.lines = regular_text(source, layout, self.separator)
        self.height, self.width = len(self.lines), len(self.names)
        refuse_shape(self.file, self.height, self.width)
        rows = layout.rows[: max(SAMPLE // self.width, 1)]
        self.sample = BREAK.join(layout.fitted(row).text for row in rows).split(BREAK)

    def parse(self, guess: Guess) -> pl.DataFrame:
        """The plain columns as numbers, and the others as text."""
        nulls = dict.fromkeys(map(str, np.flatnonzero(guess.plain).tolist()), guess.missing)
        try:
            frame = self._read(guess.plain, decimal_comma=guess.decimal == ",", null_values=nulls or None)
        except pl.exceptions.ComputeError as error:
            raise WrongGuessError from error
        if guess.decimal == "," and self.text.find(b".", self.start) >= 0:  # Polars takes a point for a comma
            text = [pl.Series([""]), *map(frame.to_series, np.flatnonzero(~guess.plain).tolist())]
            if self.text.count(b".", self.start) > pl.concat(text).str.count_matches(".", literal=True).sum():
                raise WrongGuessError
        return frame

    def written(self, **part: Any) -> pl.DataFrame:
        """As text. `part` has arguments of `read_csv` that choose columns or rows."""
        return self._read(np.zeros(self.width, bool), **part)

    def line(self, row: int) -> str:
        return f"{self.file}, line {self.lines[row]},"

    def place(self, row: int, column: int) -> str:
        return f"{self.line(row)} column {repr(self.names[column]) if self.names[column] else column + 1},"

    def _read(self, plain: Flags, **options: Any) -> pl.DataFrame:
        kinds = pl.String(), pl.Float64()
        return pl.read_csv(
            self.text,
            has_header=False,
            separator=self.separator,
            skip_lines=self.text.count(b"\n", 0, self.start),
            schema={str(j): kinds[is_plain] for j, is_plain in enumerate(plain.tolist())},
            **options,
        )
