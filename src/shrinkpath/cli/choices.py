"""The family and the penalty that the options ask for. An option is named as the field that it sets."""

from collections.abc import Collection, Mapping
from dataclasses import MISSING, fields, is_dataclass
from typing import Any

from shrinkpath.cli.options import Analysis
from shrinkpath.cli.wording import rewording
from shrinkpath.data import structures
from shrinkpath.data.options import without_reading_options
from shrinkpath.errors import InputError, option
from shrinkpath.families import KINDS, Family
from shrinkpath.penalties import PENALTIES, Penalty

FAMILIES = {name.replace("_", "-"): kind for name, kind in KINDS.items()}
FAMILY_OPTIONS = ("power", "theta", "delta", "ties")
STRUCTURES = ("groups", "sets", "edges", "parents")
PENALTY_OPTIONS = (*STRUCTURES, "l1_ratio", "q", "gamma", "lasso_share", "uncovered", "norm", "signed")


def family(options: Analysis) -> Family | None:
    """None leaves it to the target."""
    parameters = given(options, FAMILY_OPTIONS)
    name = options.family or ("cox" if options.time or options.event else None)
    if name is None and not parameters:
        return None
    with rewording():
        return _kind(FAMILIES, "--family", name, parameters)(**parameters)


def penalty(options: Analysis, features: Collection[str]) -> tuple[Penalty, dict[str, str]]:
    """Also says how much of a file of groups, sets, edges or parents is about these features."""
    parameters, name, facts = given(options, PENALTY_OPTIONS), options.penalty, {}
    kind, more = _kind(PENALTIES, "--penalty", name, parameters), {}
    for role, file in given(options, STRUCTURES).items():
        with without_reading_options():
            found = structures.READERS[role](file, set(features))
        parameters[role], facts[role.title()] = found.content, found.report
        if found.weights is not None:
            if name == "graph":
                raise InputError(f"{file} weights its edges, which only --penalty network can use.")
            kind, more = PENALTIES["network"], {"weights": found.weights}
    with rewording():
        return kind(**parameters, **more), facts


def given(options: object, names: Collection[str]) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(options, name)) is not None}


def _kind(kinds: Mapping[str, Any], flag: str, name: str | None, parameters: Mapping[str, Any]) -> Any:
    """The one that is named, or else the first that takes these parameters and needs no other."""
    if name is None:
        for kind in kinds.values():
            if _needs(kind) <= parameters.keys() <= _takes(kind).keys():
                return kind
        if takers := [name for name, kind in kinds.items() if parameters.keys() <= _takes(kind).keys()]:
            name = takers[0]
        else:
            raise InputError(f"No {flag} takes {' with '.join(map(option, parameters))}. Leave one out.")
    if stray := parameters.keys() - _takes(kinds[name]).keys():
        raise InputError(f"{option(min(stray))} has no meaning for {flag} {name}. Leave one out.")
    if lacking := _needs(kinds[name]) - parameters.keys():
        raise InputError(f"{flag} {name} needs {option(min(lacking))}.")
    return kinds[name]


def _takes(kind: Any) -> dict[str, Any]:
    return {field.name: field.default for field in fields(kind) if field.init} if is_dataclass(kind) else {}


def _needs(kind: Any) -> set[str]:
    return {name for name, default in _takes(kind).items() if default is MISSING}
