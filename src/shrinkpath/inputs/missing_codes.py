"""The numbers that people write for a missing value, and how they show in a model's new rows."""

from collections.abc import Mapping
from contextlib import suppress

import numpy as np

from shrinkpath.arrays import Flags, Floats, Ints
from shrinkpath.designs.base import Matrix
from shrinkpath.errors import InputError
from shrinkpath.inputs.recipe import Recipe

_WHOLE_NINES = 10.0 ** np.arange(2, 9) - 1
NINES = np.add.outer(_WHOLE_NINES, [0, 0.9, 0.99]).ravel()  # such as 99 and 999.9
_OTHERS = np.outer(_WHOLE_NINES / 9, [6, 7, 8]), np.add.outer(_WHOLE_NINES, [-1, -2])  # such as 888 and 997
USUAL = np.sort(np.append(-9, np.outer([1, -1], np.concatenate([NINES, *_OTHERS], axis=None))))

# Standard deviations from the training mean: in general, and for a usual negative code.
FAR, FAR_BELOW = 10, 2.5


def is_among(values: Floats, codes: Floats) -> Flags:
    """The codes are sorted. Single precision moves 999.9 a little."""
    nearest = codes.take(codes.searchsorted(values - 0.005), mode="clip")
    return abs(values - nearest) <= np.minimum(1e-7 * abs(nearest), 0.005)


def far_codes(values: Floats, mean: float, deviation: float) -> list[float]:
    """Those that lie far from a column's training values, and clearly further than any other new value."""
    if not deviation:
        return []
    values = values[np.isfinite(values)]
    distance, negative = abs(values - mean) / deviation, values < 0
    usual = is_among(values, USUAL) | ((values == -1) & (deviation > 3))
    out_of_range = negative & (values == values.round()) & (mean > 2 * deviation)
    suspect = (usual | out_of_range) & (distance > np.where(usual & negative & (mean > 0), FAR_BELOW, FAR))
    apart = distance > 1.3 * distance[~suspect].max(initial=0)
    return np.unique(values[suspect & apart].round(2)).tolist()


def refuse_codes(
    matrix: Matrix, columns: Ints, recipe: Recipe, trained: Mapping[str, tuple[float, float]]
) -> None:
    """In a plain X, for a model of a `Dataset`. `trained` has each column's mean and standard deviation."""
    known = []
    for text in recipe.missing:
        with suppress(ValueError):
            known.append(float(text))
    for column, (name, moments) in zip(columns.tolist(), trained.items(), strict=True):
        values = matrix.tile(np.arange(matrix.shape[0]), np.array([column]))[0]
        doubtful = [] if name in recipe.numeric else far_codes(values, *moments)
        for code in [*np.intersect1d(values, known), *doubtful]:
            raise InputError(
                f"X has {code:.12g} in column {name!r}, which seems to stand for a missing value. Predict on "
                f"sh.Dataset(X, missing={code:.12g}), or if it is a measurement, with numeric={name!r}."
            )
