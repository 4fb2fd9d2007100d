"""Class labels in the .cls format of GSEA."""

import polars as pl

from shrinkpath.checks import listing
from shrinkpath.data.content import File, lines_of, read_bytes
from shrinkpath.errors import InputError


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
