"""What a result remembers of how it was fitted."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from shrinkpath.arrays import Ints
from shrinkpath.errors import InputError
from shrinkpath.families import Classes, Family
from shrinkpath.inputs.recipe import Recipe
from shrinkpath.naming import Levels, Naming
from shrinkpath.penalties import Penalty, Stepwise
from shrinkpath.problem import Problem
from shrinkpath.results.grouping import Grouping
from shrinkpath.results.levels import Shares, averaged, gapped_shares
from shrinkpath.results.panel import Panel
from shrinkpath.solver import Solution

GUARANTEES = {
    "optimal": "certified optimal",
    "stationary": "at a stationary point, which need not be the best one",
    "greedy": "converged, in a greedy fit that need not be the best one",
}


@dataclass(frozen=True, eq=False)
class Setting:
    family: Family
    classes: Classes | None
    penalty: Penalty
    n_samples: int
    n_features: int
    names: tuple[str, ...] | None
    offset_name: str | None
    standardize: bool
    intercept: bool
    tol: float
    guarantee: str
    grouping: Grouping | None = None
    notes: tuple[str, ...] = ()
    panel: Panel | None = None
    levels: Levels = field(default_factory=dict)
    shares: Shares = field(default_factory=dict)
    impute: str | None = None
    adaptive: bool = False
    blend: float = 1.0  # below 1, an unpenalized refit has the rest
    has_offset: bool = False
    mean_offset: tuple[float, ...] = (0.0,)  # of each task's training rows, for a family without an intercept
    responses: tuple[str, ...] | None = None
    recipe: Recipe = field(default_factory=Recipe)

    @classmethod
    def of(cls, problem: Problem) -> "Setting":
        matrix, structure = problem.matrix, problem.structure()
        return cls(
            family=problem.family,
            classes=problem.classes,
            penalty=problem.penalty,
            n_samples=matrix.shape[0],
            n_features=matrix.shape[1],
            names=None if matrix.names is None else tuple(matrix.names),
            offset_name=problem.offset_name,
            standardize=problem.standardize,
            intercept=problem.intercept,
            tol=problem.tol,
            guarantee=guarantee_of(problem.penalty),
            grouping=Grouping.of(structure),
            notes=(*problem.notes, *(structure.notes if structure else ())),
            panel=Panel.of(matrix),
            levels=problem.naming.levels,
            shares=gapped_shares(problem, problem.weights),
            impute=problem.impute,
            adaptive=problem.adaptive,
            has_offset=problem.offset_name is not None or bool(problem.offset.any()),
            mean_offset=_mean_offset(problem),
            responses=problem.responses,
            recipe=problem.recipe,
        )

    @cached_property
    def naming(self) -> Naming:
        return Naming(self.n_features, self.names, self.levels)

    def for_new_rows(self, solution: Solution) -> Solution:
        return averaged(solution, self.naming, self.shares)

    def only(self, support: Ints) -> "Setting":
        """Forgets the variants outside the support."""
        return replace(self, panel=self.panel.only(support)) if self.panel else self

    def covariates(self, support: Ints) -> list[str]:
        if self.panel is None:
            return []
        return list(self.naming.given_for(support[support >= self.panel.count]))

    def require_panel(self, purpose: str) -> Panel:
        if self.panel is None:
            raise InputError(
                f"{purpose} needs the model's alleles, and it has none. Fit it on one cohort from read_plink."
            )
        return self.panel

    @cached_property
    def feature_names(self) -> tuple[str, ...]:
        return tuple(self.naming.shown)

    def __str__(self) -> str:
        target = f" {self.classes}" if self.classes else ""
        method = "relaxed " * (self.blend < 1) + "adaptive " * self.adaptive + str(self.penalty)
        method += f" with blend {self.blend:g}" * (self.blend < 1)
        return f"{self.family}{target}, {method}, {self.n_samples:,} x {self.n_features:,}"


def guarantee_of(penalty: Penalty) -> str:
    if isinstance(penalty, Stepwise):
        return "greedy"
    return "optimal" if penalty.convex else "stationary"


def _mean_offset(problem: Problem) -> tuple[float, ...]:
    if problem.family.has_intercept:
        return (0.0,)
    tasks = np.zeros(len(problem.y), np.int64) if problem.tasks is None else problem.tasks
    totals = np.bincount(tasks, problem.weights * problem.offset)
    return tuple((totals / np.bincount(tasks, problem.weights)).tolist())
