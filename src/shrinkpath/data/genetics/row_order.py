"""Whether y, or another argument with a value for each sample, is in the order of the samples.

`with_covariates` sorts a frame into the samples' order, and the caller's own columns of it stay as they were.
"""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import polars as pl

from shrinkpath.arrays import Array, Floats, Ints
from shrinkpath.checks import row_index
from shrinkpath.data.genetics.sample_ids import ids_in_index, is_count
from shrinkpath.errors import InputError
from shrinkpath.families.survival import Survival

DECISIVE = 3.5  # standard errors. Chance gives as much less than once in 1,000 times
MOST_ROWS = 5000  # that correlations are taken over
FEWEST_TO_RANK = 20  # rows, for equal ranks to be no coincidence
REMEDY = (
    "Pass sh.Dataset(genotypes, labels=frame, target=..., covariates=[...]), which joins every column on IDs"
)


@dataclass(frozen=True, eq=False)
class Reordering:
    """A frame of covariates whose rows came in another order than the samples."""

    joined: pl.DataFrame  # its columns in the samples' order
    as_given: pl.DataFrame  # and in its own
    index: Any  # of a pandas frame, whole
    labels: Any  # each sample's label in that index

    def subset(self, rows: Ints) -> Self:
        labels = None if self.labels is None else self.labels[rows]
        return replace(self, joined=self.joined[rows], as_given=self.as_given[rows], labels=labels)

    def require_order(self, name: str, values: Any, samples: pl.DataFrame) -> None:
        """The values decide if they can. If not, a frame's column is refused, and an array passes."""
        columns = [column for column in _columns(values, len(samples)) if (column != column[0]).any()]
        if not columns:
            return
        joined, as_given = _arrays(self.joined), _arrays(self.as_given)
        patterns, ids = _patterns(columns), _arrays(samples[:, :4])
        if patterns & _patterns([*joined, *_arrays(samples["sex", "phenotype"])]):
            return
        if any(np.array_equal(column, own) for column in columns for own in ids):
            return
        evidence = _association(columns, joined) - _association(columns, as_given)
        if evidence < -DECISIVE or patterns & _patterns(as_given):
            raise InputError(
                f"{name} is in the order of the frame that with_covariates was given, and the samples are in "
                f"another. {REMEDY}, or sort the frame as genotypes.samples first."
            )
        if evidence < DECISIVE and self._may_be_from_the_frame(values):
            raise InputError(
                f"{name} may be a column of the frame that with_covariates was given, whose rows are in "
                f"another order than the samples. {REMEDY}. If {name} is in the order of genotypes.samples, "
                "pass it as an array."
            )

    def _may_be_from_the_frame(self, values: Any) -> bool:
        column = values._given_column if isinstance(values, Survival) else values
        index = row_index(column)
        if index is not None and self.index is not None:
            if index.is_(self.index):
                return True
            is_another_frame = len(index) == len(self.index) and is_count(index) and is_count(self.index)
            if is_another_frame or index.equals(self.labels):
                return False
        return hasattr(column, "columns") or getattr(column, "name", None) not in (None, "")


def require_order(name: str, values: Any, samples: pl.DataFrame, reorderings: tuple[Reordering, ...]) -> None:
    """An index of IDs settles it. Otherwise only a frame that was reordered gives cause for doubt."""
    index = row_index(values)
    if index is not None and len(index) == len(samples) and (ids := ids_in_index(index, samples)):
        if not all(column.equals(samples[column.name]) for column in ids):
            raise InputError(
                f"{name} is indexed by the samples' IDs in another order than the genotypes, and rows are "
                f"paired by position. {REMEDY}, or sort {name} as genotypes.samples first."
            )
        return
    for reordering in reorderings:
        reordering.require_order(name, values, samples)


def refuse_among_covariates(y: Any, covariates: pl.DataFrame) -> None:
    parts = [y.time, y.event] if isinstance(y, Survival) else [y]
    patterns = _patterns([column for part in parts for column in _columns(part, len(covariates))])
    for covariate in covariates:
        if patterns & _patterns([covariate.to_numpy()]):
            raise InputError(
                f"y is the covariate {covariate.name!r}, which would predict it perfectly. "
                "Leave that column out of the frame that with_covariates is given."
            )


def _columns(values: Any, n: int) -> list[Array]:
    """Empty for what has no value for each row, such as a number of folds. Other checks see to bad shapes."""
    if isinstance(values, Survival):
        parts = values.time, values.event, values.start, values.strata
        return [column for part in parts for column in _columns(part, n)]
    try:
        array = np.asarray(values)
    except (TypeError, ValueError):
        return []
    if array.dtype.names:
        return [column for name in array.dtype.names for column in _columns(array[name], n)]
    if array.ndim not in (1, 2) or len(array) != n or not array.size:
        return []
    return list((array.astype(str) if array.dtype.kind in "OT" else array).reshape(n, -1).T)


def _arrays(frame: pl.DataFrame) -> list[Array]:
    return [array for column in frame for array in _columns(column.to_numpy(), len(frame))]


def _ranks(column: Array) -> Ints:
    """Of evenly spaced rows. Equal values share a rank."""
    some = column[:: -(-len(column) // MOST_ROWS)]
    return np.unique(some.astype(str) if some.dtype.kind == "O" else some, return_inverse=True)[1]


def _patterns(columns: list[Array]) -> set[Hashable]:
    """What a column shares with its copies, and with recodings that keep or reverse its order."""
    patterns: set[Hashable] = set()
    for column in columns:
        if (ranks := _ranks(column)).any():
            either_way = frozenset([ranks.tobytes(), (ranks.max() - ranks).tobytes()])
            patterns.add(either_way if len(column) >= FEWEST_TO_RANK else tuple(column.tolist()))
    return patterns


def _association(columns: list[Array], covariates: list[Array]) -> float:
    """The largest rank correlation between the two, in standard errors.

    Two columns that are both sorted correlate for no other reason, so the variance allows for the correlation
    between neighbouring rows, by Bartlett's formula.
    """
    ours, theirs = _standardized(columns), _standardized(covariates)
    serial = np.outer(*((each[:, 1:] * each[:, :-1]).sum(axis=1) for each in (ours, theirs))).clip(0)
    variance = (1 + serial) / (1 - serial) / ours.shape[1]
    return float((abs(ours @ theirs.T) / np.sqrt(variance)).max())


def _standardized(columns: list[Array]) -> Floats:
    """A row of centred ranks for each, of length 1 unless it is constant."""
    ranks = np.array([_ranks(column) for column in columns], np.float64)
    ranks -= ranks.mean(axis=1, keepdims=True)
    return ranks / np.linalg.norm(ranks, axis=1, keepdims=True).clip(1e-300)
