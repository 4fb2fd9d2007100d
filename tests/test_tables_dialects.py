"""The files of particular programs and repositories."""

import gzip

import numpy as np
import pandas as pd
import polars as pl
import pytest
from cohorts import real_file
from numpy.testing import assert_array_equal
from saved import SMALL, opened, workbook

import shrinkpath as sh
from shrinkpath.data.tables.reading import open_table

GCT = (
    "#1.3\n2\t3\t1\t2\nid\tentrez\ts1\ts2\tEnd\n"
    "dose\t-666\t0.5\t-666\t2\narm\tna\ta\tb\t-666\n"
    "TP53\t7157\t1\t2\t3\nMDM2\t4193\t4\tNaN\t6\n"
)


def values(table):
    return table.frame[:, 1:].to_numpy()


def read(file, **options):
    return pd.read_csv(file, **{"sep": "\t"} | options)


@pytest.mark.parametrize(
    "saved",
    [
        GCT,
        gzip.compress(GCT.replace("\n", "\r\n").encode()),
        GCT.replace("#1.3\n2\t3\t1\t2", "#1.3\t\t\t\t\n2\t3\t1\t2\t").replace("\t", ","),
        workbook(data=[line.split("\t") for line in GCT.splitlines()]),
    ],
    ids=range(4),
)
def test_gct(tmp_path, saved):
    table = opened(tmp_path, saved)
    assert table.frame.rows() == [("s1", 1, 4), ("s2", 2, None), ("End", 3, 6)]
    assert table.annotations.frame.columns == ["row_names", "dose", "arm"]
    assert table.annotations.frame.rows() == [("s1", 0.5, "a"), ("s2", None, "b"), ("End", 2, None)]


def test_gct_with_its_features_as_samples(tmp_path):
    table = opened(tmp_path, GCT, transpose=False)
    assert table.frame.rows() == [("TP53", 1, 2, 3), ("MDM2", 4, None, 6)]
    assert table.annotations.frame.rows() == [("TP53", 7157), ("MDM2", 4193)]


def test_gct_with_many_annotations(tmp_path):
    lines = ["#1.3", "99\t2\t0\t150", "id\ts1\ts2", *(f"n{k}\t{k}\t0" for k in range(249))]
    table = opened(tmp_path, "\n".join(lines))
    assert (table.annotations.frame.row(0)[1:], table.frame.row(0)[1:]) == (
        *map(tuple, np.split(np.arange(249), [150])),
    )


def test_the_second_column_of_gct_1_2_is_no_sample_whatever_it_holds(tmp_path):
    table = opened(tmp_path, "#1.2\n2\t2\nName\tGeneID\ta\tb\nx\t11\t1\t-666\ny\t12\t3\t4\n")
    assert (table.frame.rows(), table.annotations) == ([("a", 1, 3), ("b", -666, 4)], None)


@pytest.mark.parametrize(
    ("counts", "message"),
    [
        ("3\t3\t1\t2", "states 3 features.* has 2"),
        ("2\t3\t1\t1", "states 2 features.* has 3"),
        ("2\t2\t1\t2", "states 2 samples.* has 3"),
        ("2\t3\t0\t2", "states 3 samples.* has 4"),
        ("2\t3\t1", "should count"),
    ],
)
def test_gct_that_disagrees_with_its_second_line(tmp_path, counts, message):
    with pytest.raises(sh.InputError, match=message):
        opened(tmp_path, GCT.replace("2\t3\t1\t2", counts))


@pytest.mark.parametrize(
    ("name", "size", "described", "annotated", "number"),
    [("test_p100.gct", 96, 11, 19, "pert_dose"), ("mini_gctoo_for_testing.gct", 6, 5, 5, "distil_ss")],
)
def test_public_gct_files(name, size, described, annotated, number):
    table = open_table(real_file(name))
    want = read(real_file(name), skiprows=2, index_col=0, dtype=str).iloc[:, described:].T
    assert values(table).shape == (size, size)
    assert_array_equal(values(table), want.to_numpy()[:, annotated:].astype(float))
    assert table.annotations.frame.columns[1:] == list(want.columns[:annotated])
    assert table.annotations.frame[number].to_list() == list(map(float, want[number]))


def test_a_series_matrix():
    table = open_table(file := SMALL / "series_matrix.txt")
    assert_array_equal(values(table), read(file, comment="!", index_col=0).T)
    responses = [cell.strip('"')[10:] for cell in file.read_text().splitlines()[2].split("\t")[1:]]
    assert (values(table).shape, table.annotations.frame["response"].to_list()) == ((24, 5), responses)


