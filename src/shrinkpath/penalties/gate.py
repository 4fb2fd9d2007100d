"""The `Gate` of every penalty that a column enters when its score passes a multiple of lambda."""

from typing import NamedTuple

from shrinkpath.arrays import Flags, Floats
from shrinkpath.jit import record


@record
class LinearGate(NamedTuple):
    """A positive score is at level score * rise, a negative one at -score * fall."""

    rise: Floats
    fall: Floats

    def levels(self, scores: Floats, out: Floats) -> None:
        for j in range(len(scores)):
            out[j] = max(scores[j] * self.rise[j], -scores[j] * self.fall[j])

    def doubt(self, lambdas: Floats, scores: Floats, blur: Floats, norms: Floats, out: Flags) -> None:
        rise, fall = self
        for t in range(len(lambdas)):
            lam, row, norm = lambdas[t], scores[t], norms[t]
            for j in range(len(row)):
                high, low = row[j] + blur[j] * norm, row[j] - blur[j] * norm
                out[j] |= not ((high * rise[j] <= lam) & (-low * fall[j] <= lam))
