"""Forecasts which columns will enter, and afterwards proves that no others should have."""

import numpy as np

from shrinkpath.arrays import Flags, Floats
from shrinkpath.designs.base import FAR_LANES
from shrinkpath.jit import kernel
from shrinkpath.penalties.gate import Fits
from shrinkpath.solver.objective import Objective
from shrinkpath.solver.scanning import scan_batch

MARGIN = 0.4  # how much faster than its trend a column's level may rise, per unit that lambda falls
LONGEST_BATCH = 64
BEARABLE = 0.1  # the doubt, as a share of the threshold, that scanning fewer residuals may add
BUFFER = 2**18, 2**20  # the scores that a batch may have: between these, a sixteenth as many as X has entries
WORTHWHILE = 12  # lambdas that it may have past the upper one, or very wide X would be scanned for each
STEERING = 500_000  # entries of a block that can be read while Python steers one batch
FAR_SPARE = 1000  # idle columns worth carrying to save a pass over a far matrix


class Screen:
    """A column's level is the lambda at which its present score would let it in."""

    def __init__(self, objective: Objective) -> None:
        self._objective, self._design, self._gate = objective, objective.design, objective.gate

    def start(self, residual: Floats, scores: Floats, blur: Floats) -> tuple[float, float]:
        """Takes the null residual and its scan. Returns the highest level, and the largest score at it."""
        residuals, null = residual[None], Fits(np.array([np.inf]), np.empty(0, np.int64), np.empty((1, 0)))
        while True:
            levels = self._levels(null, scores[0])
            top = float(levels.max())
            near = null._replace(lambdas=np.array([top * (1 - 1e-6)]))
            rivals = self._doubtful(near, scores, blur, residuals).nonzero()[0]
            if not blur[rivals].any():
                break
            scores[:, rivals], blur[rivals] = self._design.scores(rivals, residuals), 0
        self._lam, self._level, self._arrival = top, levels, levels.copy()
        forecast(np.inf, top or 1.0, levels, self._arrival)
        score = float(abs(scores[0, rivals]).max(initial=0))
        self._bar = score / top if top else 0.0  # about the score that lets a column in at lambda 1
        return top, score

    def resume(self, fit: Fits, residual: Floats) -> None:
        """Goes on from a solution found elsewhere."""
        self._observe(fit, self._design.scan(residual[None])[0][0])

    def plan(self, lambdas: Floats, active: int) -> tuple[int, Flags]:
        """How many of the next lambdas to solve before checking them, and the columns that they may need."""
        if self._objective.problem.matrix.far:
            return self._plan_far(lambdas[:FAR_LANES], active)
        design, arrival, lanes = self._design, self._arrival, self._design.lanes
        most = max(BUFFER[1], WORTHWHILE * design.p)
        room = min(max(len(design.rows) * self._objective.width // 16, BUFFER[0]), most)
        count = min(len(lambdas), LONGEST_BATCH, max(room // design.p // lanes, 1) * lanes)

        def excess() -> float:
            """The cost of carrying the idle columns of `count` lambdas, over that of a further batch."""
            idle = np.count_nonzero(arrival >= lambdas[count - 1]) - active
            scans = 2 if count > lanes else count / 8
            return idle * count / (STEERING / design.n + scans * design.scan_cost())

        while count > lanes and excess() > 1:
            count = max(count * 3 // (4 * lanes), 1) * lanes
        # Fewer lambdas leave part of each scan unused. Blocks pay too much for each batch to gain by that.
        while 1 < count <= lanes and excess() > (12 if self._objective.structure else 3):
            count //= 2
        return count, (arrival >= lambdas[count - 1]) & self._objective.penalized

    def verify(self, fits: Fits, residuals: Floats, held: Flags) -> int:
        """How many of the solutions, from the first on, leave every column outside the working set at zero.

        The others' violators are in the next plan.
        """
        scores, blur = self._scan(fits.lambdas, residuals)
        doubtful, good = self._doubtful(fits, scores, blur, residuals), len(residuals)
        violators = doubtful > held
        rounds = [violators.nonzero()[0]]
        if self._objective.structure:
            # Under overlapping sets, zeros in the working set have a say in whether other columns enter.
            doubtful[fits.columns[fits.coef.all(axis=0)]] = False
            rounds.append((doubtful & held).nonzero()[0])
        for suspects in rounds:
            if len(suspects) and violators.any() and blur[suspects].any():
                scores[:, suspects], blur[suspects] = self._design.scores(suspects, residuals), 0
                violators &= self._doubtful(fits, scores, blur, residuals)
        if violators.any():
            for good in range(len(residuals)):
                one = slice(good, good + 1)
                if violators[self._doubtful(fits.row(good), scores[one], blur, residuals[one])].any():
                    break
        for t in range(max(good - 2, 0), good):
            self._observe(fits.row(t), scores[t])
        self._arrival[violators] = np.inf
        return good

    def _scan(self, lambdas: Floats, residuals: Floats) -> tuple[Floats, Floats]:
        if self._objective.problem.matrix.far:  # any doubt would cost another pass
            return self._design.scan(residuals)
        return scan_batch(self._design, self._objective.shares, residuals, BEARABLE * self._bar * lambdas)

    def _plan_far(self, lambdas: Floats, active: int) -> tuple[int, Flags]:
        """A batch that fails costs no more passes than a short one, so it bets on the likeliest columns."""
        arrival, penalized = self._arrival, self._objective.penalized
        likely = arrival[(arrival >= lambdas[-1]) & penalized]
        surplus = len(likely) - active - max(active, FAR_SPARE)
        least = min(np.partition(likely, surplus)[surplus], lambdas[0]) if surplus > 0 else lambdas[-1]
        return len(lambdas), (arrival >= least) & penalized

    def _observe(self, fit: Fits, scores: Floats) -> None:
        if (lam := fit.lambdas[0]) < self._lam:
            self._arrival, self._level = self._level, self._levels(fit, scores)
            forecast(self._lam, lam, self._level, self._arrival)
            self._lam = lam

    def _levels(self, fit: Fits, scores: Floats) -> Floats:
        levels = np.empty(self._design.p)
        self._gate.levels(fit, scores, levels)
        return levels

    def _doubtful(self, fits: Fits, scores: Floats, blur: Floats, residuals: Floats) -> Flags:
        doubtful = np.zeros(self._design.p, bool)
        self._gate.doubt(fits, scores, blur, np.sqrt(np.vecdot(residuals, residuals)), doubtful)
        return doubtful & self._objective.penalized


@kernel
def forecast(earlier_lam: float, lam: float, level: Floats, earlier: Floats) -> None:
    """Replaces each earlier level by the column's arrival, the lambda at which it may well enter."""
    per_step, per_lam = 1 / (earlier_lam - lam), 1 / lam if lam > 0 else 0.0
    for j in range(len(level)):
        pace = 1 + (level[j] - earlier[j]) * per_step + MARGIN * level[j] * per_lam
        earlier[j] = max(lam - (lam - level[j]) / max(pace, 0.5), 0.0)
