"""The numbers that people write for a missing value, and how they show in a model's new rows."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

import numpy as np

from shrinkpath.arrays import Flags, Floats, Ints
from shrinkpath.designs.base import Matrix
from shrinkpath.errors import InputError
from shrinkpath.inputs.new_rows import TILE
from shrinkpath.inputs.recipe import Recipe
from shrinkpath.threads import slices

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


def _are_far(values: Floats, moments: Floats) -> Flags:
    """Which values lie far from their column's training values, and clearly further than its other new ones.

    `values` has a row for each column, and `moments` that column's training mean and standard deviation.
    """
    mean, deviation = moments[:, :1], moments[:, 1:]
    values = np.where(np.isfinite(values) & (deviation > 0), values, mean)
    distance, negative = abs(values - mean) / np.where(deviation > 0, deviation, 1), values < 0
    usual = is_among(values, USUAL) | ((values == -1) & (deviation > 3))
    out_of_range = negative & (values == values.round()) & (mean > 2 * deviation)
    suspect = (usual | out_of_range) & (distance > np.where(usual & negative & (mean > 0), FAR_BELOW, FAR))
    return suspect & (distance > 1.3 * distance.max(axis=1, keepdims=True, initial=0, where=~suspect))


def find_codes(
    matrix: Matrix, columns: Ints, moments: Floats, known: Sequence[float] = ()
) -> Iterator[tuple[int, float]]:
    """Each code that is `known` or far, after its column's place among `columns`."""
    rows = np.arange(matrix.shape[0])
    for part in slices(len(columns), TILE // len(rows) + 1):
        values = matrix.tile(rows, columns[part])
        is_known, is_far = np.isin(values, known), _are_far(values, moments[part])
        for k in np.flatnonzero((is_known | is_far).any(axis=1)).tolist():
            codes = np.append(np.unique(values[k, is_known[k]]), np.unique(values[k, is_far[k]].round(2)))
            yield from ((part.start + k, code) for code in codes.tolist())


def refuse_codes(
    matrix: Matrix, columns: Ints, recipe: Recipe, trained: Mapping[str, tuple[float, float]]
) -> None:
    """In a plain X, for a model of a `Dataset`. `trained` has each column's mean and standard deviation."""
    known, names, numeric = [], list(trained), set(recipe.numeric)
    for text in recipe.missing:
        with suppress(ValueError):
            known.append(float(text))
    moments = np.array(list(trained.values())).reshape(-1, 2)
    moments[[name in numeric for name in names], 1] = 0  # nothing is far from these
    for k, code in find_codes(matrix, columns, moments, known):
        raise InputError(
            f"X has {code:.12g} in column {names[k]!r}, which seems to stand for a missing value. Predict on "
            f"sh.Dataset(X, missing={code:.12g}), or if it is a measurement, with numeric={names[k]!r}."
        )
