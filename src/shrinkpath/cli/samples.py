"""DATA and --labels as one set of samples, with a count of those that were dropped."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from shrinkpath.checks import listing
from shrinkpath.errors import InputError
from shrinkpath.files import tables
from shrinkpath.files.labels import fid_or_iid, join, plink_ids, read_labels
from shrinkpath.files.plink import read_plink


def input_files(data: Path, labels: Path | None) -> list[Path]:
    beside = [data.with_suffix(ending) for ending in (".bim", ".fam")] if is_bed(data) else []
    return [data, *beside, *([labels] if labels else [])]


def is_bed(data: Path) -> bool:
    return data.suffix == ".bed"


class Samples:
    """Columns are asked for first, which drops the samples that lack them. `kept` then takes the rest."""

    def __init__(
        self, data: Path, labels: Path | None, sample_id: str | None, text: Sequence[str] = ()
    ) -> None:
        self.data, self._file, self.labels = data, labels, pl.DataFrame()
        self.genotypes = read_plink(data) if is_bed(data) else None
        self.dropped: dict[str, int] = {}
        text = [*text, sample_id] if sample_id else text
        if self.genotypes:
            self.table, self.ids = pl.DataFrame(), self.genotypes.samples.select(FID="fid", IID="iid")
            if sample_id and not labels:
                raise InputError("--id names a column of --labels, and a .bed has its IDs. Leave it out.")
        else:
            self.table = tables.read_table(data, text=text)
            names = [sample_id] if sample_id else plink_ids(self.table) if labels else []
            tables.require_columns(self.table, names, "--id")
            self.ids = pl.DataFrame([self.table[name] for name in names])
        self._keep = pl.repeat(True, len(self.genotypes or self.table), eager=True)
        if labels:
            self.labels = read_labels(labels, set(self.ids.rows()) if self.genotypes else (), text)
            self._rows = self._joined(labels, sample_id)
            self.drop(self._rows.is_null(), f"not in {labels}")

    def _joined(self, file: Path, sample_id: str | None) -> pl.Series:
        names, ours = [sample_id] if sample_id else plink_ids(self.labels), self.ids
        tables.require_columns(self.labels, names, "--id", file)
        if self.genotypes and len(names) == 1:
            ours = ours[[fid_or_iid(ours, self.labels[names[0]], self.data)]]
        if not names or len(names) != ours.width:
            raise InputError(
                f"Samples are joined on their IDs, and {self.data} and {file} do not both have FID and IID. "
                f"Name the column of IDs with --id. {file} has {listing(self.labels.columns)}."
            )
        return join(ours, self.labels[names], self.data, file)

    def column(self, name: str, option: str, numbers: bool = True) -> pl.Series:
        """From the labels if they have it, where a missing value drops its sample. Otherwise from DATA."""
        if name in self.labels.columns:
            own = tables.nulled(self.labels[name], minus_nine=bool(self.genotypes))
            own = (tables.parsed(own) if numbers else own)[self._rows]
            self.drop(own.is_null(), f"{name} is missing")
            return own
        if name in self.table.columns:
            return tables.numeric(self.table[name]) if numbers else tables.complete(self.table[name])
        if self.genotypes and not self._file:
            raise InputError(f"{option} names {name!r}, and a .bed has no such columns. Give --labels.")
        raise tables.lacking(self.labels if self._file else self.table, [name], option, self._file)

    def phenotype(self) -> pl.Series:
        """The .fam's own, as text."""
        assert self.genotypes
        own = self.genotypes.samples["phenotype"]
        self.drop(own.is_null(), "the .fam's phenotype is missing")
        return own.cast(pl.String).str.strip_suffix(".0")

    def parsed(self, column: pl.Series, remedy: str) -> pl.Series:
        """What `column` gave as text, as numbers. An error names the row of the file that it is from."""
        if column.name in self.labels.columns:
            tables.parsed(tables.nulled(self.labels[column.name]), remedy)
        return tables.parsed(column, remedy)

    def from_both(self, names: Collection[str]) -> list[str]:
        return [name for name in names if name in self.labels.columns and name in self.table.columns]

    def drop(self, which: pl.Series, reason: str) -> None:
        """A sample counts under its first reason."""
        which = which.fill_null(False) & self._keep
        if count := int(which.sum()):
            self.dropped[reason], self._keep = count, self._keep & ~which
        if not self._keep.any():
            raise InputError(f"No sample is left. {self}")

    def kept(self, rows: Any) -> Any:
        """Of a column, a frame or genotypes with a row for each sample. None stays None."""
        if rows is None or not self.dropped:
            return rows
        return rows[self._keep.arg_true().to_numpy()]

    def unused_labels(self) -> int:
        return self.labels.height - self._rows.count() if self._file else 0

    def __str__(self) -> str:
        lines = [f"Samples: {self._keep.sum():,} of the {len(self._keep):,} in {self.data} are used."]
        lines += [f"  {count:,} dropped: {reason}" for reason, count in self.dropped.items()]
        if unused := self.unused_labels():
            lines.append(f"  {unused:,} of the rows of {self._file} match no sample")
        return "\n".join(lines)
