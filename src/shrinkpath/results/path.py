"""The fits along a grid of lambdas."""

import operator
import os
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from shrinkpath import checks
from shrinkpath.arrays import Array, Flags, Floats, Ints
from shrinkpath.display import table
from shrinkpath.errors import InputError
from shrinkpath.inputs.dataset import predicts_dataset
from shrinkpath.problem import Problem
from shrinkpath.results import archive, criteria
from shrinkpath.results.base import Result, lambda_axis
from shrinkpath.results.baseline import Baseline
from shrinkpath.results.model import Model
from shrinkpath.results.setting import GUARANTEES, Setting
from shrinkpath.solver import Solution

if TYPE_CHECKING:
    import polars
    from matplotlib.axes import Axes

SHOWN = 8


class Refit(Protocol):
    """Solves what is not on a path, given the solutions that are."""

    problem: Problem

    def at(self, lam: float, known: Solution) -> Solution: ...

    def within(self, budget: float, known: Solution) -> Solution: ...

    def freedom(self, known: Solution) -> Floats: ...

    def require_same_x(self) -> None:
        """`at` and `within` do this themselves, where they read X."""


class Path(Result):
    """A `Model` for each lambda, from the largest down.

    `path[k]` is the model at `lambdas[k]`.

    Attributes:
        stop_reason: Why the path is shorter than was asked for, or None.
        steps: The (column, +1 or -1) that enter and leave, for methods that go a column at a time.
    """

    def __init__(
        self,
        setting: Setting,
        solution: Solution,
        stop_reason: str | None = None,
        steps: Sequence[tuple[int, int]] | None = None,
        refit: Refit | None = None,
        baseline: Baseline | None = None,
    ) -> None:
        super().__init__(setting, solution, baseline or _baseline(refit, solution))
        self.stop_reason, self._refit = stop_reason, refit
        self._known_freedom: Floats | None = None
        self.steps = None if steps is None else [(int(column), int(sign)) for column, sign in steps]

    @property
    def lambdas(self) -> Floats:
        """The grid, from the largest down."""
        return self._solution.lambdas

    @property
    def intercept(self) -> Floats:
        """One for each lambda, with a last axis for several responses, classes or tasks."""
        return self._solution.intercept

    @property
    def coef(self) -> Floats:
        """A row per lambda, built anew on each use."""
        return self._coef()

    @property
    def n_selected(self) -> Ints:
        """How many penalized columns have a non-zero coefficient."""
        return self._solution.n_selected

    @property
    def deviance_ratio(self) -> Floats:
        """The share of the intercept-only model's deviance that is explained."""
        return self._solution.deviance_ratio

    @property
    def violation(self) -> Floats:
        """The worst breach of the optimality conditions, as a share of the threshold."""
        return self._solution.violation

    @property
    def converged(self) -> Flags:
        """Where `violation` is at most the fit's `tol`."""
        return self.violation <= self._setting.tol

    def __len__(self) -> int:
        return len(self._solution)

    def __getitem__(self, k: int) -> Model:
        k = range(len(self))[operator.index(k)]
        return Model(self._setting, self._solution[k : k + 1], self._baseline and self._baseline.row(k))

    def __iter__(self) -> Iterator[Model]:
        return (self[k] for k in range(len(self)))

    def at(self, lam: float | None = None, *, budget: float | None = None) -> Model:
        """The model at any lambda, or the best one whose penalty is at most `budget`.

        What is not on the grid is solved, from the X that the path still refers to.
        """
        if (lam is None) == (budget is None):
            raise InputError("Give path.at either lam or budget.")
        if budget is not None:
            budget = checks.between(budget, "budget", 0, np.inf)
            return self._model(self._require_refit("A budget").within(budget, self._solution))
        lam = checks.between(lam, "lam", 0, checks.LARGEST)
        if (on_grid := self.lambdas == lam).any():
            return self[int(np.flatnonzero(on_grid)[-1])]
        return self._model(self._require_refit(f"lam={lam:g} is off the grid, so it").at(lam, self._solution))

    def degrees_of_freedom(self) -> Floats:
        """The effective number of parameters at each lambda, intercepts and free columns included."""
        return self._freedom(self._solver("Finding the degrees of freedom")).copy()

    def criterion(self, name: str, *, gamma: float = 1.0) -> Floats:
        """The "aic", "bic" or "ebic" at each lambda. Lower is better, and only differences have meaning.

        `gamma` weighs what "ebic" charges for the search among columns.
        """
        name, gamma = checks.choice(name, "name", criteria.NAMES), checks.between(gamma, "gamma", 0, 1)
        refit = self._solver("A criterion")
        return criteria.criterion(
            name, gamma, self._setting, self._solution, self._freedom(refit), refit.problem
        )

    def _freedom(self, refit: Refit) -> Floats:
        if self._known_freedom is None:
            self._known_freedom = refit.freedom(self._solution)
        return self._known_freedom

    def _model(self, solution: Solution) -> Model:
        return Model(self._setting, solution, _baseline(self._refit, solution))

    def _solver(self, subject: str) -> Refit:
        """With an X that is known to be as it was in the fit."""
        refit = self._require_refit(subject)
        refit.require_same_x()
        return refit

    def _require_refit(self, subject: str) -> Refit:
        if self._refit is None:
            raise InputError(
                f"{subject} needs the training data, which a saved or pickled path does not hold. "
                "Keep to the models of path.lambdas, or fit again."
            )
        return self._refit

    @predicts_dataset
    def predict(self, X: Any, kind: str = "response", offset: Any = None, feature_names: Any = None) -> Any:
        """As `Model.predict`, with a column per lambda."""
        return self._predict(X, kind, offset, feature_names, slice(None))

    def to_frame(self) -> "polars.DataFrame":
        """A row per lambda."""
        import polars

        return polars.DataFrame({**self._summary(), "converged": self.converged, "intercept": self.intercept})

    def plot(self, ax: "Axes | None" = None, against: str = "lambda") -> "Axes":
        """Each standardized coefficient against "lambda", their L1 "norm" or the "deviance" explained."""
        from shrinkpath.plots.path import plot_path

        values = self._solution.effects()
        scales = {
            "lambda": lambda_axis(self.penalty, self.lambdas),
            "norm": ("L1 norm", abs(values).sum(axis=1)),
            "deviance": ("deviance explained", self.deviance_ratio),
        }
        label, x = scales[checks.choice(against, "against", scales)]
        names = [self.feature_names[j] for j in self._solution.support]
        return plot_path(
            label, x, values, names, self._group_labels(), self.n_selected, self.steps is not None, ax
        )

    def save(self, file: archive.Destination) -> None:
        """Writes a file that `load` opens. A named file is replaced whole or not at all."""
        archive.write(
            file,
            archive.Content(
                "path", self._setting, self._solution, self._baseline, self.stop_reason, self.steps
            ),
        )

    def __deepcopy__(self, memo: Any = None) -> "Path":
        return Path(self._setting, self._solution, self.stop_reason, self.steps, self._refit, self._baseline)

    __copy__ = __deepcopy__

    def __reduce__(self) -> tuple[Any, ...]:
        setting = self._setting.only(self._solution.support)
        return Path, (setting, self._solution, self.stop_reason, self.steps, None, self._baseline)

    def _summary(self) -> dict[str, Array]:
        return {
            "lambda": self.lambdas,
            "n_selected": self.n_selected,
            "deviance_ratio": self.deviance_ratio,
            "violation": self.violation,
        }

    def __repr__(self) -> str:
        summary, shown = self._summary(), np.unique(np.linspace(0, len(self) - 1, SHOWN).round().astype(int))
        return (
            f"Path: {self._setting}\n"
            f"{self.converged.sum()} of {len(self)} lambdas {GUARANTEES[self.guarantee]}\n"
            + table(["k", *summary], ([k, *(column[k] for column in summary.values())] for k in shown))
            + (f"\nStopped early: {self.stop_reason}." if self.stop_reason else "")
            + "".join(f"\n{note}" for note in self.notes)
        )


def _baseline(refit: Refit | None, solution: Solution) -> Baseline | None:
    return Baseline.of(refit.problem, solution) if refit else None


def load(file: str | os.PathLike[str]) -> Path | Model:
    """Opens what `Path.save` or `Model.save` wrote. Nothing in the file is executed."""
    kind, setting, solution, baseline, stop_reason, steps = archive.read(file)
    if kind == "model":
        return Model(setting, solution, baseline)
    return Path(setting, solution, stop_reason, steps, baseline=baseline)
