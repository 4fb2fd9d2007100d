"""How one method did on the test rows of many splits."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from shrinkpath import checks
from shrinkpath.arrays import Floats, Ints
from shrinkpath.display import SHOWN, table
from shrinkpath.errors import InputError
from shrinkpath.measures import Measure
from shrinkpath.problem import Problem
from shrinkpath.selection.folds import Split
from shrinkpath.selection.method import Method
from shrinkpath.selection.roc import mean_curve, true_rates
from shrinkpath.selection.scoring import held_out
from shrinkpath.selection.tally import Tally
from shrinkpath.solver import Solution

if TYPE_CHECKING:
    import polars
    from matplotlib.axes import Axes

SPREAD = ["mean", "5%", "median", "95%"]
CAUTION = "The splits share rows, so the spread of their scores is not a confidence interval."


class Plan(NamedTuple):
    scheme: str
    splits: list[Split]
    groups: list[Any] | None  # the one that each split leaves out

    def __str__(self) -> str:
        count, tested = len(self.splits), np.mean([len(split.test) for split in self.splits])
        kind = {"split": "splits", "bootstrap": "bootstrap resamples"}.get(
            self.scheme, "groups left out in turn"
        )
        return f"{count} {kind}, testing on {tested:.0f} rows on average"


class Trial(NamedTuple):
    """One model on its test rows."""

    model: Solution
    score: float
    predictions: Floats
    roc: Floats | None

    @classmethod
    def of(cls, problem: Problem, model: Solution, split: Split, measure: Measure) -> "Trial":
        rows = split.test
        (score,), etas = held_out(problem, model, split, measure)
        eta = etas[:, 0]
        has_roc = problem.classes and problem.classes.positive is not None and problem.tasks is None
        roc = true_rates(problem.y[rows], problem.weights[rows], eta) if has_roc else None
        return cls(model, float(score), problem.family.mean(eta), roc)


class Assessment(Tally):
    """What `assess` returns. These attributes have an entry for each split.

    Attributes:
        scores: The measure, on the test rows.
        baseline: The same for the intercept and the unpenalized columns alone.
        lambdas: The tested model's lambda.
        n_selected: How many penalized columns it has.
        splits: The `train` and `test` rows.
        predictions: The predicted response of the test rows.
        groups: The group that is left out. It is None under other schemes.
    """

    def __init__(self, problem: Problem, method: Method, plan: Plan, measure: Measure) -> None:
        super().__init__(problem)
        self._method, self._plan, self.measure = method, plan, measure.name
        self._sign = 1 if measure.higher_is_better else -1
        self.scheme, self.splits, self.groups = plan
        self.scores, self.baseline, self.lambdas = np.empty((3, len(self.splits)))
        self.n_selected: Ints = np.empty(len(self.splits), np.int64)
        self.predictions: list[Floats] = []
        self._rocs: list[Floats] = []
        self._baseline_rocs: list[Floats] = []

    def _add(self, trial: Trial, baseline: Trial) -> None:
        k, model = self._fits, trial.model
        self.scores[k], self.baseline[k] = trial.score, baseline.score
        self.lambdas[k], self.n_selected[k] = model.lambdas[0], model.n_selected[0]
        self.predictions.append(trial.predictions)
        if trial.roc is not None and baseline.roc is not None:
            self._rocs.append(trial.roc)
            self._baseline_rocs.append(baseline.roc)
        self._count(model)

    def roc(self, baseline: bool = False) -> tuple[Floats, Floats]:
        """False positive rates, and the true positive rate at each, averaged over the splits."""
        if not self._rocs:
            raise InputError(
                "An ROC curve needs the binomial family, one task, and both classes in a split's test rows."
            )
        return mean_curve(self._baseline_rocs if baseline else self._rocs)

    def to_frame(self, by: str = "feature") -> "polars.DataFrame":
        """A row per "feature", the most frequent first, or a row per "split"."""
        import polars

        if checks.choice(by, "by", ("feature", "split")) == "feature":
            return self._column_frame()
        return polars.DataFrame(
            {
                "split": np.arange(len(self.splits)),
                **({"group": self.groups} if self.groups else {}),
                "score": self.scores,
                "baseline": self.baseline,
                "lambda": self.lambdas,
                "n_selected": self.n_selected,
            }
        )

    def plot(self, ax: "Axes | None" = None, kind: str = "scores") -> "Axes":
        """The "scores" or the mean "roc" curve beside the baseline's, or the highest "frequency"."""
        if checks.choice(kind, "kind", ("scores", "roc", "frequency")) == "frequency":
            return self._plot_frequency(None, ax)
        return plot_together({str(self._method): self}, kind, ax)

    def __repr__(self) -> str:
        leaders = self._leaders()
        lines = [describe({"model": self}, f"Assessment of {self._method}")]
        return "\n".join([*lines, self._column_table(leaders) if len(leaders) else "No column was selected."])


def plot_together(results: dict[str, Assessment], kind: str, ax: "Axes | None") -> "Axes":
    from shrinkpath.plots.study import plot_roc, plot_scores

    first = next(iter(results.values()))
    if kind == "roc":
        return plot_roc({name: each.roc() for name, each in results.items()}, first.roc(baseline=True), ax)
    scores = {name: each.scores for name, each in results.items()}
    return plot_scores(scores, first.baseline, first.measure, first.groups, ax)


def describe(results: dict[str, Assessment], title: str) -> str:
    """The scores of methods that were assessed on the same splits."""
    first = next(iter(results.values()))
    setting, free = first._setting, int(first._free.sum())
    rows = [
        [
            name,
            *_spread(each.scores),
            f"{np.median(each.n_selected):g}",
            wins(each, each.scores, first.baseline),
        ]
        for name, each in results.items()
    ]
    lines = [
        f"{title}: {str(setting).replace(f', {setting.penalty}', '')}",
        f"{first._plan}. The baseline has {free or 'no'} unpenalized column{'s' * (free != 1)}.",
        table(
            [first.measure, *SPREAD, "median selected", "beats baseline"],
            [*rows, ["baseline", *_spread(first.baseline), "", ""]],
        ),
    ]
    if first.groups and len(first.groups) <= SHOWN:
        by_group = zip(
            map(str, first.groups), *(each.scores for each in results.values()), first.baseline, strict=True
        )
        lines.append(table(["left out", *results, "baseline"], by_group))
    return "\n".join([*lines, CAUTION])


def wins(result: Assessment, scores: Floats, others: Floats) -> str:
    """A difference of rounding is no win."""
    better = (result._sign * scores > result._sign * others) & ~np.isclose(scores, others, rtol=1e-9, atol=0)
    return f"{better.sum()} of {len(better)}"


def _spread(scores: Floats) -> list[float]:
    low, middle, high = np.quantile(scores, [0.05, 0.5, 0.95], method="inverted_cdf")
    return [scores.mean(), low, middle, high]
