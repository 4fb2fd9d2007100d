"""`stability_selection`: the columns that are chosen from most halves of the rows.

Halves come in complementary pairs (Shah and Samworth 2013). If each selects at most q of p columns, and the
columns without an effect are selected at most at the average rate, then the expected number of those that
reach a frequency t > 1/2 is at most q^2 / (p * (2 t - 1)). A penalty that selects whole groups has groups
in place of columns throughout.
"""

import math
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from shrinkpath import checks
from shrinkpath.arrays import Flags, Floats, Ints
from shrinkpath.display import SHOWN, table, unshown
from shrinkpath.errors import InputError
from shrinkpath.families import Family
from shrinkpath.fitting import prepare_like_fit
from shrinkpath.inputs.dataset import takes_dataset
from shrinkpath.measures import as_measure
from shrinkpath.penalties import GraphLasso, Lasso, Penalty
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


@takes_dataset(unused=("folds",))
def stability_selection(
    X: Any,
    y: Any = None,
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

    Under a penalty with groups or sets it selects and counts those, and not single columns.

    Args:
        false_selections: The bound, which sets the frequency that a column must reach.
        pairs: How many times the rows are halved. Both halves are fitted.
        fold_groups: A label for each row, such as its subject. Rows that share one stay together, as do
            exact copies of a row and the rows of a small Cox stratum.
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
        candidates = _candidates(job, problem)
        result = Stability(problem, candidates, task.grid.max_features, bound, pairs, related.notes())
        grid = replace(task.grid, max_features=result.max_features, by_group=result.groups is not None)

        def select(job: Job, half: Split) -> Solution:
            solution, _ = job.uncounted().solve(problem.fold(half.weights(problem)), grid)
            job.advance(1)
            return solution[-1:]

        for model in job.map(select, halves, "half"):
            result._count(model)
    job.warn(problem.tol)
    return result


def _counts_groups(problem: Problem) -> bool:
    """A graph's edges are not counted, since those of one column would share its votes among them."""
    structure = problem.structure()
    return bool(structure and structure.groups is not None and not isinstance(problem.penalty, GraphLasso))


def _candidates(job: Job, problem: Problem) -> Flags:
    """Which columns, or groups, can enter. Counting others would make the bound look better than it is."""
    p, structure = len(problem.factor), problem.structure()
    scale = problem.matrix.view(problem.weights, problem.intercept, job.threads).scale
    varying = scale.reshape(-1, p).max(axis=0) > 0
    factor = structure.factor if structure else problem.factor
    source = np.arange(p) if structure is None or structure.source is None else structure.source
    usable = (factor > 0) & (factor < np.inf) & (varying & (problem.lower < problem.upper))[source]
    if structure and structure.groups and _counts_groups(problem):
        candidates = structure.groups.only(usable[structure.groups.members]).sizes > 0
    else:
        candidates = np.bincount(source, usable, p) > 0
    if not candidates.any():
        raise InputError("X has no penalized column that varies, so there is nothing to select.")
    return candidates


class Stability(Tally):
    """What `stability_selection` returns.

    Attributes:
        groups: The names of the penalty's groups or sets, or None if it selects single columns.
        threshold: The frequency that a column, or a group, needs to be selected.
        candidates: How many penalized columns, or groups, can enter.
        max_features: The most of them that a half may select.
        notes: Sentences on the rows that were kept together.
    """

    def __init__(
        self, problem: Problem, can_enter: Flags, most: int | None, bound: float, pairs: int, notes: list[str]
    ) -> None:
        super().__init__(problem)
        self._grouping = self._setting.grouping if _counts_groups(problem) else None
        self.groups: list[Any] | None = list(self._grouping.names) if self._grouping else None
        self._noun, candidates = "groups" if self.groups else "columns", int(can_enter.sum())
        self._can_enter, self._votes, self.notes = can_enter, np.zeros(len(can_enter)), notes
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
                f"{candidates} {self._noun}. "
                f"Raise false_selections to {most**2}/{candidates} or more{remedy}."
            )
        self.candidates, self.max_features, self.false_selections, self.pairs = candidates, most, bound, pairs
        self.threshold = max((1 + most**2 / room) / 2, math.nextafter(0.5, 1))

    def _count(self, model: Solution) -> None:
        super()._count(model)
        self._votes[self._grouping.used(model) if self._grouping else model.support] += 1

    @property
    def group_frequency(self) -> Floats | None:
        """For each of the `groups`, the share of the fits that select it."""
        return None if self.groups is None else self._votes / self._fits

    @property
    def selected_groups(self) -> list[Any] | None:
        """The names of the penalized groups whose frequency reaches the threshold."""
        return None if self.groups is None else [self.groups[g] for g in np.flatnonzero(self._stable())]

    @property
    def selected(self) -> Ints:
        """The penalized columns whose frequency reaches the threshold. With groups, only their members."""
        if not self._grouping:
            return np.flatnonzero(self._stable())
        groups, _, columns = self._grouping.memberships
        members = np.unique(columns[self._stable()[groups]])
        return members[self.frequency[members] >= self.threshold]

    def to_frame(self, by: str = "feature") -> "polars.DataFrame":
        """A row per "feature" or per "group", the most frequent first."""
        import polars

        if checks.choice(by, "by", ("feature", "group") if self.groups else ("feature",)) == "feature":
            return self._column_frame().with_columns(selected=np.isin(self._ranking(), self.selected))
        order = np.argsort(-self._votes, kind="stable")
        return polars.DataFrame(self._by_group(order) | {"selected": self._stable()[order]})

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The most frequent columns, or groups, and the threshold."""
        from shrinkpath.plots.study import plot_frequency

        if self.groups is None:
            return self._plot_frequency(self.threshold, ax)
        names, frequency = self._by_group(self._contenders()).values()
        return plot_frequency(names, frequency, np.ones(len(names)), self.threshold, ax)

    def _stable(self) -> Flags:
        return self._can_enter & (self._votes / self._fits >= self.threshold)

    def _contenders(self) -> Ints:
        """The candidates that were ever selected, the most frequent first."""
        order = self._leaders() if self.groups is None else np.argsort(-self._votes, kind="stable")
        return order[self._can_enter[order] & (self._votes[order] > 0)]

    def _by_group(self, groups: Ints) -> dict[str, Any]:
        assert self.groups is not None
        return {"group": [str(self.groups[g]) for g in groups], "frequency": self._votes[groups] / self._fits}

    def __repr__(self) -> str:
        contenders, found = self._contenders(), int(self._stable().sum())
        frequency, names = self._votes[contenders] / self._fits, self.groups or self.feature_names
        lines = [
            f"Stability selection: {self._setting}",
            f"{self._fits} halves selected {frequency.sum():.1f} of {self.candidates:,} {self._noun} "
            f"on average, with max_features={self.max_features}.",
            f"Selected at a frequency of {self.threshold:.3g}: {found}. "
            f"Expected to be false: at most {self.false_selections:g}.",
        ]
        if found and self.groups:
            shown = self._by_group(contenders[:found][:SHOWN])
            lines.append(table(list(shown), zip(*shown.values(), strict=True)) + unshown(found))
        elif found:
            lines.append(self._column_table(contenders[:found]))
        elif len(contenders):
            lines.append(f"The nearest is {names[contenders[0]]}, at {frequency[0]:.3g}.")
        return "\n".join([*lines, *self.notes])
