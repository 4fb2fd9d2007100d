"""Kernels on genotype calls as a .bed file packs them: a row of bytes per variant, four calls a byte.

A call's two bits are its code. Codes 0, 2 and 3 mean two, one and no copies of the first allele.
"""

import numpy as np

from shrinkpath.arrays import Array, Floats, Ints
from shrinkpath.designs.simd import LANES, RUN, code_dots, popcount, spread_calls, word_at
from shrinkpath.designs.sketch import NARROW
from shrinkpath.jit import copy, helper, kernel

COPIES = np.array([2, np.nan, 1, 0])
MISSING = 1
STRIP = NARROW.rows // 2  # rows whose residuals stay in the nearest cache


def spread_places(samples: Ints) -> Ints:
    """Where `spread_calls` puts each sample."""
    run, within = np.divmod(samples, 4 * RUN)
    return run * 4 * RUN + within % 4 * RUN + within // 4


@kernel
def decode(packed: Array, variants: Ints, samples: Ints, meanings: Floats, out: Floats, slots: Ints) -> None:
    """out[slots[a], i] = meanings[a, the code of samples[i] at variants[a]]"""
    for a in range(len(variants)):
        calls, meaning, target = packed[variants[a]], meanings[a], out[slots[a]]
        for i in range(len(samples)):
            sample = samples[i]
            target[i] = meaning[calls[np.uint64(sample >> 2)] >> 2 * (sample & 3) & 3]


@kernel
def count_codes(packed: Array, variants: Ints, masks: Array, weights: Floats, out: Floats) -> None:
    """out[a, code] += the weight of the samples with that code.

    Each mask has the low bit of the calls of the samples that share one of the weights.
    """
    size = packed.shape[1]
    for m in range(len(masks)):
        mask, weight, members = masks[m], weights[m], 0
        for at in range(size):
            members += popcount(mask[at])
        for a in range(len(variants)):
            calls, counts = packed[variants[a]], (0, 0, 0)
            for word in range(size // 8):
                counts = _add_bits(counts, word_at(calls, 8 * word), word_at(mask, 8 * word))
            for at in range(size - size % 8, size):
                counts = _add_bits(counts, calls[at], mask[at])
            low, high, both = counts
            for code, count in enumerate((members - low - high + both, low - both, high - both, both)):
                out[a, code] += weight * count


@helper
def _add_bits(counts: tuple[int, int, int], calls: int, mask: int) -> tuple[int, int, int]:
    low, high = calls & mask, calls >> 1 & mask
    return counts[0] + popcount(low), counts[1] + popcount(high), counts[2] + popcount(low & high)


@kernel
def weigh_codes(packed: Array, variants: Ints, weights: Floats, out: Floats) -> None:
    """The same for any weights, where weights[k, b] belongs to call k of byte b."""
    for a in range(len(variants)):
        calls = packed[variants[a]]
        s0 = s1 = s2 = s3 = 0.0
        for k in range(4):
            plane = weights[k]
            for b in range(len(calls)):
                code, weight = calls[b] >> 2 * k & 3, plane[b]
                s0, s1 = s0 + (weight if code == 0 else 0.0), s1 + (weight if code == 1 else 0.0)
                s2, s3 = s2 + (weight if code == 2 else 0.0), s3 + (weight if code == 3 else 0.0)
        out[a, 0], out[a, 1], out[a, 2], out[a, 3] = s0, s1, s2, s3


@kernel
def multiply(
    packed: Array, variants: Ints, stand_ins: Array, levels: Array, codes: Array, out: Floats, slots: Ints
) -> None:
    """out[:, slots[a]] += levels @ the 8-bit codes of variants[a].

    A few variants at a time are spread into `codes`, and serve all the residuals while they are in the cache.
    """
    size, tile, last_run = packed.shape[1], len(codes) - 1, codes[-1].view(np.uint8)
    whole, length = size - size % RUN, 4 * (size + -size % RUN)
    for first in range(0, len(variants), tile):
        count = min(tile, len(variants) - first)
        for a in range(count):
            calls, stand_in, target = packed[variants[first + a]], stand_ins[first + a], codes[a]
            for at in range(0, whole, RUN):
                spread_calls(calls, at, stand_in, target, 4 * at)
            if whole < size:  # reading on could leave the file
                copy(calls[whole:], last_run)
                spread_calls(last_run, 0, stand_in, target, 4 * whole)
        for group in range(len(levels)):
            lanes, sums = levels[group], out[group * LANES :]
            for row in range(0, length, STRIP):
                for a in range(count):
                    dots, j = code_dots(codes[a], lanes, row, min(row + STRIP, length)), slots[first + a]
                    for lane in range(LANES):
                        sums[lane, np.uint64(j)] += dots[lane]
