"""The surface on which a fit stays when its data change a little, and the objective's curvature there."""

from typing import Any, NamedTuple

import numpy as np
import scipy

from shrinkpath.arrays import Floats, Ints
from shrinkpath.problem import Problem
from shrinkpath.sensitivity.bends import fill_bends
from shrinkpath.sensitivity.frame import Coordinates, Frame, require_room
from shrinkpath.solver import Solution
from shrinkpath.solver.objective import Objective
from shrinkpath.threads import Threads

TIE = 1e-12


class Manifold(NamedTuple):
    """The coordinates that can move, and the penalty's Hessian: a vector, if it is diagonal in them.

    Otherwise they move only along the columns of the sparse `basis`, in which the Hessian is a matrix.
    """

    coordinates: Ints
    hessian: Floats
    basis: Any = None


class Loss(NamedTuple):
    """At one fit: the negative gradient (outputs, n), and each row's Hessian (outputs, outputs, n)."""

    residual: Floats
    blocks: Floats
    table: Floats


class Manifolds:
    """Those of a settled problem's solutions, whose linear predictors `etas` are (lambdas, outputs, n)."""

    def __init__(self, problem: Problem, solution: Solution, etas: Floats, threads: Threads) -> None:
        self.objective = objective = Objective(problem, threads)
        self.coordinates, self.lambdas, self.etas = Coordinates(objective), solution.lambdas, etas
        design, lead, (support, values) = objective.design, objective.design.outputs, solution.terms()
        used = np.add.outer(objective.width * np.arange(lead), support).ravel()
        selects = problem.penalty.threshold > 0 and self.lambdas.all()
        columns = np.union1d(used, objective.free if selects else objective.usable())
        self._candidates = np.append(np.arange(lead), lead + columns)
        self._penalized = np.append(np.zeros(lead, bool), objective.penalized[columns])
        self._usable = self._penalized | np.isin(self._candidates - lead, objective.free)
        self._usable[:lead] = objective.has_intercept
        self._terms, self._unit, _ = objective.over(columns)
        self._coef = np.zeros((len(solution), len(self._candidates)))
        flat = np.atleast_3d(values).swapaxes(1, 2).reshape(len(solution), len(used))
        self._coef[:, lead + columns.searchsorted(used)] = flat * design.scale[used]

    def __len__(self) -> int:
        return len(self.lambdas)

    def moving(self, k: int) -> Ints:
        """The coordinates that are neither at a kink nor on a bound."""
        return self._candidates[self._places(k)]

    def count_moving(self, k: int) -> tuple[int, int]:
        """How many of those are penalized, and how many are free."""
        penalized = self._penalized[self._places(k)]
        return int(penalized.sum()), int((~penalized).sum())

    def at(self, k: int) -> Manifold:
        places = self._places(k)
        if self.objective.structure and self.lambdas[k] and self._penalized[places].any():
            return self._structured(k, places)
        bends = np.empty(len(places))
        fill_bends(self._terms, self.lambdas[k], places, self._coef[k], bends)
        return Manifold(self._candidates[places], bends)

    def loss(self, k: int) -> Loss:
        family, eta, table = self.objective.family, self.etas[k], self.objective.table.copy()
        residual, curvature = np.empty((2, eta.size))
        family.loss(table, eta.flatten(), residual, curvature)
        curvature = family.true_curvature(self.objective.shares, curvature)
        blocks = np.eye(len(eta))[..., None] * curvature.reshape(eta.shape)
        if family.couples_outputs:
            blocks[:] = np.eye(len(eta))[..., None]
            for block in blocks:
                type(family).hessian(table, block.ravel())
        return Loss(residual.reshape(eta.shape), blocks, table)

    def gram(self, k: int, frame: Frame) -> Floats:
        """The loss's Hessian in the columns of a frame."""
        family, loss = self.objective.family, self.loss(k)
        if family.independent_rows:
            return frame.gram(loss.blocks)
        return frame.tied_gram(lambda vector: type(family).hessian(loss.table, vector))

    def _places(self, k: int) -> Ints:
        coef, terms = self._coef[k], self._terms
        stuck = self._penalized & (coef == 0) & (self.lambdas[k] * self.objective.penalty.threshold > 0)
        places = np.flatnonzero(self._usable & ~stuck & (terms.lower < coef) & (coef < terms.upper))
        return places[self.coordinates.output_of(self._candidates[places]).argsort(kind="stable")]

    def _structured(self, k: int, places: Ints) -> Manifold:
        objective, penalized = self.objective, self._penalized[places]
        assert objective.structure
        require_room(len(places))
        normed, free = np.flatnonzero(penalized), np.flatnonzero(~penalized)
        blocks = objective.structure.blocks(self._candidates[places[normed]] - objective.design.outputs)
        normed = normed[blocks.order]
        unit = self._unit[places[normed]]
        b = _retied(self._coef[k, places[normed]] / unit)
        direction, bend = blocks.manifold(b)

        def along(amounts: Floats) -> Any:
            kept = np.flatnonzero(direction >= 0)
            return scipy.sparse.csr_array((amounts[kept], (kept, direction[kept])), (len(b), len(bend)))

        if blocks.quadratic is not None:
            bend = bend + (along(np.sign(b)).T @ blocks.quadratic @ along(np.sign(b))).toarray()
        basis = scipy.sparse.block_diag([along(np.sign(b) * unit), scipy.sparse.eye_array(len(free))], "csr")
        hessian = np.pad(self.lambdas[k] * bend, (0, len(free)))
        return Manifold(self._candidates[places], hessian, basis[np.append(normed, free).argsort()])


def _retied(b: Floats) -> Floats:
    """Sizes that an inf norm made equal, and that changes of units have since rounded apart, equal again."""
    sizes = np.sort(abs(b))
    distinct = sizes[np.diff(sizes, prepend=0) > TIE * sizes]
    return np.sign(b) * distinct[distinct.searchsorted(abs(b), "right") - 1]
