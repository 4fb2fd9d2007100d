"""A few columns of any design as a plain array."""

import numpy as np

from shrinkpath.arrays import Floats, Ints
from shrinkpath.designs.base import Block, Design
from shrinkpath.jit import kernel


def read_columns(design: Design, columns: Ints) -> Floats:
    """Centred and scaled, a row per column."""
    out = np.empty((len(columns), design.n))
    expand_block(design.block(columns), out)
    return out


@kernel
def expand_block(block: Block, out: Floats) -> None:
    for a in range(len(out)):
        block.expand(a + 1, out[a])
