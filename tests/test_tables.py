"""Tables as people, R, pandas and spreadsheets save them."""

import csv
import datetime
import gzip
import io
import zipfile

import numpy as np
import pandas as pd
import polars as pl
import pytest
from cohorts import real_file
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from polars.testing import assert_frame_equal
from saved import parquet, workbook, zipped

import shrinkpath as sh
from shrinkpath.data import content
from shrinkpath.data.tables.reading import ROW_NAMES, csv_text, open_table

TEXT = "id,site,dose,y\n007,Köln,0.25,1\n008,Oslo,NA,0\n009,Oslo,-1234.5,1\n"
TABLE = pl.DataFrame(
    {
        "id": ["007", "008", "009"],
        "site": ["Köln", "Oslo", "Oslo"],
        "dose": [0.25, None, -1234.5],
        "y": [1.0, 0.0, 1.0],
    }
)
CELLS = [TABLE.columns, *TABLE.rows()]
GERMAN = TEXT.replace(",", ";").replace(".", ",")
GENES = "NAME\tDESCRIPTION\t01\t02\t03\nTP53\tna\t1.5\t2\tNA\nnan\tna\t4\t5\t6\n"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    file = tmp_path_factory.mktemp("tables") / "data"

    def read(content, reader=sh.read_table, **options):
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return reader(file, **options)

    return read


SAME = {
    "plain": TEXT,
    "tabs": TEXT.replace(",", "\t"),
    "bars": TEXT.replace(",", "|"),
    "aligned by spaces": " " + TEXT.replace(",", "   "),
    "tabs mixed with spaces": TEXT.replace(",", "\t", 4).replace(",", " "),
    "padded cells": TEXT.replace(",", " , "),
    "padded and quoted": TEXT.replace(",Oslo,", ', "Oslo" ,'),
    "all quoted": "\n".join('"' + line.replace(",", '","') + '"' for line in TEXT.splitlines()),
    "decimal commas": GERMAN,
    "decimal commas and tabs": GERMAN.replace(";", "\t"),
    "decimal commas and spaces": GERMAN.replace(";", " "),
    "quoted decimal commas": TEXT.replace("0.25", '"0,25"').replace("-1234.5", '"-1234,5"'),
    "thousands commas": TEXT.replace("-1234.5", '"-1,234.5"'),
    "thousands points": GERMAN.replace("1234", "1.234"),
    "thousands spaces": GERMAN.replace("1234", "1\N{NO-BREAK SPACE}234"),
    "a typographic minus": TEXT.replace("-", "\N{MINUS SIGN}"),
    "exponents": GERMAN.replace("0,25", "2,5E-01"),
    "Windows": TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
    "old Mac": TEXT.replace("\n", "\r"),
    "gzip": gzip.compress(TEXT.encode()),
    "gzip in blocks": gzip.compress(TEXT.encode()[:30]) + gzip.compress(TEXT.encode()[30:]),
    "empty rows": "\n,,,\n" + TEXT.replace("\n", "\n \n,,,\n"),
    "empty columns": "".join(f",{line.replace(',', ',,', 1)},,\n" for line in TEXT.splitlines()),
    "a separator after each row": TEXT.replace("\n", ",\n").replace("y,", "y"),
    "a separator after the header": TEXT.replace("y\n", "y,\n"),
    "stray semicolons": TEXT.replace("\n", ";;\n"),
    "stray commas": GERMAN.replace("\n", ",\n").replace("y,", "y,,"),
    "stray commas in a column of their own": GERMAN.replace("\n", ";,,\n").replace("y;,,", "y;"),
    "a title": "Trial 7, by site\n\n" + GERMAN,
    "a padded title": "Trial,,,\nExported:,2024,,\n" + TEXT,
    "a title of three cells": "Trial 7, by site, 2024\n" + TEXT,
    "Excel's hint": "sep=;\n" + GERMAN,
    "groups above the header": "Who,,What,\n" + TEXT,
    "comments": '# a, b, c, d\n#v2\n# one, "two, three, 4\n'
    + TEXT.replace("\n008", "\n#again\n008")
    + "# a,b,c,d",
    "NumPy's header": "# " + TEXT,
    "NumPy's header and spaces": "# " + TEXT.replace(",", " "),
    "GEO": '!Series_title,"x"\n!Sample_title,a,b,c\n' + TEXT + "!series_matrix_table_end\n",
    **{f"missing as {mark!r}": TEXT.replace("NA", mark) for mark in ("", ".", "NaN", "#N/A", " n/a ")},
    "a workbook": workbook(data=CELLS),
    "a workbook with a cover": workbook(
        (2, 1), empty=[], cover=[["Trial"], ["2024"]], data=[["Trial"], [], *CELLS]
    ),
    "Parquet": parquet(TABLE),
    "Parquet with NaN and levels": parquet(TABLE.fill_null(np.nan).cast({"site": pl.Categorical})),
}


