"""Gene sets in the .gmt format of MSigDB, Reactome and Enrichr."""

import re

from shrinkpath.data.content import File, lines_of, read_bytes
from shrinkpath.errors import InputError

LAYOUT = "Each line needs a name, a description (which may be empty) and the genes, with tabs between them."
PADDING = ("", "NA")  # what spreadsheets and R fill short rows with
ENRICHR_WEIGHT = re.compile(r",\d+\.\d+$")


def read_gene_sets(file: File, encoding: str = "utf-8") -> dict[str, list[str]]:
    """Each set's genes by the set's name, from a .gmt file that may be gzipped.

    Genes are text, numeric IDs too, so that `OverlapGroupLasso` takes them for the names of columns.
    """
    sets: dict[str, list[str]] = {}
    descriptions = []
    for number, line in enumerate(lines_of(read_bytes(file), file, encoding), 1):
        name, *cells = (cell.strip().strip('"').strip() for cell in line.split("\t"))
        if name.startswith("#") or not (name or any(cells)):
            continue
        where = f"{file}, line {number},"
        if not name or not cells:
            raise InputError(f"{where} has no {'tab' if name else 'name'}: {line[:40].rstrip()!r}. {LAYOUT}")
        genes = list(dict.fromkeys(ENRICHR_WEIGHT.sub("", cell) for cell in cells[1:] if cell not in PADDING))
        if set(sets.setdefault(name, genes)) != set(genes):
            raise InputError(f"{where} is a second, different set named {name!r}. Rename or delete one.")
        descriptions.append(cells[0])

    members = set().union(*sets.values())
    if not members:
        raise InputError(f"{file} lists no genes. {LAYOUT}")
    misplaced = [text for text in descriptions if text in members and text not in sets]
    if len(misplaced) > len(descriptions) / 2:
        raise InputError(f"{file} has genes, such as {misplaced[0]!r}, where descriptions belong. {LAYOUT}")
    return sets
