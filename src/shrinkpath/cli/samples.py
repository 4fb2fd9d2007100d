"""DATA and --labels as one set of samples, with a count of those that were dropped."""

from collections.abc import Collection, Mapping, Sequence
from difflib import get_close_matches
from functools import partial
from typing import Any

import polars as pl

from shrinkpath.checks import listing
from shrinkpath.cli.identifiers import identifiers, may_count_rows
from shrinkpath.cli.options import Source
from shrinkpath.cli.table import Table
from shrinkpath.cli.wording import reworded, rewording, with_reading_options, without_reading_options
from shrinkpath.data.genetics.plink import read_plink
from shrinkpath.data.labels import fid_or_iid, join, mostly_shared, plink_ids, read_classes, read_labels
from shrinkpath.data.tables.reading import ROW_NAMES, read_table
from shrinkpath.errors import InputError
from shrinkpath.progress import Progress

SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " "}
READING = ("sheet", "separator", "decimal", "header", "encoding")


class Samples:
    """Columns are asked for first, which drops the samples that lack them. `kept` then takes the rest.

    The columns in `text` stay as written, and those in `used` are not taken for IDs.
    `usual_id` serves as --id if a table has it.
    """

    table: Table | None = None  # unless DATA is genotypes
    labels: Table | None = None
    _rows: pl.Series  # each sample's row of the labels

    def __init__(
        self, source: Source, text: Collection[str], used: Collection[str], usual_id: str | None = None
    ) -> None:
        _refuse_misfits(source)
        self.file, self.name = source.data[0], ", ".join(map(str, source.data))
        self.dropped: dict[str, int] = {}
        self.identifiers: list[str] = []  # all the columns of DATA that look like IDs
        self.id_columns: list[str] = []  # those that name its samples
        self.joined_on = ""
        with Progress(None, "Reading"):
            self._read(source, [*text, *filter(None, [source.id, usual_id])], used)
        tables = [table for table in (self.table, self.labels) if table]
        self.id = source.id or next((usual_id for table in tables if usual_id in table.names), None)
        if self.id and not any(self.id in table.names for table in tables):
            raise lacking("--id", [self.id], tables[-1])
        if self.table:
            self.identifiers = identifiers(self.table.frame, used)
            self.id_columns = self._id_names(self.table, self._shared(self.table) + self.identifiers)
        self._keep = pl.repeat(True, len(self.table.frame if self.table else self.genotypes), eager=True)
        if self.labels:
            self._rows = self._by_position(self.labels) if is_cls(source) else self._joined(self.labels, used)
            self.drop(self._rows.is_null(), f"not in {self.labels.file}")

    def _read(self, source: Source, text: list[str], used: Collection[str]) -> None:
        reading = {name: value for name in READING if (value := getattr(source, name)) is not None}
        if source.separator in SEPARATORS:
            reading["separator"] = SEPARATORS[source.separator]
        missing, known = source.missing or [], set()
        self.genotypes: Any = read_plink(source.data) if source.is_bed else None
        if self.genotypes:
            missing, known = [*missing, "-9"], set(self.ids().rows())
        else:
            with rewording(with_reading_options):
                read, transpose = partial(read_table, self.file), bool(source.transpose)
                self.table = Table(
                    self.file, read, text, used, transpose=transpose, missing=missing, **reading
                )
        if source.labels and is_cls(source):
            classes = read_classes(source.labels).to_frame()
            self.labels = Table(source.labels, lambda text: classes)
        elif source.labels:
            with rewording(with_reading_options if self.genotypes else without_reading_options):
                read, own = partial(read_labels, source.labels, known), reading if self.genotypes else {}
                self.labels = Table(source.labels, read, text, used, missing=missing, **own)

    def _shared(self, table: Table) -> list[str]:
        """The IDs that the labels have under the same name. Each table's row names are its own."""
        names = self.labels.names.keys() - {ROW_NAMES} if self.labels else set()
        columns = (table.frame[name] for name in self.identifiers if name in names)
        return [ids.name for ids in columns if ids.is_unique().all() and not may_count_rows(ids)]

    def _id_names(self, table: Table, found: list[str]) -> list[str]:
        if self.id and self.id in table.names:
            return [self.id]
        return plink_ids(table.frame) or found[:1]

    def ids(self) -> pl.DataFrame:
        """Of all samples, as text. It has no column if they have no IDs."""
        if self.table is None:
            return self.genotypes.samples.select(FID="fid", IID="iid")
        return pl.DataFrame([self.table.written(name) for name in self.id_columns])

    def _by_position(self, labels: Table) -> pl.Series:
        if labels.frame.height != len(self._keep):
            raise InputError(
                f"{labels.file} has {labels.frame.height:,} labels, and {self.name} has {len(self._keep):,} "
                "samples. They go by position. If the samples are columns, give --transpose."
            )
        self.joined_on = "by position"
        return pl.int_range(len(self._keep), eager=True)

    def _joined(self, labels: Table, used: Collection[str]) -> pl.Series:
        ours, found = self.ids(), identifiers(labels.frame, used)
        alike = [name for name in ours.columns if name in labels.names]
        if self.table and ours.width == 1:
            found.sort(key=lambda name: not mostly_shared(labels.written(name), ours.to_series()))
        theirs = pl.DataFrame([labels.written(name) for name in self._id_names(labels, alike + found)])
        if self.table and theirs.width == 1 and _are_columns(theirs.to_series(), self.table, ours):
            raise InputError(
                f"The samples of {labels.file} are columns of {self.name} as it was read. "
                f"Give {self.table.other_way}."
            )
        if self.genotypes and theirs.width == 1:
            ours = ours[[fid_or_iid(ours, theirs.to_series(), self.file)]]
        by_rows = self.table and not self.table.transposed
        guessed = not self.id and any(map(may_count_rows, [*theirs, *(ours if by_rows else [])]))
        if guessed or not theirs.width or theirs.width != ours.width:
            raise InputError(
                f"Samples are joined on their IDs, and it is not plain which columns of {self.name} and "
                f"{labels.file} hold them. Name them with --id. {labels.file} has {listing([*labels.names])}."
            )
        self.joined_on = f"joined on {' and '.join(theirs.columns)}"
        if self.table and ours.columns != theirs.columns:
            self.joined_on += f" against the data's {' and '.join(ours.columns)}"
        return join(ours, theirs, self.file, labels.file)

    def home(self, name: str, option: str) -> Table:
        """The labels if they have the column, and otherwise DATA."""
        tables = [table for table in (self.labels, self.table) if table]
        if not tables:
            raise InputError(f"{option} names {name!r}, and a .bed has no such columns. Give --labels.")
        for table in tables:
            if name in table.names:
                return table
        raise lacking(option, [name], tables[0])

    def column(self, name: str, option: str, needed: bool = True) -> pl.Series:
        """A sample that lacks a `needed` value is dropped."""
        table = self.home(name, option)
        return self._aligned(table, table.column(name), needed)

    def numbers(self, name: str, option: str, *remedy: str) -> pl.Series:
        table = self.home(name, option)
        return self._aligned(table, table.numbers(name, *remedy), needed=True)

    def _aligned(self, table: Table, column: pl.Series, needed: bool) -> pl.Series:
        column = column[self._rows] if table is self.labels else column
        if needed:
            self.drop(column.is_null(), f"{column.name} is missing{table.missing_as(column.name)}")
        return column

    def phenotype(self) -> pl.Series:
        """The .fam's own, as text."""
        own = self.genotypes.samples["phenotype"]
        self.drop(own.is_null(), "the .fam's phenotype is missing")
        return own.cast(pl.String).str.strip_suffix(".0")

    def drop(self, which: pl.Series, reason: str) -> None:
        """A sample counts under its first reason."""
        which = which.fill_null(False) & self._keep
        if count := int(which.sum()):
            self.dropped[reason], self._keep = count, self._keep & ~which
        if not self._keep.any():
            raise InputError(f"No sample of {self.name} is left: {self}.")

    def kept(self, rows: Any) -> Any:
        """Of a column, a frame or genotypes with a row for each sample. None stays None."""
        if rows is None or not self.dropped:
            return rows
        return rows[self._keep.arg_true().to_numpy()]

    def rewording(self, roles: Mapping[str, str]) -> Any:
        """A context for calling the library on the kept samples."""
        return rewording(partial(reworded, roles=roles, place=self._place))

    def _place(self, kept_row: int, column: str) -> str:
        row = self._keep.arg_true()[kept_row]
        if self.labels and column in self.labels.names:
            return self.labels.place(self._rows[row])
        return self.table.place(row) if self.table else f"line {row + 1} of {self.file.with_suffix('.fam')}"

    def unread_sheets(self) -> list[str]:
        return [note for table in (self.table, self.labels) if table and (note := table.unread_sheets())]

    def facts(self) -> dict[str, str]:
        facts = {"Data": self.name}
        if self.labels:
            unused = self.labels.frame.height - self._rows.count()
            facts["Labels"] = f"{self.labels.file}, {self.joined_on}"
            facts["Labels"] += f"; {unused:,} of its rows match no sample" * bool(unused)
        return facts | {"Samples": str(self)}

    def __str__(self) -> str:
        used = f"{self._keep.sum():,}" + f" of {len(self._keep):,}" * bool(self.dropped)
        return "; ".join([used, *(f"{count:,} dropped: {reason}" for reason, count in self.dropped.items())])


