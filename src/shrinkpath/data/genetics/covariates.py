"""A pandas or Polars frame as covariates: a row for each sample, with PLINK's missing values."""

from typing import Any

import numpy as np
import polars as pl

from shrinkpath.arrays import Floats
from shrinkpath.checks import row_index
from shrinkpath.data.genetics.row_order import Reordering
from shrinkpath.data.genetics.sample_ids import as_ids, id_key, ids_in_index, rows_of
from shrinkpath.errors import InputError
from shrinkpath.inputs import Frame, column_names
from shrinkpath.inputs.cells import Cells

MISSING_NUMBER, MISSING_LEVELS = -9, ("NONE", "-9")
FEWEST_TO_TELL = 10  # samples, for a column that has all their IDs to be no coincidence


def covariates_of(frame: Any, samples: pl.DataFrame) -> tuple[pl.DataFrame, Reordering | None]:
    """The columns other than FID and IID in the samples' order, and how that differs from the frame's."""
    if (names := column_names(frame)) is None:
        raise InputError("covariates must be a pandas or Polars frame, so that they have names.")
    by_place, index = getattr(frame, "iloc", frame), row_index(frame)
    ids = {column.name: column for column in ids_in_index(index, samples)}
    ids |= {
        key: as_ids(by_place[:, j], samples[key]) for j, name in enumerate(names) if (key := id_key(name))
    }
    if not ids and len(frame) != len(samples):
        raise InputError(
            f"covariates has {len(frame):,} rows for {len(samples):,} samples. "
            "Give one row for each, in their order, or add a column IID."
        )
    rows = rows_of(samples, pl.DataFrame(ids)) if ids else np.arange(len(samples))
    places = [j for j, name in enumerate(names) if not id_key(name)]
    try:
        added = _as_polars(by_place[rows if ids else slice(None), places])
    except InputError as error:
        raise InputError(f"covariates{str(error).removeprefix('X')}") from None
    if not ids and len(samples) >= FEWEST_TO_TELL:
        _refuse_unnamed_ids(by_place, names, samples)
    if (np.diff(rows) > 0).all():
        return added, None
    return added, Reordering(added, added[rows.argsort()], index, None if index is None else index[rows])


def _as_polars(frame: Any) -> pl.DataFrame:
    """Numbers as floats, text as text, and a declared categorical as an enum."""
    checked, columns = Frame(frame), []
    for j, name in enumerate(checked.names):
        if name in checked.texts:
            columns.append(_from_cells(checked.texts[name]))
        elif hasattr(frame, "iloc"):
            columns.append(_numbers(name, frame.iloc[:, j].to_numpy(np.float64, na_value=np.nan)))
        else:
            columns.append(_numbers(name, frame[:, j].cast(pl.Float64).to_numpy()))
    return pl.DataFrame(columns)


def _numbers(name: str, values: Floats) -> pl.Series:
    return pl.Series(name, np.where(values == MISSING_NUMBER, np.nan, values))


def _from_cells(cells: Cells) -> pl.Series:
    if cells.is_numeric:
        return _numbers(cells.name, cells.numbers())
    levels = [None if text in MISSING_LEVELS else text for text in cells.texts]
    dtype = pl.Enum(list(dict.fromkeys(filter(None, levels)))) if cells.declared else pl.String
    return pl.Series(cells.name, [*levels, None], dtype)[cells.codes]


def _refuse_unnamed_ids(by_place: Any, names: tuple[str, ...], samples: pl.DataFrame) -> None:
    """A column of IDs under another name would be fitted, and the rows paired by position."""
    iids = samples["iid"]
    for j, name in enumerate(names):
        column = by_place[:, j]
        if "float" in str(column.dtype).lower() or len(column.unique()) < len(iids):
            continue
        if as_ids(column, iids).is_in(iids.implode()).fill_null(False).all():
            raise InputError(
                f"covariates: column {name!r} holds the samples' IDs. Name it IID to join on it. "
                "If it is a measurement, convert it to floats."
            )
