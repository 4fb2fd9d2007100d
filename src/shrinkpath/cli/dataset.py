"""What `fit` and `assess` hand to the library, and what they tell the user about it."""

import re
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any
from unicodedata import normalize

import polars as pl

from shrinkpath.checks import between, listing
from shrinkpath.cli import choices, target
from shrinkpath.cli.copies import copies
from shrinkpath.cli.identifiers import names_subjects, subjects
from shrinkpath.cli.missing_codes import missing_codes
from shrinkpath.cli.options import Analysis, flag
from shrinkpath.cli.samples import Samples, lacking
from shrinkpath.cli.table import Table
from shrinkpath.cli.target import Target
from shrinkpath.cli.wording import rewording
from shrinkpath.data.genetics.plink import Genotypes
from shrinkpath.errors import InputError

ROLES = ("id", *choices.SURVIVAL, "weights", "offset", "fold_groups")
PASSED_ON = (
    *("folds", "relax", "adaptive", "seed", "standardize", "max_features"),
    *("min_ratio", "tol", "impute", "threads"),
)
COPIES = "The target seems to be among the features, as {}. If so, leave it out with --ignore."
TOGETHER = "rows that share a value of {!r}, in every fold. --fold-groups overrides this"
TALLIES = (  # of the reads that HTSeq and STAR gave to no gene
    *("__no_feature", "__ambiguous", "__too_low_aQual", "__not_aligned", "__alignment_not_unique"),
    *("N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous"),
)


@dataclass(frozen=True)
class Dataset:
    arguments: dict[str, Any]  # of `cross_validate` and `assess`
    samples: Samples
    target: Target
    left_out: list[str]  # as IDs
    copies: list[str]  # of the target, among the features
    cautions: list[str]
    facts: dict[str, str]
    rewording: AbstractContextManager[None]

    def description(self) -> dict[str, Any]:
        """For --json."""
        return {
            "n_samples": len(self.arguments["y"]),
            "dropped": self.samples.dropped,
            "id_columns": self.left_out,
            "target_copies": self.copies,
            "cautions": self.cautions,
            "target": self.target.names,
            "family": self.target.family.name,
            "penalty": str(self.arguments["penalty"]),
            "matched": next(
                filter(None, (self.facts.get(role.title()) for role in choices.STRUCTURES)), None
            ),
        }


def read(options: Analysis) -> Dataset:
    _refuse_misfits(options)
    family, roles = choices.family(options), choices.given(options, ROLES)
    free = list(dict.fromkeys([*(options.unpenalized or []), *(options.covariate or [])]))
    text = [*(options.target or []), *choices.given(options, ("event", "strata", "fold_groups")).values()]
    used = {*_taken(options), *free, *(options.keep or []), *(options.categorical or [])}
    samples = Samples(options, text, used - {options.id})

    y = target.read(samples, options, family)
    by_row: dict[str, pl.Series] = {
        role: samples.numbers(roles[role], flag(role)) for role in ("weights", "offset") if role in roles
    }
    if options.fold_groups:
        by_row["fold_groups"] = samples.column(options.fold_groups, "--fold-groups")
    covariates = _covariates(samples, options)
    X: Any
    facts: dict[str, str]
    outcomes = [samples.kept(own) for role, own in y.columns.items() if role not in ("start", "strata")]
    if samples.table:
        left_out = list(dict.fromkeys([*samples.id_columns, *samples.identifiers]))
        empty = [name for name in samples.table.empty_columns() if name not in used]
        tallies = [name for name in TALLIES if name in samples.table.names and name not in used]
        X = samples.kept(
            _features(samples.table, options, [*left_out, *empty, *tallies, *y.names], covariates)
        )
        X = _without_dropped_words(X, samples.table) if samples.dropped else X
        twins = [name for name in dict.fromkeys(copies(X, outcomes)) if name not in (options.keep or [])]
        names, facts = X.columns, {"Empty": f"{listing(empty)}, left out" * bool(empty)}
        facts["Not genes"] = f"{listing(tallies)}, left out" * bool(tallies)
        cautions = [COPIES.format(listing(twins))] * bool(twins) + missing_codes([*outcomes, *X])
        ids = [samples.table.frame[name] for name in left_out if name == options.id or names_subjects(name)]
        if not options.fold_groups and (groups := subjects(ids)) is not None:
            by_row["fold_groups"], facts["Kept together"] = groups, TOGETHER.format(groups.name)
    else:
        left_out, twins, (X, facts) = [], [], _variants(samples.kept(samples.genotypes), options)
        X = X.with_covariates(samples.kept(pl.DataFrame(covariates))) if covariates else X
        names, cautions = X.feature_names, missing_codes([*outcomes, *map(samples.kept, covariates)])
    cautions = samples.unread_sheets() + cautions
    penalty, matched = choices.penalty(options, names)

    arguments = choices.given(options, PASSED_ON) | {role: samples.kept(own) for role, own in by_row.items()}
    roles |= {"y": y.names[0]} if len(y.names) == 1 else {}
    with samples.rewording(roles):
        arguments |= {"X": X, "y": y.kept(samples), "family": y.family, "penalty": penalty}
    arguments["penalty_factor"] = dict.fromkeys(free, 0) or None
    if options.positive is not None and y.family.name != "cox":
        arguments["positive"] = target.label(arguments["y"], options.positive) if y.has_classes else ""

    method = "relaxed " * options.relax + "adaptive " * options.adaptive + str(penalty)
    facts = {
        **samples.facts(),
        **facts,
        "Left out": f"{listing(left_out)}, taken for {'IDs' if left_out[1:] else 'an ID'}" * bool(left_out),
        "Ignored": listing(options.ignore or []),
        "Unpenalized": ", ".join(free),
        "Target": ", ".join(y.names),
        "Family": str(y.family) + f", picked as {y.reason}. --family overrides this" * bool(y.reason),
        "Penalty": method,
        **matched,
        "Caution": "\n".join(cautions),
    }
    facts = {name: fact for name, fact in facts.items() if fact}
    return Dataset(arguments, samples, y, left_out, twins, cautions, facts, samples.rewording(roles))


