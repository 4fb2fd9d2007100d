"""A laid-out table as a frame, whether its features are columns or rows."""

import re
from collections import Counter
from collections.abc import Callable, Collection
from itertools import takewhile

import numpy as np
import polars as pl

from shrinkpath.arrays import Flags, Floats, Ints
from shrinkpath.checks import listing
from shrinkpath.data.tables.grid import Grid, read_cells
from shrinkpath.data.tables.layout import Layout
from shrinkpath.data.tables.spelling import Spelling
from shrinkpath.data.tables.table import ROW_NAMES
from shrinkpath.errors import InputError

INDEX = re.compile(r"Unnamed: 0(\.\d+)?|__index_level_0__")  # pandas' names for an index that has none
PLINK_IDS = re.compile(r"#?[FI]ID", re.IGNORECASE)
SUMMARY = re.compile(r"((grand )?totals?|sum|mean|median|average):?", re.IGNORECASE)
STATISTIC = re.compile(rf"{SUMMARY.pattern}|(sd|std|stdev|sem?|min|max|n|count):?", re.IGNORECASE)
SUMMED = 50  # columns that tell whether the last row is their sum
# Of GCT, cBioPortal, featureCounts and Cluster files: no samples, though they may hold numbers or nothing.
ANNOTATIONS = {"description", "entrez_gene_id", "chr", "start", "end", "strand", "length", "gweight"}


def are_text(names: list[str], text: Collection[str]) -> Flags:
    kept = {*text, ROW_NAMES, *filter(PLINK_IDS.fullmatch, names)}
    return np.array([name in kept for name in names])


def by_column(layout: Layout, text: Collection[str], spelling: Spelling) -> pl.DataFrame:
    first = _first_column(layout)
    names = ["" if INDEX.fullmatch(name) else name for name in layout.names]
    names[first] = names[first] or ROW_NAMES
    _refuse_repeats(names, f"{layout.file} has more than one column named")
    if STATISTIC.fullmatch(layout.rows[-1].cell(first)):
        _refuse_summary([row.cell(first) for row in layout.rows], layout.line, "sample")
    exempt, (height, width) = are_text(names, text), (len(layout.rows), len(names))
    grid = read_cells(layout, np.broadcast_to(exempt, (height, width)), spelling)
    _refuse_nameless(layout, grid, first)
    _refuse_sums(layout, grid.numbers)

    keys = [name or f"\0{j}" for j, name in enumerate(names)]
    frame = _frame(grid.numbers, keys)
    _put_text(frame, grid, np.arange(height) * width, np.arange(width), exempt, grid.words.sum(0) > 0)
    return frame if all(names) else frame.drop(set(keys).difference(names))


def by_row(layout: Layout, text: Collection[str], spelling: Spelling) -> pl.DataFrame:
    """A column that is mostly words is an annotation. A row that is mostly words is a feature of text."""
    file, first = layout.file, _first_column(layout)
    names = [row.cell(first) for row in layout.rows]
    if not all(names):
        line = layout.rows[names.index("")].line
        raise InputError(f"{file}, line {line}, does not start with a name. Add one, or delete the line.")
    _refuse_repeats([ROW_NAMES, *names], f"{file} has more than one row named")
    exempt = are_text(names, text)
    samples = np.array([bool(name) and name.lower() not in ANNOTATIONS for name in layout.names])
    samples[first] = False
    grid = read_cells(layout, exempt[:, None] | (~samples & np.array(layout.names, bool)), spelling)
    _refuse_nameless(layout, grid, first)

    numbers = ~np.isnan(grid.numbers) & samples & ~exempt[:, None]
    measured = numbers.any(1)
    samples &= grid.words[measured].sum(0) <= numbers[measured].sum(0)
    if not len(columns := np.flatnonzero(samples)):
        raise InputError(f"{file} has no column of numbers, so transpose finds no sample in it.")
    ids = [layout.names[j] for j in columns]
    _refuse_repeats(ids, f"{file} has more than one column named")
    _refuse_summary(ids, lambda k: f"{file}, column {columns[k] + 1},", "sample")
    if not exempt[-1]:
        _refuse_summary(names, layout.line, "feature")

    words = grid.words & samples
    worded = words.sum(1) > (numbers & samples).sum(1)
    if len(stray := np.flatnonzero(words & ~worded[:, None])):
        row, column = divmod(int(stray[0]), len(samples))
        raise InputError(
            f"{file}, {layout.place(row, column)}, is {grid.as_written(stray[:1])[0]!r}, and the rest of "
            f"{names[row]!r} is numbers. Correct it, or list it in missing."
        )
    frame = _frame(grid.numbers.T[columns], names)
    _put_text(frame, grid, columns, np.arange(len(names)) * len(samples), exempt, worded)
    return frame.insert_column(0, pl.Series(ROW_NAMES, ids))


