"""penalty = r * sum_j v_j * |b_j| + (1 - r) / 2 * sum_edges w_uv * (b_u / sqrt(deg_u) - b_v / sqrt(deg_v))^2

after Li and Li (2008). The second part is b @ Laplacian @ b, for each output.
"""

from copy import copy
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import scipy

from shrinkpath import checks
from shrinkpath.arrays import Flags, Floats, Ints
from shrinkpath.errors import InputError
from shrinkpath.penalties.base import Separable
from shrinkpath.penalties.elastic_net import ElasticNet
from shrinkpath.penalties.gate import Fits, LinearGate
from shrinkpath.penalties.structured.base import Blocks, Structure, Structured
from shrinkpath.penalties.structured.columns import Columns
from shrinkpath.penalties.structured.edges import as_edges, between_columns, locate_edges
from shrinkpath.penalties.structured.grouped import group_blocks


@dataclass(frozen=True, eq=False, repr=False)
class Network(Structured):
    """The lasso, with neighbours' coefficients drawn toward each other.

    Args:
        edges: Pairs of column indices or names, or a SciPy adjacency matrix.
        l1_ratio: The lasso's share, above 0.
        weights: One for each pair.
        normalize: Whether to divide each coefficient by the root of its column's degree.
        signed: Whether to draw only sizes together, with the signs of a first elastic-net fit.
    """

    name = "network"
    edges: Any
    l1_ratio: float = 0.5
    weights: Any = None
    normalize: bool = True
    signed: bool = False
    _size: int | None = field(default=None, init=False)
    _signs: Floats | None = field(default=None, init=False)

    def __post_init__(self) -> None:
        pairs, weights, size = as_edges(self.edges)
        if self.weights is not None:
            if weights is not None:
                raise InputError("An adjacency matrix holds its own weights. Leave weights out.")
            weights = checks.as_array(self.weights, "weights")
            if weights.shape != (len(pairs),):
                raise InputError(
                    f"weights has shape {weights.shape}. It needs one for each of {len(pairs)} edges."
                )
        if weights is not None:
            weights = checks.numbers(weights, "weights", "edge")
            checks.refuse_first(
                weights < 0, "weights is negative for edge {}. For opposite effects, use signed=True."
            )
        self._keep(
            edges=pairs,
            _size=size,
            l1_ratio=checks.between(self.l1_ratio, "l1_ratio", 0, 1, "(]"),
            weights=weights,
            normalize=checks.flag(self.normalize, "normalize"),
            signed=checks.flag(self.signed, "signed"),
        )

    @property
    def formula(self) -> str:
        return (
            f"λ ({self.l1_ratio:g} Σ_j v_j |b_j| + {1 - self.l1_ratio:g} Σ_[jk] e_[jk] (c_j - c_k)^2 / 2)\n"
            "e_[jk] is the weight of the edge between columns j and k, each edge counting once\nc_j is b_j"
            + ", over the root of its column's degree" * self.normalize
            + ", times its sign in an earlier elastic-net fit" * self.signed
        )

    @property
    def pilot(self) -> Separable | None:
        return ElasticNet(0.5) if self.signed and self._signs is None else None

    def after_pilot(self, scores: Floats) -> "Network":
        """A selected column's score has its coefficient's sign, and another's has the sign it would take."""
        informed = copy(self)
        informed._keep(_signs=np.where(scores < -1e-9 * abs(scores).max(), -1.0, 1.0))
        return informed

    def bind(self, columns: Columns) -> Structure:
        edges = locate_edges(self.edges, self.weights, self._size, columns)
        (pairs, weights), p = between_columns(*edges, columns), len(columns)
        degree = np.bincount(pairs.ravel(), weights.repeat(2), minlength=p).astype(np.float64)
        adjacency = scipy.sparse.coo_array((weights, pairs.T), shape=(p, p))
        laplacian = scipy.sparse.block_diag(
            [scipy.sparse.diags_array(degree) - adjacency - adjacency.T] * columns.outputs
        )
        gain = np.tile(np.where(degree > 0, degree, 1) ** (-0.5 * self.normalize), columns.outputs)
        gain = scipy.sparse.diags_array(gain if self._signs is None else gain * self._signs)
        return Smoothed(
            factor=columns.factor,
            separable=ElasticNet(1.0) if self.l1_ratio == 1 else None,
            kinks=np.tile(self.l1_ratio * columns.factor, columns.outputs),
            quadratic=scipy.sparse.csr_array((1 - self.l1_ratio) * (gain @ laplacian @ gain)),
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class Smoothed(Structure):
    kinks: Floats
    quadratic: Any

    def gate(self) -> "NeighbourGate":
        reach = np.divide(1, self.kinks, out=np.zeros(len(self.kinks)), where=self.kinks > 0)
        return NeighbourGate(LinearGate(reach, reach), self.quadratic)

    def blocks(self, coordinates: Ints) -> Blocks:
        each, quadratic = np.arange(len(coordinates) + 1), self.quadratic[coordinates][:, coordinates]
        return group_blocks(each[:-1], each, self.kinks[coordinates], 0.0, quadratic)


class NeighbourGate:
    """See `Gate`. Selected neighbours pull on a column as its score does."""

    def __init__(self, lasso: LinearGate, quadratic: Any) -> None:
        self._lasso, self._quadratic = lasso, quadratic

    def levels(self, fits: Fits, scores: Floats, out: Floats) -> None:
        self._lasso.levels(fits, self._pulled(fits, scores[None])[0], out)

    def doubt(self, fits: Fits, scores: Floats, blur: Floats, norms: Floats, out: Flags) -> None:
        self._lasso.doubt(fits, self._pulled(fits, scores), blur, norms, out)

    def _pulled(self, fits: Fits, scores: Floats) -> Floats:
        return np.ascontiguousarray(
            scores - (fits.lambdas[:, None] * fits.coef) @ self._quadratic[fits.columns]
        )
