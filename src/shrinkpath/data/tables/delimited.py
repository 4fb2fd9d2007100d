"""Lines of text as rows of cells, and which separator makes them so."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, dropwhile, filterfalse, islice
from statistics import mode

from shrinkpath.data.content import File, each_line
from shrinkpath.data.tables.rows import BREAK, GEO_LINES, Row, Source
from shrinkpath.errors import InputError

SEPARATORS = "\t;,|"  # on a tie the first wins: a comma may be a decimal mark
SAMPLE, FIRST_ROWS = 25, 80  # the lines that tell the separator, and the rows that tell the layout
QUOTED = re.compile(r'"(?<![^\s,;|]")[^"]*"(?:"[^"]*")*')


def text_source(content: bytes, file: File, separator: str | None, preamble: int) -> Source:
    """`content` is UTF-8. Its first `preamble` lines do not count among the first rows."""
    separator = separator or find_separator(each_line(content))
    rows, counted = list[Row](), 0
    for row in split(each_line(content), separator, file):
        rows.append(row)
        if (counted := counted + (row.line > preamble and row.text[0] not in "#!")) == FIRST_ROWS:
            break
    return Source(rows, separator, content)


def split(lines: Iterable[str], separator: str, file: File, first: int = 1) -> Iterator[Row]:
    """Blank rows are left out. A space as the separator stands for any run of spaces and tabs."""
    numbered = enumerate(lines, first)
    for number, line in numbered:
        if line.startswith("##"):
            continue
        try:
            row = Row(number, BREAK.join(_cells(line, separator, (later for _, later in numbered))))
        except csv.Error as error:
            raise InputError(
                f"{file}, line {number}, has a quote that is not closed where its cell ends. "
                "Close it or delete it."
            ) from error
        if not row.is_blank:
            yield row


def find_separator(lines: Iterable[str]) -> str:
    """The one that gives most of the first lines one width, give or take the cell that R leaves out.

    Spaces are in titles and names too, so they need a reason to be preferred.
    """
    first = islice(dropwhile(_is_aside, lines), SAMPLE)
    sample = list(filterfalse(_is_aside, QUOTED.sub("q", "".join(first)).split("\n"))) or [""]
    counted = {mark: [line.count(mark) + 1 for line in sample] for mark in SEPARATORS}
    inner = "".join(line.rstrip(SEPARATORS) for line in sample)  # those at a line's end may be strays
    best = max(SEPARATORS, key=lambda mark: (mark in inner, _agreeing(counted[mark]), max(counted[mark]) > 1))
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


def _cells(line: str, separator: str, later: Iterator[str]) -> list[str]:
    line = line.replace("\t", " ").strip(" \n") + "\n" if separator == " " else line
    if '"' not in line or line.startswith("# "):
        return line.split() if separator == " " else [line.rstrip("\n").replace(separator, BREAK)]
    is_open = line.count('"') % 2 == 1 and not line.startswith(
        GEO_LINES
    )  # a cell of several lines, or an inch sign
    lines = chain([line], later if is_open else [])
    return next(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=is_open))
