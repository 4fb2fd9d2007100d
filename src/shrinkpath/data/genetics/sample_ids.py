"""The FID and IID in a frame or a pandas index, and which of its rows is which sample of a .fam file."""

from contextlib import suppress
from typing import Any

import numpy as np
import polars as pl

from shrinkpath.arrays import Ints
from shrinkpath.checks import listing
from shrinkpath.errors import InputError
from shrinkpath.inputs.cells import Cells

IDS = ["fid", "iid"]


def id_key(name: Any) -> str | None:
    """The column of `samples` that a name such as FID or #IID stands for."""
    key = str(name).lstrip("#").lower()
    return key if key in IDS else None


def as_ids(column: Any, ours: pl.Series) -> pl.Series:
    """A pandas or Polars column as text, named like `ours`. The number 7.0 is our "7", or else our "007"."""
    cells = Cells.of(column, ours.name)
    texts = pl.Series(ours.name, [*cells.texts, None], pl.String)
    if cells.is_numeric:
        padded = ours.filter(ours.str.contains(r"^0\d+$")).unique()
        spelt = {str(int(text)): text for text in padded}
        texts = texts.zip_with(texts.is_in(ours.implode()).fill_null(True), texts.replace(spelt))
    return texts[cells.codes]


def is_count(index: Any) -> bool:
    """Whether a pandas index is 0, 1, 2, ..., which names no samples."""
    return index.dtype.kind in "iu" and np.array_equal(index, np.arange(len(index)))


def ids_in_index(index: Any, samples: pl.DataFrame) -> list[pl.Series]:
    """The levels named FID or IID, or else the whole index if its values show it to be IDs. Or none."""
    if index is None:
        return []
    levels = [index.get_level_values(k).to_series() for k in range(index.nlevels)]
    named = {key: level for level in levels if (key := id_key(level.name))}
    if named or is_count(index):
        return [as_ids(level, samples[key]) for key, level in named.items()]
    for keys in {1: [["iid"], ["fid"]], 2: [IDS]}.get(len(levels), []):
        with suppress(InputError):  # dates and other objects are no IDs
            ids = [as_ids(level, samples[key]) for level, key in zip(levels, keys, strict=True)]
            shared = len(samples.select(keys).unique().join(pl.DataFrame(ids), keys, "semi"))
            if _is_no_coincidence(shared, index, len(samples)):
                return ids
    return []


def _is_no_coincidence(shared: int, index: Any, samples: int) -> bool:
    """Row numbers that are left from a larger frame share values with numeric IDs by chance."""
    if index.dtype.kind not in "iuf":
        return shared > 0
    return shared == samples == len(index) if index.name is None else 2 * shared >= samples


def rows_of(samples: pl.DataFrame, ids: pl.DataFrame) -> Ints:
    """For each sample its row in the covariates' `ids`, which are `fid`, `iid` or both."""
    keys = [key for key in IDS if key in ids]
    wanted, given = samples.select(keys), ids.select(keys).with_row_index("row").drop_nulls()
    for owner, own in (("The .fam file", wanted), ("covariates", given.select(keys))):
        if len(repeated := own.filter(own.is_duplicated())):
            remedy = "Keep one." if keys == IDS else "Give both FID and IID, or keep one."
            raise InputError(
                f"{owner} has the {'sample' if keys == IDS else keys[0].upper()} "
                f"{_listed(repeated[:1])} twice. {remedy}"
            )
    found = wanted.join(given, keys, "left", maintain_order="left")["row"]
    if found.has_nulls():
        absent = _listed(wanted.filter(found.is_null()))
        raise InputError(f"covariates lacks the samples {absent}. Add them, or take a subset first.")
    return found.cast(pl.Int64).to_numpy()


def _listed(ids: pl.DataFrame) -> str:
    return listing(ids.rows() if ids.width > 1 else ids.to_series().to_list(), 3)
