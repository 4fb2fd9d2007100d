"""The objective, its certificate and a CVXPY solver, written from the definition alone.

    minimize  sum_i w_i loss(y_i, eta_i) / sum_i w_i + lam sum_j v_j (r |b_j| + (1 - r) b_j^2 / 2)
    eta = intercept + offset + X @ coef,    b_j = s_j coef_j

Nothing here imports the package under test.
"""

import numpy as np
import scipy.sparse as sp
from scipy.special import expit, gammaln, xlogy


def mean_response(family, eta):
    return {"gaussian": np.asarray, "binomial": expit, "poisson": np.exp}[family](eta)


def loss(family, y, eta):
    if family == "gaussian":
        return (y - eta) ** 2 / 2
    if family == "binomial":
        return np.logaddexp(0, (1 - 2 * y) * eta)
    return np.exp(eta) - y * eta + gammaln(y + 1)


def deviance(family, y, eta):
    saturated = y - xlogy(y, y) + gammaln(y + 1) if family == "poisson" else 0
    return 2 * (loss(family, y, eta) - saturated)


class Problem:
    """One elastic-net problem. Keywords mean what they mean to `fit`; binomial labels are 0 and 1."""

    def __init__(
        self,
        X,
        y,
        family="gaussian",
        l1_ratio=1.0,
        *,
        weights=None,
        offset=None,
        penalty_factor=None,
        bounds=None,
        standardize=True,
        intercept=True,
    ):
        self.X = np.asarray(X.toarray() if sp.issparse(X) else X, dtype=float)
        self.y = np.asarray(y, dtype=float)
        self.family, self.l1_ratio, self.intercept = family, l1_ratio, intercept
        n, p = self.X.shape
        self.w = np.ones(n) if weights is None else np.asarray(weights, dtype=float)
        self.w = self.w / self.w.sum()
        self.offset = np.zeros(n) if offset is None else np.asarray(offset, dtype=float)
        factor = np.ones(p) if penalty_factor is None else np.asarray(penalty_factor, dtype=float)
        lower, upper = (-np.inf, np.inf) if bounds is None else bounds

        seen = self.X[self.w > 0]
        empty = (seen == (seen[0] if intercept else 0)).all(axis=0)
        self.kept = np.isfinite(factor) & ~empty
        self.factor = factor[self.kept]
        self.lower = np.broadcast_to(lower, p)[self.kept]
        self.upper = np.broadcast_to(upper, p)[self.kept]
        self.Z = self.X[:, self.kept]
        self.centre = self.w @ self.Z if intercept else np.zeros(self.kept.sum())
        self.Z -= self.centre
        self.scale = np.sqrt(self.w @ self.Z**2) if standardize else np.ones(self.kept.sum())
        self.Z /= self.scale

    def eta(self, intercept, coef):
        return intercept + self.offset + self.X @ coef

    def objective(self, lam, intercept, coef):
        b, r = self.scale * coef[self.kept], self.l1_ratio
        penalty = self.factor @ (r * np.abs(b) + (1 - r) * b**2 / 2)
        return self.w @ loss(self.family, self.y, self.eta(intercept, coef)) + lam * penalty

    def gradient(self, intercept, coef):
        """The mean loss's gradient in the intercept, and in b for the kept columns."""
        residual = self.w * (mean_response(self.family, self.eta(intercept, coef)) - self.y)
        return residual.sum(), residual @ self.Z

    def null_intercept(self):
        if not self.intercept:
            return 0.0
        low, high = -1.0, 1.0
        slope = lambda a: self.w @ (mean_response(self.family, a + self.offset) - self.y)  # noqa: E731
        while slope(low) > 0 or slope(high) < 0:
            low, high = 2 * low, 2 * high
        for _ in range(100):
            middle = (low + high) / 2
            low, high = (middle, high) if slope(middle) < 0 else (low, middle)
        return middle

    def null_gradient(self):
        """The largest gradient at the model with no columns."""
        _, gradient = self.gradient(self.null_intercept(), np.zeros(self.X.shape[1]))
        return np.abs(gradient).max(initial=0)

    def violation(self, lam, intercept, coef):
        """The worst breach of optimality as a share of the threshold; infinite at an infeasible point."""
        kept, r = coef[self.kept], self.l1_ratio
        outside = (kept < self.lower).any() or (kept > self.upper).any()
        if outside or coef[~self.kept].any() or (intercept != 0 and not self.intercept):
            return np.inf
        intercept_gradient, gradient = self.gradient(intercept, coef)
        pull = -gradient - lam * (1 - r) * self.factor * self.scale * kept
        threshold = lam * r * self.factor
        low = np.where(kept > 0, threshold, -threshold)
        high = np.where(kept < 0, -threshold, threshold)
        low[np.isclose(kept, self.lower, rtol=1e-14, atol=0)] = -np.inf
        high[np.isclose(kept, self.upper, rtol=1e-14, atol=0)] = np.inf
        worst = np.maximum(low - pull, pull - high).max(initial=0)
        if self.intercept:
            worst = np.maximum(worst, abs(intercept_gradient))
        return worst / (lam * r or self.null_gradient()) if worst != 0 else 0.0

    def objectives(self, path):
        points = zip(path.lambdas, path.intercept, path.coef, strict=True)
        return np.array([self.objective(*point) for point in points])

    def violations(self, path):
        points = zip(path.lambdas, path.intercept, path.coef, strict=True)
        return np.array([self.violation(*point) for point in points])

    def solve(self, lam):
        """The intercept and coefficients by CVXPY's interior-point method."""
        import cvxpy as cp

        b, r = cp.Variable(self.Z.shape[1]), self.l1_ratio
        level = cp.Variable() if self.intercept else cp.Constant(0.0)
        rows = self.w > 0
        w, y, eta = self.w[rows], self.y[rows], level + self.offset[rows] + self.Z[rows] @ b
        if self.family == "gaussian":
            value = cp.sum_squares(cp.multiply(np.sqrt(w / 2), y - eta))
        elif self.family == "binomial":
            value = w @ cp.logistic(cp.multiply(1 - 2 * y, eta))
        else:
            value = w @ cp.exp(eta) - (w * y) @ eta
        if r > 0:
            value += lam * r * cp.norm1(cp.multiply(self.factor, b))
        if r < 1:
            value += lam * (1 - r) / 2 * cp.sum_squares(cp.multiply(np.sqrt(self.factor), b))
        limits = [b[j] >= self.lower[j] * self.scale[j] for j in np.flatnonzero(np.isfinite(self.lower))]
        limits += [b[j] <= self.upper[j] * self.scale[j] for j in np.flatnonzero(np.isfinite(self.upper))]
        cp.Problem(cp.Minimize(value), limits).solve(
            cp.CLARABEL, tol_gap_abs=1e-10, tol_gap_rel=1e-10, tol_feas=1e-9, max_step_fraction=0.9
        )
        coef = np.zeros(self.X.shape[1])
        coef[self.kept] = np.clip(b.value / self.scale, self.lower, self.upper)
        return float(level.value - self.centre @ coef[self.kept]), coef

    def optimum(self, lam):
        return self.objective(lam, *self.solve(lam))


