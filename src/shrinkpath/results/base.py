"""What a path and a model share."""

from dataclasses import replace
from typing import Any

import numpy as np

from shrinkpath import checks
from shrinkpath.arrays import Array, Floats
from shrinkpath.designs.base import Matrix, Source
from shrinkpath.errors import InputError, option
from shrinkpath.inputs import in_task, is_by_task
from shrinkpath.inputs.dataset import predicts_dataset
from shrinkpath.inputs.missing_codes import refuse_codes
from shrinkpath.inputs.new_rows import NewRows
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
        return self._setting.naming.given_for(self._solution.support)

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
    def has_variants(self) -> bool:
        """Whether it was fitted on genotypes, and knows their alleles."""
        return self._setting.panel is not None

    @property
    def has_offset(self) -> bool:
        """Whether it was fitted with an offset."""
        return self._setting.has_offset

    @property
    def offset_name(self) -> str | None:
        """The column that held the offset, if that was one of a `Dataset` or of X, and unchanged."""
        return self._setting.offset_name

    @property
    def notes(self) -> tuple[str, ...]:
        """What to know of the fit, such as levels that were left out, or members of sets that X lacks."""
        return self._setting.notes

    @predicts_dataset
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

    def _predict(self, X: Any, kind: str, offset: Any, feature_names: Any, lambdas: int | slice) -> Any:
        if checks.choice(kind, "kind", ("response", "link", "class")) == "class" and self.classes is None:
            raise InputError(f"kind is 'class', and the {self.family} family has none. Use 'response'.")
        checks.require_same_order(X, offset=offset)
        solution = self._setting.for_new_rows(self._solution)
        if not is_by_task(X):
            return self._as_kind(self._link(solution, X, offset, feature_names), kind, ...)[:, lambdas]
        count = self._solution.values.shape[2] if self._solution.scale.ndim == 2 else 0
        offsets = [offset] * len(X) if offset is None or np.isscalar(offset) else offset
        if len(X) != count or not isinstance(offsets, list | tuple) or len(offsets) != count:
            raise InputError(
                f"X is a list of {len(X)}. It and any offset need one entry for each of {count} tasks."
            )
        predictions = []
        for k, (own, shift) in enumerate(zip(X, offsets, strict=True)):
            with in_task(k):
                eta = self._link(solution.response(k), own, shift, feature_names)
            predictions.append(self._as_kind(eta, kind, k)[:, lambdas])
        return predictions

    def _link(self, solution: Solution, X: Any, offset: Any, feature_names: Any) -> Floats:
        setting, rows = self._setting, None
        if isinstance(X, Matched) or (setting.panel and isinstance(X, Matchable)):
            if feature_names is not None:
                raise InputError("feature_names is given, and genotypes have their own. Leave it out.")
            solution, matrix = self._matched(X).aligned()
        else:
            rows = NewRows(X, setting.naming, feature_names)
            matrix, places = rows.matrix(solution.support, setting.impute)
            if setting.recipe.targets and not isinstance(X, Source):  # a Dataset has looked at its own
                self._refuse_codes(matrix, dict(zip(solution.support.tolist(), places.tolist(), strict=True)))
            solution = replace(solution, support=places)
        if offset is None and setting.has_offset:
            offset = self._offset_in(rows)
        n = matrix.shape[0]
        return link(
            solution, matrix, np.arange(n), checks.row_offset(offset, (n, *solution.values.shape[2:]))
        )

    def _refuse_codes(self, matrix: Matrix, place: dict[int, int]) -> None:
        trained = self.training_moments
        columns = [place[j] for j in self._solution.support.tolist() if self.feature_names[j] in trained]
        refuse_codes(matrix, np.array(columns, np.int64), self.recipe, trained)

    def _offset_in(self, rows: NewRows | None) -> Floats:
        name = self.offset_name
        if rows and name and (column := rows.column(name)) is not None:
            return column
        source = f", the column {name!r}, which X lacks" if name else ""
        raise InputError(
            f"The model was fitted with an offset{source}. Pass {option('offset')} for these rows too, on "
            f"the scale of the linear predictor. {option('offset', 0)} asks for rates."
        )

    def _as_kind(self, eta: Floats, kind: str, task: Any) -> Array:
        """A family without an intercept has no level of its own, so its response is relative to training."""
        family, classes = self._setting.family, self._setting.classes
        if kind == "class" and classes:
            return classes.likeliest(eta)
        if kind == "link":
            return eta
        return family.mean(eta if family.has_intercept else eta - self._mean_link()[:, task])

    def _mean_link(self) -> Floats:
        """Of the training rows, by lambda and any task. A file of version 1 has no means, and gives 0."""
        solution = self._solution
        return (solution.values * np.nan_to_num(solution.centre)).sum(axis=1) + self._setting.mean_offset


def lambda_axis(penalty: object, lambdas: Floats) -> tuple[str, Floats]:
    """The label and the values of a plot's lambda axis. Forward selection's lambdas only stand for steps."""
    return ("steps", np.rint(1 / lambdas - 1)) if isinstance(penalty, Stepwise) else ("lambda", lambdas)
