"""Workbooks and Parquet, which store their cells' types, and formats that are no tables."""

import bz2
import gzip
import io
import lzma
import pickle
import tarfile
from datetime import date, datetime, time, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.io
from cohorts import real_file
from PIL import Image
from saved import opened, parquet, workbook, zipped

import shrinkpath as sh

CELLS = [["Title"], ["a", "b", "c"], [1, 2, 3], [4, 5, 6], [7, 8, 9]]
DAY, NOON, HIDDEN = date(2024, 1, 2), datetime(2024, 1, 2, 12), {"hidden": True}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda sheet: sheet.set_row(4, None, None, HIDDEN), "hides the rows 5 of"),
        (lambda sheet: sheet.set_column(3, 9, None, None, HIDDEN), "hides the columns 'b', 'c' of"),
    ],
)
def test_what_a_sheet_hides_of_its_table(tmp_path, change, message):
    with pytest.raises(sh.InputError, match=f"{message}.* Unhide"):
        opened(tmp_path, workbook((1, 2), change, cover=[["Trial"]], data=CELLS))


def test_what_is_hidden_elsewhere_does_not_matter(tmp_path):
    def change(sheet):
        for row in (0, 9) if sheet.name == "first" else (3,):
            sheet.set_row(row, None, None, HIDDEN)
        sheet.set_column(3, 5, None, None, HIDDEN)

    table = opened(tmp_path, workbook(change=change, first=CELLS, second=CELLS))
    assert table.frame.rows() == list(map(tuple, CELLS[2:]))
    assert table.notes == {"Sheets": f"Only the sheet 'first' of {table.name} is read, and not 'second'."}


@pytest.mark.parametrize(
    ("cells", "want", "kind"),
    [
        ([DAY, DAY, "NA"], [DAY, DAY, None], pl.Date),
        ([DAY, NOON, NOON], [datetime(2024, 1, 2), NOON, NOON], pl.Datetime),
        ([time(10), time(10), time(11)], [time(10), time(10), time(11)], pl.Time),
        ([DAY, DAY, "unknown"], [DAY, DAY, None], pl.Date),
        ([1.5, 2, DAY], ["1.5", "2", "2024-01-02"], pl.String),
    ],
)
def test_dates_in_a_workbook(tmp_path, cells, want, kind):
    table = opened(tmp_path, workbook(data=[["x", "seen"], *enumerate(cells)]))
    assert (table.frame["seen"].to_list(), table.frame["seen"].dtype) == (want, kind)
    assert ("Dates" in table.notes) == ("unknown" in cells)


@pytest.mark.parametrize(
    ("saved", "options"),
    [
        (workbook(data=[["x", "seen"], *enumerate([DAY] * 4)]), {}),
        (workbook(data=[["gene", *"abcd"], ["x", 0, 1, 2, 3], ["seen", *[DAY] * 4]]), {"transpose": True}),
        (parquet(pl.DataFrame({"x": range(4), "seen": [DAY] * 4})), {}),
        (parquet(pl.DataFrame({"x": range(4), "seen": [timedelta(1)] * 4})), {}),
    ],
    ids=range(4),
)
def test_a_fit_refuses_repeated_dates(tmp_path, saved, options):
    with pytest.raises(sh.InputError, match=r"'seen' holds .*neither numbers nor text"):
        sh.fit(opened(tmp_path, saved, **options).frame["x", "seen"], [1.0, 2, 4, 3])


@pytest.mark.parametrize("options", [{}, {"decimal": ","}])
def test_a_stored_number_is_not_parsed_again(tmp_path, options):
    saved = workbook(data=[["a", "b", "c"], [1.234, 2.5, 1.234], ["1,5", "1.234", "x"], [1, 1, "y"]])
    assert opened(tmp_path, saved, **options).frame.rows()[:2] == [(1.234, 2.5, "1.234"), (1.5, 1234, "x")]


def test_parquet_with_features_as_rows_keeps_its_numbers(tmp_path):
    single = np.float32([0.1, 1.234])
    stored = {"gene": ["a", "b"], "seen": [DAY, DAY], "s1": [1.234, 2], "s2": ["1,5", "2"], "s3": single}
    frame = opened(tmp_path, parquet(pl.DataFrame(stored)), transpose=True).frame
    assert frame.rows() == [("s1", 1.234, 2), ("s2", 1.5, 2), ("s3", *single.tolist())]