@pytest.mark.parametrize("form", SAME)
def test_the_way_of_saving_does_not_matter(read, form):
    assert_frame_equal(read(SAME[form], text=["id"]), TABLE, check_exact=True)


def test_thousands_of_columns_in_parquet(read):
    wide = pl.DataFrame(np.random.default_rng(0).normal(size=(3, 2500)), orient="row")
    assert_frame_equal(read(parquet(wide)), wide, check_exact=True)


WORDS = st.text("ab ,;|\t\"'#\n-é", min_size=1, max_size=6).map("x{}x".format)
NUMBERS = st.none() | st.floats(allow_nan=False, allow_infinity=False)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(WORDS, min_size=4, max_size=4, unique=True),
    st.lists(st.tuples(WORDS, st.just(0.5), NUMBERS, WORDS), min_size=1, max_size=5),
    st.sampled_from(",;\t"),
    st.sampled_from(["\n", "\r\n"]),
)
def test_what_the_csv_module_writes_comes_back(read, names, rows, separator, end):
    quoting = csv.QUOTE_NONNUMERIC
    csv.writer(text := io.StringIO(), delimiter=separator, lineterminator=end, quoting=quoting).writerows(
        [names, *rows]
    )
    frame = read(text.getvalue())
    assert (frame.columns, frame.rows()) == (names, rows)


NAMED = pd.DataFrame({"a": [1.5, 2.0], "b": ["x, y", "z, w"]}, index=["01", "02"])


@pytest.mark.parametrize(
    "saved",
    [
        '"a" "b"\n"01" 1.5 "x, y"\n"02" 2 "z, w"\n',
        'My data\n"a";"b";\n"01";1,5;"x, y";\n"02";2;"z, w";\n',
        NAMED.to_csv(),
        NAMED.to_csv(index_label="Unnamed: 0"),
        NAMED.assign(**{"Unnamed: 0": [5, 6]}).to_csv(),
        workbook(data=[[None, "a", "b"], *NAMED.itertuples()]),
        parquet(pl.DataFrame({**NAMED.to_dict("list"), "__index_level_0__": ["01", "02"]})),
    ],
    ids=range(7),
)
def test_row_names_come_first_as_text(read, saved):
    assert list(read(saved).to_dict(as_series=False).items()) == [
        (ROW_NAMES, ["01", "02"]),
        *NAMED.to_dict("list").items(),
    ]


