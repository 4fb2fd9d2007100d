"""Genotypes at two bits a call, of which only the working set is ever decoded.

A missing call is the weighted mean of the rows in use, so it differs from fold to fold. A scan serves all
folds alike: it gives a missing call one stand-in, and each fold's bound covers the distance to its own mean.
"""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from typing import Any, NamedTuple

import numpy as np

from shrinkpath.arrays import Array, Floats, Ints, aligned_rows, constant
from shrinkpath.convoy import share
from shrinkpath.designs import calls
from shrinkpath.designs.base import Matrix, centre_and_scale
from shrinkpath.designs.calls import COPIES, MISSING
from shrinkpath.designs.gathered import GatheredDesign
from shrinkpath.designs.simd import LANES, ONE_COPY, RUN
from shrinkpath.designs.sketch import NARROW, Quantized, empty_quantized
from shrinkpath.errors import InputError
from shrinkpath.memory import fits_in_memory, will_need
from shrinkpath.threads import SERIAL, Threads

TILE = 2**17  # 8-bit codes that stay in the second-level cache
TASK = 2**25  # calls worth handing to another thread
MOST_MASKS = 12  # distinct weights up to which counting beats adding


class Census(NamedTuple):
    """Each variant over all rows, unweighted."""

    counts: Floats  # of each code
    stand_in: Array  # the 8-bit code of a missing call in a scan

    def norm(self) -> Floats:
        """Of the copies less one, as a scan sees them."""
        counts = self.counts
        return np.sqrt(counts[:, 0] + counts[:, 3] + counts[:, MISSING] * (self.stand_in / ONE_COPY) ** 2)

    def misfit(self, fill: Floats) -> Floats:
        """The norm of the difference that this fill makes."""
        return abs(fill - 1 - self.stand_in / ONE_COPY) * np.sqrt(self.counts[:, MISSING])


