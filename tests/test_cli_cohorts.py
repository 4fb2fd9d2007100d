"""The command line on PLINK files and label files."""

import io
import json

import numpy as np
import polars as pl
import pytest
from biobank import calls, filled, write
from cohorts import real_file
from commands import caller
from numpy.testing import assert_allclose

import shrinkpath as sh

run = pytest.fixture(caller)

N, RANDOM = 60, np.random.default_rng(3)
COPIES, AGE, ORDER = calls(N, 8), RANDOM.integers(30, 80, N), RANDOM.permutation(N)
Y = (filled(COPIES)[:, :3] @ [2, -2, 1] + 0.1 * AGE + RANDOM.standard_normal(N)).round(3)
BIM = [f"rs{j} A G" for j in range(8)]
FIT = "fit c.bed --labels l.txt --target y --covariate age --folds 3 --out o"


def fam(fid="f{i}", iid="i{i}"):
    return [f"{fid} {iid} 0 0 0 -9".format(i=i, half=i // 2, odd=i % 2) for i in range(N)]


def labels(header="FID IID y age", line="f{i} i{i} {y} {age}", rows=ORDER):
    lines = (line.format(i=i, half=i // 2, odd=i % 2, y=Y[i], age=AGE[i]) for i in rows)
    return "\n".join([header, *lines]) + "\n"


@pytest.fixture
def files(tmp_path):
    def files(samples=None, text=None, copies=COPIES):
        (tmp_path / "l.txt").write_bytes((text or labels()).encode())
        return write(tmp_path / "c", copies, BIM, samples)

    return files


def reference(genotypes, rows=slice(None)):
    X = genotypes.with_covariates(pl.DataFrame({"age": AGE}))[rows]
    families = X.samples["fid"] if 1 < X.samples["fid"].n_unique() < len(X) else None
    return sh.cross_validate(X, Y[rows], folds=3, fold_groups=families).model()


def assert_same(output, model):
    want = {model.feature_names[j]: model.coef[j] for j in model.selected}
    assert json.loads(output)["coefficients"] == pytest.approx(want)


def table_of(output):
    return pl.read_csv(io.StringIO(output), infer_schema=False)


@pytest.mark.parametrize(
    ("samples", "text", "options"),
    [
        (fam(), labels(), ""),
        (fam(), "My study,,,\n" + labels().replace(" ", ","), ""),
        (fam("f{half}", "{odd}"), labels(line="f{half} {odd} {y} {age}"), ""),
        (fam(), labels("#FID\tIID\tnote\ty\tage", "f{i}\ti{i}\t\t{y}\t{age}"), ""),
        (fam(), labels("FID\tIID\ty\tage", "  f{i} i{i}\t{y}   {age} "), ""),
        (fam(), "\ufeff" + labels("age;y;iid;fid", "{age};{y};i{i};f{i}").replace("\n", "\r\n\r\n"), ""),
        (fam(), labels("who y age", "i{i} {y} {age}"), ""),
        (fam("0"), labels("#IID y age", "i{i} {y} {age}"), ""),
        (fam('"{i}"', "1"), labels('"FamID","y","age","ldl"', '"{i}",{y},{age},{y}'), "--id FamID"),
        (fam("{i}", "00{i}"), labels("who,y,age", "00{i}, {y}, {age}"), "--id who"),
    ],
)
def test_samples_are_joined_on_their_ids(run, files, samples, text, options):
    cohort = files(samples, text)
    assert_same(run(f"{FIT} --json {options}"), reference(cohort))


def test_a_phenotype_file_without_a_header(run, files):
    cohort = files(text=labels(header=""))
    result = json.loads(run("fit c.bed --labels l.txt --target PHENO1 --covariate PHENO2 --folds 3 --json"))
    assert (result["n_samples"], result["intercept"]) == (N, pytest.approx(reference(cohort).intercept))


def test_dropped_samples_are_counted_by_reason(run, files):
    text = labels(rows=range(6, N)) + "f2 i2 NA 40\nf3 i3 -9 NA\nf4 i4 1 -9\nf5 i5 -9.0 40\nf0 i1 1 40\n"
    cohort = files(text=text)
    assert_same(output := run(f"{FIT} --json"), reference(cohort, slice(6, N)))
    assert json.loads(output)["dropped"] == {"not in l.txt": 2, "y is missing": 3, "age is missing": 1}
    summary = run(FIT)
    for part in ("54 of 60", "2 dropped: not in l.txt", "3 dropped: y is", "1 of its rows match no"):
        assert part in summary


def test_filters_see_the_samples_that_are_used(run, files):
    copies = COPIES.copy()
    copies[:, 5], copies[20:40, 6] = np.arange(N) < 20, np.nan
    files(text=labels(rows=range(20, N)), copies=copies)
    summary = run(f"{FIT} --min-maf 0.05 --min-call-rate 0.6 --ignore rs7 --max-features 2")
    model = sh.load("o/model.npz")
    assert model.feature_names == ("rs0", "rs1", "rs2", "rs3", "rs4", "age")
    assert 0 < model.n_selected <= 2
    assert "5 of 8; 2 dropped: below" in summary


@pytest.mark.parametrize("options", ["", "--labels l.txt --target y"])
def test_plinks_codes_for_cases_controls_and_neither(run, files, options):
    codes = np.where(np.median(Y) < Y, 2, 1)
    codes[:5] = 1, 2, -9, 0, 2
    lines = [f"f{i} i{i} 0 0 0 {code}" for i, code in enumerate(codes)]
    cohort = files(lines, "\n".join(["FID IID a b c y", *lines]))
    output, rows = run(f"fit c.bed --folds 3 --json {options}"), codes > 0
    assert_same(output, sh.cross_validate(cohort[rows], codes[rows] == 2, "binomial", folds=3).model())
    result = json.loads(output)
    assert (result["positive"], result["n_samples"], sum(result["dropped"].values())) == (2, N - 2, 2)


def test_zero_is_a_value_beside_one_alone_or_under_another_family(run, files):
    files(text=labels("FID IID y age", "f{i} i{i} {odd} {age}"))
    assert json.loads(run(f"{FIT} --json"))["n_samples"] == N
    files(text="\n".join(["FID IID y age", *(f"f{i} i{i} {i % 3} {AGE[i]}" for i in range(N))]))
    assert json.loads(run(f"{FIT} --json --family gaussian"))["n_samples"] == N


@pytest.mark.parametrize(
    ("samples", "text", "line", "named"),
    [
        (fam(), labels(rows=[*range(N), 7]), FIT, "l.txt has more than one row for the FID IID 'f7 i7'"),
        (fam("f{half}", "1"), labels(), FIT, "c.bed has more than one row"),
        (fam("x{i}"), labels(), FIT, "share no sample"),
        (fam("0", "0{i}"), labels("IID y age", "{i} {y} {age}"), FIT, "share no sample"),
        (fam(), labels("who y age", "1{i} {y} {age}"), FIT, "--id"),
        (fam("f{half}", "{odd}"), labels("who y age", "i{i} {y} {age}"), f"{FIT} --id who", "Neither FID"),
        (fam("{i}", "1{i}"), labels("who y age", "{i} {y} {age}"), f"{FIT} --id who", "both FID and IID"),
        (fam(), labels(), f"{FIT} --id who", "'who', which l.txt lacks"),
        (fam(), labels(), f"{FIT} --covariate sex", "'sex', which l.txt lacks"),
        (fam(), labels(), f"{FIT} --covariate y", "--covariate names 'y'"),
        (fam(), labels(), f"{FIT} --min-maf 0.7", "--min-maf"),
        (fam(), labels(), f"{FIT} --ignore rs99", "'rs99'"),
        (fam(), labels(rows=range(1, N)) + "f0 i0 1 old\n", FIT, "'old' at line 61 of l.txt, column 'age'"),
        (fam(), labels(rows=range(1, N)) + "f0 i0 low 9\n", FIT, "'y' is 'low' at line 61 of l.txt"),
        (fam(), labels() + "f0 i0 1\n", FIT, "line 62, has 3 cells"),
        (fam(), labels(line="f{i} i{i} 1 {age}"), FIT, "every sample"),
        (fam(), labels(rows=range(1, N)) + "f0 i0 1 inf\n", FIT, "infinite value at line 61 of l.txt"),
        (fam(), "\n", FIT, "header"),
        (fam(), labels(), "fit c.bed --out o", "phenotype is missing"),
        (fam(), labels(), "fit c.bed --target y --out o", "--labels"),
        (fam(), labels(), "fit l.txt --out o", "--target"),
        (fam(), labels(), "fit l.txt --target y --min-maf 0.1 --out o", "for a .bed"),
    ],
)
def test_bad_input_gets_one_message_and_no_output(run, files, tmp_path, samples, text, line, named):
    files(samples, text)
    assert named in run(line, status=2)
    assert not (tmp_path / "o").exists()


def test_predict_on_another_cohort(run, files, tmp_path):
    model = reference(files())
    run(FIT)
    write(tmp_path / "new", 2 - COPIES[::-1, ::-1], [f"rs{j} C T" for j in range(8)[::-1]], fam()[::-1])
    files(text=labels("FID IID age", "f{i} i{i} {age}", range(1, N)))
    genetic = filled(COPIES) @ model.coef[:8]
    result = table_of(run("predict o/model.npz new.bed --labels l.txt"))
    assert result["IID"].to_list() == [f"i{i}" for i in range(N - 1, 0, -1)]
    assert_allclose(
        result["prediction"].cast(float), (model.intercept + genetic + AGE * model.coef[8])[:0:-1]
    )
    assert_allclose(
        table_of(run("predict o/model.npz new.bed --genetic-only"))["score"].cast(float), genetic[::-1]
    )
    assert pl.read_csv("o/scores.txt", separator="\t")["BETA"].to_list() == pytest.approx(
        model.coef[model.selected[:-1]]
    )

    assert "--genetic-only" in run("predict o/model.npz new.bed", status=2)
    assert "overwritten" in run("predict o/model.npz new.bed --genetic-only --out new.fam", status=2)
    write(tmp_path / "new", COPIES[:, 1:], BIM[1:])
    assert "'rs0'" in run("predict o/model.npz new.bed --genetic-only", status=2)
    assert table_of(run("predict o/model.npz new.bed --genetic-only --max-unmatched 0.9")).height == N


def test_labels_beside_a_table(run, files):
    files(text=labels("who,y,age,other", "0{i},{y},{age},{y}", ORDER[ORDER > 1]))
    X = pl.DataFrame(filled(COPIES), [f"g{j}" for j in range(8)], orient="row")
    X.with_columns(who=pl.Series([f"0{i}" for i in range(N)])).write_csv("x.csv")
    X = X.with_columns(age=AGE)[2:]
    model = sh.cross_validate(X, Y[2:], folds=3, penalty_factor={"age": 0}).model()
    assert_same(run(f"{FIT.replace('c.bed', 'x.csv')} --id who --json"), model)
    result = table_of(run("predict o/model.npz x.csv --labels l.txt --id who"))
    assert result["who"].to_list() == [f"0{i}" for i in range(2, N)]
    assert_allclose(result["prediction"].cast(float), model.predict(X))
    assert "--id" in run(FIT.replace("c.bed", "x.csv"), status=2)
    assert table_of(run("predict o/model.npz x.csv --labels l.txt")).equals(result)
    assert "for a .bed" in run("predict o/model.npz x.csv --genetic-only", status=2)
    assert "alleles" in run("predict o/model.npz c.bed", status=2)


def test_several_beds_and_a_covariate_of_text(run, files, tmp_path):
    cohort = files(text=labels("FID IID y age", "f{i} i{i} {y} sex{odd}"))
    write(tmp_path / "a", COPIES[:, :3], BIM[:3])
    write(tmp_path / "b", COPIES[:, 3:], BIM[3:])
    X = cohort.with_covariates(pl.DataFrame({"age=sex1": np.arange(N) % 2}))
    model = sh.cross_validate(X, Y, folds=3).model()
    assert_same(run(f"{FIT.replace('c.bed', 'a.bed b.bed')} --json"), model)
    predicted = table_of(run("predict o/model.npz b.bed a.bed --labels l.txt"))
    assert_allclose(predicted["prediction"].cast(float), model.predict(X))


def test_the_scores_of_a_replaced_model_go_and_other_scores_stay(run, files, tmp_path):
    files()
    run(FIT)
    run(on_a_table := "fit l.txt --target y --folds 3 --out o")
    assert not (tmp_path / "o/scores.txt").exists()
    (tmp_path / "o/scores.txt").write_text("mine")
    run(on_a_table)
    assert (tmp_path / "o/scores.txt").read_text() == "mine"


def test_arabidopsis_whose_phenotypes_are_in_another_order(run):
    bed, file = real_file("arabidopsis_chr1.bed"), real_file("arabidopsis_pheno.txt")
    given, cohort = dict(line.split()[1:] for line in file.read_text().splitlines()), sh.read_plink(bed)
    y = np.array([float(given[iid].replace("NA", "nan")) for iid in cohort.samples["iid"]])
    model = sh.cross_validate(cohort[y == y], y[y == y]).model()
    assert model.n_selected
    assert_same(run(f"fit {bed} --labels {file} --target FT10 --out o --json"), model)
    assert_allclose(
        table_of(run(f"predict o/model.npz {bed}"))["prediction"].cast(float), model.predict(cohort)
    )


def test_penncath_whose_family_ids_alone_tell_people_apart(run):
    bed, file = real_file("penncath_lite.bed"), real_file("penncath_clinical.csv")
    joined, clinical = f"{bed} --labels {file} --id FamID", pl.read_csv(file, null_values="NA")
    options = "--target CAD --covariate age --covariate sex --folds 3 --max-features 20 --out o --json"
    output = run(f"fit {joined} {options}")
    assert (json.loads(output)["n_samples"], json.loads(output)["n_features"]) == (1401, 4367 + 2)
    X = sh.read_plink(bed).with_covariates(clinical["age", "sex"])
    model = sh.cross_validate(X, clinical["CAD"], "binomial", folds=3, max_features=20).model()
    assert_same(output, model)
    assert_allclose(
        table_of(run(f"predict o/model.npz {joined}"))["prediction"].cast(float), model.predict(X)
    )