@pytest.mark.parametrize(
    ("saved", "options", "want"),
    [
        ("a,b\n1,NA\n,007\n", {"text": "b"}, {"a": [1, None], "b": ["NA", "007"]}),
        ("#FID IID s\n01 NA ill\n", {}, {"#FID": ["01"], "IID": ["NA"], "s": ["ill"]}),
        ("#,a\n1,2\n", {}, {"#": [1], "a": [2]}),
        ("s,a\n#1,2\n#N/A,3\n", {}, {"s": ["#1", None], "a": [2, 3]}),
        ("a;b\n1,5;1\noops;2\n2,5;3\n", {}, {"a": ["1.5", "oops", "2.5"], "b": [1, 2, 3]}),
        ('a,b\n1.5,"1,2"\n2,x\n3,y\n', {}, {"a": [1.5, 2, 3], "b": ["1,2", "x", "y"]}),
        ('a,b\n1,5" disk\n2,"two\n\n# lines"\n', {}, {"a": [1, 2], "b": ['5" disk', "two\n\n# lines"]}),
        ("a;b\n1,234;2,5\n", {}, {"a": [1.234], "b": [2.5]}),
        ("a\tb\n1,234\t2.5\n", {}, {"a": [1234], "b": [2.5]}),
        ("a;b\n1,234;2.345\n", {"decimal": ","}, {"a": [1.234], "b": [2345]}),
        ("a;b\n1,234;2.345\n", {"decimal": "."}, {"a": [1234], "b": [2.345]}),
        ("a,b\n1.234,2\n", {}, {"a": [1.234], "b": [2]}),
        ("a\n1,5\n2,5\n", {}, {"a": [1.5, 2.5]}),
        ("a b c\nA|1 2 3\nB|2 4 5\n", {}, {"a": ["A|1", "B|2"], "b": [2, 4], "c": [3, 5]}),
        ("a,b\nx;y,1\nz;w,2\n", {}, {"a": ["x;y", "z;w"], "b": [1, 2]}),
        ("My edges\nfrom,to\na,b\n", {}, {"from": ["a"], "to": ["b"]}),
        ("x^2,b\n1,2\n", {}, {"x^2": [1], "b": [2]}),
        ("a,b\r1,2", {}, {"a": [1], "b": [2]}),
        ("a\tb\n1\tx;\n2\ty;z;\n", {}, {"a": [1, 2], "b": ["x;", "y;z;"]}),
        ("\ufeff1,2\n\n3,4\n", {"header": 0}, {"V1": [1, 3], "V2": [2, 4]}),
        ("a§b\n1§x\ty\n", {"separator": "§"}, {"a": [1], "b": ["x\ty"]}),
        ("a;b\n-200,0;x\n1,5;-200,00\n", {"missing": ["-200"]}, {"a": [None, 1.5], "b": ["x", None]}),
        ("a\tb\n1,000\t2.5\n1\t1000\n", {"missing": ["1,000"]}, {"a": [None, 1], "b": [2.5, None]}),
        ("a:b\n1:2\n", {"separator": ":"}, {"a": [1], "b": [2]}),
        ("a,b\n-9.0,?\n1,2\n", {"missing": ["-9", "?"]}, {"a": [None, 1], "b": [None, 2]}),
        (parquet(pl.DataFrame({"a": [-9, 1]})), {"missing": [-9]}, {"a": [None, 1]}),
        ("1.5,2\n3,4\n", {"header": 0}, {"V1": [1.5, 3], "V2": [2, 4]}),
        ("x,y\n\n1.5,2\n3,4\n", {"header": 3}, {"1.5": [3], "2": [4]}),
        ("y,902.5,900.5\n1,2,3\n", {}, {"y": [1], "902.5": [2], "900.5": [3]}),
        ("0,1\n2,3\n", {}, {"0": [2], "1": [3]}),
        ("risk,a\naverage,1\naverage,2\n", {}, {"risk": ["average"] * 2, "a": [1, 2]}),
        ("é,b\n1,2\n".encode("utf-16"), {"encoding": "utf-16"}, {"é": [1], "b": [2]}),
        (workbook(a=CELLS, b=[["p", 7], [1e-300, 1 / 3]]), {"sheet": "b"}, {"p": [1e-300], "7": [1 / 3]}),
        (workbook(a=[["n", "t"], [12, True]]), {"text": ["n"]}, {"n": ["12"], "t": ["TRUE"]}),
        (parquet(pl.DataFrame({"d": [datetime.date(2024, 1, 2)]})), {}, {"d": [datetime.date(2024, 1, 2)]}),
    ],
    ids=lambda value: None if isinstance(value, str) else "",
)
def test_cells_and_options(read, saved, options, want):
    assert read(saved, **options).to_dict(as_series=False) == want


