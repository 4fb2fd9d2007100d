"""Whether a column's relation to the target is more than chance."""

from collections.abc import Sequence
from math import lgamma

import numpy as np
import polars as pl

from shrinkpath.arrays import Array, Floats, Ints

UNLIKELY = np.log(1e-3)  # the log of a chance, over all the columns that are looked at
VALUES_A_KNOT, MOST_KNOTS = 6, 50


def codes_of(column: pl.Series) -> Ints:
    """The rank of each value among the distinct ones, from 0, and -1 for a missing one."""
    values = column.fill_nan(None) if column.dtype.is_float() else column
    values = values if values.dtype.is_numeric() else values.cast(pl.String)
    return values.rank("dense").cast(pl.Int64).fill_null(0).to_numpy() - 1


def values_of(column: pl.Series) -> Array:
    """The numbers that the codes of a column stand for."""
    return column.drop_nulls().drop_nans().unique().sort().to_numpy()


def crossed(*codes: Ints) -> Ints:
    """A code for each combination of values that occurs."""
    combined = codes[0]
    for each in codes[1:]:
        combined = np.unique((combined + 1) * (each.max() + 2) + each, return_inverse=True)[1]
    return combined


def count(codes: Ints) -> int:
    return int(np.count_nonzero(np.bincount(codes + 1)[1:]))


def settles(x: Ints, y: Ints) -> bool:
    """Whether rows that share a value of x always share their y."""
    some = np.zeros(x.max() + 2, y.dtype)
    some[x] = y
    return bool((some[x] == y)[x >= 0].all())


def log_chance_to_settle(x: Ints, y: Ints) -> float:
    """Under a shuffled y: the ways to give y to the values of x, over the ways to give it to the rows."""
    if not settles(x, y):
        return 0.0
    x, y = x[x >= 0], y[x >= 0]
    return _log_orders(y[np.unique(x, return_index=True)[1]]) - _log_orders(y)


def log_chance_to_nearly_settle(x: Ints, y: Ints) -> float:
    """The same, where up to a twentieth of the rows may differ from the commonest y of their value."""
    cell = crossed(x, y)
    sizes, largest = np.bincount(cell)[cell], np.zeros(x.max() + 2, np.int64)
    np.maximum.at(largest, x, sizes)
    is_tied = np.bincount(x + 1, sizes == largest[x])[x + 1] > sizes
    usual = (sizes == largest[x]) & ~is_tied | (x < 0)
    if np.count_nonzero(~usual) > len(x) / 20:
        return 0.0
    return log_chance_to_settle(x[usual], y[usual]) + _log_orders(usual.astype(np.int64))


def is_monotone(x: Ints, y: Ints) -> bool:
    """Whether x never falls, or never rises, as y rises."""
    x, y = x[x >= 0], y[x >= 0]
    return any((np.diff(signed[np.lexsort((signed, y))]) >= 0).all() for signed in (x, -x))


def log_chance_to_be_monotone(x: Ints, y: Ints) -> float:
    """Under a shuffled y: the hypergeometric chance of the two tables of counts that are monotone."""
    if not is_monotone(x, y):
        return 0.0
    x, y = x[x >= 0], y[x >= 0]
    return np.log(2) + _log_orders(crossed(x, y)) - _log_orders(x) - _log_orders(y) if len(x) else 0.0


def _log_orders(codes: Ints) -> float:
    """The log of the number of different orders that these values can be put in."""
    sizes, times = np.unique(np.bincount(codes), return_counts=True)
    return lgamma(len(codes) + 1) - sum(lgamma(size + 1) * k for size, k in zip(sizes, times, strict=True))


def as_numbers(outcomes: Sequence[pl.Series]) -> Floats:
    """Standardized columns: the ranks of each column of floats, and the classes of each other."""
    columns = []
    for y in outcomes:
        codes = codes_of(y)
        columns += (
            [y.rank().to_numpy()] if y.dtype.is_float() else [codes == k for k in range(codes.max() + 1)]
        )
    values = np.column_stack(columns).astype(float)
    values = values[:, np.ptp(values, axis=0) > 0]
    return (values - values.mean(axis=0)) / values.std(axis=0)


def broken_line(column: pl.Series) -> Floats:
    """A trend for `differs_by_level`, with a knot at every few of the column's values."""
    values = values_of(column)
    knots = np.quantile(values, np.linspace(0, 1, min(len(values) // VALUES_A_KNOT, MOST_KNOTS) + 2))
    return np.column_stack([np.interp(values, knots, height) for height in np.eye(len(knots))])


def differs_by_level(
    x: Ints, y: Floats, chance: float, trend: Floats | None = None, share: float = 0.01
) -> bool:
    """An F test at the level `chance`: whether y's mean differs between the values of x, beyond a trend.

    `trend` has a row for each value and a column for each of its terms, and is by default a constant. Several
    columns of y get Bonferroni's correction. A difference counts only if it is that `share` of y's variance,
    and if the trend misses a third of all that differs.
    """
    present, x, sizes = np.unique(x, return_inverse=True, return_counts=True)
    root = np.sqrt(sizes)[:, None]
    basis = root if trend is None else trend[present] * root
    between, within = len(present) - basis.shape[1], len(x) - len(present)
    if min(between, within, y.shape[1]) < 1:
        return False
    means = np.column_stack([np.bincount(x, column) / sizes for column in y.T])
    misfit = ((means * root - basis @ np.linalg.lstsq(basis, means * root)[0]) ** 2).sum(axis=0)
    noise = (((y - means[x]) ** 2).sum(axis=0) / within).clip(1e-12)
    differences = sizes @ (means - y.mean(axis=0)) ** 2 - (len(present) - 1) * noise
    matters = misfit - between * noise > np.maximum(share * len(x), differences / 3)
    deviations = (misfit / noise - between) / np.sqrt(2 * between)
    if not (matters := matters & (deviations > np.sqrt(-2 * np.log(chance)) - 1)).any():
        return False  # even by the normal distribution, whose tail is lighter
    from scipy.special import fdtrc  # slow to import

    return bool(fdtrc(between, within, misfit / between / noise)[matters].min() * y.shape[1] < chance)
