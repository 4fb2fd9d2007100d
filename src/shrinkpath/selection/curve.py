"""Held-out scores along a path, and the rules that choose from them."""

from typing import TYPE_CHECKING

import numpy as np

from shrinkpath import checks
from shrinkpath.arrays import Floats, Ints
from shrinkpath.display import table
from shrinkpath.errors import InputError
from shrinkpath.measures import Measure
from shrinkpath.results import Model, Path
from shrinkpath.results.base import lambda_axis

if TYPE_CHECKING:
    import polars
    from matplotlib.axes import Axes

TIE = 1e-12  # scores closer than this, relatively, differ by rounding


class Curve:
    """One penalty's path, with the mean and standard error of its folds' scores."""

    def __init__(self, path: Path, scores: Floats, weights: Floats) -> None:
        self.path, self.scores = path, scores
        self.mean = np.average(scores, axis=0, weights=weights)
        if not np.isfinite(self.mean).any():
            raise InputError(
                f"The predictions for fold {np.isfinite(scores[:, 0]).argmin()} overflow at every lambda. "
                "Look for an outlying row of X or of the offset."
            )
        with np.errstate(over="ignore", invalid="ignore"):  # a held-out rate can overflow
            spread = np.average((scores - self.mean) ** 2, axis=0, weights=weights)
        self.se = np.sqrt(spread / (len(scores) - 1))


class CrossValidation:
    """The winning penalty's curve. `curves` has every penalty's, and `folds` each row's test fold."""

    def __init__(self, curves: list[Curve], measure: Measure, folds: Ints) -> None:
        self.curves, self.folds, self.measure = curves, folds, measure.name
        self._sign = -1 if measure.higher_is_better else 1
        winner = curves[_first_within(np.array([np.min(self._sign * curve.mean) for curve in curves]), 0)]
        self.path, self.mean, self.se, self.scores = winner.path, winner.mean, winner.se, winner.scores
        self.lambdas, self.penalty = self.path.lambdas, self.path.penalty
        best = _first_within(self._sign * self.mean, 0)
        self._chosen = {"min": best, "1se": _first_within(self._sign * self.mean, self.se[best])}
        self.lambda_min, self.lambda_1se = (float(self.lambdas[k]) for k in self._chosen.values())

    def model(self, rule: str = "min") -> Model:
        """The best-scoring model ("min"), or the simplest within one standard error of it ("1se")."""
        return self.path[self._chosen[checks.choice(rule, "rule", self._chosen)]]

    def to_frame(self) -> "polars.DataFrame":
        """A row per lambda."""
        return self.path.to_frame().with_columns(mean=self.mean, se=self.se)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The mean score and its standard error against lambda, with both rules marked."""
        from shrinkpath.plots import plot_curve

        label, x = lambda_axis(self.penalty, self.lambdas)
        return plot_curve(label, x, self.mean, self.se, self.measure, self._chosen, self.path.n_selected, ax)

    def __repr__(self) -> str:
        rules = (
            [rule, self.lambdas[k], self.mean[k], self.se[k], self.path.n_selected[k]]
            for rule, k in self._chosen.items()
        )
        lines = [
            f"{len(self.scores)}-fold cross-validation: {self.path._setting}",
            table(["rule", "lambda", self.measure, "se", "selected"], rules),
        ]
        if len(self.curves) > 1:
            best = ([c.path.penalty, self._sign * np.min(self._sign * c.mean)] for c in self.curves)
            lines.append(table(["penalty", f"best {self.measure}"], best))
        if len(self.lambdas) > 1 and self._chosen["min"] == len(self.lambdas) - 1:
            lines.append("The best score is at the end of the grid: a smaller lambda may do better.")
        elif len(self.lambdas) > 1 and self._chosen["min"] == 0:
            lines.append("The best score is at the top end of the grid: no smaller lambda predicts better.")
        return "\n".join(lines)


def _first_within(losses: Floats, margin: float) -> int:
    least = losses.min()
    return int(np.argmax(losses <= least + np.nan_to_num(margin) + TIE * abs(least)))