@pytest.mark.parametrize(
    "saved",
    [
        GENES,
        "#1.2\n2\t3\n" + GENES,
        GENES.replace("DESCRIPTION", "symbol").replace("\tna\t", "\tp53, human\t"),
        GENES.replace("DESCRIPTION", "Entrez_Gene_Id").replace("\tna\t", "\t7157\t"),
        GENES.replace("NAME\tDESCRIPTION\t", "").replace("\tna\t", "\t"),
        GENES.replace("NAME", "").replace("\t", ";").replace(".", ","),
        workbook(data=[["gene", "01", "02", "03"], ["TP53", 1.5, 2], ["nan", 4, 5, 6]]),
        parquet(pl.DataFrame({"01": [1.5, 4], "02": [2, 5], "03": [None, 6], "gene": ["TP53", "nan"]})),
    ],
    ids=range(8),
)
def test_genes_as_rows(read, saved):
    want = pl.DataFrame({ROW_NAMES: ["01", "02", "03"], "TP53": [1.5, 2, None], "nan": [4.0, 5, 6]})
    assert_frame_equal(read(saved, transpose=True), want)


def test_a_row_of_classes_among_the_genes(read):
    frame = read(GENES + "class\t\till\tNA\twell\nbatch\t\t01\t1\t2\n", transpose=True, text=["batch"])
    assert frame["class", "batch"].rows() == [("ill", "01"), (None, "1"), ("well", "2")]


ROWS = {"transpose": True}
REFUSED = {
    "empty": ("\n,,\n", {}, "is empty"),
    "no rows": ("Title\na,b,c\n", {}, "no rows"),
    "no header": ("s1,0.5,1.5\ns2,2,3\n", {}, "no header: line 1 .* set header"),
    "no header above counts": ("4,0,0\n1,2,3\n", {}, "no header"),
    "a header past the end": (TEXT, {"header": 9}, "nothing on that line"),
    "a short row": (TEXT + "010,Oslo,1\n", {}, "line 5, has 3 cells, and the table has 4"),
    "a long row": (TEXT + "\n010,Oslo,1,5,1\n", {}, "line 6, has 5 cells"),
    "a name too few": ("a,b\n1,2,3\n1,4,5\n", {}, "line 2, has 3 cells"),
    "a nameless column": (TEXT.replace("dose", ""), {}, "line 2, column 3, has a value"),
    "a name twice": (TEXT.replace("dose", "y"), {}, "more than one column named 'y'"),
    "an open quote": (TEXT.replace(",0\n", ',"0\n'), {}, "line 3, has a quote that is not closed"),
    "totals": (TEXT + "Total,,-1234.25,2\n", {}, "line 5, is named 'Total'"),
    "a mean and an SD": (TEXT + "Mean,,1,2\nSD,,1,2\n", {}, "line 5, is named 'Mean'"),
    "sums without a name": ("a,b\n" + "1,0.1\n" * 6 + "6,0.6\n", {}, "line 8, holds the sums"),
    "a total of genes": ("gene,s1,s2\na,1,2\nb,3,4\nTotal,4,6\n", ROWS, "line 4, is named 'Total'"),
    "1,234": ("a\tb\n1\t1,234\n", {}, "line 2, column 'b', is '1,234'.* Set decimal"),
    "1.234 between semicolons": ("a;b\n1;1.234\n", {}, "is '1.234'.* Set decimal"),
    "both marks": ("a;b\n1,5;1\n2;2.5\n", {}, "line 3, column 'b', is '2.5'.*line 2, column 'a', is '1,5'"),
    "Latin-1": (TEXT.encode("cp1252"), {}, "Save it as UTF-8, or set encoding"),
    "UTF-16": (TEXT.replace("ö", "o").encode("utf-16-le"), {}, "Save it as UTF-8, or set encoding"),
    "cut gzip": (SAME["gzip"][:-12], {}, "Cannot read"),
    "a cut workbook": (SAME["a workbook"][:-200], {}, "damaged workbook"),
    "a hollow workbook": (zipped({"xl/workbook.xml": "<"}), {}, "damaged workbook"),
    "cut Parquet": (SAME["Parquet"][:-20], {}, "damaged Parquet"),
    "lists in Parquet": (parquet(pl.DataFrame({"a": [[1]]})), {}, "neither numbers nor text in 'a'"),
    "zip": (zipped({"a.csv": TEXT}), {}, "Unpack it"),
    "xls": (b"\xd0\xcf\x11\xe0" + bytes(20), {}, "Save it as .xlsx"),
    "an unknown sheet": (SAME["a workbook"], {"sheet": "b"}, "no sheet 'b'.* 'data'"),
    "a sheet of text": (TEXT, {"sheet": "b"}, "sheet is for"),
    "a cell at XFD1048576": (
        workbook(data={0: ["a"], 1_048_575: [None] * 16_383 + [1]}),
        {},
        "1,048,576 rows and 16,384 columns",
    ),
    "too many cells": ("a," * 99_999 + "a\n" + "1\n" * 4000, {}, "limits are 300,000,000 cells"),
    "a sample twice": (
        GENES.replace("\t0", "\ts").replace("s2", "s1"),
        ROWS,
        "more than one column named 's1'",
    ),
    "a nameless gene": (GENES.replace("nan", ""), ROWS, "line 3, does not start with a name"),
    "a nameless sample": (
        GENES.replace("\t0", "\ts").replace("s2", ""),
        ROWS,
        "line 2, column 4, has a value",
    ),
    "a stray word": (GENES.replace("\t5\t", "\tlow\t"), ROWS, "line 3, column '02', is 'low'"),
    "a column of means": (
        GENES.replace("\t0", "\ts").replace("s3", "Mean"),
        ROWS,
        "column 5, is named 'Mean'",
    ),
    "no samples": ("NAME,DESCRIPTION\nTP53,p53\n", ROWS, "no sample"),
}


