"""The lines and fields of a .fam or .bim file."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import polars as pl

from shrinkpath.errors import InputError

USUAL_WIDTH = 6


@dataclass(frozen=True, eq=False)
class Lines:
    """The lines that are not blank: their `numbers` in the file, and a list of `fields` for each."""

    file: Path
    numbers: pl.Series
    fields: pl.Series

    @classmethod
    def read(cls, file: Path) -> Self:
        """Spaces and tabs separate fields alike, unless tabs alone give the usual six on every line."""
        try:
            text = pl.Series(file.read_text("utf-8-sig", "replace").split("\n")).str.strip_chars()
        except OSError as error:
            raise InputError(
                f"Cannot read {file}: {error.strerror}. A .bed needs its .bim and .fam."
            ) from error
        places = (text != "").arg_true()
        text = text[places]
        by_tabs = (text.str.count_matches("\t", literal=True) == USUAL_WIDTH - 1).all()
        return cls(file, places + 1, text.str.extract_all(r"\S(?:[^\t]*\S)?" if by_tabs else r"\S+"))

    def __len__(self) -> int:
        return len(self.fields)

    def field(self, place: int) -> pl.Series:
        """Null on a line that is too short."""
        return self.fields.list.get(place, null_on_oob=True)

    def where(self, kept: pl.Series) -> Self:
        return replace(self, numbers=self.numbers.filter(kept), fields=self.fields.filter(kept))

    def header(self, is_header: pl.Series) -> list[str]:
        """The names on the last such line, in capitals and without a # or quotes. Empty if there is none."""
        found = self.fields.filter(is_header)
        return [name.strip('#"').upper() for name in found[-1]] if len(found) else []

    def width(self) -> int:
        """The commonest number of fields."""
        if not len(self):
            raise InputError(f"{self.file} is empty.")
        return self.fields.list.len().mode().sort()[-1]

    def table(self, names: Sequence[str]) -> pl.DataFrame:
        """A column of text for each name. A line of another length would put values in the wrong column."""
        counts = self.fields.list.len()
        if len(bad := (counts != len(names)).arg_true()):
            raise InputError(
                f"{self.file}: line {self.numbers[bad[0]]} has {counts[bad[0]]} fields, and needs these "
                f"{len(names)}: {', '.join(names)}."
            )
        if len(set(names)) < len(names):
            raise InputError(f"{self.file} has {max(names, key=names.count)} twice in its header. Keep one.")
        return pl.DataFrame({name: self.field(k) for k, name in enumerate(names)})


def by_position(names: Sequence[str], width: int) -> list[str]:
    """The usual names, and numbers for any fields after them."""
    return [*names, *(f"field {k + 1}" for k in range(len(names), width))]
