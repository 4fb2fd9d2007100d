"""The structure behind every penalty on disjoint groups, of columns or of latent columns:

penalty = sum_g d_g * |b_g|_2 + lasso * |b|_1 + sum_j ridge_j * b_j^2 / 2
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import scipy

from shrinkpath.arrays import Flags, Floats, Ints
from shrinkpath.jit import record
from shrinkpath.naming import Naming
from shrinkpath.penalties.elastic_net import Ridge
from shrinkpath.penalties.gate import Fits
from shrinkpath.penalties.structured.base import Blocks, Manifold, Structure
from shrinkpath.penalties.structured.columns import Columns
from shrinkpath.penalties.structured.sets import Sets


@record
class GroupNorm(NamedTuple):
    """See `Norm`."""

    starts: Ints
    weights: Floats
    lasso: float

    def value(self, lam: float, coef: Floats) -> float:
        total = 0.0
        for g in range(len(self.weights)):
            b, length, square = coef[self.starts[g] : self.starts[g + 1]], 0.0, 0.0
            for a in range(len(b)):
                length, square = length + abs(b[a]), square + b[a] ** 2
            total += self.lasso * length + self.weights[g] * math.sqrt(square)
        return lam * total

    def shrink(self, g: int, lam: float, curvature: float, pull: Floats, coef: Floats) -> float:
        start, stop, kink, square = self.starts[g], self.starts[g + 1], lam * self.lasso, 0.0
        b, pull = coef[start:stop], pull[start:stop]
        for a in range(len(b)):
            b[a] = max(pull[a] - kink, 0.0) + min(pull[a] + kink, 0.0)
            square += b[a] ** 2
        length, radius = math.sqrt(square), lam * self.weights[g]
        share = (length - radius) / (length * curvature) if length > radius else 0.0
        for a in range(len(b)):
            b[a] = b[a] * share if share else 0.0
        return 0.0


@record
class GroupGate(NamedTuple):
    """See `Gate`. A group enters, whole, when its soft-thresholded scores are longer than lam * d."""

    members: Ints
    pointers: Ints
    weights: Floats
    lasso: float

    def levels(self, fits: Fits, scores: Floats, out: Floats) -> None:
        """Newton's method, which rises to the root of a convex function and without `lasso` takes a step."""
        out[:] = 0.0
        for g in range(len(self.weights)):
            members, lam = self.members[self.pointers[g] : self.pointers[g + 1]], 0.0
            for _ in range(50 if self.lasso else 1):
                total = square = 0.0
                for j in members:
                    rest = max(abs(scores[j]) - lam * self.lasso, 0.0)
                    total, square = total + rest, square + rest**2
                length = math.sqrt(square)
                step = (length - lam * self.weights[g]) / (self.lasso * total / length + self.weights[g])
                if not step > 1e-15 * lam:
                    break
                lam += step
            for j in members:
                out[j] = lam

    def doubt(self, fits: Fits, scores: Floats, blur: Floats, norms: Floats, out: Flags) -> None:
        """A group that is in is flagged whole: its length would hide a small score that is left out."""
        for t, lam in enumerate(fits.lambdas):
            row, norm = scores[t], norms[t]
            for a, j in enumerate(fits.columns):
                out[j] |= fits.coef[t, a] != 0
            for g in range(len(self.weights)):
                members, square, flagged = self.members[self.pointers[g] : self.pointers[g + 1]], 0.0, False
                for j in members:
                    square += max(abs(row[j]) + blur[j] * norm - lam * self.lasso, 0.0) ** 2
                    flagged |= out[j]
                if flagged or not math.sqrt(square) <= lam * self.weights[g]:
                    for j in members:
                        out[j] = True


@dataclass(frozen=True, eq=False, kw_only=True)
class Grouped(Structure):
    """`sets` are disjoint, and hold every penalized column."""

    sets: Sets
    weights: Floats
    outputs: int
    lasso: float
    ridge: Floats | None

    def gate(self) -> GroupGate:
        sets = self.sets.across(self.outputs, len(self.factor))
        return GroupGate(sets.members, sets.pointers, self.weights, self.lasso)

    def blocks(self, coordinates: Ints) -> Blocks:
        columns = coordinates % len(self.factor)
        order = np.lexsort((coordinates, columns, self._owner[columns]))
        owner = self._owner[columns[order]]
        starts = np.flatnonzero(np.diff(owner, prepend=-1, append=-1))
        quadratic = None if self.ridge is None else scipy.sparse.diags_array(self.ridge[columns[order]])
        return group_blocks(order, starts, self.weights[owner[starts[:-1]]], self.lasso, quadratic)

    @cached_property
    def _owner(self) -> Ints:
        owner = np.zeros(len(self.factor), np.int64)
        owner[self.sets.members] = self.sets.owner
        return owner


def grouped(columns: Columns, sets: Sets, weights: Floats, ridge: float = 0.0, lasso: float = 0.0) -> Grouped:
    """`ridge` or `lasso` is the share of the penalty that the groups' norms do not have."""
    weights, factor = np.where(sets.sizes > 0, weights, np.inf), np.array(columns.factor)
    finite = weights < np.inf
    norms = np.where(finite, weights, 1) * (1 - ridge - lasso)
    thresholds = np.where(finite, norms + lasso, np.inf) if lasso else weights
    if ridge == 1:  # a separable penalty reads the factors as its own
        thresholds = np.where(weights > 0, np.where(finite, 1, np.inf), 0)
    factor[sets.members] = thresholds[sets.owner] * (factor[sets.members] if ridge == 1 else 1)
    return Grouped(
        factor=factor,
        groups=sets,
        separable=Ridge() if ridge == 1 else None,
        sets=sets.only((finite & (thresholds > 0))[sets.owner]),
        weights=norms,
        outputs=columns.outputs,
        lasso=lasso,
        ridge=ridge * columns.factor if ridge else None,
    )


def latent(columns: Columns, sets: Sets, weights: Floats, notes: tuple[str, ...] = ()) -> Grouped:
    """The group lasso on a latent column for each membership, and one for each column in no set."""
    free = (columns.factor == 0) | sets.only((weights == 0)[sets.owner]).covered(len(columns))
    sets = sets.only(~free[sets.members])
    count, others = len(sets.members), np.flatnonzero(~sets.covered(len(columns)))
    factor = np.append(np.ones(count), np.where(free[others], 0, np.inf))
    own = Columns(Naming(len(factor)), factor, columns.outputs)
    copies = grouped(own, replace(sets, members=np.arange(count)), weights)
    return replace(copies, source=np.append(sets.members, others), notes=notes)


def group_blocks(order: Ints, starts: Ints, weights: Floats, lasso: float, quadratic: Any) -> Blocks:
    norm = GroupNorm(starts, weights, lasso)
    return Blocks(order, starts, norm, lambda b: _manifold(norm, b), quadratic)


def _manifold(norm: GroupNorm, b: Floats) -> Manifold:
    support = np.flatnonzero(b)
    owner, size = norm.starts.searchsorted(support, "right") - 1, abs(b[support])
    length = np.sqrt(np.bincount(owner, size**2))[owner]
    bend = norm.weights[owner] / length
    hessian = np.outer(-bend * size / length, size / length) * (owner[:, None] == owner)
    hessian.flat[:: len(support) + 1] += bend
    return Manifold(np.where(b != 0, np.cumsum(b != 0) - 1, -1), hessian)
