"""One column of a frame that is not plainly numbers, and whether it is fit to be a categorical."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from shrinkpath.arrays import Flags, Floats, Ints
from shrinkpath.checks import NUMBERS, composed, listing
from shrinkpath.errors import InputError

MOST_LEVELS = 1000
FEW_LEVELS = 20  # up to which a column is an ID only if no value repeats
NUMBER = re.compile(r"\s*[+-]?(\d+([,.]\d{3})*([,.]\d*)?|[,.]\d+)([eE][+-]?\d+)?\s*%?\s*")
AMOUNT = re.compile(r"-?[$€£¥] ?-?[\d,.]+|-?(\d+ |\d+[,.]\d+ ?)[^\d\s,._-]{1,6}")  # $5, 5 mg and 0.5mg


def is_identifier(column: Any) -> bool:
    """Whether a pandas or Polars series is text with about a level per row, which `fit` refuses as an ID.

    Measurements that are text because of a stray word are no ID.
    """
    return is_text(column.dtype) and Cells.of(column, str(column.name)).is_identifier()


def is_text(dtype: Any) -> bool:
    """Categoricals count, and so do pandas' Python objects."""
    if hasattr(dtype, "to_python"):
        return dtype.to_python() is str
    return dtype.kind in "OU"


@dataclass(frozen=True, eq=False)
class Cells:
    name: str
    values: list[Any]  # distinct
    codes: Ints  # each row's place among them, or -1 if it is missing or blank
    declared: bool  # by a categorical dtype, whose order `values` then has

    @classmethod
    def of(cls, column: Any, name: str) -> "Cells":
        try:
            values, codes, declared = (_from_pandas if hasattr(column, "iloc") else _from_polars)(column)
        except TypeError as error:
            raise unusable(name, f"Python objects ({error})") from None
        kinds = dict.fromkeys(map(type, values))
        if not declared and (odd := [kind for kind in kinds if not issubclass(kind, (str, *NUMBERS))]):
            raise unusable(name, odd[0].__name__)
        kept = [bool(value.strip()) if isinstance(value, str) else value == value for value in values]
        places = np.append(np.where(kept, np.cumsum(kept, dtype=np.int64) - 1, -1), -1)
        return cls(name, [values[at] for at in np.flatnonzero(kept).tolist()], places[codes], declared)

    @cached_property
    def texts(self) -> list[str]:
        """A level is known by its text, so that 2, 2.0 and "2" are one."""
        if set(map(type, self.values)) == {str}:
            return self.values
        whole = (isinstance(value, float | np.floating) and value % 1 == 0 for value in self.values)
        return [str(int(value) if flag else value) for value, flag in zip(self.values, whole, strict=True)]

    @cached_property
    def is_numeric(self) -> bool:
        """Python numbers, or nothing at all."""
        return not self.values or (not self.declared and not any(isinstance(v, str) for v in self.values))

    def is_identifier(self) -> bool:
        if self.declared:
            return len(self.values) == int((self.codes >= 0).sum()) > FEW_LEVELS
        if not self._is_crowded or self.is_numeric or self._spells_amounts:
            return False
        return not self._spells_numbers or "".join(self.texts).isdigit()

    def require_categorical(self) -> None:
        if not self.declared and self._spells_numbers:
            raise self._not_numbers(" If its values are labels, give it a categorical dtype.")
        if not self.declared and self._is_crowded and self._spells_amounts:
            raise InputError(
                f"X: column {self.name!r} holds numbers with a unit, such as {self.texts[0]!r}. "
                "Delete the units. If its values are labels, give it a categorical dtype."
            )
        if self.is_identifier():
            raise InputError(
                f"X: column {self.name!r} has {len(self.values):,} different values in {len(self.codes):,} "
                "rows, so it is an ID and no feature. Drop it."
            )

    def numbers(self) -> Floats:
        if not all(isinstance(value, NUMBERS) for value in self.values):
            raise self._not_numbers()
        return np.array([*self.values, np.nan], np.float64)[self.codes]

    def places(self, levels: Sequence[str]) -> Ints:
        """Each row's place among the levels, or -1 if it is missing."""
        known = {level: k for k, level in enumerate(levels)}
        alike = {_plain(level): k for level, k in known.items()}
        found = [known.get(text, alike.get(_plain(text), -1)) for text in self.texts]
        if (unseen := np.array(found) < 0).any():
            raise InputError(
                f"{self._first(unseen)}, a level that the model has not seen. It knows {listing(levels)}. "
                "Correct the cell, or drop the row."
            )
        return np.array([*found, -1])[self.codes]

    @cached_property
    def _is_crowded(self) -> bool:
        levels, rows = len(self.values), int((self.codes >= 0).sum())
        return levels == rows > 2 or levels > max(FEW_LEVELS, rows / 2)

    @cached_property
    def _spells_amounts(self) -> bool:
        return all(AMOUNT.fullmatch(str(value)) for value in self.values)

    @cached_property
    def _words(self) -> Flags:
        return np.array([not NUMBER.fullmatch(text) for text in self.texts], bool)

    @cached_property
    def _spells_numbers(self) -> bool:
        """Most of its cells do, or most of its distinct values."""
        return bool(min(self._words.mean(), self._words[self.codes[self.codes >= 0]].mean()) < 0.5)

    def _not_numbers(self, otherwise: str = "") -> InputError:
        if self._words.any():
            return InputError(
                f"{self._first(self._words)}, where a number is needed. "
                f"Correct the cell, or make it a missing value.{otherwise}"
            )
        return InputError(
            f"X: column {self.name!r} holds numbers as text, such as {self.texts[0]!r}. "
            f"Convert it to numbers.{otherwise}"
        )

    def _first(self, flagged: Flags) -> str:
        row = int(np.append(flagged, False)[self.codes].argmax())
        return f"X has {self.texts[self.codes[row]]!r} at row {row} (counting from 0), column {self.name!r}"


