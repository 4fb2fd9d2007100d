"""Runs the model solvers that work on blocks: sweeps first, and Newton steps once those have cost as much."""

from collections import Counter

import numpy as np

from shrinkpath.solver.block_descent import CAUTION, LAST_LAM, BlockDescent, block_descent
from shrinkpath.solver.blockwise import Blockwise, blockwise, singly
from shrinkpath.solver.curvature import Curvature
from shrinkpath.solver.newton import follow_compiled
from shrinkpath.solver.objective import Objective
from shrinkpath.solver.point import Trail, shortfalls
from shrinkpath.solver.semismooth import SemismoothNewton
from shrinkpath.solver.sweeper import sweeper
from shrinkpath.solver.working_set import WorkingSet

LARGEST_MODEL = 4000  # 128 MB, and as much again to solve it
MOST_SWEEPS = 20_000
SPARSE_SWEEPS = 300
CLOSING_SWEEPS = 6
CLOSING_CAUTION = 8  # rounding can drive a stalled descent's so high that its witness has no digits left
MOST_NEWTON_STEPS = 40


class ByBlocks:
    """Unless it is `final`, it gives up on a separable penalty at a lambda that takes too many sweeps."""

    def __init__(self, objective: Objective, working: WorkingSet, final: bool = True) -> None:
        self._objective, self._working, self.final = objective, working, final
        self._loss = objective.family.loss_pointer()
        self._intercepts = objective.design.outputs * objective.has_intercept

    def reset(self) -> None:
        """It keeps nothing from one batch to the next."""

    def follow(self, trail: Trail, first: int) -> int:
        """Under a separable penalty."""
        working, patience = self._working, MOST_SWEEPS if self.final else SPARSE_SWEEPS
        descent = self._descent(
            singly(working.terms, self._objective.jumps_at, self._intercepts), patience, self.final
        )
        return follow_compiled(
            self._loss, None, working.block, working.terms, descent, working.point, trail, first
        )

    def structured(self, trail: Trail, curvature: Curvature) -> int:
        objective, working = self._objective, self._working
        assert objective.structure is not None
        block, point, penalized = working.block, working.point, objective.penalized[working.columns]
        blocks, own = objective.structure.blocks(working.columns[penalized]), np.arange(self._intercepts)
        normed, free = (objective.design.outputs + np.flatnonzero(flags) for flags in (penalized, ~penalized))
        places = np.concatenate([normed[blocks.order], own, free])
        terms = blockwise(blocks.norm, blocks.starts, blocks.quadratic, places, point.unit, len(normed) + own)
        final = len(places) > LARGEST_MODEL
        descent = self._descent(terms, MOST_SWEEPS if final else self._break_even(len(places)), final)
        newton, attempts = SemismoothNewton(blocks, curvature, objective.family.quadratic), Counter[int]()
        done = follow_compiled(self._loss, None, block, terms, descent, point, trail, 0)
        if len(short := shortfalls(trail, done)):  # the sweeps stood still before their patience ran out
            working.return_to(trail, done := short[0])
        while done < len(trail.lambdas):  # a few sweeps after each step leave the certificate's witness
            newton.improve(self._loss, objective.family.hessian_pointer(), block, terms, point)
            attempts[done] += 1
            descent.tally[[LAST_LAM, CAUTION]] = np.nan, min(descent.tally[CAUTION], CLOSING_CAUTION)
            descent = descent._replace(patience=CLOSING_SWEEPS, final=attempts[done] >= MOST_NEWTON_STEPS)
            stop = done + 1 if descent.final else None
            part = trail._replace(lambdas=trail.lambdas[:stop])
            done = follow_compiled(self._loss, None, block, terms, descent, point, part, done)
        return done

    def _descent(self, blocks: Blockwise, patience: int, final: bool) -> BlockDescent:
        design = self._objective.design
        rough = design.rough(self._working.block)
        sweeps = sweeper(rough, blocks, design.n, self._objective.penalty.threshold > 0)
        return block_descent(blocks, sweeps, design.n, patience, final)

    def _break_even(self, size: int) -> int:
        """How many sweeps take the time of the Newton steps for one lambda. Times are in nanoseconds."""
        design, quadratic = self._objective.design, self._objective.family.quadratic
        rows = design.n / design.outputs
        sweep = size * (40 + rows / 3) + 20 * design.n
        steps = 1 if quadratic else 3
        newton = 1e6 + size**2 * (100 + size / 15) + size**2 * rows / (40 if quadratic else 15)
        return int(min(steps * newton / sweep, MOST_SWEEPS)) + 20
