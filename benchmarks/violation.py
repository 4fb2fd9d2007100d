"""The optimality conditions in plain NumPy, sharing no code with any solver."""

import numpy as np

from .problems import Problem

MEANS = {"gaussian": lambda eta: eta, "binomial": lambda eta: (1 + np.tanh(eta / 2)) / 2}


def worst_breaches(problem: Problem, path: np.ndarray, gamma: float = np.inf) -> np.ndarray:
    """At each lambda, over all columns and the intercept. A finite `gamma` turns the lasso into MCP."""
    X, y, family, l1_ratio, lambdas = problem
    intercept, coef = path[:, 0], path[:, 1:].T
    residual = (y[:, None] - MEANS[family](intercept + X @ coef)) / len(y)
    score = X.T @ residual - lambdas * (1 - l1_ratio) * coef
    slope = np.maximum(lambdas * l1_ratio - np.abs(coef) / gamma, 0)
    breach = np.where(coef == 0, np.abs(score) - slope, np.abs(score - slope * np.sign(coef)))
    return np.maximum(breach.max(axis=0), np.abs(residual.sum(axis=0)))


def steepest(problem: Problem) -> float:
    """The null model's largest gradient."""
    return np.abs(problem.X.T @ (problem.y - problem.y.mean())).max() / len(problem.y)


def worst_violation(problem: Problem, path: np.ndarray, gamma: float = np.inf) -> float:
    """The worst breach as a share of lam * l1_ratio or, for ridge, of the null model's largest gradient."""
    yardstick = problem.lambdas * problem.l1_ratio if problem.l1_ratio else steepest(problem)
    return float((worst_breaches(problem, path, gamma) / yardstick).max())
