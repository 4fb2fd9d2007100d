"""AIC, BIC and the extended BIC along a path. docs/cross-validation.md gives the formulas."""

import numpy as np
import scipy

from shrinkpath.arrays import Floats
from shrinkpath.families import Cox
from shrinkpath.families.survival import EVENT
from shrinkpath.measures import MEASURES
from shrinkpath.penalties import SparseGroupLasso
from shrinkpath.problem import Problem
from shrinkpath.results.link import link
from shrinkpath.results.setting import Setting
from shrinkpath.solver import Solution

NAMES = ("aic", "bic", "ebic")
PERFECT = 1e-14  # a smaller share of the null deviance is rounding


def criterion(
    name: str, gamma: float, setting: Setting, solution: Solution, freedom: Floats, problem: Problem
) -> Floats:
    family, n = setting.family, problem.trials or int(np.count_nonzero(problem.weights))
    outputs = 1 if solution.scale.ndim == 2 else solution.intercept[0].size  # for each row
    if family.additive or family.dispersed:
        misfit = n * outputs * np.log((1 - solution.deviance_ratio).clip(PERFECT))
    else:
        rows, deviance = np.flatnonzero(problem.weights), MEASURES["deviance"]
        etas = link(solution, problem.matrix, rows, problem.offset).T
        misfit = n * deviance(family, problem.y[rows], problem.weights[rows], etas)
        n = int(np.count_nonzero(problem.y[rows, EVENT])) if isinstance(family, Cox) else n
    if 2 * setting.n_features > n:
        room = n * (outputs - family.couples_outputs)
        left = room - freedom - 1
        freedom = np.divide(freedom * room, left, out=np.full(len(left), np.inf), where=left > 0)
    price = 2 if name == "aic" else np.log(max(n, 2))
    return misfit + price * freedom + (2 * gamma * _log_rivals(setting, solution) if name == "ebic" else 0)


def _log_rivals(setting: Setting, solution: Solution) -> Floats:
    """The log of the number of models that choose as many columns, or whole groups."""
    choices, chosen, grouping = setting.n_features, solution.n_selected, setting.grouping
    if grouping and not isinstance(setting.penalty, SparseGroupLasso):
        choices = len(np.unique(grouping.memberships[0]))
        chosen = np.array([len(grouping.selected(solution[k : k + 1])) for k in range(len(solution))])
    return -np.log(choices + 1) - scipy.special.betaln(choices - chosen + 1, chosen + 1)
