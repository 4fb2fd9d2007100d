"""y, and the family where the target makes that plain."""

from typing import Any, NamedTuple

import polars as pl

from shrinkpath.checks import listing
from shrinkpath.cli import choices
from shrinkpath.cli.options import Analysis
from shrinkpath.cli.samples import Samples, is_cls
from shrinkpath.data.tables.spelling import NUMERAL
from shrinkpath.errors import InputError
from shrinkpath.families import Family, Survival, as_family

FEW = 10  # whole numbers that may as well be codes for classes
TRUTH = {"false": 0, "no": 0, "true": 1, "yes": 1}


class Target(NamedTuple):
    columns: dict[str, pl.Series]  # of all samples, by name or by their role in `Survival`
    family: Family
    reason: str = ""  # why this family, unless the options said so

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns.values()]

    @property
    def has_classes(self) -> bool:
        return self.family.name in ("binomial", "multinomial")

    def kept(self, samples: Samples) -> Any:
        columns = {role: samples.kept(column) for role, column in self.columns.items()}
        if self.family.name == "cox":
            return Survival(**columns)
        first, *others = columns.values()
        if others:
            return pl.DataFrame(columns).to_numpy()
        return as_labels(first) if self.has_classes else first


def read(samples: Samples, options: Analysis, family: Family | None) -> Target:
    names = list(dict.fromkeys(options.target or []))
    if family and family.name == "cox":
        return Target(_survival(samples, options), family, "" if options.family else "--time was given")
    if len(names) > 1:
        if family and not family.several_responses:
            raise InputError(f"Several targets need --family gaussian. Fit {listing(names)} one at a time.")
        columns = {name: samples.numbers(name, "--target") for name in names}
        return Target(columns, family or as_family("gaussian"), "" if family else "there are several targets")

    y, reason = _text(samples, options, names), ""
    coded = samples.genotypes and set(y.cast(pl.Float64, strict=False).drop_nulls()) == {0, 1, 2}
    if coded and (family is None or family.name == "binomial"):
        why = f"{y.name} is 0, PLINK's missing code beside 1 and 2 (--family overrides this)"
        samples.drop(y.cast(pl.Float64) == 0, why)
    values = as_labels(samples.kept(y))
    if values.n_unique() == 1:
        raise InputError(f"{y.name!r} is {values[0]!r} in every sample that is used ({samples}).")
    if family is None:
        name, reason = _plain_family(values)
        family = as_family(name)
    target = Target({y.name: y}, family, reason)
    if target.has_classes:
        return target
    if names and not is_cls(options):
        return target._replace(columns={y.name: samples.numbers(y.name, "--target")})
    if is_cls(options):
        raise InputError(f"{options.labels} holds classes. Give --family binomial or multinomial, or none.")
    return target._replace(columns={y.name: y.cast(pl.Float64)})


def as_labels(text: pl.Series) -> pl.Series:
    """As written, or numbers if all are that and none has a leading zero, as codes do."""
    numbers = text.cast(pl.Float64, strict=False)
    if numbers.has_nulls() or text.str.contains(r"^0\d").any():
        return text
    return numbers.cast(pl.Int64) if ((numbers % 1 == 0) & (numbers.abs() < 2**53)).all() else numbers


def label(y: pl.Series, text: str) -> Any:
    """The label that an option's text stands for, in the type of y."""
    return text if y.dtype == pl.String else as_labels(pl.Series([text]))[0]


def _text(samples: Samples, options: Analysis, names: list[str]) -> pl.Series:
    if is_cls(options):
        if names and names != ["class"] and samples.table and names[0] in samples.table.names:
            raise InputError(f"Both {options.labels} and the column {names[0]!r} are targets. Give only one.")
        return samples.column("class", "--labels")
    if names:
        return samples.column(names[0], "--target")
    if samples.table:
        present = [*(samples.labels or samples.table).names]
        raise InputError(f"Give --target, the column to predict, or --time and --event: {listing(present)}.")
    return samples.phenotype()


def _plain_family(y: pl.Series) -> tuple[str, str]:
    values, text = y.unique().sort().to_list(), y.cast(pl.String)
    numerals = (
        text.str.contains("|".join(NUMERAL.values())) | text.cast(pl.Float64, strict=False).is_not_null()
    )
    few = len(values) <= min(FEW, len(y) / 3)
    if len(values) == 2:
        return "binomial", f"{y.name!r} has two values"
    if not numerals.any() and len(values) <= len(y) / 3 and text.str.to_lowercase().n_unique() == len(values):
        return "multinomial", f"{y.name!r} has {len(values):,} classes"
    if 2 * numerals.sum() <= len(y):
        raise InputError(
            f"{y.name!r} holds text, but not plainly classes: {listing(values)}. "
            "Correct any that are misspelt, or give --family multinomial."
        )
    if few and text.str.contains(r"^-?\d+$").all():
        raise InputError(
            f"{y.name!r} holds only {listing(values, FEW)}, which may be classes, counts or scores. "
            "Give --family multinomial, poisson or gaussian."
        )
    return "gaussian", f"{y.name!r} holds numbers"


def _survival(samples: Samples, options: Analysis) -> dict[str, pl.Series]:
    names = choices.given(options, choices.SURVIVAL)
    columns: dict[str, pl.Series] = {
        role: samples.numbers(names[role], f"--{role}") for role in ("time", "start") if role in names
    }
    event = samples.column(names["event"], "--event")
    values = as_labels(event.drop_nulls()).unique().sort()
    if options.positive is not None:
        if len(values) > 2 or (chosen := label(values, options.positive)) not in values.to_list():
            raise InputError(
                f"--positive is {options.positive!r}, and must be one of two values of {event.name!r}, "
                f"which has {listing(values.to_list())}."
            )
        columns["event"] = event.cast(pl.String if isinstance(chosen, str) else pl.Float64) == chosen
    elif set(values.cast(pl.String).str.to_lowercase()) <= TRUTH.keys():
        columns["event"] = event.str.to_lowercase().replace_strict(TRUTH)
    else:
        remedy = "Use 1 for an event and 0 otherwise, or name an event's value with --positive."
        columns["event"] = samples.numbers(event.name, "--event", remedy)
    if options.strata:
        columns["strata"] = samples.column(options.strata, "--strata")
    return columns
