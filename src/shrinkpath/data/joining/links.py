"""The ways in which a new table could be joined to one that is joined already."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import NamedTuple

import polars as pl

from shrinkpath.data.identifiers import MANY, has_codes, identifiers, may_count_rows, text_columns
from shrinkpath.data.joining.joined import Joined
from shrinkpath.data.tables.table import ROW_NAMES

MOST_KEYS = 50  # columns of one kind and table that are tried


class Key(NamedTuple):
    """One or more columns, as text."""

    columns: list[pl.Series]
    is_id: bool = False  # by its name or its values
    is_named: bool = False  # by the caller

    @property
    def name(self) -> str:
        return " and ".join(column.name for column in self.columns)

    def values(self) -> pl.Series:
        return pl.select(pl.concat_str(self.columns, separator=" ")).to_series()


@dataclass(frozen=True, eq=False)
class Link:
    """`ours` is a key of `side`, with a value for each sample, and `theirs` is one of the new table."""

    side: Joined
    ours: Key
    theirs: Key

    @cached_property
    def sample_keys(self) -> pl.Series:
        return self.ours.values()

    @cached_property
    def label_keys(self) -> pl.Series:
        return self.theirs.values()

    @cached_property
    def shared(self) -> int:
        """How many different values both have."""
        return int(self.sample_keys.drop_nulls().unique().is_in(self.label_keys.implode()).sum())

    @cached_property
    def samples_repeat(self) -> bool:
        return self.sample_keys.drop_nulls().is_duplicated().any()

    @cached_property
    def labels_repeat(self) -> bool:
        return self.label_keys.drop_nulls().is_duplicated().any()

    @cached_property
    def rows(self) -> pl.Series:
        """Each sample's row of the new table, or null."""
        present = self.label_keys.is_not_null().arg_true()
        return self.sample_keys.replace_strict(
            self.label_keys[present], present, default=None, return_dtype=pl.Int64
        )

    @property
    def has_one_name(self) -> bool:
        return _plain(self.ours.name) == _plain(self.theirs.name) != ROW_NAMES

    @cached_property
    def rank(self) -> tuple[bool, bool, bool]:
        """The caller's choice comes first, then a common name, and last what may be old row numbers."""
        by_row_names = ROW_NAMES in (self.ours.name, self.theirs.name) and not self.side.table.transposed
        may_be_row_numbers = by_row_names and _is_digits(self.sample_keys)
        return self.ours.is_named or self.theirs.is_named, self.has_one_name, not may_be_row_numbers

    def is_credible(self) -> bool:
        """Whether the values agree for a better reason than chance, as two columns of ages might."""
        is_subject = self.theirs.is_id or (self.has_one_name and self.label_keys.n_unique() > MANY)
        if (self.labels_repeat and not is_subject) or not self.shared:
            return False
        if self.has_one_name:
            return True
        fewer = min(self.sample_keys.n_unique(), self.label_keys.n_unique())
        most_agree = self.shared > max(fewer / 2, 2)
        if self.ours.is_id and self.theirs.is_id:
            return most_agree or not self.samples_repeat
        return most_agree and not _is_digits(self.label_keys)


def find_links(side: Joined, new: Joined, id_name: str | None, in_use: Collection[str]) -> list[Link]:
    """Every credible one. The columns that are `in_use`, as targets or covariates, are no IDs."""
    if len(side.plink_ids) == len(new.plink_ids) == 2 and id_name not in new.names:
        link = Link(side, *(Key([*map(each.ids, each.plink_ids)], True, True) for each in (side, new)))
        return [link] if link.shared else []
    common = {*map(_plain, side.names)}.intersection(map(_plain, new.names))
    ours, theirs = (_keys(each, common, id_name, in_use) for each in (side, new))
    if id_name in new.names:
        ours, theirs = ([key for key in keys if key.is_named] or keys for keys in (ours, theirs))
    links = (Link(side, one, other) for one, other in product(ours, theirs))
    return [link for link in links if link.is_credible()]


def with_visits(link: Link, new: Joined, in_use: Collection[str]) -> Link:
    """Where a subject has several rows, a column that both tables have and that varies in them counts too."""
    ours, theirs = [*link.ours.columns], [*link.theirs.columns]
    passed_over = {*in_use, ROW_NAMES, *(column.name for column in [*ours, *theirs])}
    for name in [name for name in new.names if name in link.side.names and name not in passed_over]:
        column = new.table.frame[name]
        if column.has_nulls() or not (has_codes(column) or column.dtype.is_temporal()):
            continue
        one, other = link.side.ids(name), new.ids(name)
        if _varies(one, link.sample_keys) or _varies(other, link.label_keys):
            ours.append(one)
            theirs.append(other)
    return Link(link.side, link.ours._replace(columns=ours), link.theirs._replace(columns=theirs))


def _keys(side: Joined, common: Collection[str], id_name: str | None, in_use: Collection[str]) -> list[Key]:
    """Its IDs, its text, and its whole numbers under one of the `common` names."""
    frame, pair = side.table.frame, side.plink_ids
    ids = [name for name in [id_name, *identifiers(side.table, in_use)] if name in side.names]
    alike = [name for name in side.names if _plain(name) in common and name not in in_use]
    others = [name for name in alike[:MOST_KEYS] if has_codes(frame[name])] + text_columns(frame)[:MOST_KEYS]
    names = dict.fromkeys(map(str, [*ids, *others]))
    if len(pair) == 2 and frame[pair[1]].n_unique() < frame.n_unique(pair):
        names.pop(pair[1], None)  # IIDs that only tell the members of a family apart
    return [
        Key([side.ids(name)], is_id=name in ids, is_named=name == id_name)
        for name in names
        if name == id_name or side.table.transposed or not may_count_rows(frame[name])
    ]


def _varies(column: pl.Series, within: pl.Series) -> bool:
    return pl.DataFrame({"key": within, "value": column}).n_unique() > within.n_unique()


def _is_digits(text: pl.Series) -> bool:
    return bool(text.str.contains(r"^\d+$").all())


def _plain(name: str) -> str:
    return name.lstrip("#").casefold()
