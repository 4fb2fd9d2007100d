"""The tables beside the data, which hold targets, covariates and subjects."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from shrinkpath.data.classes import read_classes
from shrinkpath.data.options import Options, is_path
from shrinkpath.data.tables.in_memory import frame_table
from shrinkpath.data.tables.reading import open_table
from shrinkpath.data.tables.table import Table


class Labels(NamedTuple):
    table: Table
    by_position: bool = False  # its rows are the samples, in their order
    target: str | None = None  # its column that is the target, if it has no other use


def open_labels(options: Options, read: Callable[..., Table] = open_table, **reading: Any) -> list[Labels]:
    """`read` opens a file, with `reading` as its options."""
    reading = {"missing": options.missing, "text": [options.id] if options.id else []} | reading
    opened = []
    for k, given in enumerate(options.labels):
        if not is_path(given):
            name = f"labels[{k}]" if options.labels[1:] else "the labels"
            opened.append(Labels(frame_table(given, name, reading["text"], reading["missing"])))
        elif ".cls" in map(str.lower, Path(given).suffixes):
            classes = frame_table(read_classes(given), str(given), text=["class"])
            opened.append(Labels(classes, by_position=True, target="class"))
        else:
            opened.append(Labels(read(given, transpose=False, **reading)))
    return opened
