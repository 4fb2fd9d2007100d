"""y, and the family where the target makes that plain."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from shrinkpath.checks import listing
from shrinkpath.data.checks.levels import spelling_key
from shrinkpath.data.identifiers import MANY
from shrinkpath.data.options import SURVIVAL
from shrinkpath.data.roles import Roles
from shrinkpath.data.samples import Samples
from shrinkpath.data.study import Study
from shrinkpath.data.tables.spelling import is_numeral
from shrinkpath.errors import InputError, option
from shrinkpath.families import WITH_CLASSES, Family, Survival, as_family

TRUTH = {"false": 0, "no": 0, "true": 1, "yes": 1}


@dataclass(frozen=True)
class Target:
    """
    Attributes:
        y: As `fit` takes it.
        names: The columns that it is made of.
        outcomes: What is to be predicted, as columns: classes if they are not floats.
        reason: Why this family, unless the caller named it.
        positive: The class that the caller asked to model.
    """

    y: Any
    names: list[str]
    outcomes: list[pl.Series]
    family: Family
    reason: str = ""
    positive: Any = None

    @property
    def has_classes(self) -> bool:
        return self.family.name in WITH_CLASSES and not self.outcomes[0].dtype.is_float()


def read_target(study: Study, known: Family | None) -> Target:
    """`known` is the family of a model that is to be scored on these samples."""
    samples, roles, options = study.samples, study.roles, study.options
    family = _named_family(options.family or known, roles)
    if family and family.name == "cox":
        return _survival(study, family)
    if "trials" in roles.single or (family and family.name == "binomial" and len(roles.targets) == 2):
        return _successes(study)
    if len(roles.targets) > 1:
        return _numbers(study, family or as_family("gaussian"), "" if family else "there are several targets")

    values, reason = samples.labels(roles.targets[0]), ""
    if values.n_unique() == 1 and not known:
        raise InputError(f"{values.name!r} is {values[0]!r} in every sample that is used ({samples}).")
    if family is None:
        name, reason = _plain_family(values)
        family = as_family(name)
    are_proportions = family.name == "binomial" and values.dtype.is_float() and values.n_unique() > 2
    if family.name not in WITH_CLASSES or are_proportions:
        return _numbers(study, family, reason)
    positive = None if options.positive is None else _label(values, options.positive)
    return Target(values, roles.targets, [values.cast(pl.String)], family, reason, positive)


def _named_family(given: Any, roles: Roles) -> Family | None:
    """The one that the options ask for. None leaves it to the target."""
    survival = [role for role in SURVIVAL if role in roles.single]
    if given is None and not survival:
        return None
    family = as_family("cox" if given is None else given)
    if family.name == "cox" and (roles.targets or survival[:2] != ["time", "event"]):
        raise InputError(
            f"The cox family needs both {option('time')} and {option('event')}, which take the place of "
            f"{option('target')}."
        )
    for role, own in {**dict.fromkeys(SURVIVAL, "cox"), "trials": "binomial"}.items():
        if role in roles.single and family.name != own:
            raise InputError(
                f"{option(role)} has no meaning for {option('family', family.name)}. Leave one out."
            )
    return family


def _plain_family(y: pl.Series) -> tuple[str, str]:
    values = y.unique().sort().cast(pl.String)
    if len(values) == 2:
        return "binomial", f"{y.name!r} has two values"
    numerals = y.is_not_null() if y.dtype.is_numeric() else is_numeral(y.cast(pl.String))
    repeats = len(values) <= len(y) / 3
    if repeats and not numerals.any() and values.str.to_lowercase().is_unique().all():
        return "multinomial", f"{y.name!r} has {len(values):,} classes"
    if 2 * numerals.sum() <= len(y):
        raise InputError(
            f"{y.name!r} holds text, but not plainly classes: {listing(values.to_list())}. "
            f"Correct any that are misspelt, or give {option('family', 'multinomial')}."
        )
    may_be_codes = (repeats and len(values) <= MANY) or y.dtype == pl.Enum
    if may_be_codes and values.str.contains(r"^-?\d+$").all():
        raise InputError(
            f"{y.name!r} holds only {', '.join(values[:MANY])}, which may be classes, counts or scores. "
            f"Give {option('family', 'multinomial')}, poisson or gaussian."
        )
    return "gaussian", f"{y.name!r} holds numbers"


def _numbers(study: Study, family: Family, reason: str) -> Target:
    names = study.roles.targets
    if names[1:] and not family.several_responses:
        raise InputError(
            f"Several targets need {option('family', 'gaussian')}. Fit {listing(names)} one at a time."
        )
    if study.options.positive is not None:
        raise InputError(f"{option('positive')} names a class, and {listing(names)} holds numbers.")
    columns = [study.samples.numbers(name) for name in names]
    return Target(pl.DataFrame(columns) if names[1:] else columns[0], names, columns, family, reason)


def _successes(study: Study) -> Target:
    """One target out of its trials, or two that count failures and successes, as in glmnet."""
    study.options.refuse(["positive"], "for classes, and the target is a count of successes")
    samples, trials = study.samples, study.roles.single.get("trials")
    names = [*study.roles.targets, trials] if trials else study.roles.targets
    if len(names) != 2:
        raise InputError(f"{option('trials')} goes with one {option('target')}, the count of successes.")
    first, second = map(samples.numbers, names)
    failures, successes = (second - first, first) if trials else (first, second)
    if (bad := (failures < 0) | (successes < 0)).any():
        place = samples.place(bad.arg_true()[0], names[0])
        raise InputError(f"{listing(names)} give a negative count at {place}. Correct it.")
    shares = (successes / (successes + failures)).fill_nan(0)
    reason = "" if study.options.family else f"{option('trials')} was given"
    return Target(np.column_stack([failures, successes]), names, [shares], as_family("binomial"), reason)


def _survival(study: Study, family: Family) -> Target:
    samples, single = study.samples, study.roles.single
    time, event = samples.numbers(single["time"]), _events(samples, single["event"], study.options.positive)
    start = samples.numbers(single["start"]) if "start" in single else None
    strata = samples.labels(single["strata"]) if "strata" in single else None
    with study.explaining():
        y = Survival(time, event, start, strata)
    names = [single[role] for role in SURVIVAL if role in single]
    reason = "" if study.options.family else f"{option('time')} was given"
    return Target(y, names, [time, event.cast(pl.Int64).cast(pl.String)], family, reason)


def _events(samples: Samples, name: str, positive: Any) -> pl.Series:
    """Beside the value that marks an event, in whatever case, all others are censored."""
    event = samples.labels(name)
    if positive is not None:
        chosen = _label(event, positive)
        if event.dtype != pl.String:
            return event == chosen
        return event.is_in([each for each in event.unique() if spelling_key(each) == spelling_key(chosen)])
    if (spelt := event.cast(pl.String).str.to_lowercase()).is_in(list(TRUTH)).all():
        return spelt.replace_strict(TRUTH)
    remedy = f"Use 1 for an event and 0 otherwise, or name an event's value with {option('positive')}."
    return samples.numbers(name, remedy)


def _label(column: pl.Series, given: Any) -> Any:
    """The value of the column that an option stands for, which on the command line is always text."""
    values = column.unique().sort()
    asked = pl.Series([str(given)]).str.normalize("NFC")
    if values.dtype.is_numeric():
        found = values.filter(values == asked.cast(pl.Float64, strict=False))
    elif not len(found := values.filter(values.cast(pl.String) == asked)):
        found = values.filter(values.cast(pl.String).str.to_lowercase() == asked.str.to_lowercase())
    if len(found) != 1:
        raise InputError(
            f"{option('positive')} is {given!r}, and must be a value of {column.name!r}, "
            f"which has {listing(values.to_list())}."
        )
    return found[0]
