"""The penalty of overlap.py, with each edge a set of two and each isolated column a set of one."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from shrinkpath.penalties.structured.base import Structure, Structured
from shrinkpath.penalties.structured.columns import Columns
from shrinkpath.penalties.structured.edges import as_edges, locate_edges
from shrinkpath.penalties.structured.grouped import latent
from shrinkpath.penalties.structured.sets import Sets


@dataclass(frozen=True, eq=False, repr=False)
class GraphLasso(Structured):
    """Selects columns together with a neighbour. `edges` are pairs of columns, or an adjacency matrix."""

    name = "graph"
    formula = (
        "λ min Σ_g d_g ‖u_g‖_2\nthe minimum is over all u_g that are 0 outside g and sum to b\n"
        "g is an edge, with d_g = √2, or an isolated column, with d_g = 1"
    )
    edges: Any
    _size: int | None = field(default=None, init=False)

    def __post_init__(self) -> None:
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
        sets = sets.with_singletons(np.flatnonzero(columns.penalized > sets.covered(len(columns))), columns)
        return latent(columns, sets, np.sqrt(sets.sizes))
