"""What every kind of X offers.

A `Matrix` is the caller's storage, shared by all folds. A `Design` is one weighting of it, with columns
centred and scaled to unit spread. A `Block` is a column of ones for each output and a copy of a few of a
design's columns, which is all that the inner solvers see.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from types import MappingProxyType
from typing import NoReturn, Protocol

import numpy as np

from shrinkpath.arrays import EPSILON, Array, Floats, Ints
from shrinkpath.errors import InputError
from shrinkpath.jit import helper
from shrinkpath.naming import Levels, Naming
from shrinkpath.threads import Threads, slices

CROSS_ROWS = 48  # most columns on the left of `Block.cross`
FAR_LANES = 16  # the lambdas that one pass over a far matrix checks


class Block(Protocol):
    """Columns are numbered by their place in the block. Vectors hold the rows of positive weight."""

    def combine(self, columns: Ints, amounts: Floats, out: Floats) -> None:
        """out = X[:, columns] @ amounts"""

    def correlate(self, columns: Ints, vector: Floats, out: Floats) -> None:
        """out = X[:, columns].T @ vector"""

    def cross(self, left: Ints, right: Ints, weights: Floats, out: Floats) -> None:
        """out[a, b] = sum(weights * X[:, left[a]] * X[:, right[b]])"""

    def expand(self, column: int, out: Floats) -> None:
        """out = X[:, column]"""

    def output_of(self, column: int) -> int:
        """The output on whose rows a column lies, which is also the place of that output's intercept."""

    # Coordinate descent must not touch a sparse column's zeros, so it sees a column as stored + shift.
    # Without centring, the shift is 0.

    def shift(self, column: int) -> float: ...

    def stored_dot(self, column: int, vector: Floats) -> float: ...

    def stored_add(self, column: int, amount: float, weights: Floats, out: Floats) -> None:
        """out += amount * weights * stored"""

    def stored_dots(self, columns: Ints, vector: Array, out: Array) -> None:
        """`stored_dot` for each of the columns."""

    def stored_adds(self, columns: Ints, amounts: Array, weights: Array, out: Array) -> None:
        """`stored_add` for each of the columns."""

    def stored_moments(self, column: int, weights: Floats) -> tuple[float, float]:
        """sum(weights * stored) and sum(weights * stored**2)"""


class Matrix(ABC):
    shape: tuple[int, int]
    names: Sequence[str] | None
    levels: Levels = MappingProxyType({})  # known as X is read; from then on see `Problem.naming`
    free: Sequence[int] = ()  # columns that go unpenalized unless the caller says otherwise
    far = False  # on a disk or on other machines, where the number of passes is what counts

    @abstractmethod
    def view(self, weights: Floats, centred: bool, threads: Threads, scanned: bool = True) -> "Design":
        """`scanned` says whether the design will be scanned often enough to prepare for that."""

    def times(self, rows: Ints, columns: Ints, coef: Floats) -> Floats:
        """X[rows][:, columns] @ coef"""
        out = np.zeros((len(rows), coef.shape[1]))
        for strip in slices(len(rows), 2048):
            for part in slices(len(columns), 256):
                out[strip] += self.tile(rows[strip], columns[part]).T @ coef[part]
        return out

    @abstractmethod
    def first_non_finite(self) -> tuple[int, int] | None: ...

    @abstractmethod
    def tile(self, rows: Ints, columns: Ints) -> Floats:
        """A dense copy of X[rows][:, columns].T, for rising rows."""

    def bare(self) -> "Matrix":
        """The same storage, without anything computed from it."""
        return self

    def fill(self, weights: Floats, columns: Ints) -> Floats:
        """What a view under these weights takes a missing value for. NaN where none may be missing."""
        return np.full(len(columns), np.nan)

    def filled(self, columns: Ints, fill: Floats) -> "Matrix":
        """The same storage, where `times` and `tile` take these columns' missing values for `fill`."""
        return self

    @property
    def naming(self) -> Naming:
        return Naming(self.shape[1], self.names, dict(self.levels))

    def label(self, column: int) -> str:
        return f"column {column if self.names is None else repr(self.names[column])}"

    def require_finite(self) -> None:
        if place := self.first_non_finite():
            self.refuse_cell(*place)

    def refuse_cell(self, row: int, column: int) -> NoReturn:
        naming, missing = self.naming, np.isnan(self.tile(np.array([row]), np.array([column]))).all()
        where = f"at row {row}, column {naming.name(naming.origin[column])!r} (counting from 0)"
        if missing:
            raise InputError(
                f'X has NaN or a missing value {where}. Fit with impute="mean", or drop the row.'
            )
        raise InputError(f"X has an infinite value {where}. Correct it, or drop the row or the column.")

    def reject(self, column: int) -> NoReturn:
        """Explains why a column has no usable mean or spread."""
        self.require_finite()
        raise InputError(f"X: {self.label(column)} is too large or too small to square. Change its units.")


