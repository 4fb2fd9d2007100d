"""Numbers that stand for a missing value, such as -999."""

from collections.abc import Collection, Iterable, Iterator, Mapping

import numpy as np
import polars as pl

from shrinkpath.arrays import Flags, Floats
from shrinkpath.checks import listing
from shrinkpath.data.checks.numbers import Numbers
from shrinkpath.errors import option

_WHOLE_NINES = 10.0 ** np.arange(2, 9) - 1
NINES = np.add.outer(_WHOLE_NINES, [0, 0.9, 0.99]).ravel()  # such as 99 and 999.9
_OTHERS = np.outer(_WHOLE_NINES / 9, [6, 7, 8]), np.add.outer(_WHOLE_NINES, [-1, -2])  # such as 888 and 997
USUAL = np.append(-9, np.outer([1, -1], np.concatenate([NINES, *_OTHERS], axis=None)))
MOST_CODES = 3  # at one end of one column
ORDINARY = 10  # columns that end near a code, from which the code may be one more such end
FAR, FAR_BELOW = (
    10,
    3,
)  # standard deviations from the training mean: in general, and for a usual negative code


def missing_codes(tables: Iterable[Numbers], exempt: Collection[str]) -> list[str]:
    found: dict[float, list[str]] = {}
    for numbers in tables:
        for code, columns in _codes_in_table(numbers, exempt):
            found.setdefault(code, []).extend(columns)
    return _sentences(found, "the other values")


def codes_in_new_rows(frame: pl.DataFrame, trained: Mapping[str, tuple[float, float]]) -> list[str]:
    """A few rows cannot show what is far, so `trained` gives each column's training mean and deviation."""
    found: dict[float, list[str]] = {}
    for column in frame:
        mean, deviation = trained.get(column.name, (0, 0))
        if deviation and column.dtype.is_numeric():
            for code in _far_codes(
                column.cast(pl.Float64).drop_nulls().drop_nans().to_numpy(), mean, deviation
            ):
                found.setdefault(code, []).append(column.name)
    return _sentences(found, "the model's training values")


def _far_codes(values: Floats, mean: float, deviation: float) -> list[float]:
    """Those that are clearly further out than any other of the new values."""
    distance, usual, negative = abs(values - mean) / deviation, _is_among(values, USUAL), values < 0
    out_of_range = negative & (values == values.round()) & (mean > 2 * deviation)
    suspect = (usual | out_of_range) & (distance > np.where(usual & negative, FAR_BELOW, FAR))
    apart = distance > 1.3 * distance[~suspect].max(initial=0)
    return np.unique(values[suspect & apart].round(2)).tolist()


def _is_among(values: Floats, codes: Floats) -> Flags:
    """Single precision moves 999.9 a little."""
    return np.isin(values.clip(-1e30, 1e30).astype(np.float32), codes.astype(np.float32))


def _codes_in_table(numbers: Numbers, exempt: Collection[str]) -> Iterator[tuple[float, list[str]]]:
    low, second = numbers.low, numbers.second
    stands_out = (low == low.round()) & (low < 0) & ((second == low) | (second >= 0))
    stands_out &= (low < -9) | (numbers.distinct > 5)
    found: dict[float, dict[str, int]] = {}
    for j in np.flatnonzero(stands_out | _is_among(low, USUAL) | _is_among(numbers.high, USUAL)):
        if (name := numbers.names[j]) not in exempt:
            for code, times in _codes_in(numbers.values[j].astype(np.float64)).items():
                found.setdefault(code, {})[name] = times
    return ((code, [*own]) for code, own in found.items() if not _is_chance(code, own, numbers))


def _codes_in(column: Floats) -> dict[float, int]:
    """The codes at a column's ends, and how often each occurs."""
    values, counts = np.unique(column[np.isfinite(column)], return_counts=True)
    usual, whole, repeats = _is_among(values, USUAL), values == values.round(), counts > 1
    may_be_low = (values < 0) & (usual | (whole & repeats & (values < -9)))
    may_be_high = (values > 0) & ((usual & repeats) | (_is_among(values, NINES) & (values >= 999)))
    lowest, highest = (np.cumprod(end[:MOST_CODES]).sum() for end in (may_be_low, may_be_high[::-1]))
    if len(rest := values[lowest : len(values) - highest]) < 2:
        return {}
    is_code = np.maximum(rest[0] - values, values - rest[-1]) > np.ptp(rest)

    negative, others = values < 0, rest[rest >= 0]
    if 0 < negative.sum() <= MOST_CODES and len(others) > 1 and (usual | whole)[negative].all():
        # These are the only negative values of what may be unable to have any, such as an age.
        apart = len(others) >= 5 and others[0] - values[negative][-1] > np.ptp(others) / 4
        is_code |= negative & (apart or usual[negative].all())
    return dict(zip(values[is_code].round(2).tolist(), counts[is_code].tolist(), strict=True))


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
