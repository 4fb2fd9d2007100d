"""Reading PLINK files, and `Genotypes`. test_designs.py compares fits on them with dense ones."""

import pickle
import tracemalloc

import cohorts
import numpy as np
import pandas as pd
import polars as pl
import pytest
from checks import TIGHT, assert_same_path, least_squares, problem_of
from cohorts import filled, real_file
from numpy.testing import assert_allclose, assert_array_equal

import shrinkpath as sh

NAN = np.nan
FIVE = np.array([[2, 0, 1, NAN], [NAN, 0, 2, NAN], [1, 0, 0, NAN], [0, NAN, 0, NAN], [1, 0, 2, NAN]])


@pytest.fixture
def five(tmp_path):
    """Written byte by byte, with padding bits that would count if they were read."""
    rows = [0b11100100, 0b00000010, 0b01111111, 0b00100111, 0b11110010, 0b10101000, 0b01010101, 0b11100001]
    (tmp_path / "five.bed").write_bytes(b"\x6c\x1b\x01" + bytes(rows))
    (tmp_path / "five.bim").write_text(
        "1\ta\t0\t10\tA\tG\n1 b  0.5 20 C T\r\nX c 0 1e+05 AT A\n2 d 0 5 0 0\n\n"
    )
    phenotypes = enumerate([1, 2, -9, 0, 2])
    (tmp_path / "five.fam").write_text("".join(f'"0{i}" 1 0 0 {i % 3} {value}\n' for i, value in phenotypes))
    return tmp_path / "five"


@pytest.fixture
def cohort(tmp_path, rng):
    numbers = cohorts.calls(50, 12)
    return cohorts.genotypes(tmp_path, numbers), numbers, filled(numbers)[:, 0] + rng.standard_normal(50)


def test_five_samples_by_hand(five):
    genotypes, y = sh.read_plink(five), [3.0, 1, 0, -2, 2]
    assert_array_equal(genotypes.to_numpy(), FIVE)
    found = genotypes.frequencies()
    assert found["frequency"].to_list() == found["maf"].to_list() == [0.5, 0, 0.5, 0]
    assert found["call_rate"].to_list() == [0.8, 0.8, 1, 0]
    path = sh.fit(genotypes, y, tol=TIGHT)
    assert_same_path(path, sh.fit(filled(FIVE), y, tol=TIGHT))
    assert path[-1].selected.tolist() == [0, 2]
    assert path.feature_names == ("a", "b", "c", "d")


def test_the_text_files(five):
    genotypes = sh.read_plink(f"{five}.bed")
    assert repr(genotypes) == "Genotypes: 5 samples x 4 variants"
    assert genotypes.variants.row(2) == ("X", "c", 0, 100000, "AT", "A")
    assert genotypes.samples["fid"].to_list() == ["00", "01", "02", "03", "04"]
    assert genotypes.samples["sex"].to_list() == [None, 1, 2, None, 1]
    assert genotypes.samples["phenotype"].to_list() == [1, 2, None, None, 2]
    five.with_suffix(".fam").write_text("".join(f"f {v} 0 0 0 {v}\n" for v in ["0", "1.5", "-9", "NA", "2"]))
    assert sh.read_plink(five).samples["phenotype"].to_list() == [0, 1.5, None, None, 2]


@pytest.mark.parametrize(
    ("ending", "change", "message"),
    [
        (".bed", lambda old: old[:-1], "has 10 bytes.* need 11"),
        (".bed", lambda old: old + b"\0", "has 12 bytes"),
        (".bed", lambda old: b"", "not a PLINK 1 .bed"),
        (".bed", lambda old: b"\x6c\x1b\x00" + old[3:], "stored by sample"),
        (".bim", lambda old: old + b"3 e 0 1 A C\n", "5 variants of its .bim"),
        (".bim", lambda old: old.replace(b" C T", b" C"), "line 2 has 5 fields"),
        (".bim", lambda old: old.replace(b"20", b"far"), "variant 2 has 'far' for its position"),
        (".fam", lambda old: old * 2, "10 samples of its .fam"),
        (".fam", lambda old: b"\n", "is empty"),
    ],
)
def test_damaged_files(five, ending, change, message):
    file = five.with_suffix(ending)
    file.write_bytes(change(file.read_bytes()))
    with pytest.raises(sh.InputError, match=message):
        sh.read_plink(five)
    file.unlink()
    with pytest.raises(sh.InputError, match=f"Cannot read .*five{ending}"):
        sh.read_plink(five)


def test_a_file_cut_short_after_it_was_opened(five):
    genotypes = sh.read_plink(five)
    five.with_suffix(".bed").write_bytes(b"\x6c\x1b\x01\0")
    with pytest.raises(sh.InputError, match="cut short"):
        sh.fit(genotypes, np.arange(5))


