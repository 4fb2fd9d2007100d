"""What `shrinkpath fit` fits: X, y and the other columns that its options name."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from shrinkpath.checks import between, listing
from shrinkpath.cli.request import Request
from shrinkpath.cli.samples import Samples, is_bed
from shrinkpath.errors import InputError
from shrinkpath.files import tables
from shrinkpath.files.plink import Genotypes


@dataclass(frozen=True)
class Dataset:
    X: Any
    y: pl.Series
    family: str
    options: dict[str, Any]  # of `cross_validate`
    samples: Samples
    notes: list[str]


def read(request: Request) -> Dataset:
    _refuse_misfits(request)
    text = [name for name in (request.target, request.fold_groups) if name]
    samples = Samples(request.data, request.labels, request.sample_id, text)
    y, covariates = _target(samples, request), list(dict.fromkeys(request.covariate or []))
    if both := samples.from_both(covariates):
        raise InputError(f"--covariate names {listing(both)}, which both tables have. Rename it in one.")
    beside = [samples.column(name, "--covariate") for name in covariates]
    by_row = {
        role: samples.column(name, f"--{role.replace('_', '-')}", numbers=role != "fold_groups")
        for role in ("weights", "offset", "fold_groups")
        if (name := getattr(request, role))
    }
    X: Any
    if samples.genotypes:
        X, notes = _variants(samples.kept(samples.genotypes), request)
        X = X.with_covariates(samples.kept(pl.DataFrame(beside))) if beside else X
    else:
        X, notes = samples.kept(_features(samples, request, beside)), []

    labels = tables.labels(samples.kept(y))
    if (request.labels or samples.genotypes) and labels.n_unique() == 1:
        raise InputError(f"{y.name!r} is {labels[0]!r} in every sample that is left. {samples}")
    family = request.family or ("binomial" if labels.n_unique() == 2 else "gaussian")
    if request.family is None:
        notes.append(
            f"Family: {family}, as {y.name!r} has {labels.n_unique()} values. --family overrides this."
        )
    if family not in ("binomial", "multinomial"):
        remedy = "A target must be numbers, or exactly two classes. For more, give --family multinomial."
        labels = samples.kept(samples.parsed(y, remedy))
    options = {role: samples.kept(column) for role, column in by_row.items()}
    options["penalty_factor"] = dict.fromkeys([*(request.unpenalized or []), *covariates], 0) or None
    return Dataset(X, labels, family, options, samples, notes)


def _refuse_misfits(request: Request) -> None:
    if not is_bed(request.data):
        if request.target is None:
            raise InputError("Give --target, the column to predict.")
        if request.min_maf or request.min_call_rate:
            raise InputError(f"--min-maf and --min-call-rate are for a .bed, and {request.data} is a table.")
    between(request.min_maf, "--min-maf", 0, 0.5)
    between(request.min_call_rate, "--min-call-rate", 0, 1)
    for option, names in (("--unpenalized", request.unpenalized), ("--covariate", request.covariate)):
        if both := sorted(_taken(request).intersection(names or [])):
            raise InputError(
                f"{option} names {listing(both)}, which another option takes out of the features."
            )


def _taken(request: Request) -> set[str]:
    roles = request.target, request.sample_id, request.weights, request.offset, request.fold_groups
    return {name for name in (*roles, *(request.ignore or [])) if name}


def _target(samples: Samples, request: Request) -> pl.Series:
    if request.target is None:
        return samples.phenotype()
    y = samples.column(request.target, "--target", numbers=False)
    codes = y.cast(pl.Float64, strict=False)
    if samples.genotypes and request.family in (None, "binomial") and set(codes.drop_nulls()) == {0, 1, 2}:
        samples.drop(
            codes == 0, f"{y.name} is 0, PLINK's missing code beside 1 and 2 (--family overrides this)"
        )
    return y


def _variants(genotypes: Genotypes, request: Request) -> tuple[Genotypes, list[str]]:
    """The filters see only the samples that are used."""
    notes, total = [], len(genotypes.variants)
    if request.ignore:
        names = pl.Series(genotypes.feature_names)
        if unknown := [name for name in request.ignore if name not in names]:
            raise InputError(f"--ignore names {listing(unknown)}, and {request.data} has no such variants.")
        genotypes = genotypes.subset(variants=~names.is_in(request.ignore))
        notes.append(f"  {total - len(genotypes.variants):,} dropped: --ignore")
    passed = genotypes.filter(request.min_maf, request.min_call_rate)
    if failed := len(genotypes.variants) - len(passed.variants):
        limits = {"--min-maf": request.min_maf, "--min-call-rate": request.min_call_rate}
        given = " or ".join(f"{option} {limit:g}" for option, limit in limits.items() if limit)
        notes.append(f"  {failed:,} dropped: below {given}")
    return passed, [f"Variants: {len(passed.variants):,} of {total:,} are used.", *notes]


def _features(samples: Samples, request: Request, covariates: list[pl.Series]) -> pl.DataFrame:
    """Every column of the table that has no other role, and the covariates."""
    table, beside = samples.table, {column.name for column in covariates}
    tables.require_columns(table, request.ignore or [], "--ignore")
    tables.require_columns(
        table, [name for name in request.unpenalized or [] if name not in beside], "--unpenalized"
    )
    taken = _taken(request) | beside | {*samples.ids.columns, tables.ROW_NAMES}
    names = [name for name in table.columns if name not in taken]
    if not names and not covariates:
        raise InputError(f"{request.data} has no column left to use as a feature.")
    remedy = "Correct it, or leave the column out with --ignore or --id."
    return pl.DataFrame([*tables.features(table, names, remedy), *covariates])
