"""What a `Dataset` hands to a fit."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from shrinkpath import checks
from shrinkpath.data.checks.evidence import codes_of, settles
from shrinkpath.designs.base import Matrix, Source
from shrinkpath.errors import InputError
from shrinkpath.inputs import as_matrix
from shrinkpath.inputs.recipe import Recipe
from shrinkpath.naming import Levels


@dataclass(frozen=True, eq=False)
class StudyFeatures(Source):
    """Features that know which of them are unpenalized, whose rows they are, and how they were read."""

    X: Any
    free: list[str]
    ids: pl.Series
    recipe: Recipe

    @property
    def shape(self) -> tuple[int, int]:
        return self.X.shape

    def matrix(self, levels: Levels | None = None) -> Matrix:
        matrix = as_matrix(self.X, levels=levels)
        if self.free:
            naming = matrix.naming
            matrix.free = naming.spread(naming.find(self.free, "covariates"))[1].tolist()
        return matrix

    def require_order(self, name: str, values: Any) -> None:
        """Of a further argument by row, if it is a pandas object that names the same samples."""
        if (index := checks.row_index(values)) is None:
            return
        ours, theirs = [*map(str, self.ids)], [*map(str, index)]
        if ours != theirs and sorted(ours) == sorted(theirs):
            raise InputError(f"{name} has the Dataset's samples in another order. Reorder it by the ids.")


def combined(own: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    """The `Dataset`'s arguments and the caller's, who may override a family or join its groups further."""
    for name in own.keys() & given.keys() - {"family", "impute", "fold_groups"}:
        raise InputError(
            f"The Dataset has its own {name}{', from its split' * (name == 'folds')}. Give only one."
        )
    if "fold_groups" in own and "fold_groups" in given:
        labels = checks.per_row(given["fold_groups"], "fold_groups", len(own["fold_groups"]))
        if not settles(
            codes_of(own["fold_groups"]), codes_of(pl.Series(checks.labels(labels, "fold_groups")))
        ):
            raise InputError(
                "fold_groups divides rows that the Dataset keeps together. Name the groups' column in the "
                "Dataset's own fold_groups."
            )
    return own | given
