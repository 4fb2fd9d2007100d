"""Tables in and out: text, Excel workbooks and Parquet."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from io import BytesIO
from pathlib import Path

import numpy as np
import polars as pl

from shrinkpath.arrays import Array, Flags
from shrinkpath.checks import choice, listing
from shrinkpath.errors import InputError
from shrinkpath.files.content import File, lines_of, read_bytes
from shrinkpath.files.delimited import find_separator, split
from shrinkpath.files.grid import Grid, read_cells
from shrinkpath.files.layout import Layout, lay_out
from shrinkpath.files.rows import BREAK, Row, refuse_shape
from shrinkpath.files.spelling import MISSING, find_decimal, respelt
from shrinkpath.files.workbook import sheet_rows

ROW_NAMES = "row_names"
INDEX = re.compile(r"Unnamed: 0(\.\d+)?|__index_level_0__")  # pandas' names for an index that has none
PLINK_IDS = re.compile(r"#?[FI]ID", re.IGNORECASE)
ANNOTATIONS = {"description", "entrez_gene_id", "chr", "start", "end", "strand", "length", "gweight"}


def read_table(
    file: File,
    *,
    text: Collection[str] = (),
    transpose: bool = False,
    sheet: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header: int | None = None,
    missing: Collection[str] = (),
    encoding: str = "utf-8",
) -> pl.DataFrame:
    """A table from delimited text, which may be gzipped, an .xlsx workbook or a Parquet file.

    Columns of numbers are numeric and all others are strings, with nulls for missing values.
    Row names come first, as the column "row_names".

    Args:
        file: Its content tells the format, not its name.
        text: Columns to keep as written, such as IDs. FID and IID always are. Absent ones are passed over.
        transpose: The file has a row for each feature, name first, and a column for each sample.
        sheet: The name of a workbook's sheet. By default the first.
        separator: One character, found by default. A space stands for any run of spaces and tabs.
        decimal: "." or ",", found by default.
        header: The line of the column names, from 1, found by default. With 0 the names are V1, V2 and so on.
        missing: Spellings of a missing value beside the usual ones, such as "-999".
        encoding: Of a text file.
    """
    text, missing = _strings(text), _strings(missing)
    if decimal is not None:
        choice(decimal, "decimal", (".", ","))
    if separator is not None and (len(str(separator)) != 1 or separator in '"\r\n'):
        raise InputError(f"separator is {separator!r}. Give the one character between the cells of a line.")
    content = read_bytes(file)
    if content.startswith(b"PK\x03\x04"):
        rows = sheet_rows(content, file, sheet)
    elif sheet is not None:
        raise InputError(f"sheet is for an .xlsx workbook, and {file} is none. Leave it out.")
    elif content.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{file} is an old or encrypted workbook. Save it as .xlsx, without a password.")
    elif content.startswith(b"PAR1\x15"):
        frame = _parquet(content, file)
        if not transpose:
            return _typed(frame, text, missing)
        rows, header = _rows_of(frame), 1
    else:
        lines = lines_of(content, file, encoding)
        separator = separator or find_separator(lines, file)
        rows = list(split(lines, separator, file))
        del lines
    del content
    layout = lay_out(rows, file, header)
    if layout.lacks_header:
        raise InputError(
            f"{file} seems to have no header: it starts with {listing(layout.names, 4)}. Add a line of "
            "column names, or set header to the line that has them."
        )
    return (_by_row if transpose else _by_column)(layout, text, decimal, missing, separator == ";")


def _strings(values: Collection[str]) -> set[str]:
    return {values} if isinstance(values, str) else set(map(str, values))


def _are_text(names: list[str], text: set[str]) -> Flags:
    return np.array([name in text or name == ROW_NAMES or bool(PLINK_IDS.fullmatch(name)) for name in names])


def _by_column(
    layout: Layout, text: set[str], decimal: str | None, missing: set[str], wary: bool
) -> pl.DataFrame:
    first = _first_column(layout)
    names = ["" if name.startswith(("U", "_")) and INDEX.fullmatch(name) else name for name in layout.names]
    names[first] = names[first] or ROW_NAMES
    _refuse_repeats(names, f"{layout.file} has more than one column named")
    exempt = _are_text(names, text)
    shape = len(layout.rows), len(names)
    grid = read_cells(layout, np.broadcast_to(exempt, shape), decimal, missing, wary)
    _refuse_nameless(layout, grid, first)
    starts = np.arange(shape[0]) * shape[1]
    return _frame(grid, names, grid.numbers, starts, np.arange(shape[1]), exempt, grid.words.sum(0) > 0)


def _by_row(
    layout: Layout, text: set[str], decimal: str | None, missing: set[str], wary: bool
) -> pl.DataFrame:
    file, first = layout.file, _first_column(layout)
    names = [row.cells(first + 1)[first] for row in layout.rows]
    if not all(names):
        raise InputError(
            f"{file}, line {layout.rows[names.index('')].line}, has no name. Add one, or delete it."
        )
    _refuse_repeats([ROW_NAMES, *names], f"{file} has more than one row named")
    exempt = _are_text(names, text)
    samples = np.array([bool(name) and name.lower() not in ANNOTATIONS for name in layout.names])
    samples[first] = False
    grid = read_cells(layout, exempt[:, None] | ~samples, decimal, missing, wary)
    _refuse_nameless(layout, grid, first)
    numbers, words = ~np.isnan(grid.numbers) & samples & ~exempt[:, None], grid.words
    measured = numbers.any(1)
    samples &= words[measured].sum(0) <= numbers[measured].sum(0)
    if not len(columns := np.flatnonzero(samples)):
        raise InputError(f"{file} has no column of numbers, so transpose finds no sample in it.")
    words = words & samples
    worded = words.sum(1) > (numbers & samples).sum(1)
    if len(stray := np.flatnonzero(words & ~worded[:, None])):
        row, column = divmod(int(stray[0]), len(samples))
        raise InputError(
            f"{file}, {layout.place(row, column)}, is {grid.as_written(stray[:1])[0]!r}, and the rest of "
            f"{names[row]!r} is numbers. Correct it, or list it in missing."
        )
    ids = [layout.names[j] for j in columns]
    _refuse_repeats(ids, f"{file} has more than one column named")
    starts = np.arange(len(names)) * len(samples)
    frame = _frame(grid, names, grid.numbers[:, columns].T, columns, starts, exempt, worded)
    return frame.insert_column(0, pl.Series(ROW_NAMES, ids))


def _first_column(layout: Layout) -> int:
    """Past the empty ones at the left. If it has no name, it holds the row names."""
    named = next((j for j, name in enumerate(layout.names) if name), 0)
    filled = (j for j in range(named) if any(row.cells(j + 1)[j] for row in layout.rows))
    return next(filled, named)


def _refuse_repeats(names: list[str], message: str) -> None:
    if repeated := [name for name, count in Counter(names).items() if name and count > 1]:
        raise InputError(f"{message} {listing(repeated)}. Rename or delete them.")


def _refuse_nameless(layout: Layout, grid: Grid, first: int) -> None:
    nameless = [j for j, name in enumerate(layout.names) if not name and j != first]
    if len(filled := np.argwhere(grid.words[:, nameless] | ~np.isnan(grid.numbers[:, nameless]))):
        raise InputError(
            f"{layout.file}, {layout.place(filled[0, 0], nameless[filled[0, 1]])}, has a value, and the "
            "column has no name. Name it or delete it, or set header to the line that has the names."
        )


def _frame(
    grid: Grid, names: list[str], numbers: Array, rows: Array, columns: Array, exempt: Flags, worded: Flags
) -> pl.DataFrame:
    """Cell (i, j) is at the grid's position rows[i] + columns[j]. Columns without a name are left out."""
    values = pl.Series(np.ascontiguousarray(numbers.T).ravel(), nan_to_null=True)
    height = len(rows)
    texts: dict[int, pl.Series] = {}
    for which, read in ((exempt, grid.as_written), (worded & ~exempt, grid.as_read)):
        cells = read(columns[which, None] + rows)
        texts |= {j: cells.slice(k * height, height) for k, j in enumerate(np.flatnonzero(which).tolist())}
    return pl.DataFrame(
        [
            (texts[j] if j in texts else values.slice(j * height, height)).alias(name)
            for j, name in enumerate(names)
            if name
        ]
    )


