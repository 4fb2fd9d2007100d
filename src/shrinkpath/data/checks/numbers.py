"""The columns of numbers as one array, so that a check rules out nearly all of them at once."""

from collections.abc import Callable

import numpy as np
import polars as pl

from shrinkpath.arrays import Array, Floats, Ints
from shrinkpath.data.tables.table import non_numeric, numeric_part
from shrinkpath.threads import slices

OUTERMOST = 10
BATCH = 2**18  # cells


class Numbers:
    """
    Attributes:
        frame: All the columns, of which `others` names those that are not numbers, and `names` the rest.
        values: A row for each column of numbers, with NaN for a missing value.
        low, second, high: The first, second and last of each column's sorted values.
        present, distinct: How many values it has, and how many different ones.
    """

    def __init__(self, frame: pl.DataFrame) -> None:
        self.frame, self.others, numeric = frame.clone(), non_numeric(frame), numeric_part(frame)
        self.names = numeric.columns
        self.values: Array = numeric.to_numpy().T if self.names else np.empty((0, max(frame.height, 1)))
        extremes = self.in_batches(_extremes, np.arange(len(self.values)), 5)
        self.low, self.second, self.high, self.present, self.distinct = extremes

    def some_measurements(self) -> list[pl.Series]:
        """A few columns that have many values, and none missing."""
        rich = np.flatnonzero((self.present == self.frame.height) & (2 * self.distinct > self.present))
        return [self.frame[self.names[j]].cast(pl.Float64) for j in rich[:: len(rich) // 20 + 1]]

    def odd_ones(self, columns: Ints) -> Ints:
        """All of a few columns. Many are counts or genotypes, among which only the outermost may not be."""
        return columns if len(columns) <= 5 * OUTERMOST else np.r_[columns[:OUTERMOST], columns[-OUTERMOST:]]

    def in_batches(self, measure: Callable[[Floats], Array], columns: Ints, count: int = 1) -> Floats:
        """`measure` takes a copy of some `values`, and gives `count` numbers for each of those columns."""
        found = np.empty((count, len(columns)))
        for part in slices(len(columns), BATCH // self.values.shape[1] + 1):
            found[:, part] = measure(self.values[columns[part]].astype(np.float64, copy=False))
        return found


def count_distinct(values: Floats) -> Ints:
    """In each row. It sorts them in place, with the missing ones last."""
    values.sort(axis=1)
    return np.count_nonzero(values[:, 1:] > values[:, :-1], axis=1) + ~np.isnan(values[:, 0])


def _extremes(values: Floats) -> Floats:
    distinct, present = count_distinct(values), np.count_nonzero(values == values, axis=1)
    high = values[np.arange(len(values)), present - 1]
    return np.array([values[:, 0], values[:, min(1, values.shape[1] - 1)], high, present, distinct])
