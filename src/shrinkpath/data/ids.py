"""What each sample of a `Dataset` is called."""

from collections.abc import Collection

import polars as pl

from shrinkpath.data.study import Study
from shrinkpath.data.tables.table import ROW_NAMES


def naming_columns(study: Study, id_columns: list[str], features: Collection[str]) -> list[str]:
    """The caller's choice, or else FID and IID, or else the first ID that tells all samples apart.

    The `features` of a model are none, whatever they look like.
    """
    source = study.samples.source
    if (named := study.roles.single.get("id")) in source.names:
        return [str(named)]
    id_columns = [name for name in id_columns if name not in features]
    distinct = [name for name in id_columns if source.table.frame[name].is_unique().all()]
    return source.plink_ids or (distinct or id_columns)[:1]


def as_one(ids: pl.DataFrame) -> pl.Series:
    """Of FID and IID, the last that is enough alone, or else both."""
    for column in ids[:, ::-1]:
        if column.n_unique() == ids.n_unique():
            return column
    return ids.select(id=pl.concat_str(pl.all(), separator=" ")).to_series()


def to_remember(names: list[str]) -> str | None:
    """FID with IID, and row names, are found again without help."""
    return names[0] if len(names) == 1 and names != [ROW_NAMES] else None
