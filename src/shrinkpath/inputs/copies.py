"""Rows of X that are exact copies of each other, where chance cannot explain that.

Rows are compared by a 64-bit hash of their values, in which all missing values are equal.
"""

from collections.abc import Iterator

import numpy as np

from shrinkpath.arrays import Array, Flags, Floats, Ints
from shrinkpath.designs.base import Matrix
from shrinkpath.designs.imputed import GappedSparse
from shrinkpath.designs.joined import JoinedMatrix
from shrinkpath.designs.tasks import TaskMatrix
from shrinkpath.threads import slices

TILE, STRIP = 2**18, 2**16  # the most entries, and rows, that are read at a time
PARTS = 8  # runs of neighbouring columns, which chance is taken to fill independently
SHARE_BY_CHANCE = 0.05  # of the copies that are reported, at most
SIGNIFICANCE = 1e-3  # of a single pair
HARMLESS = 1e-5  # the share by which copies may flatter a score


def copied_rows(matrix: Matrix) -> Ints | None:
    """A code from 0 for each row, which it shares with its copies.

    None if no row has any beyond chance, or if they are too few to matter.
    """
    if (original := _first_equal_rows(matrix)) is None:
        return None
    (n, p), counts = matrix.shape, np.bincount(original)
    distinct = np.flatnonzero(counts)
    # A copy moves its original's prediction by its leverage, which is p over the distinct rows on average.
    if (n - len(distinct)) / n * p / len(distinct) < HARMLESS:
        return None
    counts = counts[distinct]
    for columns in _ever_more_columns(matrix, 1024):
        copied = _beyond_chance(matrix, distinct, counts, columns)
        if copied[counts > 1].all():
            break
    if not copied.any():
        return None
    codes = np.where(np.isin(original, distinct[copied]), original, np.arange(len(original)))
    return np.unique(codes, return_inverse=True)[1]


def _first_equal_rows(matrix: Matrix) -> Ints | None:
    """For each row, the first one with the same values. None if all differ, as few columns often show."""
    rows = np.arange(matrix.shape[0])
    for columns in _ever_more_columns(matrix, 4):
        hashes = _hashes(matrix, rows, columns)
        equalled = _occurrences(hashes) > 1
        rows, hashes = rows[equalled], hashes[equalled]
        if not len(rows):
            return None
    _, firsts, kinds = np.unique(hashes, return_index=True, return_inverse=True)
    original = np.arange(matrix.shape[0])
    original[rows] = rows[firsts[kinds]]
    return original


def _beyond_chance(matrix: Matrix, distinct: Ints, counts: Ints, columns: Ints) -> Flags:
    """Which of the `distinct` rows, each present `counts` times, these columns show to be copied.

    The most unusual rows are taken first, for as long as far more of them have a copy than chance predicts.
    Correlated columns make copies likelier than their frequencies say, but make near copies likelier still.
    So a row that differs from another in only one part counts as certain to have a copy.
    """
    n, p = matrix.shape
    parts = [_hashes(matrix, distinct, part) for part in np.array_split(columns, min(PARTS, p))]
    whole = np.sum(parts, axis=0)
    probability = np.prod([_occurrences(part) / len(distinct) for part in parts], axis=0)
    if p / 2 < len(distinct) < n / 3:
        # These may be the cells of a replicated experiment, whose columns all derive from a few factors.
        probability = np.sqrt(probability)
    has_near_copy = np.any([_occurrences(whole - part) > 1 for part in parts], axis=0)
    chance = np.maximum(n * probability, has_near_copy)

    order = np.argsort(probability, kind="stable")
    expected, observed = chance[order].cumsum(), (counts[order] > 1).cumsum()
    unexplained = expected <= SHARE_BY_CHANCE * (observed - 1) + SIGNIFICANCE
    return (counts > 1) & (probability <= probability[order[unexplained]].max(initial=-1))


def _ever_more_columns(matrix: Matrix, count: int) -> Iterator[Ints]:
    """So many evenly spread columns, then 16 times as many, and so on up to all."""
    p = matrix.shape[1]
    while count < p:
        yield np.arange(count) * p // count
        count *= 16
    yield np.arange(p)


def _occurrences(hashes: Array) -> Ints:
    _, kinds, counts = np.unique(hashes, return_inverse=True, return_counts=True)
    return counts[kinds]


def _hashes(matrix: Matrix, rows: Ints, columns: Ints, first: int = 0) -> Array:
    """For each row, a sum over its values in these columns. The matrix starts at column `first` of X."""
    hashes = np.zeros(len(rows), np.uint64)
    if not len(rows) or not len(columns):
        return hashes
    if isinstance(matrix, TaskMatrix):
        by_task = zip(matrix.parts, matrix.edges, strict=False)
        task = matrix.task[rows]
        return np.concatenate(
            [_hashes(part, rows[task == k] - edge, columns) for k, (part, edge) in enumerate(by_task)]
        )
    if isinstance(matrix, JoinedMatrix):
        edge = matrix.left.shape[1]
        left, right = columns[columns < edge], columns[columns >= edge] - edge
        return _hashes(matrix.left, rows, left, first) + _hashes(matrix.right, rows, right, first + edge)
    if isinstance(matrix, GappedSparse):
        matrix = matrix.stored
    if hasattr(matrix, "csc"):
        entries = matrix.csc[:, columns][rows].tocoo()
        np.add.at(hashes, entries.row, _mixed(entries.data, first + columns[entries.col]))
        return hashes
    for strip in slices(len(rows), STRIP):
        for part in slices(len(columns), TILE // (strip.stop - strip.start)):
            tile = matrix.tile(rows[strip], columns[part])
            hashes[strip] += _mixed(tile, first + columns[part, None]).sum(axis=0)
    return hashes


def _mixed(values: Floats, columns: Ints) -> Array:
    """A hash of each value in its column. That of 0 is 0, so that sparse X need not store it."""
    values = np.add(values, 0.0, dtype=np.float64)  # which makes -0 into 0
    values[np.isnan(values)] = np.nan
    keys = _scrambled(_scrambled(columns.astype(np.uint64) + 1, 0x9E3779B97F4A7C15), 0xBF58476D1CE4E5B9)
    return _scrambled(values.view(np.uint64), keys | 1)


def _scrambled(bits: Array, odd: Array | int) -> Array:
    """In place. Distinct bits stay distinct."""
    bits ^= bits >> 32
    bits *= odd
    bits ^= bits >> 29
    return bits
