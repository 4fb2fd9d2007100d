"""Sums over ranges of a sequence, as one shared network of additions.

The usual difference of two running totals loses every digit once the terms differ by e^37, as risks in a
nearly saturated Cox model do. The network never subtracts, and has a few additions for each term and range.
"""

import numpy as np

from shrinkpath.arrays import Ints

NOTHING = 0  # the node of an empty range
BLOCK = 16


class Additions:
    """Nodes 1 to `terms` are the terms. Each later node is the sum of two earlier ones, `left` and `right`.

    Range i holds the terms from `first[i]` to before `stop[i]`, counting from 0. Its sum is node `sums[i]`.
    """

    def __init__(self, terms: int, first: Ints, stop: Ints) -> None:
        self._joins, self.size = [np.zeros((2, terms + 1), np.int64)], terms + 1
        leaves = np.arange(1, terms + 1)
        if _lengths(terms, first, stop).sum() <= 2 * (terms + len(first)):
            self.sums = self._forward(leaves, first, stop)
        else:
            self.sums = self._by_blocks(leaves, first, stop)
        self.left, self.right = np.hstack(self._joins)

    def _by_blocks(self, leaves: Ints, first: Ints, stop: Ints) -> Ints:
        """A range is two ragged ends, and the whole blocks on either side of its roundest block number."""
        low = np.minimum(-(-first // BLOCK) * BLOCK, stop)
        high = np.maximum(stop // BLOCK * BLOCK, low)
        starts = np.arange(len(leaves) // BLOCK) * BLOCK
        blocks, a, b = self._forward(leaves, starts, starts + BLOCK), low // BLOCK, high // BLOCK
        digits = np.maximum(np.frexp(a ^ b)[1] - 1, 0)
        pivot = b >> digits << digits
        middle = self._join(self._backward(blocks, a, pivot), self._forward(blocks, pivot, b))
        ends = self._join(self._backward(leaves, first, low), self._forward(leaves, high, stop))
        return self._join(middle, ends)

    def _forward(self, nodes: Ints, first: Ints, stop: Ints) -> Ints:
        """Ranges that begin together share one running total."""
        lengths = _lengths(len(nodes), first, stop)
        begins = lengths.cumsum() - lengths
        anchor = np.repeat(np.arange(len(lengths)), lengths)
        steps = np.arange(len(anchor)) - begins[anchor]
        terms, later = nodes[anchor + steps], steps > 0
        totals = np.append(np.where(later, self.size + later.cumsum() - 1, terms), NOTHING)
        self._add(totals[np.flatnonzero(later) - 1], terms[later])
        return totals[np.where(stop > first, begins[first] + stop - first - 1, -1)]

    def _backward(self, nodes: Ints, first: Ints, stop: Ints) -> Ints:
        return self._forward(nodes[::-1], len(nodes) - stop, len(nodes) - first)

    def _join(self, left: Ints, right: Ints) -> Ints:
        both = (left != NOTHING) & (right != NOTHING)
        sums = np.where(both, self.size + both.cumsum() - 1, left + right)
        self._add(left[both], right[both])
        return sums

    def _add(self, left: Ints, right: Ints) -> None:
        self._joins.append(np.array([left, right]))
        self.size += len(left)


def _lengths(terms: int, first: Ints, stop: Ints) -> Ints:
    """Of the longest range from each place."""
    lengths = np.zeros(terms + 1, np.int64)
    np.maximum.at(lengths, first, stop - first)
    return lengths
