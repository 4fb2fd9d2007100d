"""Some columns of the design, Z, and the few products that are needed of them."""

from collections.abc import Callable, Iterator
from functools import reduce
from itertools import pairwise
from operator import iadd
from typing import Any

import numpy as np
import scipy

from shrinkpath.arrays import Floats, Ints
from shrinkpath.designs.latent import Latent
from shrinkpath.designs.sparse import SparseDesign
from shrinkpath.designs.stacked import Stacked
from shrinkpath.errors import InputError
from shrinkpath.solver.objective import Objective
from shrinkpath.threads import slices

STRIP = 2**22  # entries that are read at a time
PANEL = 192  # rows of a triangle that are multiplied at a time
LARGEST_SIDE = 10_000

Tile = Any  # a dense or sparse array, with a row for each column of Z


class Frame:
    """Each output has columns of its own, on the same n rows. They are numbered output after output."""

    def __init__(self, n: int, widths: list[int], read: Callable[[slice], list[Tile]]) -> None:
        self.n, self.width = n, sum(widths)
        self.spans = [slice(*ends) for ends in pairwise(np.cumsum([0, *widths]))]
        require_room(self.width)
        self._read, self._strips = read, slices(n, STRIP // max(self.width, 1))
        self._only = read(self._strips[0]) if len(self._strips) == 1 else None

    def __iter__(self) -> Iterator[tuple[slice, list[Tile]]]:
        return ((rows, self._only or self._read(rows)) for rows in self._strips)

    def scores(self, vectors: Floats) -> Floats:
        """vectors @ Z, for vectors of shape (count, outputs, n)."""
        return sum(
            np.hstack([vectors[:, k, rows] @ tile.T for k, tile in enumerate(tiles)]) for rows, tiles in self
        )  # type: ignore[return-value]

    def gram(self, blocks: Floats) -> Floats:
        """Z.T @ W @ Z, where W has the block `blocks[:, :, i]` for row i."""
        gram = np.zeros((self.width, self.width))
        for rows, tiles in self:
            for a, (span, tile) in enumerate(zip(self.spans, tiles, strict=True)):
                rooted = tile * np.sqrt(blocks[a, a, rows].clip(0))
                gram[span, span] += dense(rooted @ rooted.T)
                for b in np.flatnonzero(blocks[a, :a].any(axis=1)):
                    cross = dense((tile * blocks[a, b, rows]) @ tiles[b].T)
                    gram[span, self.spans[b]] += cross
                    gram[self.spans[b], span] += cross.T
        return gram

    def tied_gram(self, hessian: Callable[[Floats], None]) -> Floats:
        """The same for one output, and a W that ties rows together and multiplies a vector in place."""
        gram = np.empty((self.width, self.width))
        for part in slices(self.width, STRIP // self.n):
            columns = np.empty((part.stop - part.start, self.n))
            for rows, (tile,) in self:
                columns[:, rows] = dense(tile[part])
            for column in columns:
                hessian(column)
            gram[part] = self.scores(columns[:, None])
        return gram

    def images(self, directions: Floats) -> Iterator[tuple[slice, list[Floats]]]:
        """directions @ Z.T, for each strip of rows and each output."""
        panels = [
            [(part, _reach(directions[part, span])) for part in slices(len(directions), PANEL)]
            for span in self.spans
        ]
        for rows, tiles in self:
            images = [np.empty((len(directions), rows.stop - rows.start)) for _ in tiles]
            for image, tile, span, own in zip(images, tiles, self.spans, panels, strict=True):
                for part, reach in own:
                    image[part] = directions[part, span][:, :reach] @ tile[:reach]
            yield rows, images


class Coordinates:
    """Frames of an objective's coordinates: an intercept for each output, then the design's columns.

    Tasks have their own rows, so together they make one output here.
    """

    def __init__(self, objective: Objective) -> None:
        problem, design = objective.problem, objective.design
        self._objective, self._lead, self._design = objective, design.outputs, design
        self._plain = problem.tasks is not None or not isinstance(design, Latent | Stacked)
        if not self._plain:
            self._design = problem.matrix.view(
                problem.weights, problem.centred, design.threads, scanned=False
            )
        self.n = self._design.n
        self.outputs = design.n // self.n

    def output_of(self, coordinates: Ints) -> Ints:
        columns = coordinates - self._lead
        return np.where(columns < 0, coordinates, columns // self._objective.width) % self.outputs

    def frame(self, coordinates: Ints) -> Frame:
        """They are sorted by output, and each output's intercept comes first."""
        output = self.output_of(coordinates)
        parts = [coordinates[output == k] for k in range(self.outputs)]
        readers = [self._reader(part) for part in parts]
        return Frame(self.n, list(map(len, parts)), lambda rows: [read(rows) for read in readers])

    def narrowed(self, coordinates: Ints, bends: Floats) -> tuple[Frame, Floats]:
        """A frame and a diagonal Hessian that give the same fits, with at most n bent columns an output.

        Such columns matter only through Z @ diag(1 / bends) @ Z.T, so any root of that can replace them.
        """
        require_room(self.n * self.outputs)
        output, tiles, new = self.output_of(coordinates), [], []
        for k in range(self.outputs):
            bent, others = (output == k) & (bends > 0), (output == k) & (bends <= 0)
            root = _root(self._inner_products(coordinates[bent], bends[bent] ** -0.5))
            tiles.append(np.vstack([dense(self._reader(coordinates[others])(slice(None))), root]))
            new += [bends[others], np.ones(len(root))]
        frame = Frame(self.n, list(map(len, tiles)), lambda rows: [tile[:, rows] for tile in tiles])
        return frame, np.concatenate(new)

    def _inner_products(self, coordinates: Ints, scales: Floats) -> Floats:
        def square(part: slice) -> Floats:
            tile = self._reader(coordinates[part])(slice(None)) * scales[part, None]
            return dense(tile.T @ tile)

        parts = slices(len(coordinates), max(STRIP // 4 // self.n, self.n))
        return reduce(iadd, map(square, parts), np.zeros((self.n, self.n)))

    def _reader(self, coordinates: Ints) -> Callable[[slice], Tile]:
        design, is_column = self._design, coordinates >= self._lead
        columns = coordinates[is_column] - self._lead
        columns = columns if self._plain else self._objective.in_x(columns)
        task = np.arange(design.outputs).repeat(np.diff(design.edges))
        ones = 1.0 * (task == coordinates[~is_column, None] % design.outputs)
        if not isinstance(design, SparseDesign):
            return lambda rows: (
                np.vstack([ones[:, rows], design.tile(columns, rows)])
                if len(ones)
                else design.tile(columns, rows)
            )
        # Where columns are centred the fit absorbs any shift of them, so sparse ones can stay as stored.
        values, places, pointers, *_ = design.block(columns)
        end, shape = pointers[-1], (1 + len(columns), self.n)
        stored = scipy.sparse.csr_array((values[:end], places[:end], pointers), shape)[1:]
        whole = scipy.sparse.vstack([scipy.sparse.csr_array(ones), stored], format="csc")
        return lambda rows: whole[:, rows].tocsr()


def dense(tile: Tile) -> Floats:
    return tile if isinstance(tile, np.ndarray) else tile.toarray()


def require_room(side: int) -> None:
    if side > LARGEST_SIDE:
        raise InputError(
            f"The leverages need a {side:,} x {side:,} matrix, and the limit is {LARGEST_SIDE:,}. "
            "Use larger lambdas or max_features, or choose by sh.cross_validate."
        )


def _reach(panel: Floats) -> int:
    """Where its last non-zero column ends. Skipping the rest halves the work for a triangle."""
    return int(np.flatnonzero(panel.any(axis=0)).max(initial=-1)) + 1


def _root(square: Floats) -> Floats:
    """An R with R.T @ R = square, and as many rows as that has rank."""
    upper, order, rank, _ = scipy.linalg.lapack.dpstrf(square.T, overwrite_a=True)
    return np.triu(upper[:rank])[:, order.argsort()]
