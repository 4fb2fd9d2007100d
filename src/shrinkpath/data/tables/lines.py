"""The lines under a header, made fit for Polars.

Polars passes over a row that is short, and misreads a quote within a cell. So only regular lines reach it
as they are. The others are first split in Python, checked, and written again.
"""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby, islice

import numpy as np
import polars as pl
from numpy.typing import NDArray

from shrinkpath.arrays import Flags, Ints
from shrinkpath.data.content import each_line, refuse_lines
from shrinkpath.data.tables.delimited import split
from shrinkpath.data.tables.layout import Layout
from shrinkpath.data.tables.rows import BREAK, Row, Source, refuse_shape

BLOCK = 1 << 18  # bytes that are checked at once. The csv module takes no cell that could hold a block
LARGE = 1 << 26  # bytes, from which it pays to check larger blocks on threads
ZLIB = (b"x\x01", b"x^", b"x\xda")  # Polars takes a text that starts so for a compressed one
LF, CR, QUOTE = b'\n\r"'


def regular_text(source: Source, layout: Layout, separator: str) -> tuple[bytes, int, Ints]:
    """Text that ends with a line for each row, where the first of those starts, and the rows' own lines."""
    content, line, width = source.content, layout.rows[0].line, len(layout.names)
    if source.separator is None:
        text, own = _written(layout.rows, layout, separator)
        return b"\n" + text, 1, own
    above = islice(re.finditer(rb"\r\n?|\n", content), line - 1)
    start = max((end.end() for end in above), default=len(BOM_UTF8) * content.startswith(BOM_UTF8))
    is_large = len(content) > LARGE
    blocks = list(_blocks(content, start, 8 * BLOCK if is_large else BLOCK))
    is_plain = separator == source.separator and not layout.strays
    with ThreadPoolExecutor(pl.thread_pool_size()) as pool:
        each = pool.map if is_large else map
        checks = list(each(lambda block: _check(block, separator, width), blocks))
    refuse_lines(layout.file, line - 1 + (height := sum(count for count, _ in checks)))
    is_skippable = content[start - 1] != CR and not content.startswith(ZLIB)
    if is_plain and is_skippable and all(is_regular for _, is_regular in checks):
        return content, start, np.arange(line, line + height)

    parts: list[tuple[bytes | memoryview, Ints]] = [(b"\n", np.arange(0))]
    for is_regular, run in groupby(zip(blocks, checks, strict=True), lambda pair: is_plain and pair[1][1]):
        if is_regular:
            for block, (count, _) in run:
                parts.append((block, np.arange(line, line := line + count)))
        else:  # as one, since a quoted cell may span two blocks
            lines = list(each_line(b"".join(block for block, _ in run)))
            rows = layout.table_rows(split(lines, source.separator, layout.file, line))
            parts.append(_written(rows, layout, separator))
            line += len(lines)
    return b"".join(text for text, _ in parts), 1, np.concatenate([own for _, own in parts])


def _blocks(content: bytes, start: int, size: int) -> Iterator[memoryview]:
    """Of whole lines."""
    while start < len(content):
        end = content.find(LF, start + size) + 1 or len(content)
        yield memoryview(content)[start:end]
        start = end


def _check(block: memoryview, separator: str, width: int) -> tuple[int, bool]:
    """The number of lines, and whether each is a row of `width` cells, quoted as RFC 4180 says."""
    text = b"".join([b"\n", block, b"\n" * (block[-1] != LF)])
    data, mark = np.frombuffer(text, np.uint8), ord(separator)
    marks = data == mark
    cuts = np.flatnonzero((data == LF) | (data == QUOTE) if QUOTE in text else data == LF)
    is_quote = data.take(cuts) == QUOTE
    opens = np.logical_xor.accumulate(is_quote)  # whether the text after a cut is in quotes
    outside = np.add.reduceat(marks, cuts, dtype=np.int32) * ~opens
    ends = cuts[breaks := np.flatnonzero(~is_quote)]
    first, second = (data.take(ends[:-1] + k, mode="clip") for k in (1, 2))
    beside = data.take(cuts + (1 - 2 * opens.view(np.int8)), mode="clip")
    blank = f'{separator} \t\r\n"\N{NO-BREAK SPACE}'.encode()
    faults = [
        np.add.reduceat(outside, breaks)[:-1] != width - 1,
        opens[breaks],  # a cell of several lines
        is_quote & ~_is_in(beside, bytes([mark, LF, CR, QUOTE])),  # a quote within a cell
        _is_in(first, b"#!\n") | _is_in(first, blank) & _is_in(second, blank + b"#!"),  # maybe no row at all
        CR in text and np.count_nonzero(data == CR) != np.count_nonzero(data[ends[1:] - 1] == CR),
        separator == " " and (b"\t" in text or (first == mark).any() or marks[:-1] & (data[1:] <= mark)),
    ]
    return len(first), not any(map(np.any, faults))


def _is_in(data: NDArray[np.uint8], values: bytes) -> Flags:
    return np.bincount(list(values), minlength=256).astype(bool).take(data)


def _written(rows: list[Row], layout: Layout, separator: str) -> tuple[bytes, Ints]:
    """With every cell in quotes."""
    refuse_shape(layout.file, len(rows), width := len(layout.names))
    texts = (row.text if row.width == width else layout.fitted(row).text for row in rows)
    quoted = (text.replace('"', '""').replace(BREAK, f'"{separator}"') for text in texts)
    return "".join(map('"{}"\n'.format, quoted)).encode(), np.array([row.line for row in rows], int)
