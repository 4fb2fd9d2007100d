"""New data whose columns are found by more than a name, as variants are by their alleles."""

from abc import ABC, abstractmethod
from typing import Self

from shrinkpath.designs.base import Matrix, Source
from shrinkpath.results.setting import Setting
from shrinkpath.solver import Solution

MAX_UNMATCHED = 0.2


class Matched(ABC):
    """The columns of `solution`, as they were found in new data."""

    solution: Solution

    @abstractmethod
    def announced(self) -> Self:
        """Itself, after a refusal if too much is unmatched, or a warning of what is in doubt."""

    @abstractmethod
    def aligned(self, genetic_only: bool = False) -> tuple[Solution, Matrix]:
        """The solution in terms of the new data's own columns, and those columns."""


class Matchable(Source):
    @abstractmethod
    def matched(
        self, setting: Setting, solution: Solution, max_unmatched: float, strand: str | None
    ) -> Matched: ...
