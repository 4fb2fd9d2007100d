"""A table that was read for a command, and still knows its file."""

from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any
from unicodedata import normalize

import polars as pl

from shrinkpath.checks import listing
from shrinkpath.data.tables.positions import row_lines, sheets_of
from shrinkpath.data.tables.reading import ROW_NAMES
from shrinkpath.data.tables.spelling import MISSING, NUMERAL
from shrinkpath.errors import InputError


class Table:
    """`read` takes the names of the columns that are to stay as written, and those in `text` do.

    `reading` has the arguments of `read_table` that it uses. A column in `text` or `wanted` takes its name
    from there if the file only stores an accent in the other way.
    """

    def __init__(
        self,
        file: Path,
        read: Callable[..., pl.DataFrame],
        text: Collection[str] = (),
        wanted: Collection[str] = (),
        **reading: Any,
    ) -> None:
        self.file, self._reader, self._reading = file, read, reading
        self._accented = {normalize("NFC", name): name for name in (*wanted, *text) if not name.isascii()}
        self._text, self.frame = set(text), self._read(text)
        self.names, self.transposed = dict.fromkeys(self.frame.columns), bool(reading.get("transpose"))

    def _read(self, text: Collection[str]) -> pl.DataFrame:
        forms = [normalize(form, name) for name in text for form in ("NFC", "NFD")]
        frame = self._reader(text={*text, *forms}, **self._reading)
        if self._accented:
            names = [self._accented.get(normalize("NFC", name), name) for name in frame.columns]
            if len(set(names)) == len(names):
                frame.columns = names
        return frame

    @property
    def other_way(self) -> str:
        return "--no-transpose" if self.transposed else "--transpose"

    def unread_sheets(self) -> str:
        """A sentence, if a workbook has several tables and none was named."""
        sheets = [] if "sheet" in self._reading else sheets_of(self.file)
        if len(sheets) < 2:
            return ""
        return f"Only the sheet {sheets[0]!r} of {self.file} is read, and not {listing(sheets[1:])}."

    def written(self, name: str) -> pl.Series:
        """As text, where 007 is not 7."""
        column = self.frame[name]
        return column if column.dtype == pl.String else self._read([name])[name]

    def column(self, name: str) -> pl.Series:
        """Numbers or text, with nulls for missing values."""
        column = self.frame[name]
        if name not in self._text:
            return column
        codes = pl.Series(self._reading.get("missing", []), dtype=pl.String)
        coded = _numbers(column).is_in(_numbers(codes).drop_nulls().implode())
        return column.set(column.is_in([*MISSING, *codes]) | coded, None)

    def missing_as(self, name: str) -> str:
        """Among words, a spelling such as null may have been meant as one of them."""
        if name not in self._text or (column := self.column(name)).cast(pl.Float64, strict=False).count():
            return ""
        spellings = self.frame[name].filter(column.is_null()).drop_nulls().unique().sort().to_list()
        return f" (written as {listing(spellings)})" * bool(spellings)

    def numbers(self, name: str, remedy: str = "Correct it, or name it with --missing.") -> pl.Series:
        column = self.column(name)
        if name in self._text and _is_doubtful(column):
            column = self._read(())[name]
        numbers = _numbers(column)
        if (bad := column.is_not_null() & ~numbers.is_finite().fill_null(False)).any():
            row = bad.arg_true()[0]
            raise InputError(
                f"{name!r} is {str(column[row])!r} at {self.place(row)}, where a number is needed. {remedy}"
            )
        return numbers

    def empty_columns(self) -> list[str]:
        starts = zip(self.names, self.frame.row(0), strict=True)
        return [name for name, cell in starts if cell is None and not self.frame[name].count()]

    def place(self, row: int) -> str:
        if self.transposed:
            return f"sample {self.frame[ROW_NAMES][row]!r} of {self.file}"
        lines = row_lines(self.file, self.frame.height, **self._reading)
        return f"line {lines[row]} of {self.file}" if lines else f"data row {row + 1} of {self.file}"


def _numbers(column: pl.Series) -> pl.Series:
    return column.cast(pl.Float64, strict=False)


def _is_doubtful(text: pl.Series) -> bool:
    """Whether its numbers depend on the decimal mark, which the whole file decides."""
    cells = text.drop_nulls()
    with_comma = cells.str.contains(NUMERAL[","]).all() and cells.str.contains(".", literal=True).any()
    return bool(with_comma or _numbers(cells).has_nulls())
