"""Which row of a label table is which sample: tables are joined on the columns whose values agree."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import polars as pl

from shrinkpath.checks import listing
from shrinkpath.data.identifiers import MANY, has_codes, identifiers, may_count_rows, plink_ids, text_columns
from shrinkpath.data.labels import Labels
from shrinkpath.data.tables.table import ROW_NAMES, Table
from shrinkpath.errors import InputError, option

MOST_KEYS = 50  # text columns of one table that are tried
RIVAL = 0.1  # the share of a join's matches from which another join, that disagrees, is a doubt


@dataclass(frozen=True, eq=False)
class Joined:
    """A table with, for each sample, its row in it or null. The source's own table has no `rows`."""

    table: Table
    rows: pl.Series | None = None
    how: str = ""
    key: tuple["Joined", list[str]] | None = None  # the table and the columns that it was joined to

    @cached_property
    def names(self) -> dict[str, None]:
        return dict.fromkeys(self.table.frame.columns)

    @cached_property
    def plink_ids(self) -> list[str]:
        return plink_ids(self.names)

    def aligned(self, column: pl.Series) -> pl.Series:
        return column if self.rows is None else column.gather(self.rows)

    def key_text(self, name: str) -> pl.Series:
        """IDs are compared as they are written, so that 007 is not 7."""
        column = self.table.frame[name]
        text = column if column.dtype == pl.String else self.table.written(name)
        return self.aligned(text.set(column.is_null(), None).str.normalize("NFC"))


@dataclass(frozen=True, eq=False)
class Link:
    """A way to join: some columns of a table that is joined already, and as many of the new one."""

    side: Joined
    ours: list[pl.Series]
    theirs: list[pl.Series]
    trust: int = 0  # higher where an option or the columns' names speak for it

    @cached_property
    def keys(self) -> tuple[pl.Series, pl.Series]:
        ours, theirs = (pl.select(pl.concat_str(each, separator=" ")) for each in (self.ours, self.theirs))
        return ours.to_series(), theirs.to_series()

    @cached_property
    def shared(self) -> int:
        ours, theirs = self.keys
        return int(ours.drop_nulls().unique().is_in(theirs.implode()).sum())

    @cached_property
    def repeats(self) -> list[bool]:
        """Whether a key occurs twice: among the samples, and in the new table."""
        return [keys.drop_nulls().is_duplicated().any() for keys in self.keys]

    @cached_property
    def rows(self) -> pl.Series:
        ours, theirs = self.keys
        present = theirs.is_not_null().arg_true()
        return ours.replace_strict(theirs[present], present, default=None, return_dtype=pl.Int64)

    def names(self) -> list[str]:
        return [" and ".join(column.name for column in each) for each in (self.ours, self.theirs)]


def join_all(
    table: Table, labels: Sequence[Labels], id_name: str | None, roles: Collection[str]
) -> list[Joined]:
    """The source's table, and then the labels in their order. One may be joined through another.

    The columns in `roles` are targets, covariates and the like, and no IDs.
    """
    source = Joined(table)
    done = {each.table: _by_position(table, each.table) for each in labels if each.by_position}
    while waiting := [each.table for each in labels if each.table not in done]:
        for new in waiting:
            if links := _links([source, *done.values()], new, id_name, roles):
                done[new] = _join(links, new, roles)
                break
        else:
            raise _unjoinable(table, waiting[0], id_name, roles)
    return [source, *(done[each.table] for each in labels)]


def _by_position(table: Table, labels: Table) -> Joined:
    if labels.frame.height != table.frame.height:
        raise InputError(
            f"{labels.name} has {labels.frame.height:,} labels, and {table.name} has {table.frame.height:,} "
            f"samples. They go by position. If the samples are columns, give {option('transpose', True)}."
        )
    return Joined(labels, pl.int_range(table.frame.height, eager=True), "by position")


def _links(joined: list[Joined], table: Table, id_name: str | None, roles: Collection[str]) -> list[Link]:
    """Every way of joining that matches some sample."""
    new, links = Joined(table), []
    for side in joined:
        ours, theirs = side.plink_ids, new.plink_ids
        if len(ours) == len(theirs) == 2 and id_name not in new.names:
            link = Link(side, [*map(side.key_text, ours)], [*map(new.key_text, theirs)])
            return [link] * bool(link.shared)
        links += _single_links(side, new, id_name, roles)
    return links


def _single_links(side: Joined, new: Joined, id_name: str | None, roles: Collection[str]) -> list[Link]:
    alike = {_plain(name) for name in side.names} & {_plain(name) for name in new.names} - {ROW_NAMES}
    ours, theirs = (_keys(each, alike, id_name, roles) for each in (side, new))
    if id_name in new.names:
        ours = {id_name: ours[id_name]} if id_name in ours else ours
        theirs = {id_name: theirs[id_name]}
    links = []
    for (one, one_is_id), (other, other_is_id) in product(ours.values(), theirs.values()):
        named, same = id_name in (one.name, other.name), _plain(one.name) == _plain(other.name) != ROW_NAMES
        numbered = ROW_NAMES in (one.name, other.name) and one.str.contains(r"^\d+$").all()
        link = Link(side, [one], [other], trust=2 * named + same - (numbered and not side.table.transposed))
        if link.repeats[1] and not (other_is_id or (same and other.n_unique() > MANY)):
            continue
        most = 2 * link.shared > min(one.n_unique(), other.n_unique()) and link.shared > 2
        words = not other.str.contains(r"^\d+$").all()
        if link.shared and (
            same or (one_is_id and other_is_id and (most or not link.repeats[0])) or (most and words)
        ):
            links.append(link)
    return links


