"""The optimality conditions in plain NumPy, sharing no code with any solver.

Here are the losses; breaches.py has the penalties. Arrays are (row or column, lambda, output).
"""

import numpy as np
from scipy import special

from .breaches import BREACHES
from .problems import TWEEDIE_POWER, Problem

POWERS = {"poisson": 1, "tweedie": TWEEDIE_POWER, "gamma": 2}


def cox_residuals(time: np.ndarray, event: np.ndarray, risk: np.ndarray) -> np.ndarray:
    """By Efron's rule: the k-th of d tied deaths sees each of them with weight 1 - k / d."""
    deaths = np.sort(time[event > 0])
    first, last = (np.searchsorted(deaths, deaths, side) for side in ("left", "right"))
    gone = (np.arange(len(deaths)) - first) / (last - first)
    at_risk = (time >= deaths[:, None]) - gone[:, None] * event * (time == deaths[:, None])
    return event[:, None] - risk * (at_risk.T @ (1 / (at_risk @ risk)))


def residuals(problem: Problem, eta: np.ndarray) -> np.ndarray:
    """Minus the gradient of the summed loss."""
    y = problem.y.reshape(len(eta), 1, -1)
    match problem.family:
        case "gaussian":
            return y - eta
        case "binomial":
            return y - special.expit(eta)
        case "multinomial":
            return (y == np.arange(problem.outputs)) - special.softmax(eta, axis=2)
        case "cox":
            return cox_residuals(*problem.y.T, np.exp(eta[..., 0]))[..., None]
    return (y - np.exp(eta)) * np.exp((1 - POWERS[problem.family]) * eta)


def null_score(problem: Problem) -> np.ndarray:
    """Minus the gradient of the mean loss in the model that has only an intercept."""
    n = len(problem.y)
    start = np.log(problem.y.mean()) if problem.family in POWERS else 0.0
    residual = residuals(problem, np.full((n, 1, problem.outputs), start))[:, 0]
    # With the other families, fitting the intercept centres the residuals.
    return (problem.X.T @ (residual - residual.mean(axis=0)) / n)[:, None]


def worst_breaches(problem: Problem, path: np.ndarray) -> np.ndarray:
    """At each lambda, over all columns and the intercept. `path` is (lambda, 1 + column, output)."""
    n, p = problem.X.shape
    intercept, coef = path[:, 0], path[:, 1:].swapaxes(0, 1)
    eta = intercept + (problem.X @ coef.reshape(p, -1)).reshape(n, *intercept.shape)
    residual = residuals(problem, eta) / n
    if problem.weights is not None:
        residual *= problem.weights[:, None, None]
    score = (problem.X.T @ residual.reshape(n, -1)).reshape(coef.shape)
    breach = BREACHES[problem.penalty](problem, coef, score)
    return np.maximum(breach.max(axis=0), np.abs(residual.sum(axis=0)).max(axis=1))


def steepest(problem: Problem) -> float:
    """The null model's largest gradient."""
    return np.abs(null_score(problem)).max()


def worst_violation(problem: Problem, path: np.ndarray) -> float:
    """The worst breach as a share of lam * l1_ratio or, for ridge, of the null model's largest gradient."""
    yardstick = problem.lambdas * problem.l1_ratio if problem.l1_ratio else steepest(problem)
    return float((worst_breaches(problem, path) / yardstick).max())
