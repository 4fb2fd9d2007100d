"""A design whose working set is a dense copy, whatever form its columns are stored in."""

from abc import abstractmethod

import numpy as np

from shrinkpath.arrays import Floats, Ints
from shrinkpath.designs.base import Block, Design
from shrinkpath.designs.dense_block import DenseBlock, Shelf
from shrinkpath.threads import Threads

TASK = 2**19  # entries that a thread copies at a time


class GatheredDesign(Design):
    def __init__(self, weights: Floats, centre: Floats, scale: Floats, threads: Threads) -> None:
        super().__init__(np.flatnonzero(weights), centre, scale, threads)
        self._shelf, self._tile_width = Shelf(self.n, threads.board), max(TASK // self.n, 4)

    @abstractmethod
    def gather(self, columns: Ints, rows: slice, out: Floats, slots: Ints) -> None:
        """out[slots[a]] = X[rows, columns[a]]"""

    def tile(self, columns: Ints, rows: slice = slice(None)) -> Floats:
        out = np.empty((len(columns), len(self.rows[rows])))
        if out.size:
            self.gather(columns, rows, out, np.arange(len(columns)))
        return out

    def scores(self, columns: Ints, residuals: Floats) -> Floats:
        out = np.empty((len(residuals), len(columns)))

        def score(part: slice) -> None:
            out[:, part] = residuals @ self.tile(columns[part]).T

        self.threads.cover(score, len(columns), self._tile_width)
        return out

    def block(self, columns: Ints) -> DenseBlock:
        new, block = self._shelf.arrange(columns)
        self.threads.cover(
            lambda part: self.gather(columns[new[part]], slice(None), block.values, new[part] + 1),
            len(new),
            max(TASK // self.n, 4),
        )
        return block

    def rough(self, block: Block) -> DenseBlock:
        return self._shelf.rough()
