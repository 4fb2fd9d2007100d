"""Tasks with the same columns and their own rows, each centred and scaled apart."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from shrinkpath.arrays import Floats, Ints
from shrinkpath.designs.base import Design, Matrix
from shrinkpath.designs.dense_block import Shelf
from shrinkpath.designs.stacked_block import StackedBlock, stacked_block
from shrinkpath.threads import Threads


class TaskMatrix(Matrix):
    """The rows of all the parts, one after another."""

    def __init__(self, parts: Sequence[Matrix]) -> None:
        self.parts, self.names = parts, parts[0].names
        self.free, self.levels = parts[0].free, parts[0].levels
        self.edges = np.cumsum([0, *(part.shape[0] for part in parts)])
        self.shape = int(self.edges[-1]), parts[0].shape[1]
        self.far = any(part.far for part in parts)
        self.task = np.arange(len(parts)).repeat(np.diff(self.edges))

    def bare(self) -> "TaskMatrix":
        return TaskMatrix([part.bare() for part in self.parts])

    def view(self, weights: Floats, centred: bool, threads: Threads, scanned: bool = True) -> "TaskDesign":
        by_task = zip(self.parts, np.split(weights, self.edges[1:-1]), strict=True)
        parts = [part.view(own, centred, threads, scanned) for part, own in by_task]
        return TaskDesign(parts, np.flatnonzero(weights))

    def fill(self, weights: Floats, columns: Ints) -> Floats:
        """With a last axis for the tasks."""
        by_task = zip(self.parts, np.split(weights, self.edges[1:-1]), strict=True)
        return np.column_stack([part.fill(own, columns) for part, own in by_task])

    def filled(self, columns: Ints, fill: Floats) -> "TaskMatrix":
        return TaskMatrix([part.filled(columns, own) for part, own in zip(self.parts, fill.T, strict=True)])

    def times(self, rows: Ints, columns: Ints, coef: Floats) -> Floats:
        return np.vstack([part.times(own, columns, coef) for part, own in self._split(rows)])

    def tile(self, rows: Ints, columns: Ints) -> Floats:
        return np.hstack([part.tile(own, columns) for part, own in self._split(rows)])

    def first_non_finite(self) -> tuple[int, int] | None:
        places = zip((part.first_non_finite() for part in self.parts), self.edges, strict=False)
        return next(((int(edge) + place[0], place[1]) for place, edge in places if place), None)

    def _split(self, rows: Ints) -> list[tuple[Matrix, Ints]]:
        own = (rows[self.task[rows] == k] - edge for k, edge in enumerate(self.edges[:-1]))
        return [(part, some) for part, some in zip(self.parts, own, strict=True) if len(some)]


class TaskDesign(Design):
    """Column k * width + j is column j of task k on that task's rows. Its blocks are dense."""

    def __init__(self, parts: Sequence[Design], rows: Ints) -> None:
        centre, scale = np.hstack([(part.centre, part.scale) for part in parts])
        super().__init__(rows, centre, scale, parts[0].threads, np.cumsum([0, *(part.n for part in parts)]))
        self._parts, self._width, self.lanes = parts, parts[0].p, parts[0].lanes
        self._spans = [slice(*ends) for ends in pairwise(self.edges)]
        self._shelf = Shelf(max(part.n for part in parts), self.threads.board)

    def scores(self, columns: Ints, residuals: Floats) -> Floats:
        out = np.empty((len(residuals), len(columns)))
        for part, span, at, own in self._split(columns):
            out[:, at] = part.scores(own, residuals[:, span])
        return out

    def scan(self, residuals: Floats) -> tuple[Floats, Floats]:
        scans = (
            part.scan(residuals[:, span].copy()) for part, span in zip(self._parts, self._spans, strict=True)
        )
        scores, blurs = zip(*scans, strict=True)
        return np.hstack(scores), (self.portions(residuals)[:, None] * np.array(blurs)).ravel()

    def block(self, columns: Ints) -> StackedBlock:
        new, base = self._shelf.arrange(columns)
        base.values[new + 1] = 0
        for part, _, at, own in self._split(columns[new]):
            base.values[new[at] + 1, : part.n] = part.tile(own)
        return stacked_block(base, np.arange(len(columns)) + 1, columns // self._width, self.edges)

    def rough(self, block: Any) -> StackedBlock:
        return block._replace(base=self._shelf.rough())

    def tile(self, columns: Ints, rows: slice = slice(None)) -> Floats:
        out = np.zeros((len(columns), self.n))
        for part, span, at, own in self._split(columns):
            out[at, span] = part.tile(own)
        return out[:, rows]

    def scan_cost(self) -> float:
        return self._parts[0].scan_cost()

    def _split(self, columns: Ints) -> list[tuple[Design, slice, Ints, Ints]]:
        """For each task: its design and rows, and the places and own numbers of its columns among these."""
        task, own = np.divmod(columns, self._width)
        places = (np.flatnonzero(task == k) for k in range(self.outputs))
        return [(*each, own[each[-1]]) for each in zip(self._parts, self._spans, places, strict=True)]