def is_cls(source: Source) -> bool:
    return source.labels is not None and source.labels.suffix.lower() == ".cls"


def lacking(option: str, names: Sequence[str], table: Table) -> InputError:
    first = table.frame.to_series(0)
    spelt = {name.casefold(): name for name in table.names}
    if sheets := table.unread_sheets():
        hint = f" {sheets} Name DATA's sheet with --sheet, and give the labels a file of their own."
    elif first.dtype == pl.String and names[0] in first:
        hint = f" {names[0]!r} is one of its rows: give {table.other_way}."
    elif table.transposed and not table.names.keys() & set(names) and len(names) > 1:
        hint = " If its samples are rows, give --no-transpose."
    else:
        hint = "".join(
            f" Is it {spelt[near]!r}?" for near in get_close_matches(names[0].casefold(), spelt, 1, 0.8)
        )
    return InputError(
        f"{option} names {listing(names)}, which {table.file} lacks. It has {listing([*table.names])}.{hint}"
    )


def _are_columns(ids: pl.Series, table: Table, own_ids: pl.DataFrame) -> bool:
    """Rather than rows, so that the table lies the wrong way round."""
    given = set(ids)
    return not given.isdisjoint(table.names) and all(map(given.isdisjoint, own_ids))


def _refuse_misfits(source: Source) -> None:
    if len(source.data) > 1 and (others := [str(file) for file in source.data if file.suffix != ".bed"]):
        raise InputError(
            f"DATA is one table or several .bed files, and {listing(others)} came as part of several. "
            "An option takes one value: repeat the option for more, and quote a name with spaces."
        )
    if not source.is_bed and source.data[0].suffix in (".bim", ".fam"):
        raise InputError(f"DATA is {source.data[0]}. For PLINK files, name the .bed.")
    if source.is_bed and source.transpose:
        raise InputError("--transpose is for a table, and a .bed has its own layout. Leave it out.")
    if source.is_bed and source.id and not source.labels:
        raise InputError("--id names a column of --labels, and a .bed has its IDs. Leave it out.")