def _first_column(layout: Layout) -> int:
    """Past the empty ones at the left. If it has no name, it holds the row names."""
    named = next((j for j, name in enumerate(layout.names) if name), 0)
    return next((j for j in range(named) if any(row.cell(j) for row in layout.rows)), named)


def _refuse_repeats(names: list[str], message: str) -> None:
    if repeated := [name for name, count in Counter(names).items() if name and count > 1]:
        raise InputError(f"{message} {listing(repeated)}. Rename or delete them.")


def _refuse_summary(names: list[str], place: Callable[[int], str], noun: str) -> None:
    """The last may be a total or a mean, or other statistics under one."""
    for back, name in enumerate(takewhile(STATISTIC.fullmatch, reversed(names)), 1):
        if SUMMARY.fullmatch(name) and names.count(name) == 1:
            raise InputError(
                f"{place(-back)} is named {name!r}. Delete it if it is no {noun}, or else rename it."
            )


def _refuse_sums(layout: Layout, numbers: Floats) -> None:
    """A row of sums need not have a name. A few numbers, or a single column, may add up by chance."""
    columns = np.flatnonzero(np.isfinite(numbers[-1]))[:SUMMED]
    above, last = numbers[:-1, columns], numbers[-1, columns]
    adds_up = np.isclose(np.sum(above, 0, where=np.isfinite(above)), last, rtol=1e-6, atol=0).all()
    if adds_up and np.count_nonzero((np.count_nonzero(np.nan_to_num(above), 0) > 4) & (last != 0)) > 1:
        raise InputError(f"{layout.line(-1)} holds the sums of the lines above. Delete it.")


def _refuse_nameless(layout: Layout, grid: Grid, first: int) -> None:
    nameless = [j for j, name in enumerate(layout.names) if not name and j != first]
    if len(filled := np.argwhere(grid.words[:, nameless] | ~np.isnan(grid.numbers[:, nameless]))):
        raise InputError(
            f"{layout.file}, {layout.place(filled[0, 0], nameless[filled[0, 1]])}, has a value, and the "
            "column has no name. Name it or delete it, or set header to the line that has the names."
        )


def _frame(numbers: Floats, names: list[str]) -> pl.DataFrame:
    """By way of a struct, because Polars' constructor takes each column through Python."""
    rows = pl.Series(numbers.ravel(), nan_to_null=True).reshape(numbers.shape)
    return rows.arr.to_struct(names).struct.unnest()


def _put_text(
    frame: pl.DataFrame, grid: Grid, rows: Ints, columns: Ints, exempt: Flags, worded: Flags
) -> None:
    """The frame's cell (i, j) is at the grid's position rows[i] + columns[j]."""
    names, height = frame.columns, frame.height
    for which, read in ((exempt, grid.as_written), (worded & ~exempt, grid.as_read)):
        if which.any():
            cells = read(columns[which, None] + rows)
            for k, j in enumerate(np.flatnonzero(which).tolist()):
                frame.replace_column(j, cells.slice(k * height, height).alias(names[j]))
