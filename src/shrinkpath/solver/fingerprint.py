"""A few numbers that change with X, by which a path knows that it still has its training data."""

from dataclasses import dataclass

import numpy as np

from shrinkpath.arrays import Floats
from shrinkpath.designs.base import Design
from shrinkpath.errors import InputError

ROUNDING = 1e-9


@dataclass(frozen=True)
class Fingerprint:
    """A hash of the columns' means and spreads, and a sum of their products with a fixed random vector.

    The products change when values trade places, which leaves a column's mean and spread as they were.
    """

    moments: int
    total: float
    norm: float

    @classmethod
    def of(cls, design: Design, products: Floats | None = None) -> "Fingerprint":
        """A caller who scans X anyway can take `probe` along at no cost, and give its `products`."""
        if products is None:
            products = design.scan(probe(design)[None])[0][0]
        total = float(products @ np.linspace(1, 2, design.p))
        moments = hash((design.centre.tobytes(), design.scale.tobytes()))
        return cls(moments, total, float(np.linalg.norm(products)))


def require_same(then: Fingerprint | None, now: Fingerprint | None) -> None:
    """A fold has no fingerprint."""
    if then and now and (then.moments != now.moments or abs(then.total - now.total) > ROUNDING * then.norm):
        raise InputError("X has changed since this path was fitted. Fit again.")


def probe(design: Design) -> Floats:
    return np.random.default_rng(0).uniform(-1, 1, design.n)
