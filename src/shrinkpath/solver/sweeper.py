"""One pass of prox steps over the blocks, under a diagonal model of the loss.

It reads X in single precision, which halves the memory traffic. That costs no accuracy, because only the
change since an exactly known anchor passes through it.
"""

import math
from typing import NamedTuple

import numpy as np

from shrinkpath.arrays import Array, Floats, Ints, aligned_rows
from shrinkpath.designs.base import Block
from shrinkpath.jit import record
from shrinkpath.solver.blockwise import Blockwise

POWER_STEPS = 4
LEVEL, SPREAD, STICKY = range(3)  # the units of MODEL and of CHANGE, and the gap at which a block leaves 0
MODEL, CHANGE, FIRST_CHANGE, IMAGE, ONES = range(5)
ANCHOR, PULL, STRIDE = range(3)
BOUND, ALLOWANCE = range(2)


@record
class Sweeper(NamedTuple):
    rough: Block
    scales: Floats  # LEVEL, SPREAD, STICKY
    by_row: Array  # the MODEL's curvature, the residual's CHANGE since the anchor, ...
    by_entry: Floats  # the score at the ANCHOR, ...
    by_block: Floats  # a BOUND on the model's curvature, 0 until it is needed, and the ALLOWANCE
    amounts: Array

    def remodel(self, curvature: Floats, caution: float) -> None:
        """A row's change in eta is recovered by dividing by its curvature, so none may be tiny."""
        model, mean = self.by_row[MODEL], 0.0
        for i in range(len(curvature)):
            mean += curvature[i] / len(curvature)
        for i in range(len(curvature)):
            model[i] = max(curvature[i] / mean, 1e-3)
        self.scales[LEVEL], self.by_block[BOUND] = caution * mean, 0.0

    def drift(self, curvature: Floats, caution: float) -> float:
        """How far the curvature has moved from the model, as a share of it."""
        model, level, total, moved = self.by_row[MODEL], self.scales[LEVEL] / caution, 0.0, 0.0
        for i in range(len(curvature)):
            total, moved = total + curvature[i], moved + abs(level * model[i] - curvature[i])
        return moved / total

    def sweep_blocks(
        self, blocks: Blockwise, lam: float, near: float, live: Ints, b: Floats, start: Floats
    ) -> tuple[float, int]:
        """Moves b on from `start`, and drops from `live` the blocks that are 0 even at the lambda `near`.

        Returns the worst breach that it met, as a multiple of its allowance, and how many blocks are left.
        """
        anchor, pull, stride = self.by_entry[ANCHOR], self.by_entry[PULL], self.by_entry[STRIDE]
        bounds, allowance, worst = self.by_block[BOUND], self.by_block[ALLOWANCE], 0.0
        model, change, amounts = self.by_row[MODEL], self.by_row[CHANGE], self.amounts
        level, spread, units = self.scales[LEVEL], self.scales[SPREAD], blocks.units
        per_lam, gain, count = 1 / lam if lam else 0.0, level / spread, 0
        sticky = self.scales[STICKY]
        for g in live:
            first, stop = np.uint64(blocks.starts[g]), np.uint64(blocks.starts[g + 1])
            places = blocks.places[first:stop]
            if bounds[g] == 0:
                bounds[g] = level * self.steepest_bend(places, units[first:stop])
            bend, zero, square = bounds[g] + lam * blocks.stiffness[g], True, 0.0
            self.rough.stored_dots(places, change, amounts[first:])
            for a in range(first, stop):
                pull[a] = anchor[a] + amounts[a] * spread * units[a] + bend * b[a]
            blocks.drag(first, stop, lam, b, pull)
            blocks.slack[g] = blocks.relax(g, lam, bend, pull, b) * per_lam
            for a in range(first, stop):
                zero, square = zero & (start[a] == 0), square + (b[a] - start[a]) ** 2
            gap, weight = bend * math.sqrt(square) / allowance[g], math.sqrt(bend)
            stays, worst = square == 0 or (zero and gap < sticky), max(worst, gap)
            if zero and square == 0:
                blocks.relax(g, near, bend, pull, b)
            dormant = zero and square == 0 and g < blocks.normed
            for a in range(first, stop):
                dormant &= b[a] == 0
                b[a] = start[a] if stays else b[a]
                blocks.witness[a], stride[a] = (pull[a] - bend * b[a]) * per_lam, weight * (b[a] - start[a])
                amounts[a] = (start[a] - b[a]) * units[a] * gain
            if not stays:
                self.rough.stored_adds(places, amounts[first:], model, change)
            live[count] = g
            count += not dormant
        return worst, count

    def steepest_bend(self, places: Ints, units: Floats) -> float:
        """The top eigenvalue of the model on a block, by the power method.

        A step descends unless this is under half the truth, and a sweep that does not is taken back.
        """
        rough, model, image, size = self.rough, self.by_row[MODEL], self.by_row[IMAGE], len(places)
        bend, largest = 0.0, 0.0
        if size == 1 or rough.output_of(places[-1]) == size - 1:  # one column of X
            for a in range(size):
                bend = max(bend, rough.stored_moments(places[a], model)[1] * units[a] ** 2)
            return bend
        for a in range(size):
            largest = max(largest, units[a])
        amounts, applied, wanted = self.amounts, self.amounts[size:], self.amounts[2 * size :]
        for a in range(size):
            wanted[a], applied[a] = 1 + 0.6 * math.cos(a * a), 0.0  # no signs make these sum to 0
        for power in range(POWER_STEPS + 1):
            bend = 1e-300
            for a in range(size):
                bend += (wanted[a] * units[a] / largest) ** 2
            bend = math.sqrt(bend)
            scale = (power < POWER_STEPS) / bend  # the last round clears the image, for a sparse block's sake
            for a in range(size):
                wanted[a] *= scale * (units[a] / largest) ** 2
                amounts[a], applied[a] = wanted[a] - applied[a], wanted[a]
            rough.stored_adds(places, amounts, model, image)
            if scale:
                rough.stored_dots(places, image, wanted)
        return bend * largest**2

    def open_sweep(self, residual: Floats, anchor: Floats) -> None:
        change, first, scale = self.by_row[CHANGE], self.by_row[FIRST_CHANGE], 1 / self.scales[SPREAD]
        for i in range(len(residual)):
            change[i] = first[i] = (residual[i] - anchor[i]) * scale

    def close_sweep(self, eta: Floats) -> None:
        model, change, first = self.by_row[MODEL], self.by_row[CHANGE], self.by_row[FIRST_CHANGE]
        scale = self.scales[SPREAD] / self.scales[LEVEL]
        for i in range(len(eta)):
            eta[i] += (first[i] - change[i]) / model[i] * scale


def sweeper(rough: Block, blocks: Blockwise, n: int, kinked: bool) -> Sweeper:
    """Without a kink, a move from 0 that is too small to matter to the fit can still close a wide breach."""
    size, by_row = len(blocks.places), aligned_rows(5, n, np.float32)
    by_row[ONES] = 1
    by_entry, by_block = np.zeros((3, size)), np.zeros((2, len(blocks.starts) - 1))
    return Sweeper(
        rough, np.array([0, 0, 0.1 * kinked]), by_row, by_entry, by_block, np.empty(3 * size, np.float32)
    )
