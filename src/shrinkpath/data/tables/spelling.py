"""How files spell numbers and missing values."""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

import polars as pl

from shrinkpath.errors import InputError, option

Cells = TypeVar("Cells", pl.Series, pl.Expr)

MISSING = frozenset(["", ".", "NA", "na", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null"])

OTHER = {".": ",", ",": "."}
_SPACE = r"[ '\u00a0\u202f\u2019]"
NUMERAL = {  # by decimal mark, with the other mark or a space between thousands
    mark: rf"^[-+\u2212]?(?:(?:\d+|[1-9]\d{{0,2}}(?:(?:[{other}]|{_SPACE})\d{{3}})+)(?:[{mark}]\d+)?"
    rf"|[{mark}]\d+)(?:[eE][-+]?\d+)?$".replace(r"\d", "[0-9]")
    for mark, other in OTHER.items()
}


class Spelling(NamedTuple):
    missing: list[str]
    decimal: str | None = None  # until the cells show it

    def codes(self, decimal: str) -> list[float]:
        """The missing values that are numbers, so that -9 stands for -9.0 too."""
        if not (own := set(self.missing) - MISSING):
            return []
        plain = respelt(pl.Series(list(own)), decimal).str.replace(",", ".")
        return plain.cast(pl.Float64, strict=False).drop_nulls().drop_nans().to_list()


def is_numeral(cells: Cells) -> Cells:
    """Under either decimal mark."""
    is_plain = cells.cast(pl.Float64, strict=False).is_not_null()
    return is_plain | cells.str.contains("|".join(NUMERAL.values())).fill_null(False)


def shows(cells: pl.Series, mark: str) -> pl.Series:
    """Whether a cell is a number only with that decimal mark."""
    return cells.str.contains(NUMERAL[mark]) & ~cells.str.contains(NUMERAL[OTHER[mark]])


def find_decimal(cells: pl.Series, describe: Callable[[int], str]) -> str:
    """The decimal mark that the cells agree on. `describe` names a cell by its position."""
    only_point, only_comma = shows(cells, "."), shows(cells, ",")
    if only_point.any() and only_comma.any():
        first, second = (describe(which.arg_true()[0]) for which in (only_point, only_comma))
        raise InputError(
            f"{first}, and {second}. Use one decimal mark, or set {option('decimal')} to '.' or ','."
        )
    if only_point.any() or only_comma.any():
        return "," if only_comma.any() else "."
    if (either := cells.str.contains(NUMERAL["."]) & cells.str.contains("[.,]")).any():
        raise InputError(
            f"{describe(either.arg_true()[0])}, where the mark may stand before decimals or between "
            f"thousands. Set {option('decimal')} to '.' or ','."
        )
    return "."


def respelt(cells: pl.Series, decimal: str) -> pl.Series:
    """Numbers as Python writes them, and other cells as they are."""
    plain = cells.str.replace_all(f"[{OTHER[decimal]}]|{_SPACE}", "").str.replace(",", ".", literal=True)
    plain = plain.str.replace("\N{MINUS SIGN}", "-", literal=True)
    return plain.zip_with(cells.str.contains(NUMERAL[decimal]), cells)
