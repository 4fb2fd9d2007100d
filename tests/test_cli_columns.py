"""Files and columns as they come, and what the command line says of those that it cannot take."""

import json
from pathlib import Path
from unicodedata import normalize

import numpy as np
import polars as pl
import pytest
import xlsxwriter
from commands import NAMES, assert_same, caller, simulated, table_of
from numpy.testing import assert_allclose

import shrinkpath as sh

run = pytest.fixture(caller)
table = pytest.fixture(simulated)

FIT = "fit data.csv --target y --folds 3 --out o"
SAMPLES = [f"s{row}" for row in range(60)]


def tuned(table, **options):
    X = table.drop("y")
    return sh.cross_validate(X.to_numpy(), table["y"], folds=3, feature_names=X.columns, **options).model()


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("", [str(row) for row in range(60)]),
        ("tube", SAMPLES),
        ("n", [str(row + 1) for row in range(60)]),
        ("id", [f"{7 * row % 61:03}" for row in range(60)]),
        ("sample_id", [str(row // 2) for row in range(60)]),
        ("X", [str(2 * row + 1) for row in range(60)]),
        ("...1", [str(2 * row + 1) for row in range(60)]),
        ("subject", [str(row // 3) for row in range(60)]),
        ("eid", [str(10**6 - 7 * row) for row in range(60)]),
        ("PatientID", [str(900 - row) for row in range(60)]),
    ],
)
def test_an_id_is_no_feature_and_is_carried_to_predictions(run, table, name, values):
    table.clone().insert_column(0, pl.Series(name, values)).write_csv("data.csv")
    assert f"{name or 'row_names'!r}, taken for an ID" in run(FIT)
    groups = list(map(int, values)) if len(set(values)) < len(values) else None
    assert_allclose(sh.load("o/model.npz").coef, tuned(table, fold_groups=groups).coef)
    predicted = table_of(run("predict o/model.npz data.csv"), infer_schema=False)
    assert predicted[name or "row_names"].to_list() == values


def test_features_that_only_look_like_ids(run, table):
    counts = {name: np.arange(60)[::-1] ** power for power, name in enumerate(["BID", "ID1", "lipid"], 1)}
    table = table.rename({"g1": "gene_id"}).with_columns(**counts)
    table.insert_column(0, pl.Series("day", range(60))).write_csv("data.csv")
    assert json.loads(run(f"{FIT} --json"))["id_columns"] == ["day"]
    assert_same(run(f"{FIT} --keep day --json"), tuned(table))
    assert table_of(run("predict o/model.npz data.csv")).columns == ["prediction"]


def test_the_summary_tells_of_an_empty_column_and_of_levels_that_look_alike(run, table):
    site, group = pl.Series(["north", "North.", "south"] * 20), pl.Series(["A+", "A-"] * 30)
    table.with_columns(notes=None, site=site, group=group).write_csv("data.csv")
    summary = run(FIT)
    assert "'notes', left out" in summary
    assert "The levels 'North.', 'north' of 'site' look alike" in summary
    assert summary.count("look alike") == 1
    assert sh.load("o/model.npz").columns == (*NAMES, "site", "group")


def test_levels_gaps_and_missing_codes_from_fit_to_predict(run, table):
    site, stage = np.array(["01", "b", "c"] * 20), np.array([1, 1, 2, 5] * 15)
    table = table.with_columns(
        pl.col("y") + 3 * (site == "01") - 2 * (stage == 5), table["g0"].scatter(3, None)
    )
    written = table.with_columns(table["y"].scatter([0, 7], None), site=site, stage=stage)
    written.write_csv("data.csv", null_value="-200")
    dummies = {f"site={level}": site == level for level in np.unique(site)}
    dummies |= {f"stage={level}": stage == level for level in np.unique(stage)}
    encoded = table.with_columns(**dummies).cast(pl.Float64)
    model = tuned(encoded.filter(written["y"].is_not_null()), impute="mean")
    output = run(f"{FIT} --missing -200 --impute mean --categorical stage --json")
    assert_same(output, model)
    assert json.loads(output)["dropped"] == {"y is missing": 2}
    written[::3].write_csv("new.csv", null_value="-200")
    assert_allclose(table_of(run("predict o/model.npz new.csv"))["prediction"], model.predict(encoded[::3]))
    written.with_columns(written["site"].scatter(4, "d")).write_csv("new.csv")
    assert "'d' at line 6 of new.csv, column 'site'" in run("predict o/model.npz new.csv", status=2)


@pytest.mark.parametrize("labels", ["--labels l.cls", "--labels l.csv --target y", "--target y"])
def test_features_as_rows(run, table, labels):
    table = table.with_columns(y=np.where(table["y"] > 0, "ill", "well"))
    Path("l.cls").write_text("60 2 1\n# ill well\n" + " ".join(table["y"]))
    table.select("y", tube=pl.Series(SAMPLES))[::-1].write_csv("l.csv")
    turned = table.drop("y", strict=False) if "labels" in labels else table
    turned.cast(pl.String).transpose(include_header=True, column_names=SAMPLES).write_csv("t.csv")
    model = tuned(table, family="binomial")
    assert_same(run(f"fit t.csv --transpose {labels} --folds 3 --out o --json"), model)
    predicted = table_of(run("predict o/model.npz t.csv"))
    assert predicted["row_names"].to_list() == SAMPLES
    assert_allclose(predicted["prediction"], model.predict(table))
    assert_allclose(
        table_of(run("predict o/model.npz data.csv --no-transpose"))["prediction"], model.predict(table)
    )


def test_options_settle_an_ambiguous_file(run, table):
    table = table.select(pl.all().abs().add(1).round(3))
    table.write_csv("data.csv", separator=";", float_precision=3)
    assert "Set --decimal to" in run(FIT, status=2)
    assert_same(run(f"{FIT} --decimal . --json"), tuned(table))
    assert_same(run(f"{FIT} --decimal , --json"), tuned(table * 1000))
    Path("data.csv").write_text("Größen\n" + table.write_csv(separator=":"), "utf-16")
    assert_same(run(f"{FIT} --separator : --encoding utf-16 --header 2 --json"), tuned(table))


def test_row_numbers_do_not_join_two_tables_unasked(run, table):
    table.drop("y").with_row_index("").write_csv("data.csv")
    table.select("y").with_row_index("").write_csv("l.csv")
    assert "--id" in run(f"{FIT} --labels l.csv", status=2)
    assert_same(run(f"{FIT} --labels l.csv --id row_names --json"), tuned(table))


def rows(header="a,b,y", last="7,1,2.5"):
    """The last row is line 12: under a title, a row without a target and an empty line."""
    return (
        f"# My study\n{header}\n1,1,NA\n\n" + "".join(f"{k * k % 5},{k % 2},{k}.5\n" for k in range(7)) + last
    )


def classes(*labels):
    return "a,y\n" + "".join(f"{k * k % 7},{label}\n" for k, label in enumerate(labels * 4))


@pytest.mark.parametrize(
    ("content", "options", "named"),
    [
        (rows(), "--target z", "--target names 'z', which bad.csv lacks"),
        (rows("a,b,Costs"), "--target cost", "Is it 'Costs'?"),
        (rows(), "", "Give --target"),
        (rows(), "--target y --ignore c", "--ignore names 'c'"),
        (rows(), "--target y --ignore a --ignore b", "no column left"),
        (rows(), "--target y --unpenalized y", "--unpenalized names 'y'"),
        (rows(), "--target y --offset y", "which is the target"),
        (rows(), "--target y b", "repeat the option"),
        (rows(), "--target y --folds 20", "--folds is 20, and there are only 8 rows"),
        (rows(), "--target y --sheet one", "--sheet is for an .xlsx"),
        (rows(), "--target y --positive 1", "--positive names a class"),
        (rows(), "--target y --measure auc", "--measure 'auc' has no meaning for the gaussian family"),
        (rows(), "--target y --penalty ridge --relax", "Leave --relax out"),
        (rows(), "--target y --l1-ratio 2", "--l1-ratio must be"),
        (
            rows(),
            "--target y --penalty ridge --l1-ratio 0.5",
            "--l1-ratio has no meaning for --penalty ridge",
        ),
        (rows(), "--target y --penalty tree", "--penalty tree needs --parents"),
        (rows(), "--target y --groups a --edges b", "No --penalty takes --groups with --edges"),
        (rows(), "--target y --family tweedie", "--family tweedie needs --power"),
        (rows(), "--target y --power 3", "--power must be"),
        (rows(), "--target y --target b --family poisson", "Several targets need"),
        (rows(), "--time y", "both --time and --event"),
        (rows(), "--target y --family poisson --strata b", "--strata has no meaning"),
        (rows(), "--time y --event b --positive 3", "--positive is '3'"),
        (rows(last="7,2,2.5"), "--time y --event b", "'b' is neither 0 nor 1 at line 12 of bad.csv. Name an"),
        (rows(last="X y,1,2.5"), "--target y", "'X y' at line 12 of bad.csv, column 'a'"),
        (
            rows(last="NA,1,2.5"),
            "--target y",
            "line 12 of bad.csv, column 'a'. Fill it in, or fit with --impute",
        ),
        (rows(last="7,1,n.d."), "--target y", "'y' is 'n.d.' at line 12 of bad.csv"),
        (rows("a,b,cost", "7,1,-1"), "--target cost --family poisson", "'cost' is negative at line 12"),
        (rows(last="7,-1,2.5"), "--target y --weights b", "'b' is negative at line 12"),
        (rows("a,a,y"), "--target y", "more than one column named 'a'"),
        (classes(0, 1, 2), "--target y", "may be classes, counts or scores"),
        (classes("yes", "no", "Yes"), "--target y", "not plainly classes"),
        (classes("u", "v", "w"), "--target y --penalty stepwise --folds 2", "stepwise"),
        (classes("u", "u"), "--target y", "'u' in every sample"),
        ("gene,s1,s2\na,1,2\ny,3,4\n", "--target y", "give --transpose"),
        ("gene,s1,s2,s3\na,1,,2\ny,3,4,5\n", "--target y --transpose --folds 2", "at sample 's2' of bad.csv"),
        ("a,y\n", "--target y", "no rows"),
        ("", "--target y", "is empty"),
    ],
)
def test_bad_input_gets_one_message_and_no_output(run, content, options, named):
    Path("bad.csv").write_text(content)
    message = run(f"fit bad.csv --folds 3 {options} --out o", status=2)
    assert named in message
    assert message.count("\n") == 1
    assert not Path("o").exists()


@pytest.mark.parametrize(
    ("content", "line", "named"),
    [
        ("g0,a\ng0,b\n", "fit --groups f", "'g0' in both 'a' and 'b'"),
        ("G0,a\nG1,b\n", "fit --groups f", "names no feature"),
        ("set\t\t101\t102\n", "fit --sets f.gmt", "names no feature. It has '101', '102'"),
        ("g0\ng1\n", "fit --sets f", "one column"),
        ("g0,g1,1\ng1,g2,high\n", "fit --edges f", "weight is no number"),
        ("g0,g1,1\n", "fit --edges f --penalty graph", "--penalty network"),
        ("g0,other\n", "fit --edges f", "No edge"),
        ("g0,g1\ng1,g0\n", "fit --parents f", "--parents has a cycle"),
        ("g0,g1\ng0,g2\n", "fit --parents f", "two parents"),
        ("g0,g1\ng1,g99\n", "fit --parents f", "'g99', which is no feature"),
        ("", "assess --scheme leave-group-out", "needs --fold-groups"),
        ("", "assess --scheme bootstrap --test-share 0.5", "--test-share has no meaning"),
        ("", "assess --test-share 1", "--test-share must be"),
    ],
)
def test_bad_structures_and_schemes(run, table, content, line, named):
    for name in ("f", "f.gmt"):
        Path(name).write_text(content)
    assert named in run(f"{line} data.csv --target y --out o", status=2)
    assert not Path("o").exists()


JOINED = "fit data.csv --labels l.csv --target y --folds 3 --out o --json"


def test_labels_are_joined_on_the_id_that_both_tables_have(run, table):
    tubes = np.arange(60) + 101
    table.select(pl.Series("patient_id", tubes[::-1]), *NAMES, sample_id=tubes).write_csv("data.csv")
    table.select("y", sample_id=tubes).write_csv("l.csv")
    assert_same(run(JOINED), tuned(table))


def test_labels_are_joined_on_the_id_that_has_the_samples(run, table):
    table.select(*NAMES, tube="e\u0301" + pl.Series(SAMPLES)).write_csv("data.csv")
    table.select("y", title="t" + pl.Series(SAMPLES), accession="é" + pl.Series(SAMPLES))[::-1].write_csv(
        "l.csv"
    )
    assert_same(run(JOINED), tuned(table))


def test_a_table_that_lies_the_wrong_way_round(run, table):
    table.select("y", tube=pl.Series(SAMPLES)).write_csv("l.csv")
    table[NAMES].write_csv("rows.csv")
    table[NAMES].transpose(include_header=True, column_names=SAMPLES).write_csv("data.csv")
    assert "Give --transpose" in run(JOINED, status=2)
    run(f"{JOINED} --transpose")
    assert "give --no-transpose" in run("predict o/model.npz rows.csv", status=2)


def test_a_row_number_in_any_column_is_left_out(run, table):
    table = table.with_columns(patient=np.arange(60) % 2, X=np.arange(60) ** 2)
    table.with_columns(n=np.arange(60) + 1).write_csv("data.csv")
    assert_same(run(f"{FIT} --json"), tuned(table))


def test_words_in_a_row_without_a_target_do_no_harm(run, table):
    Path("data.csv").write_text(table.write_csv() + "Source: the lab,n.d." + "," * 11 + "\n")
    assert_same(run(f"{FIT} --json"), tuned(table))


@pytest.mark.parametrize("form", ["{} mg", "${}"])
def test_amounts_with_units_are_no_id(run, table, form):
    table.with_columns(dose=pl.Series([form.format(row / 4) for row in range(60)])).write_csv("data.csv")
    assert "'dose' holds numbers with a unit" in run(FIT, status=2)
    table.with_columns(dose=pl.Series([form.format(row % 3) for row in range(60)])).write_csv("data.csv")
    assert "levels of 'dose'" in run(FIT)


def test_levels_as_another_program_spells_them(run, table):
    ill, site = table["y"] > 0, table["y"].abs() > 2
    table.with_columns(ill=np.where(ill, "TRUE", "FALSE"), site=np.where(site, "Köln", "Oslo")).write_csv(
        "data.csv"
    )
    table.with_columns(ill=ill, site=np.where(site, "Ko\u0308ln", "Oslo")).write_parquet("new.parquet")
    run(FIT)
    assert run("predict o/model.npz new.parquet") == run("predict o/model.npz data.csv")


def test_labels_are_not_joined_on_row_numbers(run, table):
    old = pl.Series("X", np.arange(60) * 2 + 1)
    table.select(old, *NAMES, tube=pl.Series(SAMPLES)).write_csv("data.csv")
    table.select("y", name=pl.Series(SAMPLES))[::-1].insert_column(0, old).write_csv("l.csv")
    assert_same(run(JOINED), tuned(table))
    table[NAMES].with_row_index("", 1).write_csv("data.csv")
    table.select("y", id=np.arange(60, 0, -1)).write_csv("l.csv")
    assert "Name them with --id" in run(JOINED, status=2)


@pytest.mark.parametrize(("one", "other"), [("NFC", "NFD"), ("NFD", "NFC")])
def test_names_match_however_an_accent_is_stored(run, table, one, other):
    codes = [f"{row:03}" for row in range(60)]
    text = table.rename({"g0": "âge", "y": "Größe"}).with_columns(clé=pl.Series(codes)).write_csv()
    for file, form in (("one.csv", one), ("other.csv", other)):
        Path(file).write_bytes(normalize(form, text).encode())
    options = normalize(one, "--target Größe --unpenalized âge --id clé --folds 3 --json --out o")
    assert run(f"fit other.csv {options}") == run(f"fit one.csv {options}")
    predictions = run("predict o/model.npz other.csv")
    assert predictions == run("predict o/model.npz one.csv")
    assert table_of(predictions, infer_schema=False).to_series().to_list() == codes


def cautions(run, line):
    return json.loads(run(f"{line} --json"))["cautions"]


def test_rows_of_one_subject_stay_together(run, table):
    mice = [*SAMPLES[:29] * 2, None, None]
    table.with_columns(tube=pl.Series(SAMPLES), Mouse=pl.Series(mice)).write_csv("data.csv")
    groups = [*(sorted(SAMPLES[:29]).index(mouse) for mouse in mice[:58]), -1, -2]
    assert_same(run(f"{FIT} --json"), tuned(table, fold_groups=groups))
    assert_same(run(f"{FIT} --ignore Mouse --json"), tuned(table))
    assert "share a value of 'Mouse'" in run(FIT)


def test_tallies_of_unassigned_reads_are_no_genes(run, table):
    genes = table.with_columns(__no_feature=pl.col("y") ** 3, N_unmapped=pl.col("g0") ** 3)
    genes.transpose(include_header=True, column_names=SAMPLES).write_csv("data.csv")
    assert_same(run(f"{FIT} --transpose --json"), tuned(table))
    assert "'__no_feature', 'N_unmapped', left out" in run(f"{FIT} --transpose")
    assert json.loads(run(f"{FIT} --transpose --keep N_unmapped --json"))["n_features"] == len(NAMES) + 1


def test_sheets_that_are_not_read_are_named(run, table):
    with xlsxwriter.Workbook("data.xlsx") as book:
        table.write_excel(book, "first")
        book.add_worksheet("empty")
        table.rename({"y": "z"}).write_excel(book, "second")
    said = "Only the sheet 'first' of data.xlsx is read, and not 'second'."
    assert cautions(run, "fit data.xlsx --target y --folds 3") == [said]
    assert said in run("fit data.xlsx --target z", 2)
    assert not cautions(run, "fit data.xlsx --target z --folds 3 --sheet second --replace")


def test_a_class_that_is_read_as_missing_is_named(run, table):
    table.with_columns(y=np.resize(["wt", "het", "null"], 60)).write_csv("data.csv")
    output = run(FIT)
    assert "20 dropped: y is missing (written as 'null')" in output
    assert "y is 'het'. --positive picks the other class" in output


def test_a_last_row_of_medians_is_no_sample(run, table):
    table.insert_column(0, pl.Series("tube", [*SAMPLES[:-1], "Median"])).write_csv("data.csv")
    assert "line 61, is named 'Median'" in run(FIT, 2)


def test_files_of_the_wrong_kind_are_refused(run, table):
    assert "name the .bed" in run("fit cohort.bim", 2)
    run(FIT)
    assert "written as CSV" in run("predict o/model.npz data.csv --out p.xlsx", 2)
    assert not Path("p.xlsx").exists()
