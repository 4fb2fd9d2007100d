"""The dates and times that a workbook stores."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import replace
from datetime import date, datetime

import polars as pl

from shrinkpath.checks import listing
from shrinkpath.data.tables.by_column import are_text
from shrinkpath.data.tables.table import Table


def with_dates(table: Table, dates: Mapping[str, object], text: Collection[str]) -> Table:
    """`dates` has each stored one by its text. A column that is mostly dates becomes one of dates."""
    if not dates:
        return table
    frame, strays = table.frame.clone(), []
    for j, (column, is_kept) in enumerate(zip(frame, are_text(frame.columns, text), strict=True)):
        if column.dtype != pl.String or is_kept:
            continue
        values = [dates.get(cell) for cell in column]
        kinds = Counter(type(value) for value in values if value is not None)
        if 2 * kinds.total() > column.count():
            kind = datetime if datetime in kinds else kinds.most_common(1)[0][0]
            typed = pl.Series(column.name, [_as(kind, value) for value in values])
            strays += [column.name] * (typed.count() < column.count())
            frame.replace_column(j, typed)
    note = {"Dates": f"Cells that are no dates are taken as missing in {listing(strays)}."} if strays else {}
    return replace(table, frame=frame, notes=table.notes | note)


def _as(kind: type, value: object) -> object:
    """Calamine gives a date for a time at midnight."""
    if kind is datetime and type(value) is date:
        return datetime(value.year, value.month, value.day)
    return value if type(value) is kind else None
