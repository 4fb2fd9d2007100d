"""A level that no training row has counts as the average of the levels that they do have."""

from dataclasses import replace

import numpy as np

from shrinkpath.arrays import Floats
from shrinkpath.designs.imputed import means
from shrinkpath.designs.tasks import TaskMatrix
from shrinkpath.naming import Naming
from shrinkpath.problem import Problem
from shrinkpath.solver import Solution

Shares = dict[str, Floats]


def gapped_shares(problem: Problem, weights: Floats) -> Shares:
    """For the categorical columns that lack a level under these weights: each level's share, by task."""
    matrix, found = problem.matrix, {}
    parts = matrix.parts if isinstance(matrix, TaskMatrix) else [matrix]
    by_part = list(zip(parts, np.split(weights, np.cumsum([part.shape[0] for part in parts])), strict=False))
    for name, span in problem.naming.spans.items():
        shares = np.column_stack([means(part, own, span) for part, own in by_part])
        if len(span) > 1 and not shares.all():
            found[name] = shares
    return found


def averaged(solution: Solution, naming: Naming, shares: Shares) -> Solution:
    """For predictions only: the dummy of each such level joins the support, with the average coefficient."""
    for name, share in shares.items():
        span, count = naming.spans[name], len(share)
        used = np.flatnonzero(np.isin(solution.support, span))
        if not len(used):
            continue
        mean = (np.atleast_3d(solution.values)[:, used] * share[solution.support[used] - span[0]]).sum(axis=1)
        added = (mean[:, None] * (share == 0)).reshape(len(solution), count, *solution.values.shape[2:])
        fill = share.reshape(count, *solution.fill.shape[1:])
        new = ~share.all(axis=1)
        solution = replace(
            solution,
            support=np.append(solution.support, span[new]),
            values=np.concatenate([solution.values, added[:, new]], axis=1),
            scale=np.concatenate([solution.scale, np.zeros_like(fill[new])]),
            centre=np.concatenate([solution.centre, fill[new]]),
            fill=np.concatenate([solution.fill, fill[new]]),
        )
    return solution
