"""The hierarchical penalty of Zhao, Rocha and Yu (2009) and Jenatton et al. (2011)."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from shrinkpath.arrays import Floats, Ints
from shrinkpath.errors import InputError
from shrinkpath.naming import Key, Naming
from shrinkpath.penalties.structured.base import Structure, Structured
from shrinkpath.penalties.structured.cap import as_norm
from shrinkpath.penalties.structured.columns import Columns, as_keys, by_name
from shrinkpath.penalties.structured.forest import plant
from shrinkpath.penalties.structured.nested import Nested
from shrinkpath.penalties.structured.sets import as_weights

ROOT = -1
MOST_MEMBERSHIPS = 10_000_000  # under norms other than 2


@dataclass(frozen=True, eq=False, repr=False)
class TreeLasso(Structured):
    """sum_j d_j * |b of column j and its descendants|_norm. A child is non-zero only if its parent is.

    Args:
        parents: Each column's parent, by index or name, with -1 or None for a root. Or a dict from child to
            parent, which may leave out the roots.
        norm: Above 1, and may be infinite.
        weights: d_j, for each column or as a dict for some. By default 1.
    """

    name = "tree"
    parents: Any
    norm: float = 2
    weights: Any = None

    def __post_init__(self) -> None:
        self._keep(
            parents=_as_parents(self.parents), norm=as_norm(self.norm), weights=as_weights(self.weights)
        )

    @property
    def formula(self) -> str:
        sets = "there is one set g for each column, of itself and its descendants"
        return f"λ Σ_g d_g ‖b_g‖_[{self.norm:g}]\n{sets}" + self._weighing("set", "1")

    def bind(self, columns: Columns) -> Structure:
        columns.refuse_factors(self)
        naming, factor = columns.naming, columns.factor.copy()
        parents, own = self._locate(naming), naming.origin
        forest = plant(parents, own, np.ones(naming.count, bool))
        if len(forest.origin) < naming.count:
            raise InputError(
                f"parents has a cycle: {_cycle(parents, int(own[forest.home.argmin()]), naming)}."
            )
        weights = np.where(columns.penalized_nodes[: naming.count], self._weigh(naming), 0.0)
        factor[forest.within(weights[forest.origin] == np.inf) & columns.penalized] = np.inf
        weights[np.bincount(own, factor < np.inf) == 0] = 0
        if not (weights.all() and columns.penalized.all()):
            forest = plant(parents, np.where(columns.penalized & (factor < np.inf), own, -1), weights > 0)
        weights = weights[forest.origin]
        factor = np.where(factor < np.inf, np.append(weights, 0)[forest.home], np.inf)
        if self.norm != 2 and (count := forest.memberships() * columns.outputs) > MOST_MEMBERSHIPS:
            raise InputError(
                f"parents makes sets with {count:,} members in all, and norm={self.norm:g} allows "
                f"{MOST_MEMBERSHIPS:,}. Use norm=2, which has no limit, or a shallower tree."
            )
        return Nested(factor=factor, forest=forest, weights=weights, order=self.norm, outputs=columns.outputs)

    def _locate(self, naming: Naming) -> Ints:
        children, named = _by_column(self.parents, "parents", naming)
        inner = [at for at, parent in enumerate(named) if parent != ROOT]
        parents = np.full(naming.count, ROOT)
        parents[children[inner]] = _find([named[at] for at in inner], "parents", naming)
        return parents

    def _weigh(self, naming: Naming) -> Floats:
        weights = np.ones(naming.count)
        if self.weights is not None:
            at, values = _by_column(self.weights, "weights", naming)
            weights[at] = values
        return weights


def _as_parents(given: Any) -> list[Key] | dict[Key, Key]:
    named = by_name(given, "parents")
    if isinstance(given, str | set | frozenset) or not isinstance(given, Iterable):
        raise InputError(f"parents is {given!r:.60}. It must be a list with each column's parent, or a dict.")
    listed = named.values() if named is not None else given.tolist() if hasattr(given, "tolist") else given
    parents = as_keys([_plain(parent) for parent in listed], "parents")
    return parents if named is None else dict(zip(as_keys(list(named), "parents"), parents, strict=True))


def _plain(parent: Any) -> Any:
    """Tables turn a missing parent into NaN, and the indices beside it into floats."""
    if isinstance(parent, float):
        return ROOT if parent != parent else int(parent) if parent.is_integer() else parent
    return ROOT if parent is None else parent


def _by_column(given: list[Any] | dict[Key, Any], argument: str, naming: Naming) -> tuple[Ints, list[Any]]:
    """The columns that a list or dict speaks of, and what it says of each."""
    if isinstance(given, dict):
        return _find(list(given), argument, naming), list(given.values())
    if len(given) != naming.count:
        raise InputError(
            f"{argument} has {len(given)} values. It needs one for each of {naming.count} columns."
        )
    return np.arange(naming.count), given


def _find(keys: list[Key], argument: str, naming: Naming) -> Ints:
    nodes = naming.find(keys, argument)
    if (alone := nodes >= naming.count).any():
        raise InputError(
            f"{argument} names the dummy {keys[alone.argmax()]!r}, and in a tree a categorical column is "
            "one node. Name the column."
        )
    return nodes


def _cycle(parents: Ints, column: int, naming: Naming) -> str:
    """The cycle that a column's ancestors run into."""
    seen: dict[int, int] = {}
    while column not in seen:
        seen[column], column = len(seen), int(parents[column])
    names = [repr(naming.name(j)) for j in [*list(seen)[seen[column] :], column]]
    shown = names if len(names) <= 10 else [*names[:6], f"{len(names) - 8:,} more", *names[-2:]]
    return " -> ".join(shown) + ". Give one of these columns the parent -1, to make it a root"