class PackedMatrix(Matrix):
    """Distinct `samples`, and `variants` as numbered through all the `files`, each in any order."""

    def __init__(
        self,
        files: Sequence[Array],
        samples: Ints,
        variants: Ints,
        names: Sequence[str] | None = None,
        bim: Any = None,
    ) -> None:
        self.shape, self.names = (len(samples), len(variants)), names
        self.bim = bim  # a frame with a row for each column, which results take their alleles from
        self.files, self._samples, self._variants = files, samples, variants
        self._edges, self._bytes = np.cumsum([0, *map(len, files)]), files[0].shape[1]
        self._spread_length = 4 * (self._bytes + -self._bytes % RUN)
        self._fill = constant(np.nan, len(variants))
        self._census: Census | None = None
        self.stride = max(TASK // self._spread_length, 1)  # variants in a thread's task
        self.far = not fits_in_memory(len(variants) * self._bytes)

    def bare(self) -> "PackedMatrix":
        return PackedMatrix(self.files, self._samples, self._variants, self.names, self.bim)

    def view(self, weights: Floats, centred: bool, threads: Threads, scanned: bool = True) -> "PackedDesign":
        census = self.census(threads)
        sums = (
            census.counts if (weights == 1).all() else self._tally(weights, np.arange(self.shape[1]), threads)
        )
        mean = _mean(sums)
        variance = sum(sums[:, code] * (COPIES[code] - mean) ** 2 for code in (0, 2, 3)) / weights.sum()
        return PackedDesign(self, weights, mean, *centre_and_scale(self, mean, variance, centred), threads)

    def census(self, threads: Threads) -> Census:
        """One pass, which all views share."""
        if self._census is None:
            counts = self._tally(np.ones(self.shape[0]), np.arange(self.shape[1]), threads)
            self._census = Census(counts, np.rint((_mean(counts) - 1) * ONE_COPY).astype(np.int8))
        return self._census

    def fill(self, weights: Floats, columns: Ints) -> Floats:
        return _mean(self._tally(weights, columns, SERIAL))

    def filled(self, columns: Ints, fill: Floats) -> "PackedMatrix":
        unknown = columns[np.isnan(fill)]
        gaps = unknown[self._tally(np.ones(self.shape[0]), unknown, SERIAL)[:, MISSING] > 0]
        if len(gaps):
            raise InputError(
                f"X has missing calls in {self.label(int(gaps[0]))}, and the model has no mean for them, "
                "since it was not fitted on genotypes. Fill in X.to_numpy(), and pass that."
            )
        other = copy(self)
        other._fill = np.full(self.shape[1], np.nan)
        other._fill[columns] = fill
        return other

    def decode(self, rows: Ints, columns: Ints, meanings: Floats, out: Floats, slots: Ints) -> None:
        """out[slots[a]] = meanings[a, the codes of X[rows, columns[a]]]"""
        for packed, at, own in self._by_file(columns):
            calls.decode(packed, own, self._samples[rows], meanings[at], out, slots[at])

    def tile(self, rows: Ints, columns: Ints) -> Floats:
        out = np.empty((len(columns), len(rows)))
        self.decode(rows, columns, _meanings(self._fill[columns]), out, np.arange(len(columns)))
        return out

    def first_non_finite(self) -> None:
        return None

    def quantize(self, residuals: Floats, rows: Ints) -> tuple[Quantized, float]:
        """Residuals of these rows as `products` takes them, and their largest relative error."""
        quantized = empty_quantized(len(residuals), self._spread_length)
        return quantized, quantized.fill(residuals, calls.spread_places(self._samples[rows]), NARROW.level)

    def products(self, residuals: Quantized, part: slice) -> Floats:
        """residuals @ (X[:, part] - 1), with the census's stand-ins for missing calls."""
        columns, length = np.arange(part.start, part.stop), self._spread_length
        stand_ins = self.census(SERIAL).stand_in[part]
        out = np.zeros((len(residuals.lanes) * LANES, len(columns)))
        codes = aligned_rows(max(TILE // length, 4) + 1, length, np.int8, np.empty)
        for packed, at, own in self._by_file(columns):
            calls.multiply(packed, own, stand_ins[at], residuals.lanes, codes, out, at)
        return out[: len(residuals.unit)] * (residuals.unit[:, None] / ONE_COPY)

    def sweep(self, task: Callable[[slice], None], threads: Threads) -> None:
        """Calls `task` on consecutive ranges of all variants, in a pass that other fits may share."""
        share(self._sweep, task, threads)

    def _sweep(self, tasks: list[Callable[[slice], None]], threads: Threads) -> None:
        threads.cover(lambda part: [task(part) for task in tasks], self.shape[1], self.stride)

    def _tally(self, weights: Floats, columns: Ints, threads: Threads) -> Floats:
        """For each column, the total weight of each code."""
        planes = np.zeros((4, self._bytes))
        planes[self._samples % 4, self._samples // 4] = weights
        distinct = np.unique(weights[weights > 0])
        counted = len(distinct) <= MOST_MASKS
        low_bits = np.array([1, 4, 16, 64], np.uint8)
        masks = low_bits @ (planes == distinct[:MOST_MASKS, None, None])
        out = np.empty((len(columns), 4))

        def tally(part: slice) -> None:
            for packed, at, own in self._by_file(columns[part]):
                sums = np.zeros((len(own), 4))
                if counted:
                    calls.count_codes(packed, own, masks, distinct, sums)
                else:
                    calls.weigh_codes(packed, own, planes, sums)
                out[part][at] = sums

        if len(columns) == self.shape[1]:
            self.sweep(tally, threads)
        else:
            threads.cover(tally, len(columns), self.stride)
        return out

    def _by_file(self, columns: Ints) -> Iterator[tuple[Array, Ints, Ints]]:
        """For each file that has some of the columns: its bytes, their places, and its numbers for them."""
        variants = self._variants[columns]
        home = self._edges.searchsorted(variants, "right") - 1
        for k in np.flatnonzero(np.bincount(home)).tolist():
            at = np.flatnonzero(home == k)
            own = variants[at] - self._edges[k]
            if self.far:
                will_need(self.files[k], own)
            yield self.files[k], at, own


class PackedDesign(GatheredDesign):
    lanes = 2 * LANES

    def __init__(
        self,
        matrix: PackedMatrix,
        weights: Floats,
        mean: Floats,
        centre: Floats,
        scale: Floats,
        threads: Threads,
    ) -> None:
        super().__init__(weights, centre, scale, threads)
        self.matrix, self._mean, census = matrix, mean, matrix.census(threads)
        self._misfit, self._norm = census.misfit(mean) * self.gain, census.norm() * self.gain

    def gather(self, columns: Ints, rows: slice, out: Floats, slots: Ints) -> None:
        meanings = (_meanings(self._mean[columns]) - self.centre[columns, None]) * self.gain[columns, None]
        self.matrix.decode(self.rows[rows], columns, meanings, out, slots)

    def scan(self, residuals: Floats) -> tuple[Floats, Floats]:
        quantized, error = self.matrix.quantize(residuals, self.rows)
        out = np.empty((len(residuals), self.p))

        def estimate(part: slice) -> None:
            shift = np.outer(quantized.total, 1 - self.centre[part])
            out[:, part] = (self.matrix.products(quantized, part) + shift) * self.gain[part]

        self.matrix.sweep(estimate, self.threads)
        return out, self._misfit + error * self._norm

    def scan_cost(self) -> float:
        """Understated for a large file, or the columns decoded to save a scan would outweigh the file."""
        return float(np.clip(2**27 / self.n, self.p / 72, self.p / 8))


def _mean(sums: Floats) -> Floats:
    """Of the calls that are present, or 0 if none is."""
    present = sums[:, 0] + sums[:, 2] + sums[:, 3]
    return np.divide(2 * sums[:, 0] + sums[:, 2], present, out=np.zeros(len(sums)), where=present > 0)


def _meanings(fill: Floats) -> Floats:
    """For each variant, the value of each code."""
    return np.where(np.arange(4) == MISSING, fill[:, None], COPIES)
