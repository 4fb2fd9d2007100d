"""How one method did on the test rows of many splits."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from shrinkpath import checks
from shrinkpath.arrays import Floats, Ints
from shrinkpath.display import table
from shrinkpath.errors import InputError
from shrinkpath.measures import Measure
from shrinkpath.problem import Problem
from shrinkpath.selection.curve import CrossValidation, limit_note
from shrinkpath.selection.folds import Split
from shrinkpath.selection.method import Method
from shrinkpath.selection.roc import mean_curve
from shrinkpath.selection.tally import Tally
from shrinkpath.selection.trial import Trial
from shrinkpath.solver import Solution

if TYPE_CHECKING:
    import polars
    from matplotlib.axes import Axes

GROUPS_SHOWN = 50
SHARED_ROWS = "The splits share rows, so the spread of their scores is not a confidence interval."


class Plan(NamedTuple):
    scheme: str
    splits: list[Split]
    groups: list[Any] | None  # the one that each split leaves out
    notes: list[str]
    shifts: Floats | None = None  # the `intercept_shifts` of the test rows

    def __str__(self) -> str:
        count, tested = len(self.splits), np.mean([len(split.test) for split in self.splits])
        kind = {"split": "splits", "bootstrap": "bootstrap resamples"}.get(
            self.scheme, "groups left out in turn"
        )
        return f"{count} {kind}, testing on {tested:.0f} rows on average"


class Tuned(NamedTuple):
    """What a split's cross-validation chose, and the option that kept it from smaller lambdas, if any."""

    model: Solution
    limit: str | None

    @classmethod
    def of(cls, cv: CrossValidation, rule: str) -> "Tuned":
        return cls(cv.model(rule)._solution, cv.limit)


class Assessment(Tally):
    """What `assess` returns.

    Attributes:
        score: The mean over the splits. Under "leave-group-out", the measure of all held-out rows together.
        baseline_score: The same for the intercept and the unpenalized columns alone.
        plan: How the rows were split. It prints as a phrase.
        scores: For each split, the measure on its test rows. It is NaN for a group that the measure cannot
            score on its own, such as a site with one class.
        baseline: For each split, the same for the intercept and the unpenalized columns alone.
        sizes: For each split, how many rows it tests on.
        lambdas: For each split, the tested model's lambda.
        n_selected: For each split, how many penalized columns that model has.
        limits: For each split, the `limit` of its cross-validation.
        splits: For each split, the `train` and `test` rows.
        predictions: For each split, the predicted response of the test rows.
        groups: For each split, the group that is left out. It is None under other schemes.
    """

    score: float
    baseline_score: float

    def __init__(self, problem: Problem, method: Method, plan: Plan, measure: Measure) -> None:
        super().__init__(problem)
        self._method, self.plan, self.measure = method, plan, measure.name
        self._sign = 1 if measure.higher_is_better else -1
        self.scheme, self.splits, self.groups = plan.scheme, plan.splits, plan.groups
        self.sizes = np.array([len(split.test) for split in self.splits])
        self.scores, self.baseline, self.lambdas = np.empty((3, len(self.splits)))
        self.n_selected: Ints = np.empty(len(self.splits), np.int64)
        self.limits: list[str | None] = []
        self.predictions: list[Floats] = []
        self._rocs: list[Floats] = []
        self._baseline_rocs: list[Floats] = []

    def _add(self, tuned: Tuned) -> None:
        k, model = self._fits, tuned.model
        self.lambdas[k], self.n_selected[k] = model.lambdas[0], model.n_selected[0]
        self.limits.append(tuned.limit)
        self._count(model)

    def _score(
        self, problem: Problem, trials: Sequence[Trial], baselines: Sequence[Trial], measure: Measure
    ) -> None:
        self.scores[:], self.baseline[:] = ([each.score for each in own] for own in (trials, baselines))
        self.predictions = [problem.family.mean(trial.etas[:, 0]) for trial in trials]
        self.score, self._rocs = self._overall(problem, trials, measure)
        self.baseline_score, self._baseline_rocs = self._overall(problem, baselines, measure)

    def _overall(
        self, problem: Problem, trials: Sequence[Trial], measure: Measure
    ) -> tuple[float, list[Floats]]:
        """The headline score, and the ROC curves whose mean goes with it."""
        trials = [Trial.pool(problem, trials, measure)] if self.groups else trials
        rocs = (trial.roc(problem) for trial in trials)
        return float(np.mean([trial.score for trial in trials])), [roc for roc in rocs if roc is not None]

    @property
    def notes(self) -> list[str]:
        """Sentences on how the rows were split, and on any tuning that ended at a limit."""
        return study_notes({"": self})

    def spread(self, baseline: bool = False) -> dict[str, float]:
        """The `score` or the `baseline_score`, and three quantiles of the splits' own, each by its name."""
        score, scores = (self.baseline_score, self.baseline) if baseline else (self.score, self.scores)
        known = scores[~np.isnan(scores)]
        low, middle, high = (
            np.quantile(known, [0.05, 0.5, 0.95], method="inverted_cdf") if len(known) else [np.nan] * 3
        )
        return {"pooled" if self.groups else "mean": score, "5%": low, "median": middle, "95%": high}

    def wins(self, other: "Assessment | None" = None) -> tuple[int, int]:
        """In how many splits it beats the baseline, or another method, and how many have a score."""
        scores, others = self.scores, self.baseline if other is None else other.scores
        tied = np.isclose(scores, others, rtol=1e-9, atol=0)
        return int(((self._sign * scores > self._sign * others) & ~tied).sum()), int(
            (~np.isnan(scores)).sum()
        )

    def roc(self, baseline: bool = False) -> tuple[Floats, Floats]:
        """False positive rates, and the true positive rate at each: averaged or pooled, as `score` is."""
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
                **({"group": self.groups, "size": self.sizes} if self.groups else {}),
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
        lines = [describe({"model": self}, f"Assessment of {self._method}"), *self.notes]
        return "\n".join([*lines, self._column_table(leaders) if len(leaders) else "No column was selected."])


