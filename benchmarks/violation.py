"""The optimality conditions in plain NumPy, sharing no code with any solver."""

import numpy as np

from .problems import Problem

MEANS = {"gaussian": lambda eta: eta, "binomial": lambda eta: (1 + np.tanh(eta / 2)) / 2}


def worst_violation(problem: Problem, path: np.ndarray) -> float:
    """The worst breach over all lambdas, columns and the intercept, as a share of lam * l1_ratio."""
    X, y, family, l1_ratio, lambdas = problem
    intercept, coef = path[:, 0], path[:, 1:].T
    residual = (y[:, None] - MEANS[family](intercept + X @ coef)) / len(y)
    score = X.T @ residual - lambdas * (1 - l1_ratio) * coef
    threshold = lambdas * l1_ratio
    breach = np.where(coef == 0, np.abs(score) - threshold, np.abs(score - threshold * np.sign(coef)))
    return float((np.maximum(breach.max(axis=0), np.abs(residual.sum(axis=0))) / threshold).max())
