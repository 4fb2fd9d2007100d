"""A table with a row for each feature, and a column for each sample."""

from collections import Counter
from collections.abc import Collection
from itertools import compress

import numpy as np
import polars as pl

from shrinkpath.arrays import Flags
from shrinkpath.checks import listing
from shrinkpath.data.tables.body import Body
from shrinkpath.data.tables.by_column import are_text
from shrinkpath.data.tables.cells import floats, put, read_cells, stacked
from shrinkpath.data.tables.faults import refuse_nameless, refuse_repeats, refuse_summary
from shrinkpath.data.tables.spelling import Spelling, respelt
from shrinkpath.data.tables.table import ROW_NAMES, Table
from shrinkpath.errors import InputError, option

# Of GCT, cBioPortal, featureCounts and Cluster files: no samples, though they may hold numbers or nothing.
ANNOTATIONS = {"description", "entrez_gene_id", "chr", "start", "end", "strand", "length", "gweight"}


def by_row(
    body: Body, text: Collection[str], spelling: Spelling, samples: Collection[str], start: int = 0
) -> Table:
    """`samples` may name some of the samples. None is before the column `start`."""
    possible = np.array([name in samples or name.lower() not in ANNOTATIONS for name in body.names])
    possible[:start] = possible[body.first] = False
    named = possible & [name in samples for name in body.names]
    cells, decimal = read_cells(body, ~possible, spelling)
    features = _features(body, cells)
    refuse_nameless(body, cells)
    names = with_suffixes([ROW_NAMES, *features])[1:]
    exempt = are_text(names, text)
    is_sample, worded = possible & np.array(body.names, bool), np.zeros_like(exempt)
    if any(kind == pl.String for kind in compress(cells.dtypes, is_sample)):
        is_sample, worded = _sort_words(body, cells, features, is_sample, named, exempt)

    columns = np.flatnonzero(is_sample).tolist()
    if not (ids := [body.names[j] for j in columns]):
        raise InputError(f"{body.file} has no column of numbers, so {option('transpose')} finds no sample.")
    refuse_repeats(ids, body.file)
    if not named.any():
        refuse_summary(pl.Series(ids), lambda k: f"{body.file}, column {columns[k] + 1},", "sample")
    if not exempt[-1]:
        refuse_summary(pl.Series(features), body.line, "feature")

    numbers = pl.DataFrame([floats(cells.to_series(j)).alias(body.names[j]) for j in columns])
    frame = numbers.transpose(include_header=True, header_name=ROW_NAMES, column_names=names)
    if len(rows := np.flatnonzero(worded | exempt)):
        row_after_row = np.arange(len(rows) * len(ids)).reshape(len(ids), -1).T.ravel()
        words = stacked(body.written()[rows, columns]).gather(row_after_row)
        put(frame, rows + 1, words, exempt[rows])
        missing = pl.concat(each.is_null() for each in cells[rows, columns]).gather(row_after_row)
        words = (words if body.is_stored else respelt(words, decimal)).set(missing, None)
        put(frame, rows + 1, words, worded[rows])

    def written(name: str) -> pl.Series:
        if name == ROW_NAMES:
            return pl.Series(name, ids)
        row = body.written(skip_rows_after_header=names.index(name), n_rows=1).row(0)
        return stacked([pl.Series(name, [row[j] for j in columns], pl.String)])

    notes = _notes(body, is_sample, features, names)
    return Table(
        str(body.file), frame, written, lambda k: f"sample {ids[k]!r} of {body.file}", None, True, notes
    )


def _features(body: Body, cells: pl.DataFrame) -> list[str]:
    features = [(name or "").strip() for name in cells.to_series(body.first).to_list()]
    if not all(features):
        line = body.line(features.index(""))
        raise InputError(f"{line} does not start with a name. Add one, or delete the line.")
    return features


def _notes(body: Body, is_sample: Flags, features: list[str], names: list[str]) -> dict[str, str]:
    notes = {}
    if names != features:
        later = listing([name for name, own in zip(names, features, strict=True) if name != own], 3)
        notes["Repeated"] = f"{body.file} repeats names of features, so the later rows are named {later}."
    if others := [name for j, name in enumerate(body.names) if name and not is_sample[j] and j != body.first]:
        notes["Not samples"] = f"These columns of {body.file} are no samples: {listing(others, 5)}."
    return notes


def _sort_words(
    body: Body, cells: pl.DataFrame, features: list[str], possible: Flags, named: Flags, exempt: Flags
) -> tuple[Flags, Flags]:
    """The columns that are samples, and the rows that are features of text, because they are mostly words.

    A column that is mostly words is no sample. Once some are `named`, nor is another that has a word at all.
    """
    among = possible & ~exempt[:, None]
    numbers = cells.select(pl.all().cast(pl.Float64, strict=False).is_not_null()).to_numpy() & among
    words = cells.select(pl.all().is_not_null()).to_numpy() & among & ~numbers
    measured = (numbers & named if named.any() else numbers).any(1, keepdims=True)
    tolerated = (numbers & measured).sum(0) * (named | ~named.any())
    is_sample = possible & ((words & measured).sum(0) <= tolerated)
    worded = (words & is_sample).sum(1) > (numbers & is_sample).sum(1)
    if len(stray := np.argwhere(words & is_sample & ~worded[:, None])):
        i, j = stray[0].tolist()
        raise InputError(
            f"{body.place(i, j)} is {cells[i, j]!r}, and the rest of {features[i]!r} is numbers. "
            f"Correct it, or list it in {option('missing')}."
        )
    return is_sample, worded


def with_suffixes(names: list[str]) -> list[str]:
    """The second of a name becomes name#2, or the next of those that is free."""
    if len(taken := set(names)) == len(names):
        return names
    result, turns = [], Counter[str]()
    for name in names:
        turns[name] += 1
        while turns[name] > 1 and f"{name}#{turns[name]}" in taken:
            turns[name] += 1
        result.append(name if turns[name] == 1 else f"{name}#{turns[name]}")
    return result
