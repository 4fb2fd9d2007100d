"""Groups, sets, edges and parents from files, for the features at hand.

A table may lack a header: a first row that names no feature is taken for one.
"""

from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from shrinkpath.checks import listing
from shrinkpath.data.content import read_bytes
from shrinkpath.data.gene_sets import read_gene_sets
from shrinkpath.data.tables.reading import PARQUET, read_table
from shrinkpath.data.tables.spelling import MISSING
from shrinkpath.errors import InputError

NO_PARENT = ("-1", "-", "None", "none", "root")


class Found(NamedTuple):
    content: Any  # the penalty's argument
    report: str
    weights: list[float] | None = None


def read_groups(file: Path, features: set[str]) -> Found:
    pairs, groups = _memberships(file, features, "group"), dict[str, str]()
    for feature, group in pairs:
        if feature in features and groups.setdefault(feature, group) != group:
            raise InputError(
                f"{file} puts {feature!r} in both {groups[feature]!r} and {group!r}. "
                "Keep one, or give the file as sets, which may overlap."
            )
    report = f"{len(set(groups.values())):,} from {file}; {_matched(dict(pairs), features)}"
    alone = len(features) - len(groups)
    return Found(groups, report + f"; {alone:,} other features are each a group" * bool(alone))


def read_sets(file: Path, features: set[str]) -> Found:
    sets: dict[str, list[str]] = {}
    if ".gmt" in map(str.lower, file.suffixes):
        sets = read_gene_sets(file)
    else:
        for feature, name in _memberships(file, features, "set"):
            sets.setdefault(name, []).append(feature)
    members = set().union(*sets.values())
    if features.isdisjoint(members):
        raise _unrelated(file, sorted(members), features, "the names of features")
    known = {name: [member for member in own if member in features] for name, own in sets.items()}
    return Found(known, f"{len(sets):,} from {file}; {_matched(members, features)}")


def read_edges(file: Path, features: set[str]) -> Found:
    """A third column of numbers has the weights."""
    table = _rows(file, features, "two features, and maybe a weight")
    known = table.filter(*(pl.col(name).is_in(features) for name in ("V1", "V2")))
    if known.is_empty():
        raise InputError(f"No edge of {file} is between two features. It starts {listing(table.row(0))}.")
    weights = None
    if known.width > 2 and (numbers := known["V3"].cast(pl.Float64, strict=False)).count():
        if numbers.has_nulls():
            edge = known.row(numbers.is_null().arg_true()[0])
            raise InputError(
                f"{file} has the edge {listing(edge[:3])}, whose weight is no number. Correct it."
            )
        weights = numbers.to_list()
    report = f"{known.height:,} of the {table.height:,} in {file} are between two features"
    return Found(known["V1", "V2"].rows(), report + ", with weights" * bool(weights), weights)


def read_parents(file: Path, features: set[str]) -> Found:
    pairs, parents = _rows(file, features, "a feature and its parent")["V1", "V2"].rows(), dict[str, str]()
    for child, parent in pairs:
        if child not in features or (parent not in features and parent in (None, *NO_PARENT)):
            continue
        if parent not in features:
            raise InputError(
                f"{file} gives {child!r} the parent {parent!r}, which is no feature. Correct it."
            )
        if parents.setdefault(child, parent) != parent:
            raise InputError(
                f"{file} gives {child!r} two parents, {parents[child]!r} and {parent!r}. Keep one."
            )
    if not parents:
        raise InputError(f"{file} gives no feature a parent. Each row needs a feature and its parent.")
    return Found(parents, f"{len(parents):,} from {file}; {_matched(dict(pairs), features)}")


READERS: dict[str, Callable[[Path, set[str]], Found]] = {
    "groups": read_groups,
    "sets": read_sets,
    "edges": read_edges,
    "parents": read_parents,
}


def _rows(file: Path, features: set[str], layout: str) -> pl.DataFrame:
    """As text, in columns V1, V2 and so on, without the header or any column of row numbers."""
    names = [f"V{j}" for j in range(1, 5)]
    is_parquet = file.is_file() and read_bytes(file).startswith(PARQUET)
    table = read_table(file, header=None if is_parquet else 0, text=names)[:, : len(names)]
    table.columns = names[: table.width]  # Parquet has its own
    table = table.with_columns(pl.all().cast(pl.String).replace(list(MISSING - features), None))
    if table.width > 2 and table[0, 0] is None:
        table = table[:, 1:].rename(dict(zip(table.columns[1:], names, strict=False)))
    if table.width < 2:
        raise InputError(f"{file} has one column. Each row needs {layout}.")
    if not any(table[name].is_in(features).any() for name in ("V1", "V2")):
        raise _unrelated(file, table.row(0)[:2], features, layout)
    return table if features.intersection(table.row(0)[:2]) else table[1:]


def _memberships(file: Path, features: set[str], noun: str) -> list[tuple[str, str]]:
    """Each feature and its group or set, in whichever order the file has the two."""
    table = _rows(file, features, f"a feature and its {noun}")["V1", "V2"].drop_nulls()
    first, second = (len(features.intersection(column)) for column in table)
    return (table if first >= second else table["V2", "V1"]).rows()


def _matched(names: Collection[str], features: set[str]) -> str:
    others = sorted(str(name) for name in names if name not in features)
    share = f"{len(names) - len(others):,} of the {len(names):,} names in it are features"
    return share + f" (the others are {listing(others, 3)})" * bool(others)


def _unrelated(file: Path, names: Sequence[str], features: set[str], layout: str) -> InputError:
    return InputError(
        f"{file} names no feature. It has {listing(names, 3)}, and the features are "
        f"{listing(sorted(features), 3)}. Each row needs {layout}."
    )
