"""Named sets of columns, and their weights."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from shrinkpath import checks
from shrinkpath.arrays import Flags, Floats, Ints
from shrinkpath.errors import InputError
from shrinkpath.naming import ABSENT, Key, as_mapping
from shrinkpath.penalties.structured.columns import Columns, as_keys, by_name

GivenSets = list[list[Key]] | dict[Any, list[Key]]
GivenWeights = list[float] | dict[Any, float] | None


@dataclass(frozen=True, eq=False)
class Sets:
    """Column members[e] is in set owner[e]. `owner` rises, and a set may be empty."""

    names: Sequence[Any]
    members: Ints
    owner: Ints

    @classmethod
    def of(cls, names: Sequence[Any], nodes: Ints, owner: Ints, columns: Columns) -> "Sets":
        """The penalized columns that the nodes stand for, each once in a set."""
        at, members = columns.naming.spread(nodes)
        owner, members = np.divmod(np.unique(owner[at] * len(columns) + members), len(columns))
        return cls(names, members, owner).only(columns.penalized[members])

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self.owner, minlength=len(self))

    @cached_property
    def pointers(self) -> Ints:
        return np.append(0, self.sizes.cumsum())

    def only(self, kept: Flags) -> "Sets":
        """Takes a flag for each membership."""
        return replace(self, members=self.members[kept], owner=self.owner[kept])

    def covered(self, width: int) -> Flags:
        return np.bincount(self.members, minlength=width) > 0

    def with_singletons(self, alone: Ints, columns: Columns) -> "Sets":
        """A set for each of these columns. The dummies of one categorical column share theirs."""
        naming = columns.naming
        nodes, owner = np.unique(naming.origin[alone], return_inverse=True)
        names = [*self.names, *(naming.name(j) if naming.names else f"x{j}" for j in nodes.tolist())]
        return Sets(names, np.append(self.members, alone), np.append(self.owner, len(self) + owner))

    def across(self, outputs: int, width: int) -> "Sets":
        """The same sets, of the coordinates of all outputs."""
        members = (self.members[:, None] + width * np.arange(outputs)).ravel()
        return Sets(self.names, members, self.owner.repeat(outputs))

    def weigh(self, given: GivenWeights, default: Floats) -> Floats:
        """A weight for each set. A dict sets only those that it names."""
        if isinstance(given, dict):
            known = set(self.names)
            if unknown := [name for name in given if name not in known]:
                raise InputError(f"weights names groups that do not exist: {checks.listing(unknown)}.")
            return np.array([given.get(name, usual) for name, usual in zip(self.names, default, strict=True)])
        if given is not None and len(given) != len(self):
            raise InputError(f"weights has {len(given)} values. It needs one for each of {len(self)} groups.")
        return default if given is None else np.array(given)


def as_sets(given: Any) -> GivenSets:
    named = as_mapping(given)
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise InputError("sets must be a list or dict of column lists. sh.read_gene_sets reads a .gmt file.")
    if named is None:
        return [as_keys(members, f"sets[{g}]") for g, members in enumerate(given)]
    return {name: as_keys(members, f"sets[{name!r}]") for name, members in named.items()}


def as_groups(given: Any) -> list[Any] | dict[Key, Any]:
    named = by_name(given, "groups")
    array = checks.as_array(given if named is None else np.array(list(named.values()), object), "groups")
    if array.ndim != 1 or not len(array):
        raise InputError(
            "groups must be a label for each column. Lists of columns are for OverlapGroupLasso."
        )
    labels = checks.labels(array, "groups").tolist()
    return labels if named is None else dict(zip(as_keys(list(named), "groups"), labels, strict=True))


def as_weights(given: Any) -> GivenWeights:
    if given is None:
        return None
    named = by_name(given, "weights")
    array = checks.as_array(given if named is None else list(named.values()), "weights")
    if array.ndim != 1:
        raise InputError("The penalty's weights must be a list of numbers, or a dict of them by name.")
    values = checks.floats(array, "weights", "position")
    checks.refuse_first(~(values >= 0), "The penalty's weights must be at least 0, unlike that at {}.")
    return values.tolist() if named is None else dict(zip(named, values.tolist(), strict=True))


def locate_groups(given: list[Any] | dict[Key, Any], columns: Columns) -> Sets:
    """The penalized columns of each label, in sorted order. A column that a dict omits is alone."""
    entries = columns.naming.entries(given, "groups")
    names, labels = np.unique(list(given.values()) if isinstance(given, dict) else given, return_inverse=True)
    members = np.flatnonzero(entries != ABSENT)
    owner = labels[entries[members]]
    order = np.argsort(owner, kind="stable")
    sets = Sets(names.tolist(), members[order], owner[order]).only(columns.penalized[members[order]])
    return sets.with_singletons(np.flatnonzero(columns.penalized > sets.covered(len(columns))), columns)


def locate_sets(given: GivenSets, columns: Columns) -> tuple[Sets, tuple[str, ...]]:
    """The sets' penalized members, each once, and a note on the members that X lacks."""
    lists = list(given.values() if isinstance(given, dict) else given)
    keys = list(chain.from_iterable(lists))
    naming = columns.naming
    nodes, owner = naming.locate(keys, "sets"), np.arange(len(lists)).repeat(list(map(len, lists)))
    present = nodes != ABSENT
    if keys and not present.any() and naming.names is None:
        raise InputError("sets holds names, and the columns of X have none. Pass a frame, or feature_names.")
    if not present.any():
        raise InputError(
            f"No member of any set is a column of X. The sets hold {checks.listing(keys[:3]) or 'nothing'}, "
            f"and X has {checks.listing([naming.name(j) for j in range(min(3, naming.count))])}."
        )
    names = list(given) if isinstance(given, dict) else range(len(lists))
    absent = list(dict.fromkeys(keys[at] for at in np.flatnonzero(~present)))
    note = f"X has no column for {len(absent):,} of the sets' members: {checks.listing(absent, 3)}."
    return Sets.of(names, nodes[present], owner[present], columns), (note,) if absent else ()