class Source(ABC):
    """An X of our own making, such as genotypes."""

    @abstractmethod
    def matrix(self, levels: Levels | None = None) -> Matrix:
        """Categorical columns are encoded by these `levels`, or else by their own."""


def centre_and_scale(matrix: Matrix, mean: Floats, variance: Floats, centred: bool) -> tuple[Floats, Floats]:
    """Each column's centre and spread. The spread is 0 where only rounding tells its values apart."""
    with np.errstate(over="ignore"):
        square = variance + mean**2
    unusable = ~np.isfinite(square) | ((square < 1e-280) & (mean != 0))
    if unusable.any():
        matrix.reject(int(unusable.argmax()))
    if not centred:
        return np.zeros_like(mean), np.sqrt(square)
    return mean, np.sqrt(variance) * (variance > (4 * EPSILON) ** 2 * square)


class Design(ABC):
    """Column j is (X[rows, j] - centre[j]) * gain[j]. Output k has entries edges[k] to edges[k + 1]."""

    sparse = False
    lanes: int  # how many residuals one pass over X serves

    def __init__(
        self, rows: Ints, centre: Floats, scale: Floats, threads: Threads, edges: Ints | None = None
    ) -> None:
        self.rows, self.edges = rows, np.array([0, len(rows)]) if edges is None else edges
        self.n, self.p, self.outputs = int(self.edges[-1]), len(centre), len(self.edges) - 1
        self.centre, self.scale = centre, scale
        self.gain = np.divide(1, scale, out=np.zeros_like(scale), where=scale > 0)
        self.threads = threads

    @abstractmethod
    def scores(self, columns: Ints, residuals: Floats) -> Floats:
        """residuals @ X[:, columns], a row per residual."""

    def scan(self, residuals: Floats) -> tuple[Floats, Floats]:
        """Estimates of the scores of all p columns, and for each column a proven bound on their error.

        The bound is per unit of a residual's Euclidean norm.
        """
        return self.scores(np.arange(self.p), residuals), np.zeros(self.p)

    def portions(self, residuals: Floats) -> Floats:
        """For each output, the most that its part of a residual has of that residual's norm."""
        squares = np.add.reduceat(residuals**2, self.edges[:-1], axis=1)
        return np.sqrt(squares / squares.sum(axis=1, keepdims=True).clip(1e-300)).max(axis=0)

    @abstractmethod
    def block(self, columns: Ints) -> Block:
        """Ones, then the given columns. Blocks handed out earlier become invalid."""

    def rough(self, block: Block) -> Block:
        """The last block in single precision, if that is faster to read."""
        return block

    @abstractmethod
    def tile(self, columns: Ints, rows: slice = slice(None)) -> Floats:
        """X[rows, columns].T as a new dense array."""

    @abstractmethod
    def scan_cost(self) -> float:
        """How many columns of a block one reads in the time that a scan takes."""


@helper
def dots_in_turn(block: Block, columns: Ints, vector: Array, out: Array) -> None:
    """`Block.stored_dots`, for blocks that gain nothing by taking columns together."""
    for a in range(len(columns)):
        out[a] = block.stored_dot(columns[a], vector)


@helper
def adds_in_turn(block: Block, columns: Ints, amounts: Array, weights: Array, out: Array) -> None:
    """The same for `Block.stored_adds`."""
    for a in range(len(columns)):
        if amounts[a]:
            block.stored_add(columns[a], amounts[a], weights, out)
