"""Runs the active set's Newton steps, and keeps its factor at the right size and precision."""

from shrinkpath.designs.base import CROSS_ROWS
from shrinkpath.penalties.elastic_net import NetTerms
from shrinkpath.solver.active_set import MOST_ROUGH_STEPS, REPEATS, ActiveSet, cover, empty_active_set, moved
from shrinkpath.solver.curvature import Curvature
from shrinkpath.solver.newton import follow_compiled
from shrinkpath.solver.objective import Objective
from shrinkpath.solver.point import Trail
from shrinkpath.solver.working_set import WorkingSet

FIRST_ROOM, LARGEST_FACTOR = 192, 6000  # at most 290 MB
ROUGH_FROM = 1e7  # multiplications in the active columns' products, from which single precision pays
ORDINARY = 1e10  # how far from 1 lambda and the curvature may then be


class ByFactor:
    """It gives up when it runs out of room, and at once under a penalty that is not piecewise quadratic."""

    def __init__(self, objective: Objective, working: WorkingSet, curvature: Curvature) -> None:
        self._objective, self._working, self._curvature = objective, working, curvature
        self._rough_fits = not objective.design.sparse
        self._model = self._empty(FIRST_ROOM)

    def follow(self, trail: Trail, first: int) -> int:
        terms = self._working.terms
        return self.follow_under(terms, trail, first) if isinstance(terms, NetTerms) else first

    def follow_under(self, terms: NetTerms, trail: Trail, first: int) -> int:
        family, working = self._objective.family, self._working
        model = self._model = self._readied(trail.lambdas[-1])
        calls = family.loss_pointer(), family.hessian_pointer()
        done = follow_compiled(*calls, working.block, terms, model, working.point, trail, first)
        if model.single and model.tally[REPEATS] > MOST_ROUGH_STEPS:
            self._rough_fits = False
            return self.follow_under(terms, trail, done)
        return done

    def reset(self) -> None:
        self._model.reset()

    def make_room(self, active: int) -> bool:
        """For more than so many columns, if a factor can have it."""
        held, size = len(self._model.active), len(self._working.point.coef)
        room = min(max(active, held) * 3 // 2 + CROSS_ROWS, size + FIRST_ROOM, LARGEST_FACTOR)
        if fits := active < LARGEST_FACTOR and room > held:
            self._model = moved(self._model, room, self._model.single)
        return fits

    def _empty(self, room: int) -> ActiveSet:
        objective = self._objective
        exact = objective.family.quadratic and objective.penalty.threshold == 1
        return empty_active_set(room, False, self._curvature, exact, objective.design.threads.board)

    def _readied(self, lam: float) -> ActiveSet:
        """In single precision once it is large, unless that has failed or is out of its range."""
        model, design, block, point = (
            self._model,
            self._objective.design,
            self._working.block,
            self._working.point,
        )
        rough = self._rough_fits and (model.single or model.factor.size[0] ** 2 * design.n > ROUGH_FROM)
        rough = rough and all(1 / ORDINARY < value < ORDINARY for value in (lam, point.curvature.sum()))
        if rough != model.single:
            model = moved(model, len(model.active), True) if rough else self._empty(len(model.active))
        return cover(model, design.rough(block) if rough else block, len(point.coef))
