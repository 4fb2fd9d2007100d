"""One Newton step from a fit, toward the fit without a row.

Row i has the share s of the weight, the negative gradient r_i and the Hessian W_i. Without it the other
rows' shares grow by 1 / (1 - s). With C = Z @ inverse @ Z.T, its linear predictor then moves by

    (I - C_ii @ W_i)^-1 @ (s * (C @ r)_i - C_ii @ r_i)

Copies of a row have the same C_ii, so they leave together as one row with the sums of their s, r and W.
"""

from collections.abc import Iterator

import numpy as np

from shrinkpath.arrays import Floats, Ints
from shrinkpath.sensitivity.inverse import Inverse
from shrinkpath.sensitivity.manifold import Manifolds

# The least 1 - leverage at which the step is trusted. A long one would cross the penalty's kinks.
SLACK_WITH_KINKS, SLACK = 1e-2, 1e-9


def without_own_row(path: Manifolds, inverse: Inverse, copies: Ints | None) -> Floats:
    """The linear predictors at the inverse's lambdas, as (lambdas, outputs, n); NaN where the step fails."""
    ks, frame = inverse.ks, inverse.frame
    residuals, blocks = np.array([path.loss(k).residual for k in ks]), path.loss(ks[0]).blocks
    pulls, shares = frame.scores(residuals) @ inverse.directions.T, path.objective.shares[: frame.n]
    if copies is not None:
        residuals, blocks, shares = (_summed(each, copies) for each in (residuals, blocks, shares))
    kinked = path.lambdas[ks] * path.objective.penalty.threshold > 0
    least, moved = np.where(kinked, SLACK_WITH_KINKS, SLACK), path.etas[ks]
    for strip, images in frame.images(inverse.directions):
        outputs, count = len(images), strip.stop - strip.start
        own, drift = np.empty((len(ks), count, outputs, outputs)), np.empty((len(ks), count, outputs))
        for rows, gains in _gains(inverse, shares[strip]):
            for a, image in enumerate(images):
                drift[:, rows, a] = (gains * pulls) @ image[:, rows]
                for b in range(a + 1):
                    own[:, rows, a, b] = own[:, rows, b, a] = gains @ (image[:, rows] * images[b][:, rows])
        push = shares[strip, None] * drift - np.einsum("tiab,tbi->tia", own, residuals[..., strip])
        slack = np.eye(outputs) - np.einsum("tiab,bci->tiac", own, blocks[..., strip])
        moved[..., strip] += _solve(slack, push, least[:, None]).swapaxes(1, 2)
    return moved


def selection_error(path: Manifolds, inverse: Inverse, n: int) -> Floats:
    """The typical relative error of the step's mean loss over n distinct rows, at the inverse's lambdas.

    The step holds the selected columns fixed. In fits without a row their number k varies like a binomial
    count, and each column moves the loss by about 1 / (n - k). Under a penalty with curvature a column
    takes only a share of a degree of freedom, and matters less.
    """
    objective, ks = path.objective, inverse.ks
    if not objective.penalty.threshold and not objective.bounded:
        return np.zeros(len(ks))
    selected, free = np.transpose([path.count_moving(k) for k in ks])
    spread = np.sqrt(selected * (1 - selected / max(objective.penalized.sum(), 1)))
    freedom = (inverse.freedom - free).clip(0)
    share = freedom / selected.clip(1)
    observations = n * (path.coordinates.outputs - objective.family.couples_outputs)
    return spread * share / (observations - free - share * freedom).clip(SLACK)


def _summed(by_row: Floats, copies: Ints) -> Floats:
    """Along the last axis, the sum over each row's copies."""
    return np.apply_along_axis(lambda values: np.bincount(copies, values)[copies], -1, by_row)


def _gains(inverse: Inverse, shares: Floats) -> Iterator[tuple[slice | Ints, Floats]]:
    """For the rows of each share. Against the other rows, the penalty's Hessian shrinks by that share."""
    if inverse.shrinkage is None:
        yield slice(None), inverse.gains
        return
    distinct = np.unique(shares)
    for share in distinct:
        rows = np.flatnonzero(shares == share) if len(distinct) > 1 else slice(None)
        yield rows, inverse.gains / (1 - share * inverse.shrinkage)


def _solve(slack: Floats, push: Floats, least: Floats) -> Floats:
    if slack.shape[-1] == 1:
        return push / np.where(slack[..., 0] > least[..., None], slack[..., 0], np.nan)
    trusted = np.linalg.eigvals(slack).real.min(axis=-1) > least
    step = np.full(push.shape, np.nan)
    step[trusted] = np.linalg.solve(slack[trusted], push[trusted][..., None])[..., 0]
    return step