@pytest.mark.parametrize("form", REFUSED)
def test_a_bad_file_is_named_with_its_fault(read, form):
    saved, options, message = REFUSED[form]
    with pytest.raises(sh.InputError, match=message) as caught:
        read(saved, **options)
    assert "/data" in str(caught.value).replace("\\", "/")


@pytest.mark.parametrize("option", [{"decimal": ";"}, {"separator": "\\t"}, {"encoding": "utf-9"}])
def test_a_bad_option_is_named(read, option):
    with pytest.raises(sh.InputError, match=f"^{next(iter(option))} is"):
        read(TEXT, **option)


def test_a_gzip_file_of_many_gigabytes_is_refused_from_its_start(read):
    block = gzip.compress(b"0," * (1 << 22))
    with pytest.raises(sh.InputError, match=r"GiB of data, and the limit is 4 GiB"):
        read(block * 1500 + b"never reached")


def test_a_workbook_of_gigabytes_is_refused_by_its_directory(read):
    with zipfile.ZipFile(buffer := io.BytesIO(SAME["a workbook"]), "a") as archive:
        archive.writestr("xl/worksheets/sheet2.xml", "")
        archive.getinfo("xl/worksheets/sheet2.xml").file_size = 3 << 30
    with pytest.raises(sh.InputError, match=r"about 3\.0 GiB"):
        read(buffer.getvalue())


@pytest.mark.parametrize(
    ("form", "last"),
    [("a title", "line 6"), ("a workbook with a cover", "line 8"), ("Parquet", "data row 3")],
)
def test_the_lines_that_rows_come_from(read, form, last):
    assert read(SAME[form], open_table).place(2).startswith(f"{last} of ")


def test_too_many_lines(read, monkeypatch):
    monkeypatch.setattr(content, "MAX_LINES", 3)
    with pytest.raises(sh.InputError, match="limit of 3 lines"):
        read(TEXT)


