"""The points between the knots of a piecewise linear path."""

from dataclasses import replace

import numpy as np

from shrinkpath.arrays import Floats
from shrinkpath.exact.regression import yardsticks
from shrinkpath.solver.solution import Solution


def point_at(knots: Solution, lam: float) -> Solution:
    """For a lambda that is not below the last knot.

    On a segment the loss is linear in lambda squared. The breach is convex, so its ends bound it.
    """
    below = int(np.count_nonzero(knots.lambdas > lam))
    ends = knots[np.array([max(below - 1, 0), below])]
    high, low = ends.lambdas
    share = (lam - low) / (high - low) if below else 0.0
    loss_share = share * (lam + low) / (high + low) if below else 0.0

    def between(pair: Floats, share: float = share) -> Floats:
        return pair[1:] + share * (pair[:1] - pair[1:])

    lambdas, values, top = np.array([lam]), between(ends.values), knots.lambdas[0]
    breach = ends.violation * np.where(ends.lambdas > 0, ends.lambdas, top)
    return replace(
        ends,
        lambdas=lambdas,
        intercept=between(ends.intercept),
        values=values,
        violation=between(breach) / yardsticks(lambdas, top),
        deviance_ratio=between(ends.deviance_ratio, loss_share),
        n_selected=(values != 0).sum(axis=1),
    )[:1]


def lambda_of_norm(lambdas: Floats, coef: Floats, norm: float) -> float:
    """Where the L1 norm of `coef`, a row per knot, is first about to pass `norm`; 0 if it never is."""
    over = abs(coef).sum(axis=1) > norm
    if not over.any():
        return 0.0
    k = int(over.argmax())
    start, move = coef[k - 1], coef[k] - coef[k - 1]
    crossing = np.sign(start) * np.sign(coef[k]) < 0  # the norm has a kink where a coefficient changes sign
    shares = np.concatenate([[0], np.sort(-start[crossing] / move[crossing]), [1]])
    norms = abs(start + shares[:, None] * move).sum(axis=1)
    last = np.flatnonzero(norms <= norm)[-1]
    share = np.interp(norm, norms[last:], shares[last:])
    return float(max((1 - share) * lambdas[k - 1] + share * lambdas[k], lambdas[k]))