def test_several_files(tmp_path):
    numbers = cohorts.calls(9, 7)
    prefixes = [
        cohorts.write(tmp_path / "chr.1", numbers[:, :3]),
        cohorts.write(tmp_path / "chr.2", numbers[:, 3:], 3),
    ]
    genotypes = sh.read_plink(sorted(tmp_path.glob("*.bed")))
    assert_array_equal(genotypes.to_numpy(), numbers)
    assert_array_equal(genotypes[::-2, [5, 4]].to_numpy(), numbers[::-2, [5, 4]])
    other = cohorts.write(tmp_path / "other", numbers, iid=[f"i{8 - i}" for i in range(9)])
    for given, message in [
        ([*prefixes, other], "differ in their samples"),
        (prefixes * 2, "twice"),
        ([], "path"),
        (3, "path"),
    ]:
        with pytest.raises(sh.InputError, match=message):
            sh.read_plink(given)


def test_names_are_distinct_and_survive_a_subset(tmp_path):
    ids, places = ["rs1", ".", "rs2", "rs2", "rs2"], [1, 2, 3, 4, 4]
    genotypes = cohorts.genotypes(tmp_path, cohorts.calls(6, 5), sid=ids, bp_position=places)
    assert genotypes.feature_names == ("rs1", "0:2:A1:A2", "0:3:A1:A2", "0:4:A1:A2", "0:4:A1:A2#2")
    assert genotypes[:, 4].feature_names == ("0:4:A1:A2#2",)
    assert genotypes.variants["id"].to_list() == ids


def test_subsets(cohort):
    genotypes, numbers, _ = cohort
    part = genotypes[np.arange(50) % 2 == 0].subset([3, -1, 0], ["v7", "v2"])
    assert (part.shape, len(part)) == ((3, 2), 3)
    assert part.samples["iid"].to_list() == ["i6", "i48", "i0"]
    assert_array_equal(part.to_numpy(), numbers[np.ix_([6, 48, 0], [7, 2])])
    assert genotypes[:, genotypes.variants["id"] < "v2"].feature_names == ("v0", "v1", "v10", "v11")


@pytest.mark.parametrize(
    ("index", "message"),
    [
        ([50], "samples must be"),
        ([True, False], "samples must be"),
        ([0.5], "samples must be"),
        ([], "at least one"),
        ([1, 1], "position 1 more than once"),
        ((0, ["v1", "v99"]), "no variants named 'v99'"),
        ((0, 0, 0), "indexed by"),
    ],
)
def test_bad_subsets(cohort, index, message):
    with pytest.raises(sh.InputError, match=message):
        cohort[0][index]


def test_filters(tmp_path):
    numbers = cohorts.calls(40, 300, missing=0.08)
    prefix = cohorts.write(tmp_path / "a", numbers)

    def passing(numbers):
        called = np.isfinite(numbers).sum(axis=0)
        rarer = np.minimum(np.nansum(numbers, axis=0), np.nansum(2 - numbers, axis=0))
        return numbers[:, (2 * rarer >= called) & (10 * called >= 9 * len(numbers))]

    assert 50 < passing(numbers).shape[1] < 250
    assert_array_equal(sh.read_plink(prefix, min_maf=0.25, min_call_rate=0.9).to_numpy(), passing(numbers))
    assert_array_equal(sh.read_plink(prefix)[5:25].filter(0.25, 0.9).to_numpy(), passing(numbers[5:25]))
    with pytest.raises(sh.InputError, match="min_maf must be"):
        sh.read_plink(prefix, min_maf=5)
    with pytest.raises(sh.InputError, match="No variant passes"):
        sh.read_plink(prefix)[:, :3].filter(0.5, 1)


@pytest.mark.parametrize("Frame", [pl.DataFrame, pd.DataFrame])
def test_covariates_are_free_unless_named(cohort, rng, Frame):
    genotypes, numbers, y = cohort
    values = rng.standard_normal((50, 3)) + 40
    X = genotypes.with_covariates(Frame({"age": values[:, 0], "pc": values[:, 1]}))
    X, dense = (
        X.with_covariates(Frame({"bmi": values[:, 2]}), penalized=True),
        filled(np.hstack([numbers, values])),
    )
    assert (X.shape, X.feature_names[-4:]) == ((50, 15), ("v11", "age", "pc", "bmi"))
    assert_array_equal(X[3:6, :1].to_numpy(), np.hstack([numbers[3:6, :1], values[3:6]]))
    for given, meant in [
        (None, {12: 0, 13: 0}),
        (2, [2] * 12 + [0, 0, 2]),
        ({"age": 1, "v0": 0}, {0: 0, 13: 0}),
        (np.ones(15), None),
    ]:
        path = sh.fit(X, y, penalty_factor=given, n_lambdas=5, tol=TIGHT)
        assert_same_path(path, sh.fit(dense, y, penalty_factor=meant, n_lambdas=5, tol=TIGHT))


