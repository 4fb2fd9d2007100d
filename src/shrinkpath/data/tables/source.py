"""A table as the source of a `Dataset`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from shrinkpath.arrays import Ints
from shrinkpath.checks import listing
from shrinkpath.data.labels import Labels, open_labels
from shrinkpath.data.options import READING, Options, as_list, is_path, without_reading_options
from shrinkpath.data.source import DataSource
from shrinkpath.data.tables.in_memory import frame_table
from shrinkpath.data.tables.reading import open_table
from shrinkpath.data.tables.table import ROW_NAMES, Table
from shrinkpath.errors import InputError, option


class TableSource(DataSource):
    def __init__(self, source: Any, options: Options) -> None:
        source, *others = as_list(source) or [None]
        if others:
            raise InputError(
                f"The data is one table or several .bed files, and {listing([*map(str, others)], 3)} came "
                "beside a table. For more than one value, repeat the option, and quote a name with spaces. "
                f"Further tables go in {option('labels')}."
            )
        if is_path(source) and str(source).endswith((".bim", ".fam")):
            raise InputError(f"The data is {source}. For PLINK files, name the .bed.")
        self.labels = self._open_labels(options, about_data=is_path(source))
        self.table = self._open(source, options)
        if self.table.annotations:
            annotations = replace(self.table.annotations, name=f"the annotations of {self.table.name}")
            self.labels = [*self.labels, Labels(annotations, by_position=True)]

    def features(self, rows: Ints, columns: pl.DataFrame) -> Any:
        return columns

    def _open_labels(self, options: Options, about_data: bool) -> list[Labels]:
        """The options for reading are about the data, unless that is in memory."""
        if about_data:
            with without_reading_options():
                return open_labels(options)
        if not any(map(is_path, options.labels)):
            options.refuse(READING, "for reading a file, and the data is a frame")
        return open_labels(options, **options.given(READING))

    def _open(self, source: Any, options: Options) -> Table:
        text = [options.id] if options.id else []
        if not is_path(source):
            return frame_table(source, "the frame", text, options.missing, bool(options.transpose))
        named = (column.unique() for each in self.labels for column in each.table.frame)
        return open_table(
            source,
            text=text,
            transpose=options.transpose,
            samples={cell for column in named if column.dtype == pl.String for cell in column},
            missing=options.missing,
            **options.given(READING),
        )


def is_sparse_frame(source: Any) -> bool:
    return hasattr(source, "iloc") and source.ndim == 2 and any(map(_is_sparse, set(source.dtypes)))


def _is_sparse(dtype: Any) -> bool:
    return hasattr(dtype, "fill_value")


class SparseFrameSource(TableSource):
    """The sparse columns of a pandas frame are its features, and stay sparse. The others are its table."""

    def __init__(self, source: Any, options: Options) -> None:
        options.refuse(["transpose", "keep"], "not for a sparse frame, whose features are its sparse columns")
        sparse = source.dtypes.map(_is_sparse).to_numpy(bool)
        self._sparse = source.loc[:, sparse].rename(columns=str)
        others = source.loc[:, ~sparse] if not sparse.all() else source.index.to_frame(name=ROW_NAMES)
        super().__init__(others, options)
        self.own_features = self._sparse.columns.tolist()

    def choose_features(self, rows: Ints, ignored: Sequence[str]) -> dict[str, str]:
        self._sparse = self._sparse.drop(columns=ignored, errors="ignore")
        self.own_features = self._sparse.columns.tolist()
        return {}

    def features(self, rows: Ints, columns: pl.DataFrame) -> Any:
        return self._sparse.iloc[rows].assign(**{column.name: column.to_numpy() for column in columns})
