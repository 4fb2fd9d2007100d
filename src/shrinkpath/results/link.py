"""From coefficients to linear predictors."""

import numpy as np

from shrinkpath.arrays import Floats, Ints
from shrinkpath.designs.base import Matrix
from shrinkpath.designs.tasks import TaskMatrix
from shrinkpath.solver import Solution


def link(solution: Solution, matrix: Matrix, rows: Ints, offset: Floats) -> Floats:
    """The linear predictor of rising rows: (rows, lambdas), or (rows, lambdas, outputs) if each has all."""
    coef = solution.values.swapaxes(0, 1).reshape(len(solution.support), solution.intercept.size)
    product = matrix.filled(solution.support, solution.fill).times(rows, solution.support, coef)
    eta = product.reshape(len(rows), *solution.intercept.shape) + solution.intercept
    if isinstance(matrix, TaskMatrix):
        eta = eta[np.arange(len(rows)), :, matrix.task[rows]]
    return eta + offset[rows, None]
