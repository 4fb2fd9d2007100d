"""How files spell numbers and missing values."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from shrinkpath.errors import InputError

MISSING = frozenset(["", ".", "NA", "na", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null"])

_SPACE = r"[ '\u00a0\u202f\u2019]"
NUMERAL = {  # by decimal mark, with the other mark or a space between thousands
    mark: rf"^[-+]?(?:(?:\d+|[1-9]\d{{0,2}}(?:(?:[{other}]|{_SPACE})\d{{3}})+)(?:[{mark}]\d+)?|[{mark}]\d+)"
    r"(?:[eE][-+]?\d+)?$".replace(r"\d", "[0-9]")
    for mark, other in (".,", ",.")
}


@dataclass(frozen=True)
class Spelling:
    missing: list[str]
    decimal: str | None  # None until the cells show it
    doubts_points: bool  # whether 1.234 may be over a thousand even in a file without a comma

    @cached_property
    def codes(self) -> list[float]:
        """The missing values that are numbers, so that -9 stands for -9.0 too."""
        numbers = pl.Series(self.missing).str.replace(",", ".").cast(pl.Float64, strict=False)
        return numbers.drop_nulls().drop_nans().to_list()


def is_numeral(cells: pl.Series) -> pl.Series:
    """Under either decimal mark."""
    return _signed(cells).str.contains("|".join(NUMERAL.values()))


def find_decimal(cells: pl.Series, describe: Callable[[int], str]) -> str:
    """The decimal mark that the cells agree on. `describe` names a cell by its position."""
    point, comma = (_signed(cells).str.contains(NUMERAL[mark]).fill_null(False) for mark in ".,")
    only_point, only_comma = point & ~comma, comma & ~point
    if only_point.any() and only_comma.any():
        first, second = (describe(which.arg_true()[0]) for which in (only_point, only_comma))
        raise InputError(f"{first}, and {second}. Use one decimal mark, or set decimal to '.' or ','.")
    if only_point.any() or only_comma.any():
        return "," if only_comma.any() else "."
    if (either := point & cells.str.contains("[.,]")).any():
        raise InputError(
            f"{describe(either.arg_true()[0])}, where the mark may stand before decimals or between "
            "thousands. Set decimal to '.' or ','."
        )
    return "."


def respelt(cells: pl.Series, decimal: str) -> pl.Series:
    """Numbers as Python writes them, and other cells as they are."""
    signed = _signed(cells)
    plain = signed.str.replace_all(f"[{'.' if decimal == ',' else ','}]|{_SPACE}", "")
    plain = plain.str.replace(",", ".", literal=True)
    return plain.zip_with(signed.str.contains(NUMERAL[decimal]).fill_null(False), cells)


def _signed(cells: pl.Series) -> pl.Series:
    return cells.str.replace("\N{MINUS SIGN}", "-", literal=True)
