"""A model's variants and covariates, as they are found in another cohort."""

import warnings
from dataclasses import replace
from typing import Any, Self

import numpy as np
import polars as pl

from shrinkpath import checks
from shrinkpath.arrays import Flags, Floats
from shrinkpath.data.genetics.alleles import pair
from shrinkpath.designs.base import Matrix
from shrinkpath.display import table
from shrinkpath.errors import InputError
from shrinkpath.inputs import predictable
from shrinkpath.results.convergence import outside_level
from shrinkpath.results.matching import Matched
from shrinkpath.results.panel import VariantWarning
from shrinkpath.results.setting import Setting
from shrinkpath.solver import Solution

EVIDENCE = 10  # the log of the likelihood ratio from which a frequency speaks for the other allele


class Match(Matched):
    """What `match` returns. A variant's weight is its share of the absolute standardized coefficients."""

    def __init__(self, setting: Setting, solution: Solution, genotypes: Any, max_unmatched: float) -> None:
        panel = setting.require_panel("Matching variants").only(solution.support)
        self.solution, self._setting = solution, setting
        self._genotypes: Any = genotypes
        self._limit = checks.between(max_unmatched, "max_unmatched", 0, 1)
        count, known = len(panel.columns), setting.feature_names
        names, theirs = (
            [known[j] for j in solution.support],
            genotypes.feature_names[: len(genotypes.variants)],
        )
        ours = panel.variants.with_columns(name=pl.Series(names[:count], dtype=pl.String))
        offered = genotypes.variants.with_columns(name=pl.Series(theirs))
        pairs = pair(ours, offered, by_name=theirs == known[: panel.count])
        self._there = pairs["there"].fill_null(-1).to_numpy()
        self._swapped = pairs["status"].str.ends_with("swapped").to_numpy()
        self._unmatched, self._ambiguous = self._there < 0, pairs["ambiguous"].to_numpy()
        sizes = abs(solution.effects()[:, :count]).sum(axis=0)
        self._weight = sizes / (sizes.sum() or 1)
        self._frame = ours.select(
            pl.col("name").alias("feature"),
            "allele1",
            "allele2",
            pairs["status"],
            pairs["ambiguous"],
            weight=self._weight,
            training_frequency=solution.fill[:count] / 2,
        )

    @property
    def unmatched_share(self) -> float:
        """Of the variants' weight."""
        return min(float(self._weight[self._unmatched].sum()), 1.0)

    def to_frame(self) -> pl.DataFrame:
        """A row for each selected variant. Both frequencies are those of the model's allele1."""
        frequency, _ = self._frequencies(~self._unmatched)
        return self._frame.with_columns(pl.Series("frequency", frequency).fill_nan(None))

    def doubts(self) -> list[str]:
        """What `predict` warns of. Ambiguous variants count only if the cohorts differ in some other way."""
        notes = []
        if self._unmatched.any():
            notes.append(f"Unmatched, and so counted as the training mean: {self._some(self._unmatched)}.")
        if self._ambiguous.any() and ((self._frame["status"] != "same").any() or self._reversed().any()):
            notes.append(
                f"Ambiguous, and taken as labelled: {self._some(self._ambiguous)}. The strand of A/T and C/G "
                "cannot be told. Compare frequencies in match(X).to_frame(), and remove what you doubt."
            )
        return notes

    def announced(self) -> Self:
        """Itself, after a refusal if too much is unmatched, or a warning of what is in doubt."""
        self._require_enough()
        if notes := self.doubts():
            warnings.warn(" ".join(notes), VariantWarning, stacklevel=outside_level())
        return self

    def require_order(self, name: str, values: Any) -> None:
        """As the cohort does, which it stands for."""
        self._genotypes.require_order(name, values)

    def aligned(self, genetic_only: bool = False) -> tuple[Solution, Matrix]:
        """The solution in terms of the cohort's own columns, and those columns.

        With x copies of the other allele there are 2 - x of ours. The intercept takes the 2, and the
        training means of the variants that are unmatched.
        """
        self._require_enough()
        setting, solution = self._setting, self._setting.for_new_rows(self.solution)
        others = solution.support[:0] if genetic_only else solution.support[len(self._there) :]
        matrix, first = self._beside(setting.covariates(others)), len(self._genotypes.variants)
        place = {name: j for j, name in enumerate((matrix.names or ())[first:], first)}
        covariates = [place[setting.feature_names[j]] for j in others]
        columns = np.append(self._there, covariates).astype(np.int64)
        swapped = np.append(self._swapped, np.zeros(len(covariates), bool))
        values, fill = np.moveaxis(solution.values[:, : len(columns)], 1, -1), solution.fill[: len(columns)]
        shift, kept = values @ np.where(columns < 0, fill, 2.0 * swapped), columns >= 0
        own = replace(
            solution,
            intercept=shift if genetic_only else solution.intercept + shift,
            values=np.moveaxis(np.where(swapped, -values, values)[..., kept], -1, 1),
            support=columns[kept],
            fill=np.where(swapped, 2 - fill, fill)[kept],
        )
        return own, matrix

    def _require_enough(self) -> None:
        if self.unmatched_share > self._limit:
            raise InputError(
                f"The cohort has no match for {self._some(self._unmatched)}. The limit is {self._limit:.0%}. "
                "Check that both cohorts use the same IDs, or fit again on the variants that they share. "
                "To go on regardless, predict on model.match(X, max_unmatched), or give --max-unmatched."
            )

    def _beside(self, covariates: list[str]) -> Matrix:
        """The cohort with only these covariates, encoded as in training."""
        present = self._genotypes.covariates
        if absent := [name for name in covariates if name not in present]:
            raise InputError(
                f"X lacks the model's covariates {checks.listing(absent)}. Add them with with_covariates, "
                "or use genetic_score."
            )
        cohort = replace(self._genotypes, covariates=present.drop(set(present.columns) - set(covariates)))
        return predictable(cohort.matrix(self._setting.levels), self._setting.impute)

    def _frequencies(self, which: Flags) -> tuple[Floats, Floats]:
        """Of the model's allele1 in the cohort, and how many alleles were called. NaN for the others."""
        frequency, alleles = np.full((2, len(which)), np.nan)
        if which.any():
            columns, back = np.unique(self._there[which], return_inverse=True)
            found = self._genotypes.subset(variants=columns).frequencies()[back]
            frequency[which], alleles[which] = (
                found["frequency"],
                2 * len(self._genotypes) * found["call_rate"],
            )
        return np.where(alleles > 0, np.where(self._swapped, 1 - frequency, frequency), np.nan), alleles

    def _reversed(self) -> Flags:
        """The ambiguous variants whose calls are far likelier if they count the other allele."""
        frequency, alleles = self._frequencies(self._ambiguous)
        trained = self._frame["training_frequency"].to_numpy().clip(0.01, 0.99)
        return alleles * (1 - 2 * frequency) * np.log(trained / (1 - trained)) > EVIDENCE

    def _some(self, which: Flags) -> str:
        heaviest = self._frame.filter(which).sort("weight", descending=True, maintain_order=True)["feature"]
        return (
            f"{len(heaviest):,} of {len(which):,} variants, with {self._weight[which].sum():.1%} of the "
            f"weight ({checks.listing(heaviest.to_list(), 3)})"
        )

    def __repr__(self) -> str:
        status, found = self._frame["status"], ~self._unmatched
        kinds = {kind: (status == kind).to_numpy() for kind in status.unique().sort()}
        kinds = dict(sorted(kinds.items(), key=lambda item: not found[item[1]].any()))
        kinds |= {"(ambiguous)": self._ambiguous} if self._ambiguous.any() else {}
        rows = ([kind, int(which.sum()), f"{self._weight[which].sum():.1%}"] for kind, which in kinds.items())
        title = f"Matched {found.sum():,} of the model's {len(found):,} variants"
        if not kinds:
            return "The model has no variants."
        return "\n".join([title, table(["status", "variants", "weight"], rows), *self.doubts()])
