"""The lists of samples and of variants that PLINK's --keep, --remove, --extract and --exclude take."""

import re
from pathlib import Path
from typing import Any

import polars as pl

from shrinkpath.checks import listing
from shrinkpath.data.content import lines_of, read_bytes
from shrinkpath.data.identifiers import plink_ids
from shrinkpath.data.options import as_list, is_path
from shrinkpath.data.tables.in_memory import frame_table
from shrinkpath.data.tables.table import as_text
from shrinkpath.errors import InputError, option

FIELD = re.compile(r'[^\s,"]+')


def listed_samples(given: Any, samples: pl.DataFrame, name: str) -> pl.Series:
    """Which samples are in any of the lists. A line has FID and IID, or IID alone."""
    pairs = samples["FID"] + " " + samples["IID"]
    single = "FID" if samples["IID"].is_duplicated().any() and samples["FID"].is_unique().all() else "IID"
    found = pl.repeat(False, len(samples), eager=True)
    for title, lines in _lists(given, samples[single]):
        if header := plink_ids(lines[0] if lines else ()):
            places, lines = [*map(lines[0].index, header)], lines[1:]
            lines = [[line[k] for k in places if k < len(line)] for line in lines]
        keys = [" ".join(line[:2]) for line in lines]
        listed = pairs.is_in(keys) | samples[single].is_in(keys)
        if not listed.any():
            raise _unrelated(name, title, "sample", keys, pairs)
        found |= listed
    return found


def listed_variants(given: Any, names: pl.Series, ids: pl.Series, name: str) -> pl.Series:
    """Which variants are in any of the lists, by ID or by their name as a feature."""
    found = pl.repeat(False, len(names), eager=True)
    for title, lines in _lists(given, names):
        keys = [field for line in lines for field in line if field != "."]
        listed = names.is_in(keys) | ids.is_in(keys)
        if not listed.any():
            raise _unrelated(name, title, "variant", keys, names)
        found |= listed
    return found


def _lists(given: Any, known: pl.Series) -> list[tuple[str, list[list[str]]]]:
    """The fields of each line of each file. In Python, a frame or the IDs themselves may stand for a file."""
    if hasattr(given, "columns"):
        table = frame_table(given, "the list")
        columns = map(table.written, table.frame.columns)
        return [("the frame", [table.frame.columns, *map(list, zip(*columns, strict=True))])]
    entries = as_list(given) if is_path(given) else list(given)
    ids = as_text(pl.Series([str(entry) for entry in entries]))
    if not all(map(is_path, entries)) or (ids.is_in(known.implode()).any() and not Path(ids[0]).is_file()):
        return [("the list", [[each] for each in ids])]
    read = ((file, map(FIELD.findall, lines_of(read_bytes(file), file, "utf-8"))) for file in entries)
    return [(str(file), [line for line in lines if line]) for file, lines in read]


def _unrelated(name: str, title: str, noun: str, keys: list[str], known: pl.Series) -> InputError:
    return InputError(
        f"{option(name)} has no {noun} of the genotypes: {title} starts {listing(keys[:3]) or 'empty'}, "
        f"and they start {listing(known[:3].to_list())}. Correct the list, or leave it out."
    )
