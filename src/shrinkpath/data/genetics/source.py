"""Genotypes as the source of a `Dataset`, under PLINK's conventions."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import polars as pl

from shrinkpath import checks
from shrinkpath.arrays import Ints
from shrinkpath.data.content import read_bytes
from shrinkpath.data.genetics.covariates import MISSING_LEVELS
from shrinkpath.data.genetics.lists import listed_samples, listed_variants
from shrinkpath.data.genetics.plink import Genotypes, plink_prefix, read_plink
from shrinkpath.data.labels import open_labels
from shrinkpath.data.options import READING, Options, as_list, is_path
from shrinkpath.data.source import DataSource
from shrinkpath.data.tables.in_memory import frame_table
from shrinkpath.data.tables.reading import open_table
from shrinkpath.data.tables.table import Table, renamed
from shrinkpath.errors import ON_COMMAND_LINE, InputError, option
from shrinkpath.results.base import Result

PHENOTYPE = "phenotype"


def is_genotypes(source: Any) -> bool:
    return any(
        isinstance(each, Genotypes) or (is_path(each) and plink_prefix(each)) for each in as_list(source)
    )


class GenotypeSource(DataSource):
    def __init__(self, source: Any, options: Options) -> None:
        options.refuse(["transpose"], "for a table, and a .bed has its own layout")
        if not options.labels:
            options.refuse(["id"], f"for a column of {option('labels')}, and a .bed has its IDs")
        if not any(map(is_path, options.labels)):
            options.refuse(READING, f"for a file in {option('labels')}, and there is none")
        checks.between(options.min_maf, option("min_maf"), 0, 0.5)
        checks.between(options.min_call_rate, option("min_call_rate"), 0, 1)
        in_memory = isinstance(source, Genotypes)
        self._options, self._genotypes = options, source if in_memory else read_plink(source)
        if self._genotypes.covariates.width:
            raise InputError(
                "The genotypes have covariates already. Give them in labels and covariates instead."
            )
        name = "the genotypes" if in_memory else ", ".join(map(str, as_list(source)))
        self.table = _sample_table(self._genotypes, name, options.missing)
        self.own_features, self.own_target = self._genotypes.feature_names, PHENOTYPE
        if options.labels and len(twice := self.table.frame["FID", "IID"].is_duplicated().arg_true()):
            raise InputError(
                f"{name} has more than one row for the FID and IID {self.table.frame.row(twice[0])[:2]}."
            )
        read = partial(_open_phenotypes, self.table.frame)
        missing = [*options.missing, *MISSING_LEVELS]
        self.labels = open_labels(options, read, missing=missing, **options.given(READING))

    def exclusions(self, target: pl.Series | None) -> Iterator[tuple[pl.Series, str]]:
        samples = self.table.frame
        for name, given in self._options.given(["keep", "remove"]).items():
            listed = listed_samples(given, samples, name)
            yield (~listed, f"not in {option(name)}") if name == "keep" else (listed, f"in {option(name)}")
        if target is not None and self._options.family_name in (None, "binomial"):
            codes = target.cast(pl.Float64, strict=False)
            if set(codes.drop_nulls()) == {0, 1, 2}:
                why = f"{target.name} is 0, PLINK's missing code beside 1 and 2"
                yield codes == 0, f"{why} ({option('family')} overrides this)"

    def choose_features(self, rows: Ints, ignored: Sequence[str]) -> dict[str, str]:
        genotypes, options, names = self._genotypes, self._options, pl.Series(self.own_features)
        kept, dropped = ~names.is_in(ignored), {}
        for name, given in options.given(["extract", "exclude"]).items():
            listed = listed_variants(given, names, genotypes.variants["id"], name)
            passes = listed if name == "extract" else ~listed
            dropped[f"{'not ' * (name == 'extract')}in {option(name)}"] = (kept & ~passes).sum()
            kept &= passes
        if not kept.any():
            raise InputError(f"No variant of {self.table.name} is left. Keep at least one.")
        if limits := options.given(["min_maf", "min_call_rate"]):
            passes = names.is_in(genotypes[rows, kept].filter(**limits).feature_names)
            reason = "below " + " or ".join(option(name, limit) for name, limit in limits.items())
            dropped[reason], kept = (kept & ~passes).sum(), passes
        if not kept.all():
            self._genotypes = genotypes.subset(variants=kept)
            self.own_features = self._genotypes.feature_names
        left = f"{len(names):,}" if kept.all() else f"{kept.sum():,} of {len(names):,}"
        reasons = [f"{count:,} dropped: {reason}" for reason, count in dropped.items() if count]
        return {"Variants": "; ".join([left, *reasons, *genotypes.notes])}

    def needed_columns(self, result: Result) -> Sequence[str]:
        """The variants are found later, by their alleles."""
        result._setting.require_panel("Scoring genotypes")
        names = result._setting.covariates(result._solution.support)
        if not self.labels and (absent := [name for name in names if name not in self.table.frame]):
            alone = "--genetic-only" if ON_COMMAND_LINE.get() else "genetic_score"
            raise InputError(
                f"The model has the covariates {checks.listing(absent)}. Give them with {option('labels')}, "
                f"or score the variants alone with {alone}."
            )
        return names

    def features(self, rows: Ints, columns: pl.DataFrame) -> Genotypes:
        genotypes = self._genotypes[rows] if len(rows) < len(self._genotypes) else self._genotypes
        return genotypes.with_covariates(columns) if columns.width else genotypes


def _sample_table(genotypes: Genotypes, name: str, missing: list[str]) -> Table:
    known = genotypes.samples.select("sex", FID="fid", IID="iid", **{PHENOTYPE: "phenotype"})
    known = known.drop("sex") if known["sex"].is_null().all() else known
    table = frame_table(known.select("FID", "IID", pl.exclude("FID", "IID")), name, ["FID", "IID"], missing)
    return replace(table, place=lambda row: f"sample {' '.join(table.frame.row(row)[:2])!r} of {name}")


def _open_phenotypes(samples: pl.DataFrame, file: Any, **reading: Any) -> Table:
    """A file that starts with one of the samples has no header, and gets PLINK 2's."""
    first = re.findall(r'[^\s,;"]+', read_bytes(file)[:1000].decode("utf-8-sig", "replace"))[:2]
    if len(first) < 2 or not ((samples["FID"] == first[0]) & (samples["IID"] == first[1])).any():
        return open_table(file, **reading)
    reading.update(header=0, text=["V1", "V2"])
    table = open_table(file, **reading)
    return renamed(table, ["FID", "IID", *(f"PHENO{k + 1}" for k in range(table.frame.width - 2))])
