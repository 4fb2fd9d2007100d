"""Mean losses, less their saturated values, written from the definitions alone.

Each takes y, weights that sum to 1, and an (n, K) linear predictor.
"""

import cvxpy as cp
import numpy as np
from scipy.special import expit, logsumexp, softmax, xlogy


class Rowwise:
    """A sum over rows. `convex` may differ from `rows` by a constant."""

    has_intercept = True

    def encode(self, y):
        return np.asarray(y, dtype=float).reshape(len(y), -1)

    def outputs(self, y):
        return y.shape[1]

    def value(self, y, w, eta):
        return w @ self.rows(y, eta).sum(axis=1)

    def gradient(self, y, w, eta):
        return w[:, None] * self.slope(y, eta)

    def expression(self, y, w, eta):
        return cp.sum(w @ self.convex(y, eta))


class Gaussian(Rowwise):
    def rows(self, y, eta):
        return (y - eta) ** 2 / 2

    def slope(self, y, eta):
        return eta - y

    def convex(self, y, eta):
        return cp.square(y - eta) / 2


class Huber(Rowwise):
    def __init__(self, delta):
        self.delta = delta

    def rows(self, y, eta):
        inner = np.minimum(abs(y - eta), self.delta)
        return inner * (abs(y - eta) - inner / 2)

    def slope(self, y, eta):
        return np.clip(eta - y, -self.delta, self.delta)

    def convex(self, y, eta):
        return cp.huber(y - eta, self.delta) / 2


class Binomial(Rowwise):
    def rows(self, y, eta):
        return np.logaddexp(0, (1 - 2 * y) * eta)

    def slope(self, y, eta):
        return expit(eta) - y

    def convex(self, y, eta):
        return cp.logistic(cp.multiply(1 - 2 * y, eta))


class Multinomial(Rowwise):
    def encode(self, y):
        return (np.asarray(y)[:, None] == np.unique(y)).astype(float)

    def rows(self, y, eta):
        return y * (logsumexp(eta, axis=1, keepdims=True) - eta)

    def slope(self, y, eta):
        return softmax(eta, axis=1) - y

    def convex(self, y, eta):
        return cp.log_sum_exp(eta, axis=1) - cp.sum(cp.multiply(y, eta), axis=1)


class Poisson(Rowwise):
    def rows(self, y, eta):
        return np.exp(eta) - y * eta + xlogy(y, y) - y

    def slope(self, y, eta):
        return np.exp(eta) - y

    def convex(self, y, eta):
        return cp.exp(eta) - cp.multiply(y, eta)


class Gamma(Rowwise):
    def rows(self, y, eta):
        return y * np.exp(-eta) + eta - np.log(y) - 1

    def slope(self, y, eta):
        return 1 - y * np.exp(-eta)

    def convex(self, y, eta):
        return cp.exp(np.log(y) - eta) + eta


class Tweedie(Rowwise):
    """For powers between 1 and 2."""

    def __init__(self, power):
        self.a, self.c = power - 1, 2 - power

    def rows(self, y, eta):
        return (
            y * np.exp(-self.a * eta) / self.a + np.exp(self.c * eta) / self.c - y**self.c / (self.a * self.c)
        )

    def slope(self, y, eta):
        return np.exp(self.c * eta) - y * np.exp(-self.a * eta * (y > 0))

    def expression(self, y, w, eta):
        seen = np.flatnonzero(y)
        return cp.sum(
            (w * y[:, 0])[seen] @ cp.exp(-self.a * eta[seen]) / self.a + w @ cp.exp(self.c * eta) / self.c
        )


class NegativeBinomial(Rowwise):
    def __init__(self, theta):
        self.theta = theta

    def rows(self, y, eta):
        return (
            xlogy(y, y) - y * eta + (y + self.theta) * np.log((self.theta + np.exp(eta)) / (self.theta + y))
        )

    def slope(self, y, eta):
        return (y + self.theta) * expit(eta - np.log(self.theta)) - y

    def convex(self, y, eta):
        return cp.multiply(y + self.theta, cp.logistic(eta - np.log(self.theta))) - cp.multiply(y, eta)


class Cox(Rowwise):
    """Breslow's partial likelihood. The columns of y are the time and the event."""

    has_intercept = False

    def __init__(self, ties):
        assert ties == "breslow"

    def outputs(self, y):
        return 1

    def _risks(self, y, w):
        """At each time with an event: the events' weight, and who is at risk."""
        time, event = y.T
        return [((w * event)[time == t].sum(), np.flatnonzero(time >= t)) for t in np.unique(time[event > 0])]

    def value(self, y, w, eta):
        risks = sum(d * (logsumexp(eta[at, 0], b=w[at]) - np.log(d)) for d, at in self._risks(y, w))
        return risks - (w * y[:, 1]) @ eta[:, 0]

    def gradient(self, y, w, eta):
        gradient = -w * y[:, 1]
        for d, at in self._risks(y, w):
            gradient[at] += d * softmax(eta[at, 0] + np.log(w[at]))
        return gradient[:, None]

    def expression(self, y, w, eta):
        risks = sum(d * cp.log_sum_exp(eta[at, 0] + np.log(w[at])) for d, at in self._risks(y, w))
        return risks - (w * y[:, 1]) @ eta[:, 0]


BY_NAME = {kind.__name__.lower(): kind() for kind in (Gaussian, Binomial, Multinomial, Poisson, Gamma)}