@pytest.mark.parametrize("transpose", [False, True])
def test_periods_in_parquet(transpose):
    """Saved by pandas, with pyarrow, from period_range("2020-01", periods=3, freq="M")."""
    with pytest.raises(sh.InputError, match="neither numbers nor text in 'm'"):
        sh.read_table(Path(__file__).parent / "stored" / "period.parquet", transpose=transpose)


OPTIONS = {"separator": ",", "encoding": "cp1252", "decimal": ".", "header": 1, "sheet": "data"}


@pytest.mark.parametrize(
    ("saved", "name"),
    [
        *((parquet(pl.DataFrame({"a": [1]})), name) for name in OPTIONS),
        *((workbook(data=CELLS), name) for name in ("separator", "encoding")),
    ],
    ids=range(7),
)
def test_an_option_that_means_nothing_for_the_format(tmp_path, saved, name):
    with pytest.raises(sh.InputError, match=f"^{name} is for .* Leave it out"):
        opened(tmp_path, saved, **{name: OPTIONS[name]})


def by(write):
    write(buffer := io.BytesIO())
    return buffer.getvalue()


def tar(buffer):
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        archive.addfile(tarfile.TarInfo("a.csv"))


X = np.eye(2)
FOREIGN = [
    (by(lambda file: np.save(file, X)), ".npy"),
    (by(lambda file: np.savez_compressed(file, X=X)), ".npz"),
    (pickle.dumps(X), "pickle"),
    (by(pl.DataFrame(X).write_ipc), "Arrow"),
    (by(pl.DataFrame(X).write_ipc_stream), "Arrow"),
    *(
        (by(lambda file, v=v: pd.DataFrame({"a": [1]}).to_stata(file, version=v)), "Stata")
        for v in (114, 118)
    ),
    (by(lambda file: scipy.io.savemat(file, {"X": X})), "MATLAB"),
    (by(lambda file: scipy.io.mmwrite(file, X)), "MatrixMarket"),
    (bz2.compress(b"a,b"), "bzip2"),
    (lzma.compress(b"a,b"), "xz"),
    (by(tar), "tar"),
    *((by(lambda file, k=k: Image.new("L", (1, 1)).save(file, k)), "image") for k in ("PNG", "JPEG", "TIFF")),
    (zipped({"mimetype": "application/vnd.oasis.opendocument.spreadsheet"}), ".ods"),
    (b"\x28\xb5\x2f\xfd\x04", "zstd"),
    (b"%PDF-1.7\n", "PDF"),
    (b"X\n\0\0\0\3\0\4", ".rds"),
    (b"RDX3\nX\n\0\0\0\3", ".RData"),
    (b"$FL2@(#) SPSS DATA FILE", "SPSS"),
    (bytes(12) + b"\xc2\xea\x81\x60\xb3\x14", "SAS"),
    (b"HEADER RECORD*******LIBRARY HEADER RECORD", "SAS"),
    (b"##fileformat=VCFv4.2\n#CHROM\tPOS\n1\t2\n", "VCF"),
    (b"BCF\2\2", "BCF"),
]


@pytest.mark.parametrize(("saved", "name"), FOREIGN, ids=[name for _, name in FOREIGN])
def test_another_format_is_named(tmp_path, saved, name):
    for content in (saved, gzip.compress(saved)):
        with pytest.raises(sh.InputError, match=f"data is [^/]*{name}.*, and cannot be read"):
            opened(tmp_path, content)


@pytest.mark.parametrize(
    ("file", "name"),
    [
        ("haxby_bold.nii.gz", "a NIfTI"),
        ("pbmc68k_reduced.h5ad", "an HDF5"),
        ("regenie_example.bed", "a PLINK .bed"),
        ("regenie_example.pgen", "a PLINK 2 .pgen"),
        ("regenie_example.bgen", "a BGEN"),
    ],
)
def test_public_files_of_other_formats(file, name):
    for read in (sh.read_table, sh.read_gene_sets):
        with pytest.raises(sh.InputError, match=f"is {name}"):
            read(real_file(file))
