"""Covariates whose numbers are codes for levels, such as sites, so that one slope cannot adjust for them."""

from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl

from shrinkpath.arrays import Ints
from shrinkpath.data.checks import evidence
from shrinkpath.data.identifiers import has_codes
from shrinkpath.errors import option
from shrinkpath.inputs.cells import MOST_LEVELS

ROWS_A_LEVEL = 4  # fewer cannot show a level's mean


def coded_covariates(
    columns: Iterable[pl.Series],
    outcomes: Sequence[pl.Series],
    features: Sequence[pl.Series],
    groups: Ints | None,
) -> list[str]:
    """`features` are a few of the other columns, which differ between sites too."""
    return [
        f"The covariate {column.name!r} holds whole numbers, and the data jumps from one to the next in a "
        f"way that no slope follows. If they are codes, as of sites, give "
        f"{option('categorical', column.name)}, and if they are amounts, {option('numeric', column.name)}."
        for column in columns
        if column.dtype.is_numeric() and has_codes(column) and _has_levels(column, outcomes, features, groups)
    ]


def _has_levels(
    column: pl.Series, outcomes: Sequence[pl.Series], features: Sequence[pl.Series], groups: Ints | None
) -> bool:
    """A test for lack of fit against a broken line, in which a subject counts once.

    Values that count up from 0 or 1 need less evidence from the target, and that of the features will do.
    """
    x, values = evidence.codes_of(column), evidence.values_of(column)
    units = np.arange(len(x)) if groups is None else evidence.crossed(groups, x)
    rows = np.unique(units, return_index=True)[1]
    rows = rows[x[rows] >= 0]
    if not 3 <= len(values) <= min(len(rows) / ROWS_A_LEVEL, MOST_LEVELS):
        return False

    def jump(others: Sequence[pl.Series], chance: float) -> bool:
        y, trend = evidence.as_numbers(others)[rows], evidence.broken_line(column)
        return evidence.differs_by_level(x[rows], y, chance, trend)

    if values[0] not in (0, 1) or values[-1] - values[0] != len(values) - 1:
        return jump(outcomes, 1e-4)
    return jump(outcomes, 1e-2) or (bool(features) and jump(features, 1e-6))
