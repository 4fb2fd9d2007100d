"""What every structured penalty offers.

A `Structured` penalty is bound to the columns of X, which gives a `Structure`. That speaks of coordinates:
with `width` columns, coordinate k * width + j is the coefficient b of column j in output k. For the
coordinates of a working set it hands out `Blocks`, over which the penalty is a sum.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any, NamedTuple, Protocol

import numpy as np

from shrinkpath.arrays import Floats, Ints
from shrinkpath.penalties.base import Penalty, Separable
from shrinkpath.penalties.gate import Gate
from shrinkpath.penalties.structured.columns import Columns
from shrinkpath.penalties.structured.sets import Sets


class Norm(Protocol):
    """The kinked part of a penalty, as a `record`. Vectors hold the blocks one after another."""

    def value(self, lam: float, coef: Floats) -> float:
        """Its term of the objective."""

    def shrink(self, g: int, lam: float, curvature: float, pull: Floats, coef: Floats) -> float:
        """Sets block g of `coef` to the b that minimizes curvature * |b|^2 / 2 - pull @ b + lam * norm(b).

        Zeros are exact. The certificate takes pull - curvature * b as a
        subgradient at b, so an iterative prox returns a bound on that error, and an exact one 0.
        """


class Manifold(NamedTuple):
    """The directions along which a norm is smooth at b, and its Hessian in them at lambda 1.

    Entry a of b moves by sign(b[a]) along direction[a], or stays 0 where that is -1.
    """

    direction: Ints
    hessian: Floats


@dataclass(frozen=True)
class Blocks:
    """The penalty on some coordinates, all others being 0: norm(b) + b @ quadratic @ b / 2.

    b holds them in the given `order`, and block g is b[starts[g] : starts[g + 1]].
    """

    order: Ints
    starts: Ints
    norm: Norm
    manifold: Callable[[Floats], Manifold]
    quadratic: Any = None  # a symmetric SciPy sparse array


@dataclass(frozen=True, eq=False, kw_only=True)
class Structure(ABC):
    factor: Floats  # by column: 0 if free, infinite if left out, else about the size of its threshold
    source: Ints | None = None  # if columns are latent, the column of X that each adds to
    groups: Sets | None = None  # of these columns, for results to name
    notes: tuple[str, ...] = ()  # what the caller should know of how the penalty met X
    separable: Separable | None = None  # the same penalty given `factor`, if it has such a form

    @abstractmethod
    def gate(self) -> Gate: ...

    @abstractmethod
    def blocks(self, coordinates: Ints) -> Blocks:
        """For any penalized coordinates, in any order."""

    def sizes(self, coordinates: Ints, b: Floats) -> Floats:
        """The penalty at lambda 1 of each row of b."""
        if not len(coordinates):
            return np.zeros(len(b))
        blocks = self.blocks(coordinates)
        b = b.take(blocks.order, axis=1)
        smooth = 0 if blocks.quadratic is None else np.vecdot(b @ blocks.quadratic, b) / 2
        return np.array([blocks.norm.value(1.0, row) for row in b]) + smooth


@dataclass(frozen=True, eq=False, repr=False)
class Structured(Penalty):
    """Its fields are copies of the caller's, in forms that JSON holds."""

    __eq__, __hash__ = object.__eq__, object.__hash__

    @abstractmethod
    def bind(self, columns: Columns) -> Structure: ...

    @property
    def threshold(self) -> float:
        return getattr(self, "l1_ratio", 1.0)

    @property
    def pilot(self) -> Separable | None:
        """The penalty of a first fit, if this one depends on one."""
        return None

    def after_pilot(self, scores: Floats) -> "Structured":
        """The penalty that results from that fit's scores, given by coordinate."""
        return self

    def _weighing(self, noun: str, usual: str = "the root of its size") -> str:
        """The line of `formula` that explains d_g."""
        return f"\nd_g is the weight of {noun} g: {usual if vars(self)['weights'] is None else 'as given'}"

    def _keep(self, **values: Any) -> None:
        vars(self).update(values)

    def __repr__(self) -> str:
        """Only the options, since groups and edges can run to thousands of lines."""
        options = ((each.name, getattr(self, each.name)) for each in fields(self) if each.init)
        shown = (f"{name}={value}" for name, value in options if isinstance(value, float | str | bool))
        return f"{type(self).__name__}({', '.join(shown)})"
