"""`read_plink`, and the `Genotypes` that it returns."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from shrinkpath import checks
from shrinkpath.arrays import Array, Floats, Ints
from shrinkpath.data.genetics import row_order
from shrinkpath.data.genetics.covariates import covariates_of
from shrinkpath.data.genetics.match import Match
from shrinkpath.data.genetics.plink_bed import Bed
from shrinkpath.data.genetics.plink_bim import on_y, read_variants, variant_names
from shrinkpath.data.genetics.plink_fam import read_samples
from shrinkpath.data.genetics.plink_paths import Prefix, plink_prefix, prefixes_of
from shrinkpath.data.genetics.sample_ids import IDS
from shrinkpath.designs.base import Matrix
from shrinkpath.designs.joined import JoinedMatrix
from shrinkpath.designs.packed import PackedMatrix
from shrinkpath.errors import InputError
from shrinkpath.inputs import as_matrix
from shrinkpath.naming import Levels
from shrinkpath.results.matching import Matchable
from shrinkpath.results.setting import Setting
from shrinkpath.solver import Solution
from shrinkpath.threads import thread_pool

__all__ = ["Genotypes", "plink_prefix", "read_plink"]


def read_plink(
    prefix_or_prefixes: Prefix | Iterable[Prefix], min_maf: float = 0, min_call_rate: float = 0
) -> "Genotypes":
    """Opens PLINK 1 binary files as an X that counts each variant's first allele. The calls stay on disk.

    Args:
        prefix_or_prefixes: The path of a .bed, .bim and .fam, with or without an ending. Several, such as one
            for each chromosome, must list the same samples in the same order.
        min_maf: Drops variants whose rarer allele has a lower frequency.
        min_call_rate: Drops variants that are called in a smaller share of the samples.
    """
    prefixes = prefixes_of(prefix_or_prefixes)
    samples, notes = read_samples(Path(f"{prefixes[0]}.fam"))
    for prefix in prefixes[1:]:
        if not read_samples(Path(f"{prefix}.fam"))[0][IDS].equals(samples[IDS]):
            raise InputError(
                f"{prefix}.fam and {prefixes[0]}.fam differ in their samples or in their order. "
                "Make them agree with plink --keep and --indiv-sort."
            )
    parts = [read_variants(Path(f"{prefix}.bim")) for prefix in prefixes]
    beds = [
        Bed(Path(f"{prefix}.bed").absolute(), len(samples), len(part))
        for prefix, part in zip(prefixes, parts, strict=True)
    ]
    for bed in beds:
        bed.check()
    variants = pl.concat(parts)
    columns = np.flatnonzero(variants["position"].fill_null(0) >= 0)
    if not len(columns):
        raise InputError(f"Every variant of {prefixes[0]}.bim has a negative position, which leaves it out.")
    if left_out := len(variants) - len(columns):
        notes.append(f"Variants left out for a negative position, as in PLINK: {left_out:,}.")
    kept = variants[columns] if left_out else variants
    whole = Genotypes(
        samples=samples,
        variants=kept,
        covariates=pl.DataFrame(),
        notes=tuple(notes),
        _beds=tuple(beds),
        _rows=np.arange(len(samples)),
        _columns=columns,
        _names=variant_names(kept),
        _on_y=on_y(kept["chromosome"]),
    )
    return whole.filter(min_maf, min_call_rate)


@dataclass(frozen=True, eq=False, repr=False)
class Genotypes(Matchable):
    """An X with a row for each sample, and a column for each variant and then for each covariate.

    Attributes:
        samples: `fid`, `iid`, `father`, `mother`, `sex` and `phenotype`.
        variants: `chromosome`, `id`, `cm`, `position`, `allele1` (which is counted) and `allele2`.
        covariates: A row for each sample.
        notes: What to know of how the files were read, such as variants that were left out.
    """

    samples: pl.DataFrame
    variants: pl.DataFrame
    covariates: pl.DataFrame
    notes: tuple[str, ...]
    _beds: tuple[Bed, ...]
    _rows: Ints
    _columns: Ints
    _names: pl.Series
    _on_y: pl.Series
    _free: tuple[str, ...] = ()
    _reorderings: tuple[row_order.Reordering, ...] = ()

    @property
    def shape(self) -> tuple[int, int]:
        """Samples by columns."""
        return len(self.samples), len(self.variants) + self.covariates.width

    @property
    def feature_names(self) -> tuple[str, ...]:
        """The variants' IDs, made distinct where they are not, and the covariates' names."""
        return (*self._names.to_list(), *self.covariates.columns)

    def __len__(self) -> int:
        return len(self.samples)

    def __repr__(self) -> str:
        beside = f", with {', '.join(self.covariates.columns)}" if self.covariates.width else ""
        title = f"Genotypes: {len(self.samples):,} samples x {len(self.variants):,} variants{beside}"
        return "\n".join([title, *self.notes])

    def __getitem__(self, index: Any) -> "Genotypes":
        """`[samples]` or `[samples, variants]`, as for `subset`."""
        if isinstance(index, tuple) and len(index) != 2:
            raise InputError("Genotypes are indexed by [samples] or by [samples, variants].")
        return self.subset(*index) if isinstance(index, tuple) else self.subset(index)

    def subset(self, samples: Any = None, variants: Any = None) -> "Genotypes":
        """Each by slice, mask or positions in any order, and variants also by name. Covariates stay."""
        rows = _positions(samples, len(self.samples), "samples")
        columns = _positions(variants, len(self.variants), "variants", self._names)
        return replace(
            self,
            samples=self.samples[rows],
            variants=self.variants[columns],
            covariates=self.covariates[rows] if self.covariates.width else self.covariates,
            _rows=self._rows[rows],
            _columns=self._columns[columns],
            _names=self._names[columns],
            _on_y=self._on_y[columns],
            _reorderings=tuple(each.subset(rows) for each in self._reorderings),
        )

    def frequencies(self) -> pl.DataFrame:
        """For each variant, among these samples: allele1's `frequency`, the `maf` and the `call_rate`.

        As in PLINK, those on Y are counted among males. Without males they are null, and pass any filter.
        """
        shares = self._shares(self._rows, self._columns)
        if (y := self._on_y.to_numpy()).any():
            males = self._rows[self.samples["sex"].eq_missing(1).to_numpy()]
            shares[:, y] = self._shares(males, self._columns[y]) if len(males) else np.nan
        table = pl.DataFrame(shares, ["frequency", "maf", "call_rate"], orient="col")
        return table.fill_nan(None).insert_column(0, self.variants["id"])

    def filter(self, min_maf: float = 0, min_call_rate: float = 0) -> "Genotypes":
        """The variants that are frequent enough, and called often enough, among these samples."""
        least = (
            checks.between(min_maf, "min_maf", 0, 0.5),
            checks.between(min_call_rate, "min_call_rate", 0, 1),
        )
        if not any(least):
            return self
        found = self.frequencies()
        kept = ((found["maf"] >= least[0]) & (found["call_rate"] >= least[1])).fill_null(True)
        if not kept.any():
            raise InputError(
                f"No variant passes min_maf={min_maf} and min_call_rate={min_call_rate}. Lower them."
            )
        return self.subset(variants=kept)

    def with_covariates(self, frame: Any, penalized: bool = False) -> "Genotypes":
        """Adds the columns of a pandas or Polars frame. A fit encodes and imputes them as it does a frame's.

        IID, with FID or without, decides which row is whose: as columns, or as a pandas index. Otherwise it
        needs one row for each sample, in the order of `samples`. As in PLINK, -9 and NONE are missing.
        """
        added, reordering = covariates_of(frame, self.samples)
        new = added.columns
        if taken := [name for name in new if name in self.covariates or name in self._names]:
            raise InputError(f"covariates has names that are in use: {checks.listing(taken)}. Rename them.")
        covariates = pl.DataFrame([*self.covariates, *added])
        free = () if checks.flag(penalized, "penalized") else tuple(new)
        reorderings = (*self._reorderings, reordering) if reordering else self._reorderings
        return replace(self, covariates=covariates, _free=self._free + free, _reorderings=reorderings)

    def require_order(self, name: str, values: Any) -> None:
        """Refuses an argument with a value for each sample, such as y, that comes in another order."""
        row_order.require_order(name, values, self.samples, self._reorderings)

    def require_target(self, y: Any) -> None:
        """Refuses to be fitted to a y that is one of the covariates."""
        if self.covariates.width:
            row_order.refuse_among_covariates(y, self.covariates)

    def to_numpy(self) -> Array:
        """All the columns at 8 bytes an entry, with NaN for a missing call, and with dummies as in a fit."""
        matrix, first, count = self.matrix(), 0, len(self.variants)
        out = np.empty(matrix.shape, order="F")
        for bed in self._beds:
            at = np.flatnonzero((first <= self._columns) & (self._columns < first + bed.variants))
            out[:, at] = bed.read(self._rows, self._columns[at] - first, np.float64)
            first += bed.variants
        out[:, count:] = matrix.tile(np.arange(len(self)), np.arange(count, matrix.shape[1])).T
        return out

    def matrix(self, levels: Levels | None = None) -> Matrix:
        names = tuple(self._names.to_list())
        packed = PackedMatrix(self._mapped(), self._rows, self._columns, names, self.variants)
        if not self.covariates.width:
            return packed
        dense = as_matrix(self.covariates, levels=levels)
        naming = dense.naming
        free = [len(names) + j for j, node in enumerate(naming.origin) if naming.name(node) in self._free]
        return JoinedMatrix(packed, dense, (*names, *(dense.names or ())), free)

    def matched(
        self, setting: Setting, solution: Solution, max_unmatched: float, strand: str | None
    ) -> Match:
        return Match(setting, solution, self, max_unmatched, strand)

    def _shares(self, rows: Ints, columns: Ints) -> Floats:
        """A row for each of the figures of `frequencies`."""
        with thread_pool(None) as threads:
            two, _, one, none = PackedMatrix(self._mapped(), rows, columns).census(threads).counts.T
        called, first, second = two + one + none, 2 * two + one, 2 * none + one
        alleles = 2 * called.clip(1)
        return np.array([first / alleles, np.minimum(first, second) / alleles, called / len(rows)])

    def _mapped(self) -> list[Array]:
        return [bed.mapped() for bed in self._beds]


def _positions(index: Any, count: int, name: str, names: pl.Series | None = None) -> Ints:
    everything = np.arange(count)
    if index is None:
        return everything
    if not isinstance(index, slice):
        index = np.atleast_1d(checks.as_array(index, name))
        if names is not None and index.dtype.kind in "OUT":
            asked = pl.Series(list(map(str, index.tolist())), dtype=pl.String)
            index = asked.replace_strict(names, everything, default=-1).to_numpy()
            if len(unknown := asked.filter(index < 0)):
                raise InputError(f"There are no {name} named {checks.listing(unknown.to_list())}.")
    try:
        chosen = everything[index if isinstance(index, slice) or index.size else slice(0)]
    except (IndexError, TypeError) as error:
        raise InputError(f"{name} must be a slice, a mask or positions among {count:,}: {error}.") from None
    if chosen.ndim != 1 or not len(chosen):
        raise InputError(f"{name} must choose at least one, in a flat list or mask.")
    if (times := np.bincount(chosen)).max() > 1:
        raise InputError(f"{name} has position {times.argmax()} more than once. List each once.")
    return chosen
