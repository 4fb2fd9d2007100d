"""A table of phenotypes and covariates, and how its rows are joined to samples: on IDs as text."""

import re
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Collection
from pathlib import Path
from typing import Any

import polars as pl

from shrinkpath.checks import listing
from shrinkpath.data.content import File, lines_of, read_bytes
from shrinkpath.data.tables.reading import read_table
from shrinkpath.errors import InputError

Key = tuple[str, ...]


def read_labels(
    file: Path, samples: Collection[Key] = (), text: Collection[str] = (), **options: Any
) -> pl.DataFrame:
    """As `read_table`. A file that starts with one of the `samples` has no header, and gets PLINK 2's."""
    if samples:
        start = read_bytes(file)[:1000].removeprefix(BOM_UTF8).decode("ascii", "replace")
        if tuple(re.findall(r'[^\s,;"]+', start)[:2]) in samples:
            own = [f"V{int(name[5:]) + 2}" for name in text if re.fullmatch(r"PHENO\d+", name)]
            options["header"] = 0
            frame = read_table(file, text=["V1", "V2", *own], **options)
            frame.columns = ["FID", "IID", *(f"PHENO{k + 1}" for k in range(frame.width - 2))]
            return frame
    return read_table(file, text=text, **options)


def read_classes(file: File, encoding: str = "utf-8") -> pl.Series:
    """Each sample's class, in the order of the samples, from a categorical .cls file of GSEA.

    As in GSEA, the second line names the classes in the order in which the third first uses them,
    unless the third uses those very names.
    """
    lines = [line.split() for line in lines_of(read_bytes(file), file, encoding) if line.strip()]
    if lines and lines[0][0].lower() == "#numeric":
        raise InputError(f"{file} holds numbers and no classes. Put them in a table with the samples' IDs.")
    if len(lines) < 3 or len(lines[0]) < 2 or not all(map(str.isdecimal, lines[0])) or lines[1][0][0] != "#":
        raise InputError(
            f"{file} is not a .cls file. That has three lines, such as '4 2 1', '# ill well' and '0 0 1 1'."
        )
    count, kinds = map(int, lines[0][:2])
    names = " ".join(lines[1]).removeprefix("#").split()
    labels = [label for line in lines[2:] for label in line]
    used = list(dict.fromkeys(labels))
    if len(labels) != count or len(set(names)) != kinds or len(names) != kinds or len(used) != kinds:
        raise InputError(
            f"{file} states {count} samples of {kinds} classes, but names {len(names)} classes, and has "
            f"{len(labels)} labels of {len(used)} kinds. Correct it: a name cannot hold a space."
        )
    if set(used) == set(names):
        return pl.Series("class", labels)
    if set(used) & set(names) or (all(map(str.isdecimal, used)) and used != sorted(used, key=int)):
        raise InputError(
            f"{file} names the classes {listing(names)} and uses {listing(used)}, in that order, which "
            "programs pair in different ways. Write the names themselves on the third line."
        )
    return pl.Series("class", labels).replace(used, names)


def plink_ids(frame: pl.DataFrame) -> list[str]:
    """The names of its columns FID and IID, or of IID alone, in any case and with PLINK 2's #."""
    spelt = {name.lstrip("#").upper(): name for name in frame.columns}
    return [spelt[name] for name in ("FID", "IID") if name in spelt] if "IID" in spelt else []


def join(samples: pl.DataFrame, labels: pl.DataFrame, source: Path, file: Path) -> pl.Series:
    """For each sample its row of `labels`, or null. Both frames hold just the IDs."""
    ours, theirs = _keys(samples, source), _keys(labels, file)
    row = {key: i for i, key in enumerate(theirs) if key}
    rows = pl.Series([row.get(key) for key in ours], dtype=pl.Int64)
    if rows.is_null().all():
        first, other = (listing([" ".join(key) for key in keys[:3]]) for keys in (ours, theirs))
        raise InputError(
            f"{source} and {file} share no sample: {' '.join(samples.columns)} starts {first} in one, and "
            f"{' '.join(labels.columns)} starts {other} in the other. IDs are compared as text. Check --id."
        )
    return rows


def fid_or_iid(samples: pl.DataFrame, ids: pl.Series, source: Path) -> str:
    """Which of the two a single column of IDs stands for."""
    if (own := ids.name.lstrip("#").upper()) in samples.columns and samples[own].is_unique().all():
        return own
    unique = [name for name in ("IID", "FID") if samples[name].is_unique().all()]
    if not unique:
        raise InputError(
            f"Neither FID nor IID alone tells the samples of {source} apart, so {ids.name!r} cannot. "
            "Give the labels both columns, FID and IID, and leave --id out."
        )
    shared = [name for name in unique if samples[name].is_in(ids.implode()).any()]
    if len(shared) == 2 and (samples["FID"] != samples["IID"]).any():
        raise InputError(
            f"{ids.name!r} has values of both FID and IID in {source}. Rename it to the one that it means."
        )
    return (shared or unique)[0]


def mostly_shared(one: pl.Series, other: pl.Series) -> bool:
    """Whether most IDs of the shorter column are in the longer."""
    first, second = (set(ids.drop_nulls().str.normalize("NFC")) for ids in (one, other))
    return 2 * len(first & second) > min(len(first), len(second))


def _keys(ids: pl.DataFrame, file: Path) -> list[Key]:
    """A blank ID gives an empty key, which matches nothing. An accent may be a character of its own."""
    plain = ids.select(pl.all().str.strip_chars().str.normalize("NFC"))
    keys = [key if all(key) else () for key in plain.rows()]
    if repeated := [" ".join(key) for key, count in Counter(keys).items() if key and count > 1]:
        raise InputError(
            f"{file} has more than one row for the {' '.join(ids.columns)} {listing(repeated, 3)}. "
            "Keep one of each."
        )
    return keys
