"""The certificate of a drawn problem, from the oracles. Nothing here imports the package under test."""

from functools import cached_property
from types import SimpleNamespace

import numpy as np
import scipy.optimize
from oracle import RiskSets, name_of
from structured import losses, norms, oracle

ULPS = 50 * np.finfo(float).eps


class Cox:
    """With either rule for ties, start times and strata."""

    has_intercept = False

    def __init__(self, family):
        self.family, self.sets = family, {}

    def encode(self, y):
        start, strata = (-1 if y.start is None else y.start), (0 if y.strata is None else y.strata)
        return np.column_stack(np.broadcast_arrays(y.time, y.event, start, strata))

    def outputs(self, y):
        return 1

    def gradient(self, y, w, eta):
        if id(y) not in self.sets:
            follow_up = SimpleNamespace(time=y[:, 0], event=y[:, 1], start=y[:, 2], strata=y[:, 3])
            self.sets[id(y)] = RiskSets(self.family, follow_up, w)
        return self.sets[id(y)].slopes(eta[:, 0])[:, None]


def loss_of(family):
    match name_of(family):
        case "tweedie":
            return losses.Tweedie(family.power)
        case "negative_binomial":
            return losses.NegativeBinomial(family.theta)
        case "huber":
            return losses.Huber(family.delta)
        case "cox":
            return Cox(family)
    return family


def filled(X, weights):
    """A missing value is its column's weighted mean, which in a constant column is exactly that constant."""
    seen, first = ~np.isnan(X), X[0]
    return np.where(seen, X, first + weights @ np.where(seen, X - first, 0) / (weights @ seen))


class Judge(oracle.Problem):
    """For Lq below 1, MCP and SCAD it checks stationarity, and for `Stepwise` only each refit."""

    def __init__(self, draw, signs=None):
        self.name, self.arguments, options = draw.penalty, dict(draw.arguments), draw.options
        weights = draw.weights or [np.ones(len(X)) for X in draw.X]
        self.X = [filled(X.astype(float), w) for X, w in zip(draw.X, weights, strict=True)]
        self.factor = options.get("penalty_factor", np.ones(draw.p))[:, None]
        self.lower, self.upper = (
            np.reshape(side, (-1, 1)) for side in options.get("bounds", (-np.inf, np.inf))
        )
        if self.arguments.pop("signed", False):
            self.arguments["signs"] = signs
        self.separable = self.name in ("Lasso", "ElasticNet", "Ridge", "Lq", "MCP", "SCAD", "Stepwise")
        super().__init__(
            self.X,
            draw.y,
            loss_of(draw.family),
            norms.Lasso() if self.separable else getattr(norms, self.name)(**self.arguments),
            weights=weights,
            offset=draw.offset,
            penalty_factor=self.factor[:, 0],
            standardize=options.get("standardize", True) or self.name == "Stepwise",
            intercept=options.get("intercept", True),
        )
        smooth = self.name in ("Ridge", "Stepwise") or self.arguments.get("q", 1) > 1
        self.ratio = 0 if smooth else self.arguments.get("l1_ratio", 1)

    def verdict(self, lam, intercept, coef):
        """The violation, and how much of it rounding to float64 could explain."""
        coef, unit = np.reshape(coef, self.shape), lam * self.ratio or self.null_gradient()
        outside = (coef < self.lower * (1 + ULPS)) | (coef > self.upper * (1 + ULPS))
        if outside.any() or coef[self.held].any() or (np.any(intercept) and not self.intercept):
            return np.inf, 0
        if self.separable:
            return self._breach(lam, intercept, coef) / unit, self._rounding(intercept, coef) / unit
        return self.violation(lam, intercept, coef), self._rounding(intercept, coef) / unit

    def null_gradient(self):
        return self._null_gradient

    @cached_property
    def _null_gradient(self):
        """The largest with the intercepts alone."""
        b, level = np.zeros(self.shape), np.zeros(self.shape[1])
        if self.intercept:
            level = scipy.optimize.minimize(
                lambda level: sum(self._each("value", level, b)),
                level,
                jac=lambda level: self._gradient(level, b)[0],
            ).x
        return abs(self._gradient(level, b)[1]).max() or np.float64(1)

    def _breach(self, lam, intercept, coef):
        in_level, in_b = self.gradient(intercept, coef)
        slope = self._slope(lam * np.where(np.isinf(self.factor), 0, self.factor), abs(self.scale * coef))
        low, high = np.where(coef > 0, slope, -slope), np.where(coef < 0, -slope, slope)
        low[np.isclose(coef, self.lower, rtol=ULPS, atol=0)] = -np.inf
        high[np.isclose(coef, self.upper, rtol=ULPS, atol=0)] = np.inf
        return max(abs(in_level).max(), np.maximum(low + in_b, -in_b - high).max(initial=0))

    def _slope(self, t, size):
        """The penalty's, away from 0, where t is lambda times the factor."""
        q, gamma = self.arguments.get("q"), self.arguments.get("gamma")
        match self.name:
            case "Lq":
                return t * q * np.maximum(size, 1e-300) ** (q - 1)
            case "MCP":
                return np.maximum(t - size / gamma, 0)
            case "SCAD":
                return np.where(size <= t, t, np.maximum(gamma * t - size, 0) / (gamma - 1))
            case "Stepwise":
                return np.where((size == 0) & (t > 0), np.inf, 0)
        return t * (self.ratio + (1 - self.ratio) * size)

    def _rounding(self, intercept, coef):
        """What the gradient's terms change by, all with one sign, when each eta is off in its last digits."""
        (level, b), worst = self.point(intercept, coef), 0
        for X, task, k in zip(self.X, self.tasks, self.outputs, strict=True):
            eta, size = task.eta(level[k], b[:, k]), abs(X).max(axis=0) @ abs(coef[:, k]) + abs(level[k])
            blur = ULPS * (size + abs(eta)) * np.random.default_rng(0).choice([-1, 1], eta.shape)
            exact, blurred = (task.loss.gradient(task.y, task.w, at) for at in (eta, eta + blur))
            error = abs(blurred - exact) + ULPS * (abs(exact) + task.w[:, None] * (task.loss is not GAUSSIAN))
            worst = max(worst, error.sum(axis=0).max(), (abs(task.Z).T @ error).max())
        return worst


GAUSSIAN = losses.BY_NAME["gaussian"]  # the one loss whose slope has the units of y