def plot_together(results: dict[str, Assessment], kind: str, ax: "Axes | None") -> "Axes":
    from shrinkpath.plots.study import plot_roc, plot_scores

    first = next(iter(results.values()))
    if kind == "roc":
        return plot_roc({name: each.roc() for name, each in results.items()}, first.roc(baseline=True), ax)
    scores = {name: each.scores for name, each in results.items()}
    overall = [first.baseline_score, *(each.score for each in results.values())]
    return plot_scores(scores, first.baseline, overall, first.measure, first.groups, ax)


def describe(results: dict[str, Assessment], title: str) -> str:
    """The scores of methods that were assessed on the same splits."""
    first = next(iter(results.values()))
    setting, free = first._setting, int(first._free.sum())
    rows = [
        [name, *each.spread().values(), f"{np.median(each.n_selected):g}", "{} of {}".format(*each.wins())]
        for name, each in results.items()
    ]
    lines = [
        f"{title}: {str(setting).replace(f', {setting.penalty}', '')}",
        f"{first.plan}. The baseline has {free or 'no'} unpenalized column{'s' * (free != 1)}.",
        table(
            [first.measure, *first.spread(), "median selected", "beats baseline"],
            [*rows, ["baseline", *first.spread(baseline=True).values(), "", ""]],
        ),
    ]
    if first.groups and len(first.groups) <= GROUPS_SHOWN:
        scores = (each.scores for each in results.values())
        by_group = zip(map(str, first.groups), first.sizes, *scores, first.baseline, strict=True)
        lines.append(table(["left out", "size", *results, "baseline"], by_group))
    return "\n".join(lines)


def study_notes(results: dict[str, Assessment]) -> list[str]:
    """Of methods that were assessed on the same splits."""
    limits = [
        limit_note(
            f"In {count} of {len(each.limits)} splits, the tuning{f' of {name!r}' * bool(name)}", limit
        )
        for name, each in results.items()
        for limit, count in Counter(filter(None, each.limits)).items()
    ]
    return [*limits, *next(iter(results.values())).plan.notes, SHARED_ROWS]
