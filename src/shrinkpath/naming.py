"""The caller's columns, the columns of X that they become, and the ways of naming either."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from shrinkpath.arrays import Array, Ints
from shrinkpath.checks import listing
from shrinkpath.errors import InputError

Key = int | str  # a column's index or name
Levels = Mapping[str, tuple[str, ...]]  # of each categorical column
ABSENT = -1


def dummies(column: str, levels: Sequence[str]) -> list[str]:
    """A name for each level. Of two levels only the second has one, since the first would mirror it."""
    return [f"{column}={level}" for level in (levels[1:] if len(levels) == 2 else levels)]


@dataclass(frozen=True, eq=False)
class Naming:
    """X has `width` columns, among which each of the caller's categorical columns is a run of dummies.

    A key stands for a node. The first `count` nodes are the caller's columns, and node count + j is column j
    of X, for a dummy that is named by itself.
    """

    width: int
    names: Sequence[str] | None = None
    levels: Levels = field(default_factory=dict)

    @cached_property
    def spans(self) -> dict[str, Ints]:
        """The dummies of each categorical column."""
        place = {name: j for j, name in enumerate(self.names or ())} if self.levels else {}
        return {
            column: np.array([place[name] for name in dummies(column, levels)])
            for column, levels in self.levels.items()
        }

    @cached_property
    def origin(self) -> Ints:
        """For each column of X, the caller's column."""
        first = np.ones(self.width, bool)
        for span in self.spans.values():
            first[span[1:]] = False
        return first.cumsum() - 1

    @cached_property
    def count(self) -> int:
        return self.width - sum(len(span) - 1 for span in self.spans.values())

    @cached_property
    def given(self) -> Sequence[str] | None:
        """The names of the caller's columns."""
        if self.names is None or not self.levels:
            return self.names
        owner = {j: column for column, span in self.spans.items() for j in span.tolist()}
        return tuple(dict.fromkeys(owner.get(j, name) for j, name in enumerate(self.names)))

    @cached_property
    def shown(self) -> Sequence[str]:
        """The names of X's columns, or x0, x1, ... if they have none."""
        return self.names or tuple(f"x{j}" for j in range(self.width))

    def name(self, node: int) -> Key:
        if self.names is None or self.given is None:
            return int(node)
        return self.given[node] if node < self.count else self.names[node - self.count]

    def given_for(self, columns: Ints) -> tuple[str, ...]:
        """The names of the caller's columns that these columns of X come from."""
        given = self.given or self.shown
        return tuple(given[node] for node in np.unique(self.origin[columns]).tolist())

    def locate(self, keys: Sequence[Any] | Array, argument: str) -> Ints:
        """The node of each key, or ABSENT for a name that X does not have."""
        listed = keys.tolist() if isinstance(keys, np.ndarray) and keys.dtype.kind != "i" else keys
        if isinstance(listed, np.ndarray) and not self._numbered:
            found = listed.astype(np.int64)
            outside = found[(found < 0) | (found >= self.count)].tolist()
        else:
            found = np.array([self._node.get(key, ABSENT) for key in listed], np.int64)
            absent = (listed[at] for at in np.flatnonzero(found == ABSENT).tolist())
            outside = [key for key in absent if isinstance(key, int) and not self._numbered]
        if outside:
            raise InputError(
                f"{argument} holds {listing(outside)}, and the columns of X run from 0 to {self.count - 1}."
            )
        return found

    def find(self, keys: Sequence[Any] | Array, argument: str) -> Ints:
        """As `locate`, where no name may be absent."""
        found = self.locate(keys, argument)
        if absent := [str(keys[at]) for at in np.flatnonzero(found == ABSENT).tolist()]:
            raise InputError(f"{argument} names columns that X does not have: {listing(absent)}.")
        return found

    def spread(self, nodes: Ints) -> tuple[Ints, Ints]:
        """All the columns of X that the nodes stand for, after the place of each one's node."""
        if not self.levels:
            return np.arange(len(nodes)), nodes
        edges = self.origin.searchsorted(np.arange(self.count + 1))
        starts = np.append(edges[:-1], np.arange(self.width))[nodes]
        sizes = np.append(np.diff(edges), np.ones(self.width, np.int64))[nodes]
        at = np.arange(len(nodes)).repeat(sizes)
        return at, np.arange(len(at)) + (starts + sizes - sizes.cumsum())[at]

    def entries(self, given: Mapping[Any, Any] | Sequence[Any] | Array, argument: str) -> Ints:
        """For each column of X, the place of its entry in a list or dict, or ABSENT.

        A list has one for each of the caller's columns, or of X's. In a dict a dummy's own comes first.
        """
        if isinstance(given, Mapping):
            nodes, entry = self.find(list(given), argument), np.full(self.width, ABSENT)
            for chosen in (np.flatnonzero(nodes < self.count), np.flatnonzero(nodes >= self.count)):
                at, columns = self.spread(nodes[chosen])
                entry[columns] = chosen[at]
            return entry
        if len(given) not in (self.count, self.width):
            encoded = f", or of the {self.width} that they are encoded as" * (self.width > self.count)
            raise InputError(
                f"{argument} has {len(given)} values. It needs one for each of {self.count} columns{encoded}."
            )
        return self.origin if len(given) == self.count else np.arange(self.width)

    @cached_property
    def _numbered(self) -> dict[Key, int]:
        """Where columns are named by numbers, as by gene IDs, a number is a name and not an index."""
        return {int(name): node for node, name in enumerate(self.given or ()) if name.isdecimal()}

    @cached_property
    def _node(self) -> dict[Key, int]:
        indices: dict[Key, int] = self._numbered or {node: node for node in range(self.count)}
        alone = (self.count + j for span in self.spans.values() for j in span.tolist())
        named = {name: node for node, name in enumerate(self.given or ())}
        return indices | {self.name(node): node for node in alone} | named


def as_mapping(given: Any) -> dict[Any, Any] | None:
    """A dict, or a pandas series by name, with plain keys and values. None for anything else."""
    if hasattr(given, "iloc") and given.ndim == 1 and given.index.dtype.kind == "O":
        given = given.to_dict()
    if not isinstance(given, Mapping):
        return None
    plain = (map(_plain, item) for item in given.items())
    return {key if isinstance(key, str | Real) else str(key): value for key, value in plain}


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value
