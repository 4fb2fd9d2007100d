"""Rows and columns that a sheet hides, or that a filter does. Its author may not mean them to be used."""

import re
import zipfile
from io import BytesIO
from xml.etree import ElementTree

from shrinkpath.checks import listing
from shrinkpath.data.tables.layout import Layout
from shrinkpath.errors import InputError

HIDDEN = re.compile(rb"""[<:](row|col)(\s[^<>]*?\bhidden=["'](?:1|true)["'][^<>]*)>""")
NUMBERS = re.compile(rb"""\s(r|min|max)=["'](\d+)""")


def refuse_hidden(content: bytes, sheet: str, layout: Layout, offset: int) -> None:
    """`offset` counts the empty columns at the sheet's left, which the layout does not have."""
    lines, columns, xml = set[int](), set[int](), _xml_of(content, sheet)
    for tag, attributes in HIDDEN.findall(xml) if b"hidden=" in xml else ():
        numbers = {key: int(value) for key, value in NUMBERS.findall(attributes)}
        if tag == b"row":
            lines.add(numbers.get(b"r", 0))
        else:
            columns.update(range(numbers[b"min"] - 1 - offset, numbers[b"max"] - offset))
    rows = [row.line for row in layout.rows if row.line in lines]
    names = [
        name
        for j, name in enumerate(layout.names)
        if j in columns and any(row.cell(j) for row in layout.rows)
    ]
    found = [f"the {noun} {listing(each, 5)}" for noun, each in (("rows", rows), ("columns", names)) if each]
    if found:
        raise InputError(
            f"The sheet {sheet!r} of {layout.file} hides {' and '.join(found)} of its table. Unhide them and "
            "clear any filter to use them, or else delete them."
        )


def _xml_of(content: bytes, sheet: str) -> bytes:
    with zipfile.ZipFile(BytesIO(content)) as archive:
        book, links = (
            ElementTree.fromstring(archive.read(f"xl/{part}"))
            for part in ("workbook.xml", "_rels/workbook.xml.rels")
        )
        entry = next(each for each in book.iterfind(".//{*}sheet") if each.get("name") == sheet)
        link = next(value for key, value in entry.items() if key.endswith("}id"))
        target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
        return archive.read("xl/" + target.removeprefix("/").removeprefix("xl/"))