def lookalikes(levels: Mapping[str, Sequence[str]]) -> list[str]:
    """A note for each column with levels that may be one, spelt in two ways."""
    notes = []
    for name, own in levels.items():
        keys = [re.sub(r"[\s_]|\.$", "", normalize("NFKC", level).casefold()) for level in own]
        if alike := [level for level, key in zip(own, keys, strict=True) if keys.count(key) > 1]:
            notes.append(f"The levels {listing(alike)} of {name!r} look alike, and are fitted apart.")
    return notes


def _refuse_misfits(options: Analysis) -> None:
    if not options.is_bed and (options.min_maf or options.min_call_rate):
        raise InputError(f"--min-maf and --min-call-rate are for a .bed, and {options.data[0]} is a table.")
    between(options.min_maf, "--min-maf", 0, 0.5)
    between(options.min_call_rate, "--min-call-rate", 0, 1)
    for option in ("unpenalized", "covariate", "keep", "categorical"):
        if both := sorted(_taken(options).intersection(getattr(options, option) or [])):
            raise InputError(
                f"{flag(option)} names {listing(both)}, which another option takes out of the features."
            )
    for role, name in choices.given(options, ("id", "weights", "offset")).items():
        if name in (*(options.target or []), options.time, options.event):
            raise InputError(f"{flag(role)} names {name!r}, which is the target. Name another column.")
    if options.is_bed and (others := set(options.categorical or []).difference(options.covariate or [])):
        raise InputError(f"Beside a .bed, --categorical is for a --covariate, unlike {min(others)!r}.")


def _taken(options: Analysis) -> set[str]:
    return {*choices.given(options, ROLES).values(), *(options.target or []), *(options.ignore or [])}


def _covariates(samples: Samples, options: Analysis) -> list[pl.Series]:
    """Those of the labels. One of DATA is a feature already."""
    columns = []
    for name in dict.fromkeys(options.covariate or []):
        if samples.home(name, "--covariate") is samples.labels:
            if samples.table and name in samples.table.names:
                raise InputError(f"--covariate names {name!r}, which both tables have. Rename it in one.")
            column = samples.column(name, "--covariate", needed=not options.impute)
            columns.append(_categorical(column) if name in (options.categorical or []) else column)
    return columns


def _categorical(column: pl.Series) -> pl.Series:
    text = column.cast(pl.String)
    return (text.str.strip_suffix(".0") if column.dtype.is_float() else text).cast(pl.Categorical)


def _variants(genotypes: Genotypes, options: Analysis) -> tuple[Genotypes, dict[str, str]]:
    """The filters see only the samples that are used."""
    reasons, total = [], len(genotypes.variants)
    if options.ignore:
        names = pl.Series(genotypes.feature_names)
        if unknown := [name for name in options.ignore if name not in names]:
            raise InputError(f"--ignore names {listing(unknown)}, and the .bim has no such variants.")
        genotypes = genotypes.subset(variants=~names.is_in(options.ignore))
    with rewording():
        passed = genotypes.filter(options.min_maf, options.min_call_rate)
    if failed := len(genotypes.variants) - len(passed.variants):
        limits = {"--min-maf": options.min_maf, "--min-call-rate": options.min_call_rate}
        given = " or ".join(f"{option} {limit:g}" for option, limit in limits.items() if limit)
        reasons.append(f"{failed:,} dropped: below {given}")
    used = f"{len(passed.variants):,}" + f" of {total:,}" * (len(passed.variants) < total)
    return passed, {"Variants": "; ".join([used, *reasons])}


def _features(
    table: Table, options: Analysis, others: list[str], covariates: list[pl.Series]
) -> pl.DataFrame:
    """Every column of the table that has no other role, and the covariates."""
    known = table.names.keys() | {column.name for column in covariates}
    for option in ("ignore", "unpenalized", "keep", "categorical"):
        if absent := [name for name in getattr(options, option) or [] if name not in known]:
            raise lacking(flag(option), absent, table)
    frame, taken = table.frame.clone(), table.names.keys() & {*_taken(options), *others}
    if len(taken) == len(known):
        raise InputError(f"{table.file} has no column left to use as a feature.")
    for name in table.names.keys() & (options.categorical or []):
        frame.replace_column(frame.get_column_index(name), _categorical(frame[name]))
    frame = frame.hstack(covariates)
    for name in taken:
        frame.drop_in_place(name)  # `drop` plans a query over every column
    return frame


def _without_dropped_words(X: pl.DataFrame, table: Table) -> pl.DataFrame:
    """A column is numbers if its only words were in rows that were dropped, such as a footnote."""
    for j, (name, dtype) in enumerate(zip(X.columns, X.dtypes, strict=True)):
        if type(dtype) is pl.String and name in table.names:
            numbers, before = (own[name].cast(pl.Float64, strict=False) for own in (X, table.frame))
            if numbers.count() == X[name].count() and before.count() < table.frame[name].count():
                X.replace_column(j, numbers)
    return X