def test_fifty_thousand_columns(read):
    X = np.random.default_rng(0).integers(999, size=(7, 50_000)) / 8
    np.savetxt(text := io.StringIO(), X, "%g", delimiter=",", header=",".join(f"g{j}" for j in range(50_000)))
    frame = read(text.getvalue())
    assert frame.columns[::49_999] == ["g0", "g49999"]
    assert_array_equal(frame.to_numpy(), X)


@pytest.mark.parametrize(
    ("name", "ours", "theirs"),
    [
        (
            "AirQuality_semicolon.csv",
            {"missing": ["-200"]},
            {"sep": ";", "decimal": ",", "na_values": [-200]},
        ),
        ("ozone.txt", {}, {"sep": " "}),
        ("prostate.data", {}, {"sep": "\t", "index_col": 0}),
        ("penncath_clinical.csv", {}, {}),
        ("arabidopsis_pheno.txt", {}, {"sep": " ", "dtype": {"FID": str, "IID": str}}),
    ],
)
def test_public_files_read_as_pandas_does_when_told_how(name, ours, theirs):
    want = pd.read_csv(real_file(name), **theirs)
    want = want.astype(object).where(want.notna(), None).to_dict("list")
    assert (
        sh.read_table(real_file(name), **ours).drop(ROW_NAMES, strict=False).to_dict(as_series=False) == want
    )


def test_the_p53_matrix_and_its_classes():
    file = real_file("P53_first5000.txt")
    frame, want = sh.read_table(file, transpose=True), pd.read_csv(file, sep="\t", index_col=[0, 1]).T
    assert frame.columns == [ROW_NAMES, *want.columns.get_level_values(0)]
    assert frame[ROW_NAMES].to_list() == list(want.index)
    assert_array_equal(frame.drop(ROW_NAMES).to_numpy(), want.to_numpy())
    assert sh.read_classes(real_file("P53.cls")).to_list() == ["MUT"] * 33 + ["WT"] * 17


def test_a_workbook_whose_groups_tell_its_columns_apart():
    frame = sh.read_table(real_file("Residential-Building-Data-Set.xlsx"))
    assert (frame.shape, set(frame.dtypes)) == ((372, 109), {pl.Float64})
    lagged = [f"V-11 (ECONOMIC VARIABLES AND INDICES IN TIME LAG {lag})" for lag in (1, 2)]
    assert frame["START YEAR", *lagged, "V-10"].row(0) == (81, 6713, 4986, 410)


@pytest.mark.parametrize(
    "saved",
    [
        "3 2 1\n# well ill\n0 1 0\n",
        "\ufeff3\t2\t1\t\r\n\r\n#ill\twell\r\nwell\till\twell\r\n",
        "3 2 1\n#well ill\nw i\nw",
    ],
)
def test_classes(read, saved):
    assert read(saved, sh.read_classes).to_list() == ["well", "ill", "well"]


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        ("4 2 1\n# a b\n0 1 0\n", "states 4 samples .* 3 labels"),
        ("3 2 1\n# a b\n0 1 2\n", "of 3 kinds"),
        ("3 2 1\n# a b\n1 0 0\n", "pair in different ways"),
        ("#numeric\n#dose\n1 2 3\n", "numbers and no classes"),
        (TEXT, "not a .cls file"),
    ],
)
def test_bad_classes(read, saved, message):
    with pytest.raises(sh.InputError, match=message):
        read(saved, sh.read_classes)


@pytest.mark.parametrize("kind", [pl.String, pl.Categorical, "enum"])
def test_no_text_that_we_write_is_a_formula(kind):
    safe = {text: "'" + text for text in ("=1+1", "+A1", "-1+A1", "@SUM(1)", " =1", "\tx", "\uff1d1")}
    safe |= {"a;=1": "a;'=1", "a\n=1": "a\n'=1", "IL-6": "IL-6", "-1": "-1"}
    column = pl.Series(list(safe), dtype=pl.Enum(list(safe)) if kind == "enum" else kind)
    rows = list(csv.reader(io.StringIO(csv_text(pl.DataFrame({"=a": column, "'=a": -2.5})))))
    assert rows == [["'=a", "'=a"], *([text, "-2.5"] for text in safe.values())]
