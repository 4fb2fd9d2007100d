"""Numbers that stand for a missing value, such as -999."""

from collections.abc import Collection, Iterable, Iterator, Mapping

import numpy as np
import polars as pl

from shrinkpath.arrays import Flags, Floats, Ints
from shrinkpath.checks import listing
from shrinkpath.data.checks.numbers import Numbers
from shrinkpath.data.tables.table import numeric_part
from shrinkpath.designs.dense import DenseMatrix
from shrinkpath.errors import option
from shrinkpath.inputs.missing_codes import NINES, USUAL, find_codes, is_among

MOST_CODES = 3  # at one end of one column
ORDINARY = 10  # columns that end near a code, from which the code may be one more such end


def missing_codes(tables: Iterable[Numbers], exempt: Collection[str]) -> list[str]:
    found: dict[float, list[str]] = {}
    for numbers in tables:
        for code, columns in _codes_in_table(numbers, exempt):
            found.setdefault(code, []).extend(columns)
    return _sentences(found, "the other values")


def codes_in_new_rows(frame: pl.DataFrame, trained: Mapping[str, tuple[float, float]]) -> list[str]:
    """A few rows cannot show what is far, so `trained` gives each column's training mean and deviation."""
    found: dict[float, list[str]] = {}
    if (numeric := numeric_part(frame)).width:
        names = numeric.columns
        moments = np.array([trained.get(name, (0.0, 0.0)) for name in names])
        for k, code in find_codes(DenseMatrix(numeric.to_numpy()), np.arange(len(names)), moments):
            found.setdefault(code, []).append(names[k])
    return _sentences(found, "the model's training values")


def _codes_in_table(numbers: Numbers, exempt: Collection[str]) -> Iterator[tuple[float, list[str]]]:
    low, second, high = numbers.low, numbers.second, numbers.high
    stands_out = (low == low.round()) & (low < 0) & ((second == low) | (second >= 0))
    stands_out &= (low < -9) | (numbers.distinct > 5)
    ends_in_code = is_among(low, USUAL) | is_among(high, USUAL) | ((high == 9) & (numbers.distinct <= 4))
    found: dict[float, dict[str, int]] = {}
    for j in np.flatnonzero(stands_out | ends_in_code):
        if (name := numbers.names[j]) not in exempt:
            column = numbers.values[j].astype(np.float64)
            values, counts = np.unique(column[np.isfinite(column)], return_counts=True)
            for k in np.flatnonzero(_beyond_range(values, counts) | _lone_negatives(values, counts)):
                found.setdefault(round(float(values[k]), 2), {})[name] = counts[k]
    return ((code, [*own]) for code, own in found.items() if not _is_chance(code, own, numbers))


def _beyond_range(values: Floats, counts: Ints) -> Flags:
    """Of a column's sorted values, the codes that are further from the rest than those span."""
    usual, whole, repeats = is_among(values, USUAL), values == values.round(), counts > 1
    is_scale = whole.all() and values[0] >= 0 and values[:-1].max(initial=0) <= 10  # as of a questionnaire
    nines = is_among(values, NINES) & ((values >= 999) | is_scale)
    nine = (values == 9) & (counts > 2) & is_scale & (values[:-1].max(initial=0) <= 2)
    may_be_low = (values < 0) & (usual | (whole & repeats & (values < -9)))
    may_be_high = (values > 0) & ((usual & repeats) | nines | nine)
    lowest, highest = (np.cumprod(end[:MOST_CODES]).sum() for end in (may_be_low, may_be_high[::-1]))
    if len(rest := values[lowest : len(values) - highest]) < 2:
        return np.zeros(len(values), bool)
    return np.maximum(rest[0] - values, values - rest[-1]) > np.ptp(rest)


def _lone_negatives(values: Floats, counts: Ints) -> Flags:
    """The only negative values of what may be unable to have any, such as an age."""
    negative, usual = values < 0, is_among(values, USUAL)
    others = values[~negative & ~usual]
    if not 0 < negative.sum() <= MOST_CODES or len(others) < 2:
        return np.zeros(len(values), bool)
    gap, span = others[0] - values[negative][-1], np.ptp(others)
    plausible = (values == values.round()) & ((values > -10) | (counts > 1) | (gap > span))
    stands_apart = len(others) >= 5 and gap > max(span / 4, 9)
    return negative & (usual[negative].all() or (stands_apart and plausible[negative].all()))


def _is_chance(code: float, columns: Mapping[str, int], numbers: Numbers) -> bool:
    """Among thousands of columns of whole numbers, some end at -9 or 999, as others do at -10 or 1,000."""
    ends = numbers.low if code < 0 else numbers.high
    ratios = ends[(ends == np.round(ends)) & (ends != code)] / code
    if (near := np.count_nonzero((ratios >= 0.5) & (ratios <= 2))) < ORDINARY:
        return False
    from scipy.special import pdtrc

    expected = near / (1.5 * abs(code))
    return max(columns.values()) < 4 and pdtrc(np.count_nonzero(ends == code) - 1, expected) > 1e-4


def _sentences(found: Mapping[float, list[str]], rest: str) -> list[str]:
    return [
        f"{code:.12g} lies far from {rest} of {listing(names, 3)}. If it stands for a missing value, give "
        f"{option('missing', int(code) if code.is_integer() else code)}, and if it is a measurement, "
        f"{option('numeric', names[0] if len(names) == 1 else '*')}."
        for code, names in found.items()
    ]
