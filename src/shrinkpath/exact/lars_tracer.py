"""Follows a batch of knots on a working set, checks all other columns, and keeps what holds.

Scores are linear between knots, so a column that is within bounds at two of them is so all the way between.
"""

from collections.abc import Iterator

import numpy as np

from shrinkpath.arrays import EPSILON, Flags, Floats, aligned_rows
from shrinkpath.exact.lars_homotopy import Homotopy, Knots, follow
from shrinkpath.exact.regression import Regression, yardsticks
from shrinkpath.jit import kernel
from shrinkpath.solver.cholesky import Factor
from shrinkpath.solver.solution import Solution

BATCH = 32  # knots
BATCH_ENTRIES = 2**22  # of a batch's scores or residuals
SPARE = 200  # idle columns in the working set, until it proves too few
RESOLUTION = 1e-11  # as a share of y's spread: knots nearer to 0 could not be told from rounding
TIED = 1 - 1e-6  # as a share of lambda


class Tracer:
    """Stands at its last proven knot. `columns[a]` is at place a + 1 of the block.

    A column's level is the lambda at which its present score would let it in.
    """

    def __init__(self, regression: Regression, lasso: bool) -> None:
        self._regression, self._design, self._lasso = regression, regression.design, lasso
        self._resolution = RESOLUTION * regression.size + regression.noise
        # At lambda 0 no score is under its threshold, but one under this level is only rounding.
        self._floor = regression.noise * regression.unit.min(initial=np.inf, where=regression.unit > 0)
        self._columns, self._order = np.empty((2, 0), np.int64)
        self._factor = Factor(aligned_rows(1, 1), np.zeros(1, np.int64), np.empty(1))
        self._coef, self._sign = np.zeros((2, 1))

    def __iter__(self) -> Iterator[Solution]:
        regression, spare = self._regression, SPARE
        levels = self._first_levels()
        self._lam = self._top = float(levels.max())
        null = regression.y[None]
        yield regression.solution(np.array([self._top]), self._columns, np.empty((1, 0)), null, np.zeros(1))
        wanted = leaders(levels, self._lam, spare)
        while self._lam > 0:
            knots = self._follow(wanted)
            scores, violation, good = self._check(knots)
            if good:
                lambdas, coef, _, errors = (field[1 : good + 1] for field in knots)
                yield regression.solution(lambdas, self._columns, coef[:, 1:], errors, violation[:good])
                self._lam, self._coef, self._sign = knots.lambdas[good], knots.coef[good], knots.sign[good]
                levels = abs(scores[good - 1]) * regression.unit
                wanted = leaders(levels, self._lam, spare)
            if good < len(scores):
                active = int(np.count_nonzero(self._sign))
                wanted |= leaders(abs(scores[good]) * regression.unit, np.inf, active + spare)
                wanted[self._columns] |= not good  # without progress the set only grows, so this must end
                spare += spare // 4

    def _first_levels(self) -> Floats:
        """Exact where they may be the highest, and all 0 if y has nothing in common with any column."""
        regression, unit = self._regression, self._regression.unit
        residual = (regression.shares * regression.y)[None]
        (scores,), blur = self._design.scan(residual)
        error = blur * np.linalg.norm(residual)
        rivals = np.flatnonzero((abs(scores) + error) * unit >= ((abs(scores) - error) * unit).max())
        scores[rivals] = self._design.scores(rivals, residual)[0]
        return abs(scores) * unit * (abs(scores) > self._resolution)

    def _follow(self, wanted: Flags) -> Knots:
        """The present knot and the next batch, as they are if no other column interferes."""
        regression, design = self._regression, self._design
        self._hold(wanted)
        held, places = len(self._coef), len(self._columns) + 1
        rows = 1 + max(min(BATCH, BATCH_ENTRIES // max(design.n, design.p)), design.lanes)
        coef, sign = np.zeros((2, rows, places))
        knots = Knots(np.empty(rows), coef, sign, np.empty((rows, design.n)))
        knots.lambdas[0], coef[0, :held], sign[0, :held] = self._lam, self._coef, self._sign
        homotopy = Homotopy(
            factor=self._factor,
            lasso=self._lasso,
            rank=regression.rank,
            noise=regression.noise,
            resolution=self._resolution,
            y=regression.y,
            shares=regression.shares,
            vector=np.empty(design.n),
            column=np.append(-1, self._columns),
            threshold=np.append(0, 1 / regression.unit[self._columns]),
            sign=np.zeros(places),
            value=np.zeros(places),
            goal=np.zeros(places),
            tries=np.zeros(places, np.int64),
            order=self._order,
            sides=np.zeros((2, places)),
        )
        count = follow(homotopy, design.block(self._columns), knots)
        return Knots(*(field[:count] for field in knots))

    def _hold(self, wanted: Flags) -> None:
        """Brings in the wanted columns, first in place of idle ones that are not."""
        columns, size = self._columns, len(self._columns)
        keep = wanted[columns]
        keep[np.flatnonzero(self._sign) - 1] = True
        absent = wanted.copy()
        absent[columns] = False
        new = np.flatnonzero(absent)
        reused = np.flatnonzero(~keep)[: len(new)]
        self._columns = np.concatenate([columns, new[len(reused) :]])
        self._columns[reused] = new[: len(reused)]
        self._order = np.concatenate([self._order, np.arange(size, len(self._columns)) + 1])
        old, rank = self._factor, self._regression.rank
        if len(old.upper) < min(len(self._columns), rank):
            room, k = min(2 * len(self._columns), rank), old.size[0]
            self._factor = Factor(aligned_rows(room, room), old.size, np.empty(room))
            self._factor.upper[:k, :k] = old.upper[:k, :k]

    def _check(self, knots: Knots) -> tuple[Floats, Floats, int]:
        """For the new knots: all columns' scores, the violations, and how many in a row are right."""
        regression, design, unit = self._regression, self._design, self._regression.unit
        lambdas, residuals = knots.lambdas[1:], knots.errors[1:] * regression.shares
        scores, blur = design.scan(residuals)
        doubt = np.zeros(design.p)
        norms = np.sqrt(np.vecdot(residuals, residuals))
        find_doubtful(np.maximum(lambdas, self._floor), norms, scores, blur, unit, doubt)
        inside = np.flatnonzero(knots.sign[:, 1:].any(axis=0) | (doubt[self._columns] > 0))
        doubt[self._columns] = 0
        suspects = np.concatenate([self._columns[inside], np.flatnonzero(doubt)])
        scores[:, suspects] = exact = design.scores(suspects, residuals)

        # A column that is active on either side of a knot must be at its threshold there.
        signs = knots.sign[:, inside + 1]
        signs = np.where(signs[:-1] != 0, signs[:-1], signs[1:])
        bars = lambdas[:, None] / unit[suspects]
        breach, held = abs(exact) - bars, slice(len(inside))
        np.copyto(breach[:, held], abs(exact[:, held] - signs * bars[:, held]), where=signs != 0)
        noise = regression.noise + 4 * EPSILON * abs(knots.coef[1:]).sum(axis=1)
        wrong = breach[:, len(inside) :].max(axis=1, initial=0) > noise + self._resolution * (lambdas == 0)
        worst = (breach * unit[suspects]).max(axis=1, initial=0)
        if regression.problem.intercept:
            worst = np.maximum(worst, abs(residuals.sum(axis=1)))
        return scores, worst / yardsticks(lambdas, self._top), int(np.append(wrong, True).argmax())


def leaders(levels: Floats, lam: float, spare: int) -> Flags:
    """The columns at their threshold, and the next `spare`."""
    rest = max(len(levels) - int(np.count_nonzero(levels >= TIED * lam)) - spare, 0)
    return (levels >= np.partition(levels, rest)[rest]) & (levels > 0)


@kernel
def find_doubtful(
    bars: Floats, norms: Floats, scores: Floats, blur: Floats, unit: Floats, out: Floats
) -> None:
    """out[j] > 0 unless column j's estimated scores prove it to be under the bar at every knot."""
    for t in range(len(bars)):
        row, bar, norm = scores[t], bars[t], norms[t]
        for j in range(len(out)):
            out[j] += (abs(row[j]) + norm * blur[j]) * unit[j] > bar
