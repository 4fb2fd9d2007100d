"""A model's variants and covariates, as they are found in another cohort."""

import warnings
from dataclasses import replace
from typing import Any, Self

import numpy as np
import polars as pl

from shrinkpath import checks
from shrinkpath.arrays import Flags, Floats
from shrinkpath.data.genetics import strands
from shrinkpath.data.genetics.alleles import ON_OTHER_STRAND, pair
from shrinkpath.designs.base import Matrix
from shrinkpath.display import table
from shrinkpath.errors import InputError
from shrinkpath.inputs import predictable
from shrinkpath.results.convergence import outside_level
from shrinkpath.results.matching import Matched
from shrinkpath.results.panel import VariantWarning
from shrinkpath.results.setting import Setting
from shrinkpath.solver import Solution

UNRESOLVED = "unresolved"
STRAND_REMEDY = (
    "The cohort's labels and frequencies do not settle which allele is which. If you know that it is all on "
    "the strand of training, or all on the other, predict on model.match(X, strand='same') or 'other'."
)


class Match(Matched):
    """What `match` returns. A variant's weight is its share of the absolute standardized coefficients."""

    def __init__(
        self, setting: Setting, solution: Solution, genotypes: Any, max_unmatched: float, strand: str | None
    ) -> None:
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
        self._ambiguous, self._strand = pairs["ambiguous"].to_numpy(), strand
        self._labelled_swapped = pairs["status"].str.ends_with("swapped").to_numpy()
        if strand is not None:
            checks.choice(strand, "strand", ("same", "other"))
        status = self._resolved(pairs, panel.markers, offered) if self._ambiguous.any() else pairs["status"]
        self._swapped = status.str.ends_with("swapped").to_numpy()
        self._unresolved = (status == UNRESOLVED).to_numpy()
        self._unmatched = (self._there < 0) | self._unresolved
        sizes = abs(solution.effects()[:, :count]).sum(axis=0)
        self._weight = sizes / (sizes.sum() or 1)
        self._frame = ours.select(
            pl.col("name").alias("feature"),
            "allele1",
            "allele2",
            status.alias("status"),
            pairs["ambiguous"],
            weight=self._weight,
            training_frequency=solution.fill[:count] / 2,
        )

    def _resolved(self, pairs: pl.DataFrame, markers: pl.DataFrame, offered: pl.DataFrame) -> pl.Series:
        """The statuses, with those of ambiguous variants decided by more than their labels."""
        status, palindromic = pairs["status"], pairs["palindromic"].to_numpy()
        evidence = np.zeros(len(status))
        if self._strand is None:
            trained, trained_alleles = self.solution.fill[: len(status)] / 2, 2 * self._setting.n_samples
            found, alleles = self._labelled_frequencies()
            evidence = strands.reversal_evidence(trained, found, alleles, trained_alleles, ~self._ambiguous)
            others = pair(markers.with_columns(name=pl.col("id")), offered, by_name=False)
            flipped = pl.concat([pairs, others]).filter("tells_strand")["status"].str.starts_with("flipped")
            alike = (status.filter(palindromic) == "same").all()
            self._strand = strands.cohort_strand(flipped.to_numpy(), alike, evidence[palindromic])
        known, turned = ~self._ambiguous | (evidence <= strands.DECISIVE), np.zeros(len(status), bool)
        known[palindromic], turned[palindromic] = strands.variant_strands(self._strand, evidence[palindromic])
        status = status.replace(ON_OTHER_STRAND).zip_with(pl.Series(turned), status)
        return status.set(pl.Series(~known), UNRESOLVED)

    @property
    def unmatched_share(self) -> float:
        """Of the variants' weight."""
        return min(float(self._weight[self._unmatched].sum()), 1.0)

    def to_frame(self) -> pl.DataFrame:
        """A row for each selected variant. Both frequencies are those of the model's allele1.

        An unresolved variant's `frequency` takes its alleles as they are labelled.
        """
        labelled, _ = self._labelled_frequencies()
        turned = ~self._unresolved & (self._swapped != self._labelled_swapped)
        frequency = pl.Series("frequency", np.where(turned, 1 - labelled, labelled))
        return self._frame.with_columns(frequency.fill_nan(None))

    def doubts(self) -> list[str]:
        """What `predict` warns of."""
        notes = []
        if (not_found := self._there < 0).any():
            notes.append(f"Unmatched, and so counted as the training mean: {self._some(not_found)}.")
        if self._unresolved.any():
            notes.append(
                f"Ambiguous, and so counted as the training mean: {self._some(self._unresolved)}. "
                + STRAND_REMEDY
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
        columns = np.append(np.where(self._unmatched, -1, self._there), covariates).astype(np.int64)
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
        if self.unmatched_share <= self._limit:
            return
        remedy = "Check that both cohorts use the same IDs, or fit again on the variants that they share."
        if self._weight[self._unresolved].sum() > self.unmatched_share / 2:
            remedy = f"Most are ambiguous, as A/T and C/G are. {STRAND_REMEDY}"
        raise InputError(
            f"The cohort has no match for {self._some(self._unmatched)}. The limit is {self._limit:.0%}. "
            f"{remedy} To go on regardless, predict on model.match(X, max_unmatched), "
            "or give --max-unmatched."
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

    def _labelled_frequencies(self) -> tuple[Floats, Floats]:
        """Of the allele labelled as the model's allele1, and how many were called. NaN if none was."""
        frequency, alleles = np.full((2, len(self._there)), np.nan)
        if (present := self._there >= 0).any():
            columns, back = np.unique(self._there[present], return_inverse=True)
            found = self._genotypes.subset(variants=columns).frequencies()[back]
            frequency[present] = found["frequency"].to_numpy()
            alleles[present] = 2 * len(self._genotypes) * found["call_rate"].to_numpy()
        frequency = np.where(self._labelled_swapped, 1 - frequency, frequency)
        return np.where(alleles > 0, frequency, np.nan), alleles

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
        strand = ["The cohort is on the other strand, and A/T and C/G are flipped with the rest."]
        notes = strand * (self._strand == "other" and bool((self._ambiguous & found).any())) + self.doubts()
        return "\n".join([title, table(["status", "variants", "weight"], rows), *notes])
