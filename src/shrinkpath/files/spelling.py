"""How files spell numbers and missing values."""

from collections.abc import Callable

import polars as pl

from shrinkpath.errors import InputError

MISSING = frozenset(["", ".", "NA", "na", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null"])

_SPACE = r"[ '\u00a0\u202f\u2019]"
NUMERAL = {  # by decimal mark, with the other mark or a space between thousands
    mark: rf"^[-+]?(?:(?:\d+|[1-9]\d{{0,2}}(?:(?:[{other}]|{_SPACE})\d{{3}})+)(?:[{mark}]\d+)?|[{mark}]\d+)"
    r"(?:[eE][-+]?\d+)?$"
    for mark, other in (".,", ",.")
}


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
