"""The bytes of files, as programs save them."""

import io
import zipfile
from pathlib import Path

import xlsxwriter

from shrinkpath.data.tables.reading import open_table

SMALL = Path(__file__).parent / "small"


def opened(folder, content, **options):
    (file := folder / "data").write_bytes(content.encode() if isinstance(content, str) else content)
    return open_table(file, **options)


def workbook(corner=(0, 0), change=None, **sheets):
    with xlsxwriter.Workbook(
        buffer := io.BytesIO(), {"in_memory": True, "default_date_format": "yyyy-mm-dd"}
    ) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for i, row in rows.items() if isinstance(rows, dict) else enumerate(rows):
                sheet.write_row(corner[0] + i, corner[1], row)
            if change:
                change(sheet)
    return buffer.getvalue()


def parquet(frame):
    frame.write_parquet(buffer := io.BytesIO())
    return buffer.getvalue()


def zipped(parts):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return buffer.getvalue()
