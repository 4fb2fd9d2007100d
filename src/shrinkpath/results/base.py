"""What a path and a model share."""

from typing import Any

import numpy as np

from shrinkpath import checks
from shrinkpath.arrays import Array, Floats
from shrinkpath.errors import InputError
from shrinkpath.inputs import in_task, is_by_task, matching_matrix, predictable
from shrinkpath.inputs.recipe import Recipe
from shrinkpath.penalties import Penalty, Stepwise
from shrinkpath.results.baseline import Baseline
from shrinkpath.results.link import link
from shrinkpath.results.matching import MAX_UNMATCHED, Matchable, Matched
from shrinkpath.results.setting import Setting
from shrinkpath.solver import Solution


class Result:
    """One or more solutions, and their setting."""

    def __init__(self, setting: Setting, solution: Solution, baseline: Baseline | None = None) -> None:
        self._setting, self._solution, self._baseline = setting, solution, baseline
        for array in vars(solution).values():
            array.flags.writeable = False

    @property
    def family(self) -> str:
        """The family's name."""
        return self._setting.family.name

    @property
    def penalty(self) -> Penalty:
        """The penalty that it was fitted with."""
        return self._setting.penalty

    @property
    def feature_names(self) -> tuple[str, ...]:
        """The columns' names, or x0, x1, ... if they had none. A dummy is named `column=level`."""
        return self._setting.feature_names

    @property
    def columns(self) -> tuple[str, ...]:
        """The names of the columns as they were given, before any was encoded."""
        return tuple(self._setting.naming.given or self.feature_names)

    @property
    def needed_columns(self) -> tuple[str, ...]:
        """Those of `columns` that prediction needs: they, or one of their dummies, are not 0."""
        return self._setting.columns_of(self._solution.support)

    @property
    def training_moments(self) -> dict[str, tuple[float, float]]:
        """The weighted mean and standard deviation of each needed column that is not categorical.

        Tasks with their own rows count equally. It is empty for a file of version 1, which has no means.
        """
        solution, setting = self._solution, self._setting
        means, squares = np.atleast_2d(solution.centre.T, solution.scale.T**2)
        centred = setting.intercept or not setting.family.has_intercept
        variances = squares if centred else (squares - means**2).clip(0)
        mean, spread = means.mean(axis=0), np.sqrt(variances.mean(axis=0) + means.var(axis=0))
        dummies = {j for span in setting.naming.spans.values() for j in span.tolist()}
        return {
            self.feature_names[j]: (float(mean[at]), float(spread[at]))
            for at, j in enumerate(solution.support.tolist())
            if j not in dummies and not np.isnan(mean[at])
        }

    @property
    def recipe(self) -> Recipe:
        """How the training data was read, so that new data can be read in the same way."""
        return self._setting.recipe

    @property
    def guarantee(self) -> str:
        """What the certificate proves of a converged fit: "optimal", or only "stationary" or "greedy".

        A non-convex penalty gives a stationary point. Forward selection and LAR are greedy.
        """
        return self._setting.guarantee

    @property
    def levels(self) -> dict[str, tuple[str, ...]]:
        """The levels of each categorical column, as text."""
        return dict(self._setting.levels)

    @property
    def impute(self) -> str | None:
        """As given to `fit`. With "mean", rows with missing values can be predicted."""
        return self._setting.impute

    @property
    def adaptive(self) -> bool:
        """Whether the penalty factors come from a first stage."""
        return self._setting.adaptive

    @property
    def blend(self) -> float:
        """The penalized fit's share. It is below 1 if the fit is relaxed."""
        return self._setting.blend

    @property
    def classes(self) -> Array | None:
        """The sorted class labels, if the family has classes."""
        return self._setting.classes.labels.copy() if self._setting.classes else None

    @property
    def positive(self) -> Any:
        """The class whose probability is modelled, if only one's is."""
        classes = self._setting.classes
        return classes.labels[classes.positive].item() if classes and classes.positive is not None else None

    @property
    def has_offset(self) -> bool:
        """Whether it was fitted with an offset."""
        return self._setting.has_offset

    @property
    def offset_name(self) -> str | None:
        """The offset's name, if it was a named column of a frame."""
        return self._setting.offset_name

    @property
    def notes(self) -> tuple[str, ...]:
        """What to know of how the penalty met X, such as members of sets that are not among its columns."""
        return self._setting.notes

    def match(
        self, genotypes: Any, max_unmatched: float = MAX_UNMATCHED, strand: str | None = None
    ) -> Matched:
        """How the selected variants are found in another cohort, by ID and alleles.

        The result can stand for X in `predict` and `score`, which then do not warn. They refuse it if more
        than `max_unmatched` of the variants' weight is unmatched. The strand of A/T and C/G variants is
        inferred, unless `strand` says that the cohort is on the "same" as in training or on the "other".
        """
        if not isinstance(genotypes, Matchable):
            raise InputError(f"genotypes must come from read_plink, and is a {type(genotypes).__name__}.")
        return genotypes.matched(self._setting, self._solution, max_unmatched, strand)

    def _matched(self, X: Any) -> Matched:
        if not isinstance(X, Matched):
            return self.match(X).announced()
        if X.solution is not self._solution:
            raise InputError("X was matched to another model or path. Call match on this one.")
        return X

    def _group_labels(self) -> list[str | None] | None:
        return self._setting.grouping.labels(self._solution) if self._setting.grouping else None

    def _coef(self) -> Floats:
        coef = np.zeros((len(self._solution), self._setting.n_features, *self._solution.values.shape[2:]))
        coef[:, self._solution.support] = self._solution.values
        return coef

    def _predict(self, X: Any, kind: str, offset: Any, lambdas: int | slice) -> Any:
        checks.require_same_order(X, offset=offset)
        solution = self._setting.for_new_rows(self._solution)
        if not is_by_task(X):
            return self._predict_rows(solution, X, kind, offset)[:, lambdas]
        count = self._solution.values.shape[2] if self._solution.scale.ndim == 2 else 0
        offsets = [None] * len(X) if offset is None else offset
        if len(X) != count or not isinstance(offsets, list | tuple) or len(offsets) != count:
            raise InputError(
                f"X is a list of {len(X)}. It and any offset need one entry for each of {count} tasks."
            )
        predictions = []
        for k, (own, shift) in enumerate(zip(X, offsets, strict=True)):
            with in_task(k):
                predictions.append(self._predict_rows(solution.response(k), own, kind, shift)[:, lambdas])
        return predictions

    def _predict_rows(self, solution: Solution, X: Any, kind: str, offset: Any) -> Array:
        setting = self._setting
        if checks.choice(kind, "kind", ("response", "link", "class")) == "class" and setting.classes is None:
            raise InputError(f"kind is 'class', and the {self.family} family has none. Use 'response'.")
        if isinstance(X, Matched) or (setting.panel and isinstance(X, Matchable)):
            solution, matrix = self._matched(X).aligned()
        else:
            matrix = predictable(matching_matrix(X, setting.naming), setting.impute)
        n = matrix.shape[0]
        eta = link(solution, matrix, np.arange(n), checks.row_offset(offset, (n, *solution.values.shape[2:])))
        if kind == "class" and setting.classes:
            return setting.classes.likeliest(eta)
        return eta if kind == "link" else setting.family.mean(eta)


def lambda_axis(penalty: object, lambdas: Floats) -> tuple[str, Floats]:
    """The label and the values of a plot's lambda axis. Forward selection's lambdas only stand for steps."""
    return ("steps", np.rint(1 / lambdas - 1)) if isinstance(penalty, Stepwise) else ("lambda", lambdas)
