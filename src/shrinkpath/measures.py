"""How well predictions fit. Each measure takes one row of linear predictors per model."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from shrinkpath import checks
from shrinkpath.arrays import Array, Floats, Ints
from shrinkpath.errors import InputError
from shrinkpath.families import Family
from shrinkpath.families.concordance import Pairs


@dataclass(frozen=True)
class Measure:
    name: str
    compute: Callable[[Family, Floats, Floats, Floats], Floats]
    is_share: bool = False  # of rows or of pairs, and no loss
    higher_is_better: bool = False

    def __call__(
        self, family: Family, y: Floats, weights: Floats, etas: Floats, tasks: Ints | None = None
    ) -> Floats:
        """Losses add up over several responses or tasks, and the other measures are averaged."""
        if tasks is not None:
            own = (tasks == task for task in np.unique(tasks[weights > 0]))
            mean = np.mean([self(family, y[rows], weights[rows], etas[:, rows]) for rows in own], axis=0)
            return mean if self.is_share else mean * len(np.unique(tasks))
        if etas.ndim == 3 and not family.couples_outputs:  # the first axis is for the outputs
            return np.sum(
                [self(family, own, weights, eta) for own, eta in zip(y.T, etas, strict=True)], axis=0
            )
        rows = weights > 0
        etas = etas[:, rows] if etas.ndim == 2 else np.moveaxis(etas[..., rows], 0, -1)
        return self.compute(family, y[rows], weights[rows] / weights.sum(), np.ascontiguousarray(etas))


def as_measure(name: str, family: Family) -> Measure:
    if checks.choice(name, "measure", MEASURES) not in family.measures:
        raise InputError(
            f"measure {name!r} has no meaning for the {family.name} family. "
            f"Choose from {checks.listing(family.measures)}."
        )
    return MEASURES[name]


def _deviance(family: Family, y: Floats, shares: Floats, etas: Floats) -> Floats:
    return family.deviance(y, shares, etas)


def _mse(family: Family, y: Floats, shares: Floats, etas: Floats) -> Floats:
    with np.errstate(over="ignore"):
        return family.outcomes * _average((y - family.mean(etas)) ** 2, shares)


def _mae(family: Family, y: Floats, shares: Floats, etas: Floats) -> Floats:
    return family.outcomes * _average(abs(y - family.mean(etas)), shares)


def _error(family: Family, y: Floats, shares: Floats, etas: Floats) -> Floats:
    etas = etas.round(10)  # classes of equal size tie, whatever the rounding
    if family.couples_outputs:
        return _average(1 - y[np.arange(len(y)), etas.argmax(axis=2)], shares)
    return _average(np.where(etas > 0, 1 - y, y), shares)


def _auc(family: Family, y: Floats, shares: Floats, etas: Floats) -> Floats:
    """The chance that a positive row outranks a negative one, with ties counting half."""
    if y.max() == 0 or y.min() == 1:
        raise InputError("measure 'auc' needs both classes among the rows that it scores.")

    def area(eta: Floats) -> float:
        _, positive, negative = by_rank(y, shares, eta)
        return positive @ (negative.cumsum() - negative / 2) / (positive.sum() * negative.sum())

    return np.array([area(eta) for eta in etas]).clip(max=1)  # rounding can pass it


def by_rank(y: Floats, weights: Floats, eta: Floats) -> tuple[Ints, Array, Array]:
    """Each row's rank among the distinct etas, and the weight of the positive and negative rows at each."""
    _, rank = np.unique(eta, return_inverse=True)
    return rank, np.bincount(rank, weights * y), np.bincount(rank, weights * (1 - y))


def _concordance(family: Family, y: Floats, shares: Floats, etas: Floats) -> Floats:
    pairs = Pairs(y)
    if not pairs.exist():
        raise InputError("measure 'concordance' needs an event that another row of its stratum outlives.")
    return np.array([pairs.concordance(shares, eta) for eta in etas])


def _average(values: Floats, shares: Floats) -> Floats:
    return (np.atleast_3d(values).sum(axis=2) * shares).sum(axis=1)


MEASURES = {
    measure.name: measure
    for measure in (
        Measure("deviance", _deviance),
        Measure("mse", _mse),
        Measure("mae", _mae),
        Measure("error", _error, is_share=True),
        Measure("auc", _auc, is_share=True, higher_is_better=True),
        Measure("concordance", _concordance, is_share=True, higher_is_better=True),
    )
}
