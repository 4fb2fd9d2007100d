"""`stability_selection`: the columns that are chosen from most halves of the rows.

Halves come in complementary pairs (Shah and Samworth 2013). If each selects at most q of p columns, and the
columns without an effect are selected at most at the average rate, then the expected number of those that
reach a frequency t > 1/2 is at most q^2 / (p * (2 t - 1)).
"""

import math
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from shrinkpath import checks
from shrinkpath.arrays import Ints
from shrinkpath.errors import InputError
from shrinkpath.families import Family
from shrinkpath.fitting import prepare_like_fit
from shrinkpath.measures import as_measure
from shrinkpath.penalties import Lasso, Penalty
from shrinkpath.problem import Problem
from shrinkpath.selection.folds import Split
from shrinkpath.selection.job import Job, working
from shrinkpath.selection.method import selects
from shrinkpath.selection.related import Related
from shrinkpath.selection.resampling import Sampler
from shrinkpath.selection.tally import Tally
from shrinkpath.selection.unpenalized import fit_baseline
from shrinkpath.solver import Solution

if TYPE_CHECKING:
    import polars
    from matplotlib.axes import Axes


def stability_selection(
    X: Any,
    y: Any,
    family: str | Family = "gaussian",
    penalty: Penalty = Lasso(),
    *,
    false_selections: float = 1.0,
    pairs: int = 50,
    fold_groups: Any = None,
    seed: int = 0,
    **fit_options: Any,
) -> "Stability":
    """Finds the columns that are selected reliably, with a bound on the expected number of false ones.

    Args:
        false_selections: The bound, which sets the frequency that a column must reach.
        pairs: How many times the rows are halved. Both halves are fitted.
        fold_groups: A label for each row, such as its subject. Rows that share one stay together.
        seed: Decides the halves.
        fit_options: Any other argument of `fit`. `max_features` is how many columns a half may select: by
            default as many as keep the threshold within 0.75, up to a quarter of the number of rows.
    """
    bound = checks.between(false_selections, "false_selections", 0, math.inf, "()")
    pairs, seed = checks.whole(pairs, "pairs", 1), checks.whole(seed, "seed", 0)
    checks.require_same_order(X, fold_groups=fold_groups)
    task = prepare_like_fit(X, y, family, penalty, **fit_options)
    problem, deviance = task.problem, as_measure("deviance", task.problem.family)
    if not selects(penalty):
        raise InputError(f"penalty is {penalty}, which keeps every column. Use one such as sh.Lasso().")
    related = Related.of(problem, fold_groups)
    sampler = Sampler(problem, related, deviance, seed)
    halves = [half for _ in range(pairs) for half in sampler.halves()]

    with working(task, "Selecting", len(halves)) as job:
        fit_baseline(job, problem)
        result = Stability(problem, _candidates(job, problem), task.grid.max_features, bound, pairs)
        result.notes = related.notes()
        grid = replace(task.grid, max_features=result.max_features)

        def select(job: Job, half: Split) -> Solution:
            solution, _ = job.uncounted().solve(problem.fold(half.weights(problem)), grid)
            job.advance(1)
            return solution[-1:]

        for model in job.map(select, halves, "half"):
            result._count(model)
    job.warn(problem.tol)
    return result


def _candidates(job: Job, problem: Problem) -> int:
    """Columns that cannot enter would make the bound look better than it is."""
    p, structure = len(problem.factor), problem.structure()
    scale = problem.matrix.view(problem.weights, problem.intercept, job.threads).scale
    varying, factor = scale.reshape(-1, p).any(axis=0), structure.factor if structure else problem.factor
    penalized = (factor > 0) & (factor < np.inf)
    if structure and structure.source is not None:
        penalized = np.bincount(structure.source, penalized, p) > 0
    if not (count := int(np.count_nonzero(varying & penalized & (problem.lower < problem.upper)))):
        raise InputError("X has no penalized column that varies, so there is nothing to select.")
    return count


class Stability(Tally):
    """What `stability_selection` returns.

    Attributes:
        threshold: The frequency that a column needs to be selected.
        candidates: How many penalized columns can enter.
        max_features: The most of them that a half may select.
        notes: Sentences on the rows that were kept together.
    """

    notes: list[str]

    def __init__(self, problem: Problem, candidates: int, most: int | None, bound: float, pairs: int) -> None:
        super().__init__(problem)
        room = candidates * bound
        if most is None:
            most = max(
                int(min(math.sqrt(room / 2), np.count_nonzero(problem.weights) / 4, candidates / 2)), 1
            )
        most = checks.whole(most, "max_features", 1)
        if most**2 > room:
            remedy = f", or lower max_features to {int(math.sqrt(room))}" * (room >= 1)
            raise InputError(
                f"No threshold keeps within false_selections={bound:g} when each half selects {most} of "
                f"{candidates} columns. Raise false_selections to {most**2}/{candidates} or more{remedy}."
            )
        self.candidates, self.max_features, self.false_selections, self.pairs = candidates, most, bound, pairs
        self.threshold = max((1 + most**2 / room) / 2, math.nextafter(0.5, 1))

    @property
    def selected(self) -> Ints:
        """The penalized columns whose frequency reaches the threshold."""
        return np.flatnonzero((self.frequency >= self.threshold) & ~self._free)

    def to_frame(self) -> "polars.DataFrame":
        """A row per column of X, the most frequent first."""
        return self._column_frame().with_columns(selected=np.isin(self._ranking(), self.selected))

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The most frequent columns, and the threshold."""
        return self._plot_frequency(self.threshold, ax)

    def __repr__(self) -> str:
        leaders, found = self._leaders(), len(self.selected)
        lines = [
            f"Stability selection: {self._setting}",
            f"{self._fits} halves selected {self.frequency[leaders].sum():.1f} of {self.candidates:,} "
            f"columns on average, with max_features={self.max_features}.",
            f"Selected at a frequency of {self.threshold:.3g}: {found}. "
            f"Expected to be false: at most {self.false_selections:g}.",
        ]
        if found:
            lines.append(self._column_table(leaders[:found]))
        elif len(leaders):
            lines.append(
                f"The nearest is {self.feature_names[leaders[0]]}, at {self.frequency[leaders[0]]:.3g}."
            )
        else:
            lines.append("If columns enter in groups, raise false_selections and max_features to let one in.")
        return "\n".join([*lines, *self.notes])
