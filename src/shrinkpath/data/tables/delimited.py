"""Lines of text as rows of cells, and which separator makes them so."""

import csv
import re
from collections.abc import Iterator
from itertools import chain, dropwhile, filterfalse, islice
from statistics import mode

from shrinkpath.data.content import File
from shrinkpath.data.tables.rows import BREAK, Row
from shrinkpath.errors import InputError

SEPARATORS = "\t;,|"  # on a tie the first wins: a comma may be a decimal mark
SAMPLE = 25
QUOTED = re.compile(r'"(?<![^\s,;|]")[^"]*"(?:"[^"]*")*')
REMARKS = ("##", "!Series_", "!Sample_", "!series_matrix_")  # of VCF-like files and of GEO's matrices


def split(lines: list[str], separator: str, file: File) -> Iterator[Row]:
    """Blank rows are left out. A space as the separator stands for any run of spaces and tabs."""
    numbered = enumerate(lines, 1)
    for number, line in numbered:
        if line.startswith(REMARKS):
            continue
        try:
            row = Row(number, _cells(line, separator, (later for _, later in numbered)))
        except csv.Error as error:
            raise InputError(
                f"{file}, line {number}, has a quote that is not closed where its cell ends. "
                "Close it or delete it."
            ) from error
        if not row.is_blank:
            yield row


def find_separator(lines: list[str]) -> str:
    """The one that gives most of the first lines one width, give or take the cell that R leaves out.

    Spaces are in titles and names too, so they need a reason to be preferred.
    """
    first = islice(dropwhile(_is_aside, lines), SAMPLE)
    sample = list(filterfalse(_is_aside, QUOTED.sub("q", "".join(first)).split("\n"))) or [""]
    counted = {mark: [line.count(mark) + 1 for line in sample] for mark in SEPARATORS}
    best = max(SEPARATORS, key=lambda mark: (_agreeing(counted[mark]), max(counted[mark]) > 1))
    widths = counted[best]
    if _agreeing(widths) == len(widths) and len(set(widths)) == 1:
        return best
    spaced = [len(line.split()) for line in sample]
    decimal = best == "," and not any(re.search(r",(?:\D|(?<=\D,))", line) for line in sample)
    if best == "\t" and len(set(spaced)) == 1 < spaced[0]:  # PLINK's files may mix tabs with spaces
        return " "
    if _agreeing(spaced) > _agreeing(widths) and (decimal or mode(spaced) > mode(widths)):
        return " "
    return ";" if decimal and widths[0] == 1 and max(widths) == 2 else best  # one column, with decimal commas


def _is_aside(line: str) -> bool:
    return not line.strip() or line[0] in "#!"


def _agreeing(widths: list[int]) -> int:
    usual = mode(reversed(widths))
    return sum(width > 1 and abs(width - usual) <= 1 for width in widths) if usual > 1 else 0


def _cells(line: str, separator: str, later: Iterator[str]) -> str:
    """The csv module reads as far as there are quotes. Beyond them, every separator is one."""
    if separator == " ":
        line = line.replace("\t", " ").strip(" \n") + "\n"
    if '"' not in line or line.startswith("# "):
        return _unquoted(line, separator)
    if line.count('"') % 2:  # a cell of several lines, or an inch sign
        return _quoted(chain([line], later), separator, strict=True)
    end = line.find(separator, line.rfind('"'))
    if end < 0:
        return _quoted(iter([line]), separator)
    return _quoted(iter([line[:end]]), separator) + BREAK + _unquoted(line[end + 1 :], separator)


def _quoted(lines: Iterator[str], separator: str, strict: bool = False) -> str:
    return BREAK.join(next(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)))


def _unquoted(line: str, separator: str) -> str:
    return BREAK.join(line.split()) if separator == " " else line.rstrip("\n").replace(separator, BREAK)
