"""The best link for each table, or an error that says why none is plain."""

from collections.abc import Collection, Sequence

import polars as pl

from shrinkpath.checks import listing
from shrinkpath.data.identifiers import identifiers, may_count_rows, plink_ids, text_columns
from shrinkpath.data.joining.joined import Joined
from shrinkpath.data.joining.links import Link, find_links, with_visits
from shrinkpath.data.labels import Labels
from shrinkpath.data.tables.table import ROW_NAMES, Table
from shrinkpath.errors import InputError, option

# A link that pairs the samples differently is a doubt from this many matches, as a share of the best one's.
EQUAL_RIVAL, LESSER_RIVAL = 0.1, 2


def join_all(
    table: Table, labels: Sequence[Labels], id_name: str | None, in_use: Collection[str]
) -> list[Joined]:
    """The source's table, and then the labels in their order. One may be joined through another."""
    source = Joined(table)
    done = {each.table: _by_position(table, each.table) for each in labels if each.by_position}
    while waiting := [Joined(each.table) for each in labels if each.table not in done]:
        for new in waiting:
            links = [
                link for side in (source, *done.values()) for link in find_links(side, new, id_name, in_use)
            ]
            if links:
                done[new.table] = _join(links, new, in_use)
                break
        else:
            raise _unjoinable(table, waiting[0].table, id_name, in_use)
    return [source, *(done[each.table] for each in labels)]


def _by_position(table: Table, labels: Table) -> Joined:
    if labels.frame.height != table.frame.height:
        raise InputError(
            f"{labels.name} has {labels.frame.height:,} labels, and {table.name} has {table.frame.height:,} "
            f"samples. They go by position. If the samples are columns, give {option('transpose', True)}."
        )
    return Joined(labels, pl.int_range(table.frame.height, eager=True), "by position")


def _join(links: list[Link], new: Joined, in_use: Collection[str]) -> Joined:
    """A key that repeats in the labels is taken only if it matches more than any that does not."""
    most = max((link.shared for link in links if not link.labels_repeat), default=0)
    links = [link for link in links if not link.labels_repeat or link.shared > most]
    best = max(links, key=lambda link: (link.rank, link.shared, not link.samples_repeat))
    rivals = [link for link in links if link is not best and not link.labels_repeat]
    chosen = with_visits(best, new, in_use) if best.samples_repeat or best.labels_repeat else best
    _refuse_repeats(chosen, new.table)
    for rival in rivals:
        enough = best.shared * (EQUAL_RIVAL if rival.rank == best.rank else LESSER_RIVAL)
        if rival.shared > enough and (rival.rows != chosen.rows).any():
            raise _ambiguous(chosen, rival, new.table)
    how = f"joined on {chosen.theirs.name}"
    if chosen.ours.name != chosen.theirs.name:
        how += f" against {chosen.ours.name} of {chosen.side.table.name}"
    return Joined(new.table, chosen.rows, how, (chosen.side, [column.name for column in best.ours.columns]))


def _refuse_repeats(link: Link, table: Table) -> None:
    if link.labels_repeat:
        keys = link.label_keys.drop_nulls()
        repeated = keys.filter(keys.is_duplicated()).unique(maintain_order=True).to_list()
        names = " ".join(column.name for column in link.theirs.columns)
        raise InputError(
            f"{table.name} has more than one row for the {names} {listing(repeated, 3)}. Keep one of each."
        )


def _ambiguous(best: Link, rival: Link, table: Table) -> InputError:
    if best.theirs.name == rival.theirs.name:
        return InputError(
            f"{best.theirs.name!r} of {table.name} has values of both {best.ours.name} and {rival.ours.name} "
            f"in {best.side.table.name}. Rename it to the one that it means."
        )
    return InputError(
        f"{table.name} can be joined on {best.theirs.name!r} or on {rival.theirs.name!r}, which pair the "
        f"samples differently. Name the right one with {option('id')}."
    )


def _unjoinable(table: Table, labels: Table, id_name: str | None, in_use: Collection[str]) -> InputError:
    cells = (labels.frame[name].cast(pl.String) for name in text_columns(labels.frame))
    if any(column.is_in(table.frame.columns).sum() > 2 for column in cells):
        return InputError(
            f"The samples of {labels.name} are columns of {table.name} as it was read. "
            f"Give {option('transpose', not table.transposed)}."
        )
    ours, theirs = (_likeliest_ids(each, id_name, in_use) for each in (table, labels))
    if not ours or not theirs:
        return InputError(
            f"Samples are joined on their IDs, and it is not plain which columns of {table.name} and "
            f"{labels.name} hold them. Name them with {option('id')}: row numbers count only as "
            f"{option('id', ROW_NAMES)}. "
            f"{labels.name} has {listing(labels.frame.columns)}."
        )
    if len(ours) > len(theirs) and all(column.is_duplicated().any() for column in ours):
        return InputError(
            f"Neither FID nor IID alone tells the samples of {table.name} apart. Give {labels.name} both."
        )
    return InputError(
        f"{table.name} and {labels.name} share no sample: {_start(ours)} in one, and {_start(theirs)} in the "
        f"other. IDs are compared as text. Check {option('id')}."
    )


def _likeliest_ids(table: Table, id_name: str | None, in_use: Collection[str]) -> list[pl.Series]:
    names = [str(id_name)] if id_name in table.frame.columns else plink_ids(table.frame.columns)
    found = [name for name in identifiers(table, in_use) if not may_count_rows(table.frame[name])]
    return [table.written(name) for name in names or found[:1]]


def _start(ids: list[pl.Series]) -> str:
    first = [" ".join(map(str, row)) for row in pl.DataFrame(ids).head(3).rows()]
    return f"{' '.join(column.name for column in ids)} starts {listing(first)}"
