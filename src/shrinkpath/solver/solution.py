"""The numbers of a solved path, on the caller's scale."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import NamedTuple

import numpy as np

from shrinkpath.arrays import Flags, Floats, Ints


@dataclass(frozen=True, eq=False)
class Solution:
    lambdas: Floats
    intercept: Floats
    values: Floats  # the coefficients of `support`, a row per lambda, with a last axis for several responses
    violation: Floats
    deviance_ratio: Floats
    n_selected: Ints
    support: Ints  # the columns that are ever non-zero, rising
    scale: Floats  # their standard deviations, with a last axis for tasks that have their own rows
    centre: Floats  # their means, or NaN if they come from a file of version 1; shaped like `scale`
    fill: Floats  # what stands for their missing values, or NaN if X could have none; shaped like `scale`

    def __len__(self) -> int:
        return len(self.lambdas)

    def standardized(self) -> Floats:
        return self.values * (self.scale if self.scale.ndim == self.values.ndim - 1 else self.scale[:, None])

    def terms(self) -> tuple[Ints, Floats]:
        """The support and the values that the penalty is a function of."""
        return self.support, self.values

    def effects(self) -> Floats:
        """One number per lambda and column: with several responses, the norm over them."""
        values = self.standardized()
        return values if values.ndim == 2 else np.linalg.norm(values, axis=2)

    def up_to(self, most: int | None) -> "Solution":
        """Those before the first that selects more columns."""
        return self if most is None else self[: int(np.append(self.n_selected > most, True).argmax())]

    def response(self, k: int) -> "Solution":
        own = {name: getattr(self, name)[:, k] for name in BY_COLUMN if self.scale.ndim == 2}
        return replace(self, intercept=self.intercept[:, k], values=self.values[..., k], **own)

    def __getitem__(self, rows: slice | Ints) -> "Solution":
        chosen = {name: getattr(self, name)[rows] for name in BY_LAMBDA}
        values = self.values[rows]
        used = _in_use(values)
        chosen |= {name: getattr(self, name)[used] for name in ("support", *BY_COLUMN)}
        return Solution(**chosen, values=values[:, used])


BY_COLUMN = ["scale", "centre", "fill"]
BY_LAMBDA = [field.name for field in fields(Solution) if field.name not in ("values", "support", *BY_COLUMN)]


@dataclass(frozen=True, eq=False)
class LatentSolution(Solution):
    """Each coefficient is a sum of latent ones, such as one for each set that its column is in."""

    latent_support: Ints
    latent_values: Floats

    def terms(self) -> tuple[Ints, Floats]:
        return self.latent_support, self.latent_values

    def __getitem__(self, rows: slice | Ints) -> "LatentSolution":
        values = self.latent_values[rows]
        used = _in_use(values)
        support, summed = self.latent_support[used], vars(super().__getitem__(rows))
        return LatentSolution(**summed, latent_support=support, latent_values=values[:, used])


def _in_use(values: Floats) -> Flags:
    return np.any(values, axis=(0, *range(2, values.ndim)))


class Stretch(NamedTuple):
    """Consecutive solutions, in the solver's units."""

    columns: Ints
    values: Floats
    intercept: Floats  # a column for each output
    loss: Floats
    breach: Floats

    def first(self, count: int) -> "Stretch":
        return Stretch(self.columns, *(array[:count] for array in self[1:]))


def stack(supports: Sequence[Ints], blocks: Sequence[Floats]) -> tuple[Ints, Floats]:
    """The rows of all the blocks, over the sorted union of their columns."""
    union = np.unique(np.concatenate(supports))
    if len(blocks) == 1 and np.array_equal(union, supports[0]):
        return union, blocks[0]
    values, row = np.zeros((sum(map(len, blocks)), len(union), *blocks[0].shape[2:])), 0
    for support, block in zip(supports, blocks, strict=True):
        values[row : row + len(block), union.searchsorted(support)] = block
        row += len(block)
    return union, values


def join(*parts: Solution) -> Solution:
    support, values = stack([part.support for part in parts], [part.values for part in parts])
    firsts = np.unique(np.concatenate([part.support for part in parts]), return_index=True)[1]
    by_column = {name: np.concatenate([getattr(part, name) for part in parts])[firsts] for name in BY_COLUMN}
    by_lambda = {name: np.concatenate([getattr(part, name) for part in parts]) for name in BY_LAMBDA}
    joined = Solution(**by_lambda, **by_column, values=values, support=support)
    if not isinstance(parts[0], LatentSolution):
        return joined
    support, values = stack(*zip(*(part.terms() for part in parts), strict=True))
    return LatentSolution(**vars(joined), latent_support=support, latent_values=values)


def side_by_side(parts: Sequence[Solution], null_losses: Sequence[float], penalized: Flags) -> Solution:
    """The responses of one fit, for as many lambdas as all of them reached."""
    parts = [part[: min(map(len, parts))] for part in parts]
    joined = join(*parts)
    values = np.stack(np.split(joined.values, len(parts)), axis=2)
    return replace(
        joined,
        lambdas=parts[0].lambdas,
        intercept=np.column_stack([part.intercept for part in parts]),
        values=values,
        violation=np.max([part.violation for part in parts], axis=0),
        deviance_ratio=np.dot(null_losses, [part.deviance_ratio for part in parts]) / (sum(null_losses) or 1),
        n_selected=(values.any(axis=2) & penalized[joined.support]).sum(axis=1),
    )
