"""The arguments of the methods that take one Gaussian response."""

from dataclasses import replace
from typing import Any

import numpy as np

from shrinkpath.arrays import constant
from shrinkpath.errors import InputError
from shrinkpath.fitting import Task, prepare_like_fit
from shrinkpath.penalties import Penalty


def prepare_regression(X: Any, y: Any, penalty: Penalty, **options: Any) -> Task:
    task = prepare_like_fit(X, y, "gaussian", penalty, **options)
    if task.problem.y.ndim > 1:
        raise InputError(f"y has shape {task.problem.y.shape}. This method takes one response at a time.")
    if task.problem.tasks is not None:
        raise InputError("X is a list of tasks. This method takes one task at a time.")
    matrix = task.problem.matrix
    if len(free := np.flatnonzero(task.problem.factor == 0)) and penalty.threshold:
        raise InputError(
            f"X leaves {matrix.label(int(free[0]))} unpenalized, and this method penalizes every column. "
            "Use with_covariates(frame, penalized=True), or sh.fit."
        )
    return replace(task, problem=replace(task.problem, factor=constant(1.0, matrix.shape[1])))
