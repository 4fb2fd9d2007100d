"""Where the table is among a file's rows: under which titles, with which header, and how wide."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import takewhile
from statistics import mode

from shrinkpath.errors import InputError
from shrinkpath.files.content import File
from shrinkpath.files.rows import BREAK, Row, refuse_shape
from shrinkpath.files.spelling import MISSING

SAMPLE_ROWS, SAMPLE_CELLS = 40, 200
NUMBER = re.compile(r"[-+\N{MINUS SIGN}]?[.,]?\d[\d.,]*([eE][-+]?\d+)?")


@dataclass(frozen=True)
class Layout:
    file: File
    names: list[str]  # empty where the header has none
    rows: list[Row]  # each with a cell for every name
    lacks_header: bool  # whether the names look like data

    def place(self, row: int, column: int) -> str:
        name = repr(self.names[column]) if self.names[column] else column + 1
        return f"line {self.rows[row].line}, column {name}"


def lay_out(rows: list[Row], file: File, header: int | None) -> Layout:
    """`header` is its line, 0 if there is none, or None to find it."""
    if not rows:
        raise InputError(f"{file} is empty. A table needs a header and at least one row.")
    if header == 0:
        body = [row for row in rows if not _is_comment(row)]
        width = mode(row.width for row in body[:SAMPLE_ROWS] or rows)
        names, start = [f"V{j + 1}" for j in range(width)], -1
    else:
        start = _find_header(rows) if header is None else _row_at(rows, header, file)
        names = _names(rows[start], rows[start - 1] if start else None)
    width = len(names)
    body = [row for row in rows[start + 1 :] if not _is_comment(row, width)]
    if not body:
        raise InputError(f"{file} has a header and no rows.")
    if _has_row_names(body[:SAMPLE_ROWS], width):
        names = ["", *names]
    refuse_shape(file, len(body), len(names))
    named = max((j + 1 for j, name in enumerate(names) if name), default=0)
    body = [_fitted(row, len(names), named, file) for row in body]
    return Layout(file, names, body, header is None and _is_data(rows[start], body[0]))


def _row_at(rows: list[Row], line: int, file: File) -> int:
    for k, row in enumerate(rows):
        if row.line == line:
            return k
    raise InputError(f"header is {line!r}, and {file} has nothing on that line. Lines count from 1.")


def _find_header(rows: list[Row]) -> int:
    """The first row that is no title or comment. Or the comment above it, if that row has numbers."""
    if rows[0].cells(1) in (["#1.2"], ["#1.3"]) and len(rows) > 2:  # GCT: a version, then the dimensions
        return 2
    remarks = len(list(takewhile(lambda row: row.text.startswith("#"), rows[:-1])))
    start = max(remarks - 1, 0)
    sample = [row.cells(SAMPLE_CELLS) for row in rows[start : start + SAMPLE_ROWS]]
    filled = [sum(map(bool, cells)) for cells in sample]
    wordy = [
        not any(NUMBER.fullmatch(cell) or (cell and cell in MISSING) for cell in cells) for cells in sample
    ]
    for k, cells in enumerate(sample[:-1]):
        fills = [filled[i] for i in takewhile(wordy.__getitem__, range(k + 1, len(sample)))]
        numbers_follow = k + 1 + len(fills) < len(sample)
        if cells[0].startswith("#"):
            under = rows[start + k + 1]
            is_title = len(_names(rows[start + k], None)) != under.width or filled[k] < filled[k + 1]
            is_title |= bool(fills) and (numbers_follow or _is_comment(rows[start + k]))
        else:
            is_title = 2 * filled[k] < max(filled)
            is_title |= numbers_follow and max(fills, default=0) > filled[k] + (not cells[0])
        if not is_title:
            return start + k
    return start + len(sample) - 1 if len(sample) < 3 else start


def _names(header: Row, above: Row | None) -> list[str]:
    """A repeated name is told apart by the title over its group of columns, if there is one."""
    names = Row(
        header.line,
        re.sub(r"^#[ \0]+(?=.)", "", header.text, count=1) if _is_comment(header) else header.text,
    ).cells()
    if above is None or above.width != len(names) or sum(map(bool, above.cells())) < 2:
        return names
    counts, group = Counter(names), ""
    for j, (title, name) in enumerate(zip(above.cells(), names, strict=True)):
        if (group := title or group) and name and counts[name] > 1:
            names[j] = f"{name} ({group})"
    return names


def _is_comment(row: Row, width: int | None = None) -> bool:
    """A row of the table may start with # too: with an ID such as #12, or with Excel's #N/A."""
    if not row.text.startswith("#"):
        return False
    if width is None:
        return row.text[1:2] in ("", " ", BREAK)
    return _is_comment(row) or not 0 <= row.width - width <= 1 or not any(row.cells()[1:])


def _has_row_names(sample: list[Row], width: int) -> bool:
    """R writes them under a header that is one cell short. A separator at each line's end is not that."""
    longer = [row for row in sample if row.width == width + 1]
    return 2 * len(longer) > len(sample) and any(row.text.rpartition(BREAK)[2].strip() for row in longer)


def _fitted(row: Row, width: int, named: int, file: File) -> Row:
    """Empty cells past the last name may come and go. Any other difference may have shifted the values."""
    if (own := row.width) == width:
        return row
    if named <= own < width:
        return Row(row.line, row.text + BREAK * (width - own))
    text, *rest = row.text.rsplit(BREAK, max(own - width, 0))
    if own < width or any(map(str.strip, rest)):
        raise InputError(
            f"{file}, line {row.line}, has {own} cells, and the table has {width} columns. Write NA for a "
            "missing value, quote text that holds the separator, and start a note with '# '. "
            "If the whole table is misread, set separator or header."
        )
    return Row(row.line, text)


def _is_data(header: Row, first: Row) -> bool:
    """Numbers are names if one of them is a word above a number, or if they are in order or large IDs."""
    cells, below = header.cells(SAMPLE_CELLS), first.cells(SAMPLE_CELLS)
    numbers = [cell for cell in cells if NUMBER.fullmatch(cell)]
    if not numbers or header.width != first.width or not cells[0]:
        return False
    pairs = zip(cells, below, strict=True)
    if any(
        NUMBER.fullmatch(cell) and not NUMBER.fullmatch(name) and name not in MISSING for name, cell in pairs
    ):
        return False
    if all(cell.isdigit() for cell in numbers):
        return len(set(numbers)) < len(numbers)
    values = [
        float(match[0]) for cell in numbers if (match := re.match(r"\d+(\.\d+)?", cell.replace(",", ".")))
    ]
    return len(values) < max(len(numbers), 5) or values not in (sorted(values), sorted(values, reverse=True))
