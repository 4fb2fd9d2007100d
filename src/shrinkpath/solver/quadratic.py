"""The loss's quadratic model around a point, and two ways down it that need no factorization."""

import math
from typing import NamedTuple

from shrinkpath.arrays import EPSILON, Floats, Ints
from shrinkpath.designs.base import Block
from shrinkpath.jit import record
from shrinkpath.penalties.base import Terms
from shrinkpath.solver.point import LAM, Point

MAX_CONJUGATE = 100


@record
class Quadratic(NamedTuple):
    """The model around `point.origin`. With d the step, curvature * (X @ d) = image + level * curvature."""

    image: Floats
    sums: Floats  # level, sum(image), sum(curvature)
    mass: Floats  # sum(curvature * stored), by column of the block
    diagonal: Floats
    damping: float  # a further curvature on every coefficient
    least_curvature: float  # that a prox is taken with
    scratch: Floats  # nine rows, by column of the block
    trial_image: Floats

    def measure(self, block: Block, point: Point, columns: Ints) -> None:
        """Fills in `mass` and `diagonal` where they are still 0."""
        for j in columns:
            if self.diagonal[j] != 0:
                continue
            shift = block.shift(j)
            self.mass[j], square = block.stored_moments(j, point.curvature)
            rest = shift * (2 * self.mass[j] + shift * self.sums[2])
            self.diagonal[j] = max(square + rest, 1e-14 * square)

    def predicted_score(self, block: Block, point: Point, j: int) -> float:
        level, total, weight = self.sums[0], self.sums[1], self.sums[2]
        stored = block.stored_dot(j, self.image) + level * self.mass[j]
        damped = self.damping * (point.coef[j] - point.origin[j])
        return point.score[j] - damped - stored - block.shift(j) * (total + level * weight)

    def place(self, block: Block, point: Point, j: int, value: float) -> None:
        move = value - point.coef[j]
        if move != 0:
            point.coef[j] = value
            block.stored_add(j, move, point.curvature, self.image)
            self.sums[0] += move * block.shift(j)
            self.sums[1] += move * self.mass[j]

    def jump(self, block: Block, terms: Terms, point: Point, columns: Ints) -> None:
        """Moves interior coefficients to their forecasts, but not across a kink or a bound."""
        for j in columns:
            if terms.interior(j, point.coef[j]):
                _, low, high = terms.piece(j, point.state[LAM], point.coef[j], 0.0)
                self.place(block, point, j, min(max(point.guess_coef[j], low), high))

    def sweep(self, block: Block, terms: Terms, point: Point, columns: Ints) -> float:
        """Returns the worst breach that it met, as a multiple of its allowance."""
        lam, worst = point.state[LAM], 0.0
        for j in columns:
            coef, score = point.coef[j], self.predicted_score(block, point, j)
            curvature = max(self.diagonal[j] + self.damping, self.least_curvature)
            breach = terms.breach(j, lam, coef, score) / point.allowance[j]
            if breach > (0.1 if coef != 0 else 0.3):
                self.place(block, point, j, terms.prox(j, lam, coef, score + curvature * coef, curvature))
                worst = max(worst, breach)
        return worst

    def polish(self, block: Block, terms: Terms, point: Point, watched: Ints, goal: float) -> int:
        """Minimizes over the interior coefficients, and steps as far toward that as helps. Counts passes."""
        lam, count, rows = point.state[LAM], 0, self.scratch
        score, slope, bend, move, step, trial = rows[0], rows[1], rows[2], rows[3], rows[4], rows[5]
        for j in watched:
            if terms.interior(j, point.coef[j]):
                score[count] = self.predicted_score(block, point, j)
                slope[count], bend[count] = (
                    terms.piece(j, lam, point.coef[j], 0.0)[0],
                    terms.bend(j, lam, point.coef[j]),
                )
                point.support[count], count = j, count + 1
        support, value = point.support[:count], terms.value(lam, point.coef)
        passes = self.conjugate(block, point, support, goal)
        for j in range(len(trial)):
            trial[j] = point.coef[j]
        for halvings in range(30):
            gain = cost = 0.0
            for a, j in enumerate(support):
                _, low, high = terms.piece(j, lam, point.coef[j], 0.0)
                trial[j] = min(max(point.coef[j] + move[a] / (1 << halvings), low), high)
                step[a] = trial[j] - point.coef[j]
                gain += step[a] * (score[a] - self.damping * step[a] / 2)
                cost += step[a] * (slope[a] + bend[a] * step[a] / 2)
            gain -= self.stretch(block, point, support, step) / 2
            # The first test is exact for short steps, where rounding blinds the second.
            if gain >= cost and terms.value(lam, trial) - gain <= value * (1 + 16 * EPSILON):
                for j in support:
                    self.place(block, point, j, trial[j])
                break
        return passes + 2

    def conjugate(self, block: Block, point: Point, support: Ints, goal: float) -> int:
        """Diagonally preconditioned conjugate gradients, on the rows of `scratch` that `polish` fills."""
        rows, count, size = self.scratch, len(support), math.inf
        bend, move, direction, rest, inverse, bent = rows[2], rows[3], rows[4], rows[6], rows[7], rows[8]
        for a, j in enumerate(support):
            move[a], direction[a], rest[a] = 0.0, 0.0, rows[0, a] - rows[1, a]
            inverse[a] = 1 / (self.diagonal[j] + self.damping + max(bend[a], 0.0))
        for passes in range(MAX_CONJUGATE):
            before, size, done = size, 0.0, True
            for a, j in enumerate(support):
                size += rest[a] ** 2 * inverse[a]
                done &= abs(rest[a]) <= goal * point.allowance[j]
            if done:
                return passes
            for a in range(count):
                direction[a] = rest[a] * inverse[a] + size / before * direction[a]
            curvature = self.stretch(block, point, support, direction)
            block.correlate(support, self.trial_image, bent)
            length = reach = 0.0
            for a, j in enumerate(support):
                bent[a] += (self.damping + bend[a]) * direction[a]
                curvature += (self.damping + bend[a]) * direction[a] ** 2
                length, reach = length + direction[a] ** 2, reach + point.coef[j] ** 2
            endless = curvature <= 1e-14 * size  # then go about as far as the coefficients are large
            share = math.sqrt(reach / length) if endless else size / curvature
            for a in range(count):
                move[a], rest[a] = move[a] + share * direction[a], rest[a] - share * bent[a]
            if endless:
                return passes + 1
        return MAX_CONJUGATE

    def stretch(self, block: Block, point: Point, support: Ints, step: Floats) -> float:
        """The loss's second derivative along a step. Leaves curvature * (X @ step) in `trial_image`."""
        image, total = self.trial_image, 0.0
        block.combine(support, step, image)
        for i in range(len(image)):
            total += point.curvature[i] * image[i] ** 2
            image[i] *= point.curvature[i]
        return total
