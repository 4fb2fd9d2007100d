"""The penalty of overlap.py, with each edge a set of two.

An isolated column costs as much as it would with a neighbour, or noise would favour it over every edge.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from shrinkpath.checks import choice
from shrinkpath.penalties.structured.base import Structure, Structured
from shrinkpath.penalties.structured.columns import Columns
from shrinkpath.penalties.structured.edges import as_edges, locate_edges
from shrinkpath.penalties.structured.grouped import latent
from shrinkpath.penalties.structured.sets import Sets


@dataclass(frozen=True, eq=False, repr=False)
class GraphLasso(Structured):
    """Selects columns together with a neighbour.

    Args:
        edges: Pairs of columns, or an adjacency matrix.
        uncovered: For penalized columns in no edge: give each a "singleton" set that costs what an edge
            does, or "drop" them.
    """

    name = "graph"
    formula = (
        "λ min Σ_g d_g ‖u_g‖_2\nthe minimum is over all u_g that are 0 outside g and sum to b\n"
        "g is an edge or an isolated column, and d_g = √2 unless it holds a categorical column"
    )
    edges: Any
    uncovered: str = "singleton"
    _size: int | None = field(default=None, init=False)

    def __post_init__(self) -> None:
        choice(self.uncovered, "uncovered", ("drop", "singleton"))
        pairs, _, size = as_edges(self.edges)
        self._keep(edges=pairs, _size=size)

    def bind(self, columns: Columns) -> Structure:
        columns.refuse_factors(self)
        pairs, _ = locate_edges(self.edges, None, self._size, columns)
        naming = columns.naming
        names = np.array([*(naming.given or range(naming.count)), *(naming.names or ())], object)[pairs.T]
        sets = Sets.of(
            list(zip(*names, strict=True)), pairs.ravel(), np.arange(len(pairs)).repeat(2), columns
        )
        isolated = np.flatnonzero(columns.penalized > sets.covered(len(columns)))
        if self.uncovered == "drop":
            note = f"{len(isolated):,} of {len(columns):,} columns are in no edge, and are left out."
            return latent(columns, sets, np.sqrt(sets.sizes), (note,) if len(isolated) else ())
        edges, sets = len(sets), sets.with_singletons(isolated, columns)
        return latent(columns, sets, np.sqrt(sets.sizes + (np.arange(len(sets)) >= edges)))
