"""The numbers of a solved path, on the caller's scale."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np

from shrinkpath.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Solution:
    lambdas: Floats
    intercept: Floats
    values: Floats  # the coefficients of `support`, a row per lambda
    violation: Floats
    deviance_ratio: Floats
    n_selected: Ints
    support: Ints  # the columns that are ever non-zero, rising
    scale: Floats  # their standard deviations

    def __len__(self) -> int:
        return len(self.lambdas)

    def standardized(self) -> Floats:
        return self.values * self.scale

    def __getitem__(self, rows: slice | Ints) -> "Solution":
        chosen = {name: getattr(self, name)[rows] for name in BY_LAMBDA}
        values = self.values[rows]
        used = values.any(axis=0)
        return Solution(**chosen, values=values[:, used], support=self.support[used], scale=self.scale[used])


BY_LAMBDA = [field.name for field in fields(Solution) if field.name not in ("values", "support", "scale")]


def stack(supports: Sequence[Ints], blocks: Sequence[Floats]) -> tuple[Ints, Floats]:
    """The rows of all the blocks, over the sorted union of their columns."""
    union = np.unique(np.concatenate(supports))
    values, row = np.zeros((sum(map(len, blocks)), len(union))), 0
    for support, block in zip(supports, blocks, strict=True):
        values[row : row + len(block), union.searchsorted(support)] = block
        row += len(block)
    return union, values


def join(*parts: Solution) -> Solution:
    support, values = stack([part.support for part in parts], [part.values for part in parts])
    scale = np.empty(len(support))
    for part in parts:
        scale[support.searchsorted(part.support)] = part.scale
    by_lambda = {name: np.concatenate([getattr(part, name) for part in parts]) for name in BY_LAMBDA}
    return Solution(**by_lambda, values=values, support=support, scale=scale)
