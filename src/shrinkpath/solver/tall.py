"""Tall least squares depends on X only through its Gram matrix, so it is solved on a square root of that."""

from dataclasses import replace

import numpy as np
from scipy.linalg.lapack import dpstrf

from shrinkpath.arrays import EPSILON, Floats
from shrinkpath.designs.base import centre_and_scale
from shrinkpath.designs.dense import DenseMatrix
from shrinkpath.designs.products import PART, Products, cross_products
from shrinkpath.problem import Problem
from shrinkpath.solver.solution import Solution
from shrinkpath.threads import Threads

MOST_COLUMNS = 2000  # beyond this, a path seldom goes deep enough to repay the product
LEAST_ROWS = 1000


def is_tall(problem: Problem) -> bool:
    n, p = problem.matrix.shape
    dense = isinstance(problem.matrix, DenseMatrix)
    return (
        problem.family.quadratic
        and dense
        and p <= MOST_COLUMNS
        and n >= max(4 * p, LEAST_ROWS / problem.outputs)
    )


class Compressed:
    """`problem` has no more rows than X and y have columns, no intercept, and the original's loss."""

    def __init__(self, original: Problem, threads: Threads) -> None:
        products = _products(original, threads)
        total, matrix, p = products.gram[-1, -1], original.matrix, original.matrix.shape[1]
        self._fill = original.fill
        self._outputs = slice(p, None) if original.offset.ndim == 2 else p
        with np.errstate(all="ignore"):
            drift = products.gram[-1, :-1] / total
            moments = products.gram[:-1, :-1] / total - np.outer(drift, drift)
        self._mean = mean = products.origin + drift
        variance, centred = moments.diagonal().clip(0), original.intercept
        centre, scale = centre_and_scale(matrix, mean[:p], variance[:p], centred)
        self._centre = np.append(centre, mean[p:] * centred)
        scale = np.append(scale, np.sqrt(variance[p:] + (mean[p:] - self._centre[p:]) ** 2))
        if not original.intercept:
            moments += np.outer(mean, mean)
        gain = np.divide(1, scale, out=np.zeros_like(scale), where=scale > 0)
        triangle, order, rank, _ = dpstrf((moments * np.outer(gain, gain)).T, overwrite_a=True)
        rows = max(rank, 1)
        root = np.empty((rows, len(scale)), order="F")
        root[:, order - 1] = np.triu(triangle[:rows])
        root *= scale * np.sqrt(rows)
        self.problem = replace(
            original,
            matrix=DenseMatrix(root[:, :p], matrix.names),
            y=root[:, self._outputs],
            weights=np.ones(rows),
            offset=np.zeros((rows, *original.offset.shape[1:])),
            intercept=False,
            shared={},
        )
        # Each entry of the Gram matrix is off by at most `rounding` times its two columns' bulk.
        self._bulk = np.maximum(np.sqrt(products.bulk[:-1] / total), scale)
        rounding = EPSILON * (min(PART, matrix.shape[0]) + matrix.shape[0] / PART + 2 * len(scale))
        units = gain[:p] if original.standardize else scale[:p] > 0
        self._rounding = rounding * (self._bulk[:p] * units).max()

    def reduce(self, solution: Solution) -> Solution:
        return replace(solution, intercept=np.zeros_like(solution.intercept))

    def restore(self, solution: Solution) -> Solution:
        shift = np.tensordot(solution.values, self._centre[solution.support], (1, 0))
        return replace(
            solution,
            intercept=self._centre[self._outputs] - shift,
            centre=self._mean[solution.support],
            fill=self._fill(solution.support),
        )

    def hidden_breach(self, solution: Solution) -> Floats:
        """How far each solution's true scores can be from those of the compressed problem."""
        bulk = (
            np.tensordot(abs(solution.values), self._bulk[solution.support], (1, 0))
            + self._bulk[self._outputs]
        )
        return self._rounding * bulk.reshape(len(bulk), -1).sum(axis=1)


def _products(problem: Problem, threads: Threads) -> Products:
    assert isinstance(problem.matrix, DenseMatrix)
    shared, key = problem.shared.get("whole", problem.shared), ("products", problem.response, problem.outputs)
    if key not in shared:
        if not problem.weights.all():
            problem.matrix.require_finite()
        shared[key] = cross_products(
            problem.matrix, np.atleast_2d((problem.y - problem.offset).T), problem.weights, threads
        )
    return shared[key].restricted(problem.weights, threads) if problem.is_fold else shared[key]