def score(family, measure, y, eta, weights=None):
    """One measure of one linear predictor. Binomial mse and mae sum over both classes, as glmnet's do."""
    y = np.asarray(y, dtype=float)
    weights = np.ones(len(y)) if weights is None else weights
    mu, classes = mean_response(family, eta), 2 if family == "binomial" else 1
    if measure == "auc":
        wins = (1 + np.sign(eta[y == 1, None] - eta[y == 0])) / 2
        return np.average(wins, weights=np.outer(weights[y == 1], weights[y == 0]))
    if measure == "deviance" and family == "binomial":
        rows = -2 * np.log(np.clip(np.where(y == 1, mu, 1 - mu), 1e-5, 1 - 1e-5))
    elif measure == "deviance":
        rows = deviance(family, y, eta)
    elif measure == "error":
        rows = (mu > 0.5) != y
    else:
        rows = classes * np.abs(y - mu) ** {"mse": 2, "mae": 1}[measure]
    return np.average(rows, weights=weights)


def curve(family, measure, y, eta, folds, weights=None):
    """Mean and standard error over folds, from held-out linear predictors (n, L)."""
    weights = np.ones(len(y)) if weights is None else weights
    held = [folds == fold for fold in np.unique(folds)]
    scores = np.array([[score(family, measure, y[h], e[h], weights[h]) for e in eta.T] for h in held])
    totals = [weights[h].sum() for h in held]
    mean = np.average(scores, axis=0, weights=totals)
    return mean, np.sqrt(np.average((scores - mean) ** 2, axis=0, weights=totals) / (len(held) - 1))
