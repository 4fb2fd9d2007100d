"""Where the table is among a file's rows: under which titles, with which header, and how wide."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import takewhile
from statistics import mode
from typing import NamedTuple

import polars as pl

from shrinkpath.checks import listing
from shrinkpath.data.content import File
from shrinkpath.data.tables.rows import BREAK, GEO_LINES, Row, refuse_shape
from shrinkpath.data.tables.spelling import MISSING
from shrinkpath.errors import InputError, option

SAMPLE_ROWS, SAMPLE_CELLS = 40, 200
STRAYS = ",;|"
NUMBER = re.compile(r"[-+\N{MINUS SIGN}]?[.,]?\d[\d.,]*([eE][-+]?\d+)?")


class Layout(NamedTuple):
    file: File
    names: list[str]  # empty where the header has none
    rows: list[Row]  # those under the header, among the first of the file
    strays: str = ""  # separators of another kind, which pad the lines

    def table_rows(self, rows: Iterable[Row]) -> list[Row]:
        """Without comments and strays."""
        if self.strays:
            rows = (Row(row.line, row.text.rstrip(self.strays + " ")) for row in rows)
            rows = (row for row in rows if not row.is_blank)
        return [row for row in rows if row.text[0] not in "#!" or not _is_comment(row, len(self.names))]

    def fitted(self, row: Row) -> Row:
        """Empty cells past the last name may come and go. Any other difference may have shifted values."""
        width, cells = len(self.names), row.text.split(BREAK)
        if any(self.names[len(cells) :]) or any(map(str.strip, cells[width:])):
            raise InputError(
                f"{self.file}, line {row.line}, has {len(cells)} cell{'s' * (len(cells) > 1)}, and the table "
                f"has {width} columns. Write NA for a missing value, quote text that holds the separator, "
                f"and start a note with '# '. If the whole table is misread, set {option('separator')} or "
                f"{option('header')}."
            )
        return Row(row.line, BREAK.join(cells[:width]) + BREAK * (width - len(cells)))

    @property
    def first(self) -> int:
        """The first column that is not empty. If it has no name, it holds the row names."""
        named = next((j for j, name in enumerate(self.names) if name), 0)
        return next((j for j in range(named) if any(self.fitted(row).cell(j) for row in self.rows)), named)


def lay_out(rows: list[Row], file: File, header: int | None) -> Layout:
    """`header` is its line, 0 if there is none, or None to find it."""
    if not (rows := [row for row in rows if not row.text.startswith(GEO_LINES)]):
        raise InputError(f"{file} is empty. A table needs a header and at least one row.")
    refuse_shape(file, len(rows), max(row.width for row in rows[:SAMPLE_ROWS]))
    if header == 0:
        width = mode([row.width for row in rows[:SAMPLE_ROWS] if not _is_remark(row)] or [1])
        names, start = [f"V{j + 1}" for j in range(width)], -1
    else:
        start = _find_header(rows) if header is None else _row_at(rows, header, file)
        names = _names(rows, start)
    strays = _strays(names, rows[start + 1 : start + SAMPLE_ROWS])
    names[-1] = names[-1].rstrip(strays)
    if not (body := Layout(file, names, [], strays).table_rows(rows[start + 1 :])):
        raise InputError(f"{file} has a header and no rows.")
    if header is None and _is_data(names[:SAMPLE_CELLS], body[0].cells(SAMPLE_CELLS)):
        raise InputError(
            f"{file} seems to have no header: line {rows[start].line} starts {listing(names, 4)}. Add a line "
            f"of column names, or set {option('header')} to the line that has them."
        )
    if header != 0 and _has_row_names(body[:SAMPLE_ROWS], names):
        names = ["", *names]
    return Layout(file, names, body, strays)


def _strays(names: list[str], rows: list[Row]) -> str:
    """A spreadsheet that took the wrong separator pads the lines with that one when it saves them."""
    ends = (row.text.rpartition(BREAK)[2].strip() for row in rows if not any(names[row.width - 1 :]))
    strays = names[-1][len(names[-1].rstrip(STRAYS)) :] + "".join(
        end for end in ends if not end.strip(STRAYS)
    )
    return "".join(set(strays))


def _row_at(rows: list[Row], line: int, file: File) -> int:
    for k, row in enumerate(rows):
        if row.line == line:
            return k
    raise InputError(f"{option('header')} is {line!r}, and {file} has nothing on that line. The first is 1.")


def _find_header(rows: list[Row]) -> int:
    """The first row that is no title and no comment. The last comment is the header if it fits as one."""
    start = max(len(list(takewhile(lambda row: row.text[0] == "#", rows[:-1]))) - 1, 0)
    sample = [row.cells(SAMPLE_CELLS) for row in rows[start : start + SAMPLE_ROWS]]
    filled = [sum(map(bool, cells)) for cells in sample]
    wordy = [not any(map(_is_value, filter(None, cells))) for cells in sample]
    for k, cells in enumerate(sample[:-1]):
        rivals = [filled[i] for i in takewhile(wordy.__getitem__, range(k + 1, len(sample)))]
        values_follow = k + 1 + len(rivals) < len(sample)
        if cells[0].startswith("#"):
            fits = len(_names(rows, start + k)) == rows[start + k + 1].width and filled[k] >= filled[k + 1]
            is_title = not fits or (bool(rivals) and (values_follow or _is_remark(rows[start + k])))
        else:
            outdone = max(rivals, default=0) > filled[k] + (not cells[0])
            is_title = 2 * filled[k] < max(filled) or (outdone and (values_follow or filled[k] == 1))
        if not is_title:
            return start + k
    return start + len(sample) - 1


def _is_value(cell: str) -> bool:
    return cell in MISSING or bool(NUMBER.fullmatch(cell))


def _names(rows: list[Row], k: int) -> list[str]:
    """A repeated name is told apart by the title over its group of columns, if there is one."""
    names = rows[k].cells()
    if names[0] == "#" and k + 1 < len(rows) and len(names) > rows[k + 1].width:
        del names[0]
    names[0] = names[0].removeprefix("# ")
    titles = rows[k - 1].cells() if k else []
    if len(titles) == len(names) and sum(map(bool, titles)) > 1:
        counts, group = Counter(names), ""
        for j, (title, name) in enumerate(zip(titles, names, strict=True)):
            if (group := title or group) and name and counts[name] > 1:
                names[j] = f"{name} ({group})"
    return names


def _is_remark(row: Row) -> bool:
    return row.text[:2] in ("#", "# ", "#" + BREAK)


def _is_comment(row: Row, width: int) -> bool:
    """A row of the table may start with # too: with an ID such as #12, or with Excel's #N/A."""
    if row.text[0] == "!":
        return row.text.startswith(GEO_LINES)
    return _is_remark(row) or not 0 <= row.width - width <= 1 or not any(row.cells()[1:])


def _has_row_names(sample: list[Row], names: list[str]) -> bool:
    """R writes them, all different, under a header one cell short. A separator at a line's end is no cell."""
    named = max((j + 1 for j, name in enumerate(names) if name), default=0)
    longer = [row for row in sample if row.width == len(names) + 1]
    distinct = len({row.cell(0) for row in longer}) == len(longer)
    return 2 * len(longer) > len(sample) and distinct and any(row.cell(named) for row in longer)


def _is_data(names: list[str], below: list[str]) -> bool:
    """Numbers pass for names beside a word above a number, as several IDs, or in order like wavelengths."""
    numbers = [name for name in names if NUMBER.fullmatch(name)]
    if not numbers or len(names) != len(below) or not names[0]:
        return False
    if any(NUMBER.fullmatch(cell) and not _is_value(name) for name, cell in zip(names, below, strict=True)):
        return False
    if all(map(str.isdecimal, numbers)):
        return len(set(numbers)) < max(len(numbers), 3) and names != ["0", "1"][: len(names)]
    values = pl.Series(numbers).str.replace(",", ".").cast(pl.Float64, strict=False)
    return len(values) < 5 or not (values.is_sorted() or values.is_sorted(descending=True))
