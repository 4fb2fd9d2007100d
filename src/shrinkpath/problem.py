"""Everything that defines a fit, checked once."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from shrinkpath import checks
from shrinkpath.arrays import Floats, Ints
from shrinkpath.designs.base import Matrix, Source
from shrinkpath.designs.imputed import imputed, means
from shrinkpath.designs.tasks import TaskMatrix
from shrinkpath.errors import InputError
from shrinkpath.families import Classes, Family, as_family
from shrinkpath.inputs import as_matrix, by_row, column_names, in_task, is_by_task, per_column, task_matrix
from shrinkpath.inputs.arguments import sizes_of
from shrinkpath.inputs.frames import name_in
from shrinkpath.inputs.free_levels import free_levels, without_one_sided
from shrinkpath.inputs.recipe import Recipe
from shrinkpath.inputs.targets import columns_in, read_target
from shrinkpath.naming import Naming
from shrinkpath.penalties import Penalty, Structured
from shrinkpath.penalties.structured.base import Structure
from shrinkpath.penalties.structured.columns import Columns


@dataclass(frozen=True, eq=False)
class Problem:
    matrix: Matrix
    naming: Naming
    y: Floats
    family: Family
    classes: Classes | None
    penalty: Penalty
    weights: Floats
    trials: float | None  # their total, if y is the share of successes in each row's trials
    offset: Floats
    offset_name: str | None  # of a column that is known to hold the offset itself
    factor: Floats
    lower: Floats
    upper: Floats
    standardize: bool
    intercept: bool
    tol: float
    impute: str | None
    recipe: Recipe
    responses: tuple[str, ...] | None  # the names of several
    notes: tuple[str, ...] = ()  # on levels that lack an outcome
    adaptive: bool = False  # whether `factor` comes from a first stage
    is_fold: bool = False
    response: int = 0
    shared: dict[Any, Any] = field(default_factory=dict)  # results that hold for any lambda

    def bare(self) -> "Problem":
        """The same problem, without anything computed from X."""
        return replace(self, matrix=self.matrix.bare(), shared={})

    def fold(self, weights: Floats) -> "Problem":
        return replace(self, weights=weights, is_fold=True, shared={"whole": self.shared})

    @property
    def has_intercept(self) -> bool:
        """Whether one is fitted. `intercept` is only what the caller asked for."""
        return self.intercept and self.family.has_intercept

    @property
    def centred(self) -> bool:
        """Whether a shift of a column changes no fit: the intercept takes it up, or the loss ignores it."""
        return self.intercept or not self.family.has_intercept

    @property
    def bounded(self) -> bool:
        return bool(self.lower.max() > -np.inf or self.upper.min() < np.inf)

    @property
    def tasks(self) -> Ints | None:
        """Each row's task, if tasks have their own rows."""
        return self.matrix.task if isinstance(self.matrix, TaskMatrix) else None

    @property
    def outputs(self) -> int:
        """How many coefficients a column has."""
        return len(self.matrix.parts) if isinstance(self.matrix, TaskMatrix) else self.offset[0].size

    def fill(self, columns: Ints) -> Floats:
        """What this fit takes a missing value in each of these columns for."""
        return self.matrix.fill(self.weights, columns)

    def strata(self) -> Ints:
        """A label for each row that folds should hold in equal shares: its task, and its class or event."""
        strata = self.family.strata(self.y)
        return strata if self.tasks is None else self.tasks * (strata.max() + 1) + strata

    def require_fit(self, rows: Ints, whole: bool = False) -> None:
        """Refuses rows, all of positive weight, that no finite model fits."""
        if self.tasks is None:
            return self.family.require_fit(self.y[rows], self.classes, whole)
        for k in range(self.outputs):
            with in_task(k):
                if not len(own := rows[self.tasks[rows] == k]):
                    raise InputError("no row has a positive weight.")
                self.family.require_fit(self.y[own], self.classes, whole)

    def structure(self) -> Structure | None:
        """A structured penalty as it falls on these columns. Folds share it."""
        if not isinstance(self.penalty, Structured):
            return None
        shared, key = self.shared.get("whole", self.shared), (self.penalty, id(self.factor))
        if key not in shared:
            if self.bounded:
                raise InputError(
                    f"{type(self.penalty).__name__} takes no bounds. Only separable penalties do."
                )
            columns = Columns(self.naming, self.factor, self.outputs)
            shared[key] = self.penalty.bind(columns), self.factor  # which keeps its id from being used again
        return shared[key][0]

    def parts(self) -> list["Problem"]:
        """One for each response, unless the family or the penalty ties them together."""
        if self.offset.ndim == 1 or self.family.couples_outputs or isinstance(self.penalty, Structured):
            return [self]
        columns = zip(self.y.T.copy(), self.offset.T.copy(), strict=True)
        return [replace(self, y=y, offset=offset, response=k) for k, (y, offset) in enumerate(columns)]