def _plain(level: str) -> str:
    """R, Python and Parquet each spell truth their own way, and an accent may be a character of its own."""
    return level.lower() if level.lower() in ("true", "false") else composed(level)


def _from_pandas(column: Any) -> tuple[list[Any], Ints, bool]:
    declared = column.dtype == "category"
    codes, values = column.factorize(sort=declared)
    return values.to_list(), codes, declared


def _from_polars(column: Any) -> tuple[list[Any], Ints, bool]:
    if (kind := type(column.dtype).__name__) == "String":  # which may well be a million IDs
        import polars

        values = column.drop_nulls().unique(maintain_order=True)
        codes = column.replace_strict(values, np.arange(len(values)), default=-1, return_dtype=polars.Int64)
        return values.to_list(), codes.to_numpy(), False
    present = dict.fromkeys(cells := column.to_list())
    present.pop(None, None)
    order = (
        column.dtype.categories if kind == "Enum" else sorted(present) if kind == "Categorical" else present
    )
    place = {value: k for k, value in enumerate(value for value in order if value in present)}
    return list(place), np.array([place.get(cell, -1) for cell in cells], np.int64), order is not present


def levels_of(parts: Sequence[Cells]) -> tuple[str, ...]:
    """The levels that occur in a column, or in the same column of several frames."""
    levels = list({composed(text): text for part in parts for text in part.texts}.values())
    if len(levels) > MOST_LEVELS:
        raise InputError(
            f"X: column {parts[0].name!r} has {len(levels):,} levels, and the limit is {MOST_LEVELS:,}. "
            "Merge the rare ones, drop it, or encode it yourself in a sparse matrix."
        )
    return tuple(levels if parts[0].declared else sorted(levels))


def unusable(name: str, kind: object) -> InputError:
    return InputError(
        f"X: column {name!r} holds {kind}, which is neither numbers nor text. Convert it, such as a date to "
        "a count of days, or drop it."
    )