@pytest.mark.parametrize("Frame", [pl.DataFrame, pd.DataFrame])
def test_covariates_join_on_ids(cohort, rng, Frame):
    order = rng.permutation(60)
    age = np.where(order < 50, order, NAN)
    frame = Frame({"age": age, "IID": [f"i{i}" for i in order], "#FID": [f"f{i}" for i in order]})
    assert cohort[0].with_covariates(frame).covariates.to_dict(as_series=False) == {"age": list(range(50))}


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"age": [1, 2]}, "2 rows for 3 samples"),
        ({"age": [[1], [2], [3]]}, "covariates: column 'age' holds List"),
        ({"v1": [1, 2, 3]}, "in use: 'v1'"),
        ({"IID": [1, 2, 3], "age": [1, 2, 3]}, "lacks the samples 'i0', 'i1', 'i2'"),
        ({"FID": ["f0", "f1"], "IID": ["i0", "i1"], "age": [1, 2]}, r"lacks the samples \('f2', 'i2'\)"),
        ({"FID": ["f0", "f0"], "IID": ["i0", "i0"], "age": [1, 2]}, "twice"),
    ],
)
def test_bad_covariates(cohort, columns, message):
    with pytest.raises(sh.InputError, match=message):
        cohort[0][:3].with_covariates(pl.DataFrame(columns))


def test_exact_methods_never_drop_a_free_covariate(cohort, rng):
    X = cohort[0].with_covariates(pl.DataFrame({"age": rng.standard_normal(50)}))
    assert_allclose(sh.least_squares(X, cohort[2]).coef, least_squares(filled(X.to_numpy()), cohort[2])[1])
    for method in (sh.lars, sh.basis_pursuit):
        with pytest.raises(sh.InputError, match="'age' unpenalized"):
            method(X, cohort[2])


def test_a_model_without_means_refuses_missing_calls(cohort):
    genotypes, numbers, y = cohort
    model, whole = sh.fit(filled(numbers), y)[-1], np.isfinite(numbers).all(axis=1)
    assert_allclose(model.predict(genotypes[whole]), model.predict(numbers[whole]))
    with pytest.raises(sh.InputError, match="missing calls in column 'v0'"):
        model.predict(genotypes)


@pytest.mark.parametrize("weights", [None, np.linspace(1, 2, 60)])
def test_a_pass_in_many_tasks_that_straddle_files(tmp_path, rng, monkeypatch, weights):
    numbers = cohorts.calls(60, 500)
    prefixes = [cohorts.write(tmp_path / f"c{at}", numbers[:, at : at + 250], at) for at in (0, 250)]
    monkeypatch.setattr("shrinkpath.designs.packed.TASK", 128 * 37)
    monkeypatch.setattr("shrinkpath.designs.packed.TILE", 128 * 5)
    y, options = rng.standard_normal(60), {"weights": weights, "min_ratio": 0.1, "tol": TIGHT}
    path = sh.fit(sh.read_plink(prefixes), y, threads=3, **options)
    assert_same_path(path, sh.fit(filled(numbers, weights), y, **options))


def test_a_relaxed_model_keeps_the_means(cohort):
    genotypes, numbers, y = cohort
    model = sh.cross_validate(genotypes, y, folds=3, relax=True, n_lambdas=10).model()
    assert len(model.selected)
    assert_allclose(model.predict(genotypes), model.predict(filled(numbers)))


def test_the_calls_stay_packed(tmp_path, rng):
    genotypes = cohorts.genotypes(tmp_path, rng.integers(0, 3, (2000, 10_000)))
    y = rng.standard_normal(2000)
    sh.fit(genotypes, y, min_ratio=0.7)
    tracemalloc.start()
    sh.fit(genotypes, y, min_ratio=0.7, threads=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2000 * 10_000  # a byte a call
    assert len(pickle.dumps(genotypes)) < 2000 * 10_000 / 4 / 2


def test_penncath_with_age_and_sex_free():
    genotypes, clinical = (
        sh.read_plink(real_file("penncath_lite.bed")),
        pl.read_csv(real_file("penncath_clinical.csv")),
    )
    assert genotypes.shape == (1401, 4367)
    assert genotypes.samples["fid"].to_list() == clinical["FamID"].cast(str).to_list()
    X, y = genotypes.with_covariates(clinical["age", "sex"]), clinical["CAD"].to_numpy()
    numbers, factor = X.to_numpy(), np.append(np.ones(4367), [0, 0])
    assert 0.022 < np.isnan(numbers).mean() < 0.024
    path = sh.fit(X, y, "binomial", n_lambdas=15, min_ratio=0.25)
    assert (path.n_selected[0], np.count_nonzero(path.coef[0])) == (0, 2)
    assert path.n_selected[-1] > 200
    assert problem_of(filled(numbers), y, "binomial", penalty_factor=factor).violations(path).max() <= 1e-4


def test_arabidopsis_flowering_time():
    genotypes = sh.read_plink(real_file("arabidopsis_chr1.bed"))
    table = pd.read_csv(real_file("arabidopsis_pheno.txt"), sep=" ", dtype={"IID": str}).set_index("IID")
    y = table["FT10"].reindex(genotypes.samples["iid"].to_list()).to_numpy()
    X, y = genotypes[np.isfinite(y)], y[np.isfinite(y)]
    assert (genotypes.shape, len(X)) == ((199, 300), 194)
    options = {"penalty": sh.ElasticNet(0.5), "n_lambdas": 20, "tol": TIGHT}
    assert_same_path(sh.fit(X, y, **options), sh.fit(filled(X.to_numpy()), y, **options), atol=1e-5)
