"""Fits of a few columns without a penalty."""

from dataclasses import replace

import numpy as np

from shrinkpath.arrays import Ints
from shrinkpath.penalties import Lasso
from shrinkpath.problem import Problem
from shrinkpath.selection.job import Job
from shrinkpath.solver import Grid, Solution


def only_free(problem: Problem, columns: Ints) -> Problem:
    """These columns are free, and all others are left out."""
    factor = np.full(len(problem.factor), np.inf)
    factor[columns] = 0
    return replace(problem, penalty=Lasso(), factor=factor)


def fit_columns(job: Job, problem: Problem, columns: Ints) -> Solution:
    """One solution, of these columns alone."""
    return job.uncounted().solve(only_free(problem, columns), Grid(np.zeros(1)))[0]


def fit_baseline(job: Job, problem: Problem) -> Solution:
    """The intercept and the free columns alone. On all rows, it also shows what is wrong with X or them."""
    return fit_columns(job.part("the baseline"), problem, np.flatnonzero(problem.factor == 0))