def pose(
    X: Any,
    y: Any,
    family: str | Family,
    penalty: Penalty,
    *,
    weights: Any,
    offset: Any,
    penalty_factor: Any,
    bounds: Any,
    standardize: bool,
    intercept: bool,
    feature_names: Any,
    positive: Any,
    impute: str | None,
    tol: float,
) -> Problem:
    """Checks all but the values in X, which are checked in the first pass over them."""
    if isinstance(family, Penalty):
        raise InputError(f"family is {family!r}, which is a penalty. Pass it as penalty={family!r}.")
    family = as_family(family)
    checks.require_same_order(X, y=y, weights=weights, offset=offset)
    if hasattr(type(X), "require_target"):
        X.require_target(y)
    matrix = task_matrix(X, feature_names) if is_by_task(X) else as_matrix(X, feature_names)
    responses = column_names(y) if family.several_responses else None
    family, leaked = family.knowing(y), columns_in(X, y)
    y, weights, classes, trials = read_target(family, y, weights, sizes_of(matrix), positive)
    factor = per_column(penalty_factor, "penalty_factor", matrix, 1.0, matrix.free)
    _refuse_column(matrix, factor < 0, "penalty_factor is negative for {}. Use 0 to leave a column free.")
    _refuse_leak(leaked, matrix, factor)
    (lower, upper), outputs = _bounds(bounds, matrix), family.eta_shape(y)[1:]
    impute = None if impute is None else checks.choice(impute, "impute", ["mean"])
    recipe = getattr(X, "recipe", Recipe()) if isinstance(X, Source) else Recipe()
    problem = Problem(
        matrix=imputed(matrix) if impute else matrix,
        naming=matrix.naming,
        y=y,
        family=family,
        classes=classes,
        penalty=as_penalty(penalty),
        weights=weights,
        trials=trials,
        offset=by_row(offset, "offset", matrix, lambda own, n: checks.row_offset(own, (n, *outputs))),
        offset_name=_offset_name(X, offset, recipe),
        factor=factor,
        lower=lower,
        upper=upper,
        standardize=checks.flag(standardize, "standardize"),
        intercept=checks.flag(intercept, "intercept"),
        tol=checks.between(tol, "tol", 0, 1, "()"),
        impute=impute,
        recipe=recipe,
        responses=responses if outputs else None,
    )
    problem.require_fit(np.flatnonzero(problem.weights), whole=True)
    return _with_free_levels(problem, matrix) if matrix.levels else problem


def _offset_name(X: Any, offset: Any, recipe: Recipe) -> str | None:
    """A series' own name is not enough: the log of the column `exposure` is called `exposure` too."""
    if offset is None:
        return None
    return recipe.offset or name_in(X, offset)


def _with_free_levels(problem: Problem, matrix: Matrix) -> Problem:
    """Leaves out what would keep unpenalized categorical columns from having one finite solution."""
    free = (problem.factor == 0) & np.isinf(problem.lower) & np.isinf(problem.upper)
    levels = list(free_levels(matrix, free, problem.centred))
    weights, notes = without_one_sided(levels, problem.family, problem.y, problem.classes, problem.weights)
    factor = problem.factor.copy()
    for span in problem.naming.spans.values():
        if problem.centred and len(span) > 1 and free[span].all():
            reference = span[(means(matrix, weights, span) > 0).argmax()]
            factor[reference] = np.inf  # the intercept makes one dummy redundant
    trials = problem.trials and problem.trials * weights.sum() / problem.weights.sum()
    problem = replace(problem, weights=weights, trials=trials, factor=factor, notes=notes)
    problem.require_fit(np.flatnonzero(weights), whole=True)
    return problem


def as_penalty(penalty: Any) -> Penalty:
    if not isinstance(penalty, Penalty):
        raise InputError(
            f"penalty is {penalty!r}. Pass one like sh.Lasso(), sh.Ridge() or sh.ElasticNet(0.5)."
        )
    return penalty


def _bounds(bounds: Any, matrix: Matrix) -> tuple[Floats, Floats]:
    if isinstance(bounds, Mapping):
        raise InputError('bounds must be a pair (lower, upper), as in ({"age": 0}, {"age": 1}), not a dict.')
    try:
        lower, upper = (None, None) if bounds is None else bounds
    except (TypeError, ValueError):
        raise InputError("bounds must be a pair (lower, upper), each a number or one per column.") from None
    lower, upper = per_column(lower, "bounds", matrix, -np.inf), per_column(upper, "bounds", matrix, np.inf)
    _refuse_column(matrix, (lower > 0) | (upper < 0), "bounds must contain 0, and those of {} do not.")
    return lower, upper


def _refuse_leak(columns: list[str], matrix: Matrix, factor: Floats) -> None:
    for name in columns:
        _, encoded = matrix.naming.spread(matrix.naming.find([name], "y"))
        if np.isfinite(factor[encoded]).any():
            raise InputError(f"X has the column {name!r}, which y is taken from. Drop it from X.")


def _refuse_column(matrix: Matrix, bad: Any, message: str) -> None:
    if bad.any():
        raise InputError(message.format(matrix.label(int(bad.argmax()))))
