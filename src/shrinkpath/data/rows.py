"""The options `where` and `split`, which choose samples by their values."""

from typing import Any

import polars as pl

from shrinkpath.checks import listing
from shrinkpath.data.column_lists import ColumnNames
from shrinkpath.data.samples import Samples
from shrinkpath.errors import InputError, option

TRAIN, VALIDATION, TEST = PARTS = "train", "validation", "test"
SPELLINGS = {"training": TRAIN, "val": VALIDATION, "valid": VALIDATION, "testing": TEST}


def apply_condition(samples: Samples, names: ColumnNames, condition: Any) -> None:
    """Keeps the samples for which a Polars SQL expression is true."""
    given = option("where", condition)
    try:  # without the brackets, older Polars reads only as far as it can
        expression = condition if isinstance(condition, pl.Expr) else pl.sql_expr(f"({condition})")
        used = dict.fromkeys(expression.meta.root_names())
        frame = pl.DataFrame({name: samples.whole_column(names.one(name, given)) for name in used})
        holds = frame.select(expression).to_series()
    except (pl.exceptions.PolarsError, TypeError, IndexError) as error:
        raise InputError(
            f"{given} cannot be evaluated: {str(error).splitlines()[0]}. Write SQL, with text in single "
            """quotes and a column's name in double ones if it has spaces, as in "body mass" > 20."""
        ) from error
    if holds.dtype != pl.Boolean or len(holds) != samples.total:
        raise InputError(f"{given} is not true or false for each sample. Compare a column, as in qc = 1.")
    samples.drop(~holds.fill_null(False), f"not {condition}")


def read_split(samples: Samples, name: str | None) -> pl.Series:
    """One of `PARTS` for each sample. Without a column, all are for training."""
    if name is None:
        return pl.repeat(TRAIN, len(samples), eager=True)
    given = samples.labels(name).cast(pl.String)
    found = given.str.to_lowercase().replace(SPELLINGS)
    if len(others := given.filter(~found.is_in(PARTS)).unique(maintain_order=True)):
        raise InputError(
            f"{option('split', name)} holds {listing(others.to_list())}. Each sample needs one of "
            f"{listing(PARTS)}."
        )
    if TRAIN not in found:
        raise InputError(f"{option('split', name)} has no sample to train on.")
    return found