def test_ragged_characteristics_in_another_order_than_the_columns(tmp_path):
    saved = """!Series_summary\t"A 5" disk, and so on"

!Sample_title\t"one, a"\t"two"\t"a 5" three"
!Sample_geo_accession\t"G1"\t"G2"\t"G3"
!Sample_status\t"Public"\t"Public"\t"Public"
!Sample_characteristics_ch1\t"age: 61"\t"status: ill"\t"age: NA"
!Sample_characteristics_ch1\t"status: well"\t""\t"time: 10:30"
!Sample_characteristics_ch2\t"pool"\t"age: 7"\t"pool"
!series_matrix_table_begin
"ID_REF"\t"G2"\t"G1"\t"G3"
"p"\t1\t2\tnull
!series_matrix_table_end
"""
    table = opened(tmp_path, saved)
    assert table.frame.rows() == [("G2", 1), ("G1", 2), ("G3", None)]
    assert table.annotations.frame.drop("title").to_dict(as_series=False) == {
        "row_names": ["G2", "G1", "G3"],
        "age": [None, 61, None],
        "status": ["ill", "well", None],
        "time": [None, None, "10:30"],
        "characteristics_ch2": [None, "pool", "pool"],
        "age#2": [7, None, None],
        "geo_accession": ["G2", "G1", "G3"],
        "status#2": ["Public"] * 3,
    }
    assert table.annotations.frame["title"][:2].to_list() == ["two", "one, a"]


def test_sample_lines_that_do_not_match_the_table(tmp_path):
    with pytest.raises(sh.InputError, match="neither a cell for each of its 2 samples"):
        opened(tmp_path, "!Sample_title\ta\tb\tc\nID_REF\tx\ty\np\t1\t2\n")


def test_qiime_counts_and_metadata():
    counts, meta = open_table(SMALL / "q2_table.tsv"), open_table(SMALL / "q2_meta.tsv")
    assert_array_equal(values(counts), read(SMALL / "q2_table.tsv", skiprows=1, index_col=0).T)
    assert meta.frame.rows() == list(read(SMALL / "q2_meta.tsv", skiprows=[1]).itertuples(index=False))


def test_what_qiime_declares_categorical_is_so(tmp_path):
    saved = "#SampleID\trun\tph\n#q2:types\tcategorical\tnumeric\n#q2:missing\t\t\na\t01\t7\nb\tNA\t8\n"
    frame = opened(tmp_path, saved).frame
    assert (frame.rows(), frame["run"].dtype) == ([("a", "01", 7), ("b", None, 8)], pl.Categorical)
    assert opened(tmp_path, "ph,id\nnumeric, #q2:types\n7,a\n").frame.rows() == [(7, "a")]


@pytest.mark.parametrize(("cell", "want"), [("61", 61), ("[Not Available]", None), ("old", "old")])
def test_cbioportal(tmp_path, cell, want):
    saved = f"#Patient\tAge\n#Who, exactly\tAge\n#STRING\tNUMBER\n#1\t1\nPATIENT_ID\tAGE\nP1\t{cell}\n"
    assert opened(tmp_path, saved).frame.to_dict(as_series=False) == {"PATIENT_ID": ["P1"], "AGE": [want]}


def test_columns_that_a_sheet_does_not_name_may_hold_words():
    file, named = SMALL / "proteinGroups.txt", [f"LFQ intensity s{k}" for k in range(12)]
    table = open_table(file, transpose=True, samples=[*named, "a", "b"])
    assert table.frame["row_names"].to_list() == ["Score", *named]
    assert_array_equal(values(table)[1:], read(file)[named].T)
    assert "'Peptide counts (all)'" in table.notes["Not samples"]
    for samples in ([], ["Peptide counts (all)", *named]):
        with pytest.raises(sh.InputError, match="is '6;2'"):
            open_table(file, transpose=True, samples=samples)


def test_a_repeated_feature_gets_a_suffix(tmp_path):
    table = open_table(file := SMALL / "repeat.txt", transpose=True)
    assert table.frame.columns[1:] == ["GA", "GB", "TRNA1", "GC", "TRNA1#2"]
    assert_array_equal(values(table), read(file, index_col=0).T)
    assert "'TRNA1#2'" in table.notes["Repeated"]
    frame = opened(tmp_path, "gene,s\na,1\na,2\na#2,3\na,4\n", transpose=True).frame
    assert frame.row(0, named=True) == {"row_names": "s", "a": 1, "a#3": 2, "a#2": 3, "a#4": 4}


def test_stray_commas_and_a_code_with_decimals():
    german = {"sep": ";", "decimal": ",", "usecols": range(3)}
    frame = sh.read_table(SMALL / "commas.csv")
    assert frame.to_dict(as_series=False) == read(SMALL / "commas.csv", **german).to_dict("list")
    y = sh.read_table(SMALL / "dropped.csv", missing=["-200"])["y"]
    assert_array_equal(y, read(SMALL / "dropped.csv", **german)["y"].replace(-200, np.nan))
    assert y.null_count() == 8


def test_what_r_writes_with_row_names():
    features = open_table(SMALL / "wt_features.csv", transpose=True)
    want = read(SMALL / "wt_features.csv", sep=";").T
    assert features.frame.columns[1:] == list(map(str, want.columns))
    assert_array_equal(values(features), want)
    assert open_table(SMALL / "wt_meta.csv").frame["ID"].to_list() == list(want.index)