def _parquet(content: bytes, file: File) -> pl.DataFrame:
    try:
        table = pl.scan_parquet(BytesIO(content))
        schema = table.collect_schema()
        refuse_shape(file, table.select(pl.len()).collect().item(), len(schema))
        frame = table.collect()
    except pl.exceptions.PolarsError as error:
        raise InputError(f"{file} is a damaged Parquet file: {str(error).splitlines()[0]}") from error
    if nested := [name for name, kind in schema.items() if kind.is_nested() or kind == pl.Binary]:
        raise InputError(
            f"{file} has more than a number or a word in each cell of {listing(nested)}. Drop it."
        )
    if frame.is_empty():
        raise InputError(f"{file} has a header and no rows.")
    if index := next((name for name in schema if not name or INDEX.fullmatch(name)), None):
        frame = frame.insert_column(0, frame.drop_in_place(index).alias(ROW_NAMES))
    return frame


def _typed(frame: pl.DataFrame, text: set[str], missing: set[str]) -> pl.DataFrame:
    """Parquet states its types, and numbers keep theirs."""
    codes = pl.Series(list(missing), dtype=pl.String).cast(pl.Float64, strict=False).drop_nulls()

    def typed(column: pl.Series, is_text: bool) -> pl.Series:
        if is_text:
            return column.cast(pl.String)
        if not column.dtype.is_numeric():
            return column.cast(pl.String).replace([*MISSING, *missing], None)
        column = column.cast(pl.Float64) if column.dtype.is_decimal() or len(codes) else column
        column = column.replace(codes, None) if len(codes) else column
        return column.fill_nan(None) if column.dtype.is_float() and np.isnan(float(column.sum())) else column

    return pl.DataFrame(list(map(typed, frame, _are_text(frame.columns, text))))


