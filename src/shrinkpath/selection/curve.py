"""Held-out scores along a path, and the rules that choose from them."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from shrinkpath import checks
from shrinkpath.arrays import Array, Floats, Ints
from shrinkpath.display import table
from shrinkpath.errors import InputError, option
from shrinkpath.measures import Measure
from shrinkpath.results import Model, Path
from shrinkpath.results.base import lambda_axis
from shrinkpath.selection.averaging import Scores
from shrinkpath.selection.class_shares import SHIFT_NOTE
from shrinkpath.selection.folds import UNTESTED
from shrinkpath.selection.method import Method
from shrinkpath.selection.scoring import RANKING

if TYPE_CHECKING:
    import polars
    from matplotlib.axes import Axes

TIE = 1e-12  # scores closer than this, relatively, differ by rounding


class Curve:
    """One penalty's path, with the mean and standard error of its folds' scores.

    `blend` is the penalized fit's share in a relaxed path, and `penalty_factor` is as it was fitted.
    `carried` counts, by lambda, the rows whose leave-one-out prediction is that of a larger lambda.
    `refits` counts the fits that leave-one-out made in place of its one step.
    `limit` names the option that ended the path, if one did.
    `predict` gives all rows' held-out linear predictors at some lambdas. Those of the rules are kept.
    """

    def __init__(
        self,
        path: Path,
        scores: Scores,
        factor: Floats,
        measure: Measure,
        predict: Callable[[Ints], Floats],
        limit: str | None,
        carried: Ints | None = None,
        refits: int = 0,
    ) -> None:
        self.path, self.penalty_factor, self.blend = path, factor, path.blend
        self.scores, self.mean, self.se = scores
        self.refits = refits
        self.carried = np.zeros(len(path), np.int64) if carried is None else carried
        if not np.isfinite(self.mean).any():
            fold = np.isfinite(self.scores[:, 0]).argmin()
            raise InputError(
                f"The predictions for fold {fold} overflow at every lambda. "
                "Look for an outlying row of X or of the offset."
            )
        losses = -self.mean if measure.higher_is_better else self.mean
        best = first_within(losses, 0)
        self.chosen = {"min": best, "1se": first_within(losses, self.se[best])}
        self.limit = limit if best == len(path) - 1 else None
        self.etas = dict(zip(self.chosen, predict(np.array([*self.chosen.values()])), strict=True))


class CrossValidation:
    """What `cross_validate` and `leave_one_out` return. Of several penalties, it describes the winner.

    Attributes:
        lambdas: The grid, from the largest down.
        mean: The held-out score at each lambda.
        se: Its standard error.
        scores: A row of scores for each fold, which is NaN if the measure cannot score its rows.
        lambda_min: The lambda with the best score.
        lambda_1se: The largest lambda within one standard error of that.
        path: The fit to all rows.
        penalty: Its penalty.
        blend: The penalized fit's share in it, which is below 1 if it is relaxed.
        penalty_factor: The factors that it was fitted with, which an adaptive first stage sets.
        curves: The `path`, `mean`, `se` and `blend` of every penalty and blend.
        folds: Each row's test fold, or -1.
        n_folds: How many folds there are.
        limit: The option that ended a path whose best lambda is its last, so that a smaller one may do
            better: "max_features", "lambdas", "min_ratio" or Stepwise's "budget". Otherwise None.
        unconverged: Names the fits that missed their tolerance, those of the folds included.
    """

    def __init__(
        self,
        method: Method,
        curves: list[Curve],
        measure: Measure,
        folds: Ints,
        unconverged: Sequence[str],
        notes: Sequence[str],
        trained: Sequence[Array] | None = None,
        seed: int | None = None,
        shifts: Floats | None = None,
    ) -> None:
        """`trained` counts each fold's training rows. Leave-one-out has neither that nor a seed.

        `shifts` are the `intercept_shifts` that the held-out predictions contain.
        """
        self.unconverged, self._trained, self.seed = sorted(unconverged), trained, seed
        self._method, self.curves, self.folds, self.measure = method, curves, folds, measure.name
        self._sign = -1 if measure.higher_is_better else 1
        winner = self._best(curves)
        # A penalty that lost at its limit might have won without it.
        rivals = (self._best([c for c in curves if c.path.penalty == each]) for each in method.penalties)
        self._limited = [curve for curve in dict.fromkeys([winner, *rivals]) if curve.limit]
        self.limit = self._limited[0].limit if self._limited else None
        self.path, self.mean, self.se, self.scores = winner.path, winner.mean, winner.se, winner.scores
        self.lambdas, self.penalty = self.path.lambdas, self.path.penalty
        self.blend, self.penalty_factor, self.carried = winner.blend, winner.penalty_factor, winner.carried
        self.n_folds, self._fold_notes = len(self.scores), notes
        self._refits, self._shifts = winner.refits, shifts
        scheme = f"{self.n_folds}-fold" if self.n_folds > 1 else "Single-split"
        self._title = "Leave-one-out" if trained is None else scheme
        self._chosen, self._etas = winner.chosen, winner.etas
        self.lambda_min, self.lambda_1se = (float(self.lambdas[k]) for k in self._chosen.values())

    def _best(self, curves: list[Curve]) -> Curve:
        return curves[first_within(np.array([np.min(self._sign * curve.mean) for curve in curves]), 0)]

    def index(self, rule: str = "min") -> int:
        """The place of the rule's lambda in `lambdas`, `mean`, `se` and `path`."""
        return self._chosen[checks.choice(rule, "rule", self._chosen)]

    def model(self, rule: str = "min") -> Model:
        """The best-scoring model ("min"), or the simplest within one standard error of it ("1se")."""
        return self.path[self.index(rule)]

    def out_of_fold(self, rule: str = "min") -> Floats:
        """Each row's linear predictor at the rule's lambda, from the fit that held it out, or else NaN.

        Cox's is relative to the mean over that fit's training rows.
        """
        return self._etas[checks.choice(rule, "rule", self._etas)].copy()

    def to_frame(self) -> "polars.DataFrame":
        """A row per lambda."""
        return self.path.to_frame().with_columns(mean=self.mean, se=self.se)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The mean score and its standard error against lambda, with both rules marked."""
        from shrinkpath.plots.curve import plot_blends, plot_curve

        label, x = lambda_axis(self.penalty, self.lambdas)
        ax = plot_curve(label, x, self.mean, self.se, self.measure, self._chosen, self.path.n_selected, ax)
        if self._method.relax:
            rivals = (curve for curve in self.curves if curve.path.penalty == self.penalty)
            plot_blends({curve.blend: (curve.path.lambdas, curve.mean) for curve in rivals}, self.blend, ax)
        return ax

    def __repr__(self) -> str:
        rules = (
            [rule, self.lambdas[k], self.mean[k], self.se[k], self.path.n_selected[k]]
            for rule, k in self._chosen.items()
        )
        lines = [
            f"{self._title} {self._method.prefix()}cross-validation: {self.path._setting}",
            table(["rule", "lambda", self.measure, "se", "selected"], rules),
        ]
        if len(self.curves) > 1:
            relax = self._method.relax
            best = (
                [c.path.penalty, *[c.blend] * relax, self._sign * np.min(self._sign * c.mean)]
                for c in self.curves
            )
            lines.append(table(["penalty", *["blend"] * relax, f"best {self.measure}"], best))
        if self._method.relax:
            lines.append(
                f"The models are {self.blend:.0%} the penalized fit and {1 - self.blend:.0%} its refit."
            )
        return "\n".join([*lines, *self.notes])

    @property
    def notes(self) -> list[str]:
        """Sentences on how the rows were divided and scored, and on where the best lambda lies."""
        lines = [*self._fold_notes]
        if self._shifts is not None:
            lines.append(SHIFT_NOTE)
        if self.measure in RANKING and (unscored := np.isnan(self.scores[:, 0]).sum()):
            lines.append(
                f"The {self.measure} is the mean over the {self.n_folds - unscored} of {self.n_folds} folds "
                f"that have {RANKING[self.measure]}."
            )
        if self._refits:
            lines.append(
                "The best lambda selects too many columns for the one-step approximation, so the rows are "
                f"predicted by {self._refits} refits that leave them out."
            )
        level = self.lambdas[self.carried == np.count_nonzero(self.folds != UNTESTED)]
        if len(level) and level[0] < self.lambda_min:
            lines.append(
                f"From lambda {level[0]:.3g} down, the fits are nearly saturated and are not scored. "
                "The curve is level there."
            )
        if carried := self.carried[self._chosen["min"]]:
            lines.append(
                f"At the best lambda {carried:,} of the rows have a leverage near 1, and are scored by a "
                "simpler model. Check with cross_validate."
            )
        for curve in self._limited:
            lines.append(limit_note(f"The tuning of {curve.path.penalty}", str(curve.limit)))
        if len(self.lambdas) > 1 and self._chosen["min"] == 0:
            lines.append("The best score is at the top end of the grid: no smaller lambda predicts better.")
        return lines


def limit_note(subject: str, limit: str) -> str:
    return (
        f"{subject} has its best score at the end of the path, which {option(limit)} limits: "
        "a larger model may do better."
    )


def first_within(losses: Floats, margin: float) -> int:
    """The first place whose loss is within `margin` of the least."""
    least = losses.min()
    return int(np.argmax(losses <= least + np.nan_to_num(margin) + TIE * abs(least)))
