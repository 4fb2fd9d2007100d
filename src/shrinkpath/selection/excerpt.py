"""Small copies of a dense or far X, for fits that would otherwise each read all of it."""

from dataclasses import replace

import numpy as np

from shrinkpath.arrays import Ints
from shrinkpath.designs.dense import DenseMatrix
from shrinkpath.problem import Problem

CACHED = 2**20  # entries that stay in the processor's cache


def weighted_rows(problem: Problem) -> tuple[Problem, Ints]:
    """The problem without its rows of weight 0, if it is small. Also returns the rows that it has."""
    matrix, rows = problem.matrix, np.flatnonzero(problem.weights)
    if type(matrix) is not DenseMatrix or len(rows) * matrix.shape[1] > CACHED:
        return problem, np.arange(matrix.shape[0])
    by_row = {name: getattr(problem, name)[rows] for name in ("y", "weights", "offset")}
    copy = DenseMatrix(matrix.tile(rows, np.arange(matrix.shape[1])).T, matrix.names)
    return replace(problem, matrix=copy, shared={}, **by_row), rows


def some_columns(problem: Problem, columns: Ints) -> tuple[Problem, Ints]:
    """The problem on these columns, if they are few. Also returns where they then are."""
    matrix = problem.matrix
    copyable = type(matrix) is DenseMatrix or (matrix.far and problem.tasks is None)
    if not copyable or not 0 < len(columns) <= matrix.shape[1] // 2:
        return problem, columns
    return copy_columns(problem, columns), np.arange(len(columns))


def copy_columns(problem: Problem, columns: Ints) -> Problem:
    matrix = problem.matrix
    by_column = {name: getattr(problem, name)[columns] for name in ("factor", "lower", "upper")}
    copy = DenseMatrix(
        matrix.filled(columns, problem.fill(columns)).tile(np.arange(matrix.shape[0]), columns).T
    )
    return replace(problem, matrix=copy, naming=copy.naming, shared={}, **by_column)