def _keys(
    side: Joined, alike: Collection[str], id_name: str | None, roles: Collection[str]
) -> Mapping[str, tuple[pl.Series, bool]]:
    """The columns that a table may be joined on, as text, and whether each looks like an ID."""
    frame, named = side.table.frame, [id_name] if id_name in side.names else []
    ids = [*named, *identifiers(side.table, roles)]
    others = [
        name for name in side.names if _plain(name) in alike and name not in roles and has_codes(frame[name])
    ]
    names = dict.fromkeys([*ids, *others[:MOST_KEYS], *text_columns(frame)[:MOST_KEYS]])
    if len(pair := side.plink_ids) == 2 and frame[pair[1]].n_unique() < frame.n_unique(pair):
        names.pop(pair[1], None)  # IIDs that only tell the members of a family apart
    is_header = side.table.transposed
    usable = (name for name in names if name in named or is_header or not may_count_rows(frame[name]))
    return {name: (side.key_text(name), name in ids) for name in usable}


def _plain(name: str) -> str:
    return name.lstrip("#").casefold()


def _join(links: list[Link], table: Table, roles: Collection[str]) -> Joined:
    enough = max((link.shared for link in links if not link.repeats[1]), default=0)
    links = [link for link in links if not link.repeats[1] or link.shared > enough]
    best, *rivals = sorted(links, key=lambda link: (-link.trust, -link.shared, link.repeats[0]))
    best = _completed(best, table, roles) if any(best.repeats) else best
    ours, theirs = best.names()
    if best.repeats[1]:
        repeated = best.keys[1].filter(best.keys[1].is_duplicated()).drop_nulls().unique(maintain_order=True)
        raise InputError(
            f"{table.name} has more than one row for the {theirs.replace(' and ', ' ')} "
            f"{listing(repeated.to_list(), 3)}. Keep one of each."
        )
    for rival in rivals:
        least = best.shared * (RIVAL if rival.trust == best.trust else 2)
        if rival.shared > least and not rival.repeats[1] and (rival.rows != best.rows).any():
            raise _ambiguous(best, rival, table)
    how = f"joined on {theirs}" + f" against {ours} of {best.side.table.name}" * (ours != theirs)
    return Joined(table, best.rows, how, (best.side, [column.name for column in best.ours]))


def _completed(link: Link, table: Table, roles: Collection[str]) -> Link:
    """Where a subject has several rows, other columns that both tables have count too, such as a visit."""
    new, used = Joined(table), {*roles, *(column.name for column in [*link.ours, *link.theirs])}
    ours, theirs = [*link.ours], [*link.theirs]
    for name in (name for name in new.names if name in link.side.names and name not in used):
        if table.frame[name].has_nulls() or not (
            has_codes(table.frame[name]) or table.frame[name].dtype.is_temporal()
        ):
            continue
        columns = link.side.key_text(name), new.key_text(name)
        pairs = (pl.DataFrame({"key": key, "own": own}) for key, own in zip(link.keys, columns, strict=True))
        if name != ROW_NAMES and any(pair.n_unique() > pair["key"].n_unique() for pair in pairs):
            ours, theirs = [*ours, columns[0]], [*theirs, columns[1]]
    return Link(link.side, ours, theirs, link.trust)


def _ambiguous(best: Link, rival: Link, table: Table) -> InputError:
    (ours, theirs), (other_ours, other_theirs) = best.names(), rival.names()
    if theirs == other_theirs:
        return InputError(
            f"{theirs!r} of {table.name} has values of both {ours} and {other_ours} in "
            f"{best.side.table.name}. Rename it to the one that it means."
        )
    return InputError(
        f"{table.name} can be joined on {theirs!r} or on {other_theirs!r}, which pair the samples "
        f"differently. Name the right one, as in {option('id', theirs)}."
    )


def _unjoinable(table: Table, labels: Table, id_name: str | None, roles: Collection[str]) -> InputError:
    cells = (labels.frame[name].cast(pl.String) for name in text_columns(labels.frame))
    if any(column.is_in(table.frame.columns).sum() > 2 for column in cells):
        return InputError(
            f"The samples of {labels.name} are columns of {table.name} as it was read. "
            f"Give {option('transpose', not table.transposed)}."
        )
    starts = []
    for each in (table, labels):
        names = [id_name] if id_name in each.frame.columns else plink_ids(each.frame.columns)
        names = names or [n for n in identifiers(each, roles) if not may_count_rows(each.frame[n])][:1]
        if not names:
            return InputError(
                f"Samples are joined on their IDs, and it is not plain which columns of {table.name} and "
                f"{labels.name} hold them. Name them with {option('id')}. "
                f"{labels.name} has {listing(labels.frame.columns)}."
            )
        ids = [each.written(name) for name in names]
        if (
            len(names) == 2
            and not plink_ids(labels.frame.columns)[1:]
            and all(own.is_duplicated().any() for own in ids)
        ):
            return InputError(
                f"Neither FID nor IID alone tells the samples of {table.name} apart. Give {labels.name} both."
            )
        first = [" ".join(map(str, row)) for row in zip(*(own[:3] for own in ids), strict=True)]
        starts.append(f"{' '.join(names)} starts {listing(first)}")
    return InputError(
        f"{table.name} and {labels.name} share no sample: {starts[0]} in one, and {starts[1]} in the other. "
        f"IDs are compared as text. Check {option('id')}."
    )