def _rows_of(frame: pl.DataFrame) -> list[Row]:
    cells = pl.concat_str(pl.all().cast(pl.String).fill_null(""), separator=BREAK)
    return [
        Row(*each) for each in enumerate([BREAK.join(frame.columns), *frame.select(cells).to_series()], 1)
    ]


def require_columns(frame: pl.DataFrame, names: Sequence[str], source: str, file: Path | None = None) -> None:
    present = set(frame.columns)
    if absent := [name for name in names if name not in present]:
        raise lacking(frame, absent, source, file)


def lacking(frame: pl.DataFrame, names: Sequence[str], source: str, file: Path | None) -> InputError:
    return InputError(
        f"{source} names {listing(names)}, which {file or 'the table'} lacks. "
        f"It has {listing(frame.columns)}."
    )


def nulled(text: pl.Series, minus_nine: bool = False) -> pl.Series:
    """Null for what stands for a missing value, as -9 does beside PLINK's files."""
    missing = text.cast(pl.String).is_in(list(MISSING)).fill_null(True)
    if minus_nine:
        missing |= text.cast(pl.Float64, strict=False).eq_missing(-9)
    return text.set(missing, None)


def complete(column: pl.Series) -> pl.Series:
    if column.has_nulls() or column.dtype == pl.String:
        missing = column.cast(pl.String).str.strip_chars().is_in(list(MISSING)).fill_null(True)
        if missing.any():
            raise InputError(f"{_cell(column, missing)} is missing. Fill it in, or delete the row.")
    return column


def numeric(column: pl.Series, remedy: str = "Correct it.") -> pl.Series:
    return parsed(column, remedy) if complete(column).dtype == pl.String else column


def parsed(text: pl.Series, remedy: str = "Correct it.") -> pl.Series:
    """Nulls stay."""
    text = text.cast(pl.String).str.strip_chars()
    if text.str.contains(",", literal=True).any():
        decimal = find_decimal(text, lambda k: f"Column {text.name!r}, data row {k + 1}, is {text[k]!r}")
        text = respelt(text, decimal)
    numbers = text.cast(pl.Float64, strict=False)
    if (bad := ~numbers.is_finite().fill_null(False) & text.is_not_null()).any():
        raise InputError(f"{_cell(text, bad)} is {text.filter(bad)[0]!r}, not a number. {remedy}")
    return numbers


def labels(column: pl.Series) -> pl.Series:
    """Text as it was written, or numbers if all are that and none has a leading zero, as codes do."""
    text = complete(column).str.strip_chars()
    if not text.str.contains(r"^0\d").any():
        for kind in (pl.Int64, pl.Float64):
            if not (numbers := text.cast(kind, strict=False)).has_nulls():
                return numbers
    return text


def features(frame: pl.DataFrame, names: Sequence[str], remedy: str = "Correct it.") -> pl.DataFrame:
    columns = {column.name: column for column in frame.get_columns()}
    return pl.DataFrame([numeric(columns[name], remedy) for name in names])


def csv_text(frame: pl.DataFrame) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    formula = r"^([=+\-@\t\r])"
    names = pl.Series(frame.columns).str.replace(formula, "'$1")
    safe = frame.with_columns(pl.col(pl.String).str.replace(formula, "'$1"))
    return safe.rename(dict(zip(frame.columns, names, strict=True))).write_csv()


def _cell(column: pl.Series, where: pl.Series) -> str:
    return f"Column {column.name!r}, data row {int(where.arg_true()[0]) + 1},"
