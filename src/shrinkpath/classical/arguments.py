"""The arguments of the methods that take one Gaussian response."""

from typing import Any

from shrinkpath.errors import InputError
from shrinkpath.fitting import Task, prepare_like_fit
from shrinkpath.penalties import Penalty


def prepare_regression(X: Any, y: Any, penalty: Penalty, **options: Any) -> Task:
    task = prepare_like_fit(X, y, "gaussian", penalty, **options)
    if task.problem.y.ndim > 1:
        raise InputError(f"y has shape {task.problem.y.shape}. This method takes one response at a time.")
    return task
