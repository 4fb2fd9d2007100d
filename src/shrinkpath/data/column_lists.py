"""Which columns an option means: a name, a list `a,b`, a range `PC1-PC10` or a pattern `lh_*`."""

import re
from collections.abc import Collection, Iterator, Sequence
from difflib import get_close_matches
from functools import cached_property
from typing import Any
from unicodedata import normalize

from shrinkpath.checks import listing
from shrinkpath.data.options import as_values
from shrinkpath.data.tables.table import Table
from shrinkpath.errors import InputError, option


class ColumnNames:
    """The names in all tables, and those of the source's `own` features."""

    def __init__(self, tables: Sequence[Table], own: Sequence[str] = ()) -> None:
        self._tables, self._lists = tables, [*(table.frame.columns for table in tables), own]

    @cached_property
    def _all(self) -> dict[str, None]:
        return dict.fromkeys(name for names in self._lists for name in names)

    @cached_property
    def _folded(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for name in self._all:
            found.setdefault(_fold(name), []).append(name)
        return found

    def find(self, name: str) -> str | None:
        """The column of that name, or else the only one that differs just in case."""
        for form in (name, normalize("NFC", name)):
            if form in self._all:
                return form
        alike = self._folded.get(_fold(name), [])
        return alike[0] if len(alike) == 1 else None

    def one(self, name: str, subject: str) -> str:
        if (found := self.find(name)) is None:
            raise self.lacking(subject, [name])
        return found

    def outright(self, given: Any) -> list[str]:
        """The columns of a list that are given by their own names."""
        return [name for part in self._parts(given) if (name := self.find(part))]

    def several(self, given: Any, subject: str, passed_over: Collection[str] = ()) -> list[str]:
        """A range or a pattern leaves out the columns that are `passed_over`."""
        found, absent = [], []
        for part in self._parts(given):
            if name := self.find(part):
                found.append(name)
            elif not (names := self._range(part) or self._matching(part)):
                absent.append(part)
            elif names := [name for name in names if name not in passed_over]:
                found += names
            else:
                raise InputError(f"{subject} has {part!r}, which matches only columns with another role.")
        if absent:
            raise self.lacking(subject, absent)
        return list(dict.fromkeys(found))

    def _parts(self, given: Any) -> Iterator[str]:
        for entry in map(str, as_values(given)):
            yield from [entry] if self.find(entry) else filter(None, map(str.strip, entry.split(",")))

    def _range(self, text: str) -> list[str]:
        """By number where both ends are one stem with a number, and otherwise in the order of the table."""
        for dash in re.finditer("-", text):
            first, last = self.find(text[: dash.start()].strip()), self.find(text[dash.end() :].strip())
            if first is None or last is None:
                continue
            (stem, low), (other, high) = _numbered(first), _numbered(last)
            if stem == other and 0 <= low <= high:
                return [name for name in self._all if (stem, low) <= _numbered(name) <= (stem, high)]
            for names in self._lists:
                if first in names and last in names:
                    return list(names[names.index(first) : names.index(last) + 1])
        return []

    def _matching(self, pattern: str) -> list[str]:
        wildcards = re.escape(normalize("NFC", pattern)).replace(r"\*", ".*").replace(r"\?", ".")
        return list(filter(re.compile(wildcards).fullmatch, self._all))

    def lacking(self, subject: str, names: Sequence[str]) -> InputError:
        data, tables = self._tables[0], self._tables[1:] or self._tables
        files = " and ".join(table.name for table in tables)
        present = [name for table in tables for name in table.frame.columns]
        return InputError(
            f"{subject} names {listing(names)}, which {files} lack{'s' * (len(tables) == 1)}. "
            f"{'They have' if tables[1:] else 'It has'} {listing(present)}.{self._hint(data, names)}"
        )

    def _hint(self, data: Table, names: Sequence[str]) -> str:
        other_way = option("transpose", not data.transposed)
        if sheets := data.notes.get("Sheets"):
            return (
                f" {sheets} Name the data's with {option('sheet')}, and give the labels a file of their own."
            )
        if names[0] in data.frame.to_series(0).cast(str):
            return f" {names[0]!r} is one of its rows: give {other_way}."
        if data.transposed and len(names) > 1:
            return f" If its samples are rows, give {other_way}."
        columns = {_fold(name): name for table in self._tables for name in table.frame.columns}
        if near := get_close_matches(_fold(names[0]), columns, 1, 0.8):
            return f" Is it {columns[near[0]]!r}?"
        return (
            f" Other columns come from {option('labels')}."
            if self._lists[-1] and not self._tables[1:]
            else ""
        )


def _fold(name: str) -> str:
    return normalize("NFC", name).casefold()


def _numbered(name: str) -> tuple[str, int]:
    stem = name.rstrip("0123456789")
    return stem, int(name[len(stem) :] or -1)
