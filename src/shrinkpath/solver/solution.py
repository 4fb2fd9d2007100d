"""The numbers of a solved path, on the caller's scale."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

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

    def __getitem__(self, rows: slice | Ints) -> "Solution":
        chosen = {name: getattr(self, name)[rows] for name in BY_LAMBDA}
        values = self.values[rows]
        used = values.any(axis=0)
        return Solution(**chosen, values=values[:, used], support=self.support[used], scale=self.scale[used])


BY_LAMBDA = [field.name for field in fields(Solution) if field.name not in ("values", "support", "scale")]


def join(parts: Sequence[Solution]) -> Solution:
    """One after the other. Their supports need not be in order."""
    support, first = np.unique(np.concatenate([part.support for part in parts]), return_index=True)
    values, row = np.zeros((sum(map(len, parts)), len(support))), 0
    for part in parts:
        values[row : row + len(part), np.searchsorted(support, part.support)] = part.values
        row += len(part)
    chosen = {name: np.concatenate([getattr(part, name) for part in parts]) for name in BY_LAMBDA}
    scale = np.concatenate([part.scale for part in parts])[first]
    return replace(parts[0], **chosen, values=values, support=support, scale=scale)
