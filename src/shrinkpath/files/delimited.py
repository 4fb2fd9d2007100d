"""Lines of text as rows of cells, and which separator makes them so."""

import csv
import re
from collections.abc import Iterator
from itertools import chain, islice
from statistics import mode

from shrinkpath.errors import InputError
from shrinkpath.files.content import File
from shrinkpath.files.rows import BREAK, Row

SEPARATORS = "\t;,|"  # on a tie the first wins: a comma may be a decimal mark
SAMPLE = 25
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


def find_separator(lines: list[str], file: File) -> str:
    """The one that gives most of the first rows one width, give or take the cell that R leaves out."""
    sample = list(islice((line for line in lines if line.strip() and line[0] not in "#!"), SAMPLE))
    widths = {mark: _widths(sample, mark, file) for mark in SEPARATORS}
    best = max(SEPARATORS, key=lambda mark: _agreeing(widths[mark]))
    if 2 * _agreeing(widths[best]) <= len(widths[best]):
        return " " if _agreeing(_widths(sample, " ", file)) > _agreeing(widths[best]) else best
    if len(set(widths[best])) > 1:
        spaced = _widths(sample, " ", file)
        mixed = best == "\t" and len(set(spaced)) == 1  # as PLINK's files may be
        decimal = best == "," and not any(re.search(r",(?:\D|(?<=\D,))", line) for line in sample)
        if mixed or (decimal and _agreeing(spaced) > _agreeing(widths[best])):
            return " "
    return best


def _widths(sample: list[str], separator: str, file: File) -> list[int]:
    try:
        return [row.width for row in split(sample, separator, file)]
    except InputError:  # the sample may end inside a cell, and the whole file is checked later
        return [row.width for row in split([line.replace('"', "") for line in sample], separator, file)]


def _agreeing(widths: list[int]) -> int:
    usual = mode(reversed(widths or [1]))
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
