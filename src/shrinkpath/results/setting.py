"""What a result remembers of how it was fitted."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from shrinkpath.arrays import Ints
from shrinkpath.errors import InputError
from shrinkpath.families import Classes, Family
from shrinkpath.naming import Levels, Naming
from shrinkpath.penalties import Penalty
from shrinkpath.problem import Problem
from shrinkpath.results.grouping import Grouping
from shrinkpath.results.levels import Shares, averaged, gapped_shares
from shrinkpath.results.panel import Panel
from shrinkpath.solver import Solution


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
    grouping: Grouping | None = None
    notes: tuple[str, ...] = ()
    panel: Panel | None = None
    levels: Levels = field(default_factory=dict)
    shares: Shares = field(default_factory=dict)
    impute: str | None = None
    adaptive: bool = False
    blend: float = 1.0  # below 1, an unpenalized refit has the rest

    @classmethod
    def of(cls, problem: Problem) -> "Setting":
        matrix, structure = problem.matrix, problem.structure()
        return cls(
            problem.family,
            problem.classes,
            problem.penalty,
            *matrix.shape,
            None if matrix.names is None else tuple(matrix.names),
            problem.offset_name,
            problem.standardize,
            problem.intercept,
            problem.tol,
            Grouping.of(structure),
            structure.notes if structure else (),
            Panel.of(matrix),
            problem.naming.levels,
            gapped_shares(problem, problem.weights),
            problem.impute,
            problem.adaptive,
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
        nodes = dict.fromkeys(self.naming.origin[support[support >= self.panel.count]].tolist())
        return [str(self.naming.name(node)) for node in nodes]

    def require_panel(self, purpose: str) -> Panel:
        if self.panel is None:
            raise InputError(
                f"{purpose} needs the model's alleles, and it has none. Fit it on one cohort from read_plink."
            )
        return self.panel

    @cached_property
    def feature_names(self) -> tuple[str, ...]:
        return self.names or tuple(f"x{j}" for j in range(self.n_features))

    def __str__(self) -> str:
        target = f" {self.classes}" if self.classes else ""
        method = "relaxed " * (self.blend < 1) + "adaptive " * self.adaptive + str(self.penalty)
        method += f" with blend {self.blend:g}" * (self.blend < 1)
        return f"{self.family}{target}, {method}, {self.n_samples:,} x {self.n_features:,}"
