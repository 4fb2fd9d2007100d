"""A table with a column for each feature."""

import re
from collections.abc import Collection
from itertools import product

import numpy as np

from shrinkpath.arrays import Flags
from shrinkpath.data.tables.body import Body
from shrinkpath.data.tables.cells import put, read_cells, stacked
from shrinkpath.data.tables.faults import refuse_nameless, refuse_repeats, refuse_summary, refuse_sums
from shrinkpath.data.tables.spelling import Spelling
from shrinkpath.data.tables.table import ROW_NAMES, Table

INDEX = re.compile(r"Unnamed: 0(\.\d+)?|__index_level_0__")  # pandas' names for an index that has none
PLINK_IDS = set(map("".join, product(("", "#"), "FfIi", "Ii", "Dd")))


def are_text(names: list[str], text: Collection[str]) -> Flags:
    kept = {*text, ROW_NAMES, *PLINK_IDS}
    return np.fromiter(map(kept.__contains__, names), bool)


def by_column(body: Body, text: Collection[str], spelling: Spelling) -> Table:
    names = ["" if INDEX.fullmatch(name) else name for name in body.names]
    names[body.first] = names[body.first] or ROW_NAMES
    refuse_repeats(names, body.file)
    frame, _ = read_cells(body, exempt := are_text(names, text), spelling)
    if len(kept := np.flatnonzero(exempt)):
        put(frame, kept, stacked(map(frame.to_series, kept.tolist())))
    refuse_summary(frame.to_series(body.first), body.line, "sample")
    refuse_nameless(body, frame)
    refuse_sums(body, frame)
    frame.columns = keys = [name or f"\0{j}" for j, name in enumerate(names)]
    return Table(
        str(body.file),
        frame if all(names) else frame.drop(set(keys).difference(names)),
        written=lambda name: stacked(body.written(columns=[names.index(name)])).alias(name),
        place=lambda row: f"line {body.lines[row]} of {body.file}",
    )
