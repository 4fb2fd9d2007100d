"""A Cox model's baseline hazard, which turns relative risks into chances of survival."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from shrinkpath import checks
from shrinkpath.arrays import Floats, Ints
from shrinkpath.errors import InputError
from shrinkpath.families import Cox
from shrinkpath.families.partial_likelihood import log_hazards, moments
from shrinkpath.families.survival import EVENT, stratum_labels
from shrinkpath.problem import Problem
from shrinkpath.results.link import link
from shrinkpath.solver import Solution


@dataclass(frozen=True, eq=False)
class Baseline:
    """The jumps of the cumulative hazard of a row whose eta is 0, sorted by stratum and then by time."""

    event_strata: Ints
    event_times: Floats
    log_hazard: Floats  # a row per lambda

    @classmethod
    def of(cls, problem: Problem, solution: Solution) -> "Baseline | None":
        """From the rows of positive weight, by the fit's own rule for ties. None if it has no such hazard."""
        if not isinstance(problem.family, Cox) or problem.tasks is not None:
            return None
        rows = np.flatnonzero(problem.weights)
        y, weights = problem.y[rows], problem.weights[rows]
        etas = link(solution, problem.matrix, rows, problem.offset).T
        table = problem.family.tabulate(y, weights / weights.max())
        events = np.unique(moments(y[y[:, EVENT] > 0]))
        jumps = np.empty((len(etas), len(events)))
        for k, eta in enumerate(etas):
            jumps[k] = log_hazards(table, np.ascontiguousarray(eta))
        return cls(events.real.astype(np.int64), events.imag.copy(), jumps)

    def row(self, k: int) -> "Baseline":
        return replace(self, log_hazard=self.log_hazard[k : k + 1].copy())

    def survival(self, eta: Floats, times: Floats, strata: Ints) -> Floats:
        """At the first lambda: (rows, times)."""
        present, which = np.unique(strata, return_inverse=True)
        totals = np.empty((len(present), len(times)))
        for total, stratum in zip(totals, present, strict=True):
            own = slice(*self.event_strata.searchsorted([stratum, stratum + 1]))
            running = np.logaddexp.accumulate(np.append(-np.inf, self.log_hazard[0, own]))
            total[:] = running[self.event_times[own].searchsorted(times, "right")]
        with np.errstate(over="ignore"):
            return np.exp(-np.exp(eta[:, None] + totals[which]))

    def is_sound(self, lambdas: int) -> bool:
        return (
            self.event_strata.shape == self.event_times.shape == (self.event_times.size,)
            and self.log_hazard.shape == (lambdas, self.event_times.size)
            and all(array.dtype.kind in "fi" for array in vars(self).values())
        )


def stratum_codes(strata: Any, levels: tuple[Any, ...] | None, n: int) -> Ints:
    """Each row's place among the `levels` that the model was fitted with. One label serves all rows."""
    if levels is None:
        if strata is not None:
            raise InputError("strata is given, and the model was fitted without strata. Leave it out.")
        return np.zeros(n, np.int64)
    if strata is None:
        raise InputError(
            f"strata is needed, as each has its own baseline. Choose from {checks.listing(levels)}."
        )
    given = checks.as_array(strata, "strata")
    labels = stratum_labels(checks.per_row(given if given.ndim else given.repeat(n), "strata", n)).tolist()
    places = {checks.composed(level): k for k, level in enumerate(levels)}
    for row, label in enumerate(labels):
        if checks.composed(label) not in places:
            raise InputError(
                f"strata has {label!r} at row {row}, and the model knows only {checks.listing(levels)}."
            )
    return np.array([places[checks.composed(label)] for label in labels], np.int64)
