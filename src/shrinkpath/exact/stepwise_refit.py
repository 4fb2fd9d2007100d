"""Unpenalized fits that grow a column at a time, on an orthonormal basis of their columns."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from shrinkpath.arrays import EPSILON, Floats, Ints
from shrinkpath.families import Family
from shrinkpath.jit import kernel

DEPENDENT = 1e-7  # a column of unit spread that is this near to the model's span lies in it
PRECISION = 1e-12
MAX_STEPS = 200
MAX_HALVINGS = 120


class Sample:
    """The rows of positive weight. Lengths and angles are weighted by their `shares`."""

    def __init__(self, family: Family, y: Floats, shares: Floats, offset: Floats) -> None:
        self.family, self.y, self.shares, self.offset = family, y, shares, offset
        self._table = family.tabulate(y, shares)

    def size(self, vectors: Floats) -> Floats:
        return np.sqrt(vectors**2 @ self.shares)

    def evaluate(self, etas: Floats) -> tuple[Floats, Floats, Floats]:
        """The loss, the residuals and the curvatures of each linear predictor."""
        residuals, curvatures = np.empty((2, *etas.shape))
        losses = [
            self.family.loss(self._table, *each) for each in zip(etas, residuals, curvatures, strict=True)
        ]
        return np.array(losses), residuals, curvatures

    def bend(self, etas: Floats, curvatures: Floats, vectors: Floats) -> Floats:
        """The Hessian at `etas[a]` times each of `vectors[a]`."""
        family = self.family
        if family.independent_rows:
            return vectors * curvatures[:, None]
        bent, scratch = vectors.copy(), np.empty((2, etas.shape[1]))
        _bend(family.loss_pointer(), family.hessian_pointer(), self._table, etas, bent, scratch)
        return bent


@kernel
def _bend(loss: Any, hessian: Any, table: Floats, etas: Floats, vectors: Floats, scratch: Floats) -> None:
    for a in range(len(etas)):
        loss(table, etas[a], scratch[0], scratch[1])
        for k in range(vectors.shape[1]):
            hessian(table, vectors[a, k])


@dataclass(frozen=True)
class Refit:
    """eta = offset + coordinates @ basis"""

    sample: Sample
    basis: Floats
    coordinates: Floats
    loss: float
    residual: Floats
    curvature: Floats
    separates: bool = False  # the loss falls without end, and this is only a point far along the way

    @classmethod
    def at(cls, sample: Sample, basis: Floats, coordinates: Floats) -> "Refit":
        losses, residuals, curvatures = sample.evaluate((sample.offset + coordinates @ basis)[None])
        return cls(sample, basis, coordinates, losses[0], residuals[0], curvatures[0])

    @cached_property
    def eta(self) -> Floats:
        return self.sample.offset + self.coordinates @ self.basis

    @cached_property
    def misfit(self) -> float:
        return float(self.sample.size(self.residual / self.sample.shares))

    @cached_property
    def noise(self) -> float:
        """How far rounding alone moves a score."""
        sample = self.sample
        sizes = sample.family.magnitude(sample.y), self.eta * self.curvature / sample.shares
        return float(8 * EPSILON * sum(map(sample.size, sizes)))

    @cached_property
    def precision(self) -> float:
        """A gain too small to pursue. An additive loss goes by its residuals, which no outlier inflates."""
        if self.sample.family.additive:
            return (PRECISION * self.misfit / 2 + self.noise) * self.misfit
        return PRECISION * abs(self.loss) + self.noise

    @cached_property
    def resolution(self) -> float:
        """Losses nearer than this are tied."""
        return self.precision + 8 * EPSILON * abs(self.loss)

    def directions(self, columns: Floats) -> Floats:
        """What each column adds to the basis: a unit vector, or zeros."""
        for _ in range(2):  # the second pass removes what rounding left of the first
            columns = columns - (columns * self.sample.shares) @ self.basis.T @ self.basis
        lengths = self.sample.size(columns)
        return columns / np.where(lengths > DEPENDENT, lengths, np.inf)[:, None]


def largest_gain(family: Family, slope: float, moves: Floats, bent: Floats) -> Floats:
    """Bounds how far the loss can fall over any columns orthogonal to `residual - bent`.

    `bent` is the curvature times the move, so that vector is a point of the dual problem. With c the `slope`
    of the log curvature and u = c |move| <= 1, it leaves a row a gap of at most curvature * (u + (1 - u)
    log(1 - u)) / c^2, and the bracket is at most u^2 (1 + u) / 2. In a risk set, u is how far a row moves
    from the set's mean.
    """
    with np.errstate(over="ignore", invalid="ignore"):
        strain = slope * abs(moves) if family.independent_rows else np.ptp(moves, axis=1, keepdims=True)
        gap = np.vecdot(bent, moves * (1 + strain)) / 2
    return np.where(strain.max(axis=1) <= 1, gap, np.inf)


class Trials:
    """Newton's method on several models at once, where model a is `start` plus the directions `added[a]`."""

    def __init__(self, start: Refit, added: Floats) -> None:
        self._start, self._sample, (count, width, _) = start, start.sample, added.shape
        self._bases = np.concatenate([np.broadcast_to(start.basis, (count, *start.basis.shape)), added], 1)
        self._coordinates = np.tile(np.append(start.coordinates, np.zeros(width)), (count, 1))
        self._etas, self._last_move = np.tile(start.eta, (count, 1)), np.zeros(count)
        self._losses, self._residuals, self._curvatures = self._sample.evaluate(self._etas)

    def minimize(self, rival: float = np.inf) -> Floats:
        """The least losses. A model is left where it stands once it cannot match another, or `rival`."""
        family, resolution = self._sample.family, self._start.resolution
        live = np.arange(len(self._bases))
        for _ in range(MAX_STEPS):
            bases = self._bases if len(live) == len(self._bases) else self._bases[live]
            bend = partial(self._sample.bend, self._etas[live], self._curvatures[live])
            gradients = steps = bases @ self._residuals[live, :, None]
            if not family.quadratic:  # or the Hessian is the identity
                steps = np.linalg.solve(hessians(bases, bend(bases)), gradients)
            moves = (steps.mT @ bases)[:, 0]
            bent = bend(moves[:, None])[:, 0]
            floors = self._losses[live] - largest_gain(family, family.self_concordance, moves, bent)
            hopeful = floors <= min(rival, self._losses.min()) + resolution
            self._descend(live[hopeful], steps[hopeful, :, 0], moves[hopeful])
            live = live[hopeful & ((steps * gradients).sum(axis=(1, 2)) > self._start.precision)]
            if not len(live):
                break
        return self._losses

    def only(self) -> Refit:
        """The best fit of a single model."""
        self.minimize()
        return self[0]

    def _descend(self, models: Ints, steps: Floats, moves: Floats) -> None:
        """Halves each step until the loss falls, or is sure to whatever rounding says."""
        self._last_move[models] = abs(moves).max(axis=1)
        for halvings in range(MAX_HALVINGS):
            losses, residuals, curvatures = self._sample.evaluate(self._etas[models] + moves)
            good = losses <= self._losses[models] + self._start.resolution
            good |= self._last_move[models] / 2.0**halvings < 1 / max(self._sample.family.self_concordance, 1)
            moved = models[good]
            self._coordinates[moved] += steps[good]
            self._etas[moved] += moves[good]
            self._losses[moved], self._residuals[moved] = losses[good], residuals[good]
            self._curvatures[moved] = curvatures[good]
            if good.all():
                break
            models, steps, moves = models[~good], steps[~good] / 2, moves[~good] / 2

    def __getitem__(self, a: int) -> Refit:
        state = self._coordinates[a], self._losses[a], self._residuals[a], self._curvatures[a]
        return Refit(self._sample, self._bases[a], *state, self._separates(a))

    def _separates(self, a: int) -> bool:
        """Without a finite optimum Newton's moves never shrink, unless one has flattened the loss at once."""
        return not self._sample.family.additive and bool(self._last_move[a] > 0.5 or self.is_flat(a))

    def is_flat(self, a: int) -> bool:
        """Whether the loss has no curvature along some direction of model a."""
        bent = self._sample.bend(self._etas[[a]], self._curvatures[[a]], self._bases[[a]])[0]
        flattest = np.linalg.eigvalsh(hessians(self._bases[a], bent))[0]
        return bool(flattest < PRECISION * self._start.curvature.sum())


def hessians(bases: Floats, bent: Floats) -> Floats:
    """With a ridge of rounding's size, so that a flat direction does not make them singular."""
    products = bent @ bases.mT
    return products + EPSILON * np.linalg.trace(products)[..., None, None] * np.eye(bases.shape[-2])
