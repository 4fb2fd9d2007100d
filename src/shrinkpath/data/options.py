"""What the caller says about a study's data. `Dataset` documents each option."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from difflib import get_close_matches
from typing import Any

from shrinkpath import checks
from shrinkpath.errors import InputError, option

ONE_COLUMN = ("id", "time", "event", "start", "strata", "trials", "weights", "offset", "fold_groups", "split")
SURVIVAL = ("time", "event", "start", "strata")
READING = ("sheet", "separator", "decimal", "header", "encoding")
SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " "}


@dataclass(kw_only=True)
class Options:
    labels: Any = None
    id: str | None = None

    target: Any = None
    time: str | None = None
    event: str | None = None
    start: str | None = None
    strata: str | None = None
    trials: str | None = None
    family: Any = None
    positive: Any = None

    covariates: Any = None
    unpenalized: Any = None
    ignore: Any = None
    keep: Any = None
    categorical: Any = None
    numeric: Any = None
    weights: str | None = None
    offset: str | None = None
    impute: str | None = None

    where: Any = None
    split: str | None = None
    fold_groups: str | None = None

    remove: Any = None
    extract: Any = None
    exclude: Any = None
    min_maf: float = 0
    min_call_rate: float = 0

    transpose: bool | None = None
    missing: Any = None
    sheet: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header: int | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        for name in ONE_COLUMN:
            if not isinstance(value := getattr(self, name), str | None):
                raise InputError(f"{name} must be the name of a column, not a {type(value).__name__}.")
        self.labels, self.missing = as_list(self.labels), [*map(str, as_values(self.missing))]
        self.separator = self.separator and SEPARATORS.get(self.separator, self.separator)
        if self.impute is not None:
            checks.choice(self.impute, "impute", ["mean"])

    @classmethod
    def of(cls, given: dict[str, Any]) -> "Options":
        for name in given.keys() - _DEFAULTS.keys():
            hint = "".join(f" Is it {near}?" for near in get_close_matches(name, _DEFAULTS, 1))
            raise TypeError(f"Dataset has no option {name!r}.{hint}")
        return cls(**given)

    @property
    def family_name(self) -> str | None:
        return getattr(self.family, "name", self.family)

    def given(self, names: Iterable[str]) -> dict[str, Any]:
        """Those of these options that are set."""
        values = {name: getattr(self, name) for name in names}
        return {name: value for name, value in values.items() if _is_set(value, _DEFAULTS[name])}

    def refuse(self, names: Iterable[str], reason: str) -> None:
        """No option is ignored: one that has no meaning here is an error."""
        if stray := [*map(option, self.given(names))]:
            verb, them = ("are", "them") if stray[1:] else ("is", "it")
            raise InputError(f"{' and '.join(stray)} {verb} {reason}. Leave {them} out.")


_DEFAULTS = {field.name: field.default for field in fields(Options)}


def _is_set(value: Any, default: Any) -> bool:
    if isinstance(value, list | tuple):
        return len(value) > 0
    return value is not None and (default is None or value != default)


def as_list(value: Any) -> list[Any]:
    """One thing, such as a name or a frame, or a list of them."""
    return list(value) if isinstance(value, list | tuple) else [] if value is None else [value]


def as_values(value: Any) -> list[Any]:
    """One name or number, or any collection of them."""
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else as_list(value)


def is_path(value: Any) -> bool:
    return isinstance(value, str | os.PathLike)


@contextmanager
def without_reading_options() -> Iterator[None]:
    """For reading a file beside the data, whose error may name an option that does not apply to it."""
    try:
        yield
    except InputError as error:
        if not re.search(rf"\b({'|'.join(READING)})\b", str(error)):
            raise
        raise InputError(
            f"{error} Options for reading are for the data alone, so save this file as plain CSV in UTF-8."
        ) from error
