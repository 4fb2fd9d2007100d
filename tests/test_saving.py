"""Saving, loading and pickling."""

import json
import pickle
from pathlib import Path

import numpy as np
import polars as pl
import problems
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from stored.make import answers, new_rows

import shrinkpath as sh
from shrinkpath.designs.base import Source
from shrinkpath.inputs import as_matrix
from shrinkpath.inputs.recipe import Recipe

STORED = Path(__file__).parent / "stored"
PATH_FIELDS = ["lambdas", "intercept", "coef", "violation", "converged", "n_selected", "deviance_ratio"]


@pytest.fixture(params=["file", "pickle"])
def round_trip(request, tmp_path):
    def through_a_file(result):
        result.save(tmp_path / "result.npz")
        return sh.load(tmp_path / "result.npz")

    return through_a_file if request.param == "file" else lambda result: pickle.loads(pickle.dumps(result))


@pytest.fixture
def saved(base, tmp_path):
    file = tmp_path / "path.npz"
    sh.fit(*base, n_lambdas=5).save(file)
    return file


def entries(file):
    with np.load(file, allow_pickle=False) as arrays:
        return dict(arrays)


@pytest.mark.parametrize("family", problems.FAMILIES)
def test_a_path_and_its_models_come_back_whole(family, round_trip):
    X, y = problems.simulated(family)
    names = ["β-actin", "a,b", 'say "x"', " padded ", "line\nbreak", "1", "nan", "h"]
    path = sh.fit(X, y, family, sh.ElasticNet(0.8), feature_names=names, max_features=5)
    back = round_trip(path)
    assert type(back) is type(path)
    for name in PATH_FIELDS:
        assert_array_equal(getattr(back, name), getattr(path, name), strict=True)
    assert (back.feature_names, back.stop_reason) == (tuple(names), path.stop_reason)
    assert_array_equal(back.predict(X), path.predict(X))
    assert back.to_frame().equals(path.to_frame())
    for k in (0, -1):
        for model in (back[k], round_trip(path[k])):
            assert type(model) is type(path[k])
            assert repr(model) == repr(path[k])
            assert (model.lam, model.score(X, y)) == (path[k].lam, path[k].score(X, y))
            assert model.to_frame().equals(path[k].to_frame())


@pytest.mark.parametrize("classes", [(False, True), ("case", "control"), (-1, 1), (0.5, 2.5)])
@pytest.mark.parametrize("dtype", [None, object])
def test_labels_and_the_positive_class_come_back(classes, dtype, round_trip):
    X, y = problems.simulated("binomial")
    labels = np.array(classes, dtype=dtype)[y.astype(int)]
    model = sh.fit(X, labels, "binomial", positive=classes[0], lambdas=[0.02])[0]
    back = round_trip(model)
    assert tuple(back.classes) == classes
    assert_array_equal(back.predict(X), model.predict(X))
    assert_array_equal(back.predict(X, kind="class"), model.predict(X, kind="class"))


def test_levels_and_means_come_back(round_trip, rng):
    site, age = rng.choice(["a", "b=1", "ç"], 40), np.append(np.nan, rng.standard_normal(39))
    frame, y = pl.DataFrame({"site": site, "age": age}), np.nan_to_num(age) + 3 * (site == "a")
    path = sh.fit(frame, y, weights=site != "ç", impute="mean", n_lambdas=5)
    new = pl.DataFrame({"age": [None, 1.0, 2.0], "site": ["a", None, "ç"]})
    for result in (path, path[-1]):
        back = round_trip(result)
        assert (back.levels, back.columns) == ({"site": ("a", "b=1", "ç")}, ("site", "age"))
        assert_array_equal(back.predict(new), result.predict(new))
        with pytest.raises(sh.InputError, match="has not seen"):
            back.predict(new.with_columns(site=pl.lit("d")))


def test_a_relaxed_or_adaptive_model_says_so(base, round_trip):
    cv = sh.cross_validate(*base, folds=3, relax=True, adaptive=True, n_lambdas=5)
    plain, relaxed = (round_trip(curve.path[-1]) for curve in cv.curves[:2])
    assert (plain.adaptive, plain.blend, relaxed.blend) == (True, 1, 0.75)
    assert "gaussian, adaptive Lasso()," in repr(plain)
    assert "relaxed adaptive Lasso() with blend 0.75" in repr(relaxed)
    assert not round_trip(sh.fit(*base, n_lambdas=2)).adaptive


@pytest.mark.parametrize(
    "file", sorted(STORED.glob("v*/*.npz")), ids=lambda file: f"{file.parent.name}-{file.stem}"
)
def test_a_stored_file_predicts_as_when_it_was_written(file):
    expected = json.loads((file.parent / "expected.json").read_text())[file.stem]
    found = answers(sh.load(file), new_rows(file.parent, file.stem))
    assert found.pop("class", None) == expected.pop("class", None)
    for kind, values in expected.items():
        assert_allclose(found[kind], values, rtol=1e-12, atol=1e-14)


def test_what_the_command_of_version_1_knew_becomes_the_recipe(round_trip):
    model = sh.load(STORED / "v1" / "command.npz")
    for each in (model, round_trip(model)):
        assert each.recipe == Recipe(
            targets=("t", "e", "sex"), strata="sex", offset="dose", id="who", missing=("-999",)
        )
        assert (each.has_offset, each.offset_name, each.training_moments) == (True, "dose", {})
    plain = sh.load(STORED / "v1" / "cox.npz")
    assert (plain.recipe, plain.has_offset, plain.guarantee) == (Recipe(), False, "optimal")


def test_an_offset_s_name_in_version_1_is_trusted_only_from_the_command(saved):
    arrays = entries(STORED / "v1" / "command.npz")
    del arrays["command.json"]
    np.savez(saved, **arrays)
    with pytest.raises(sh.InputError, match=r"fitted with an offset\. Pass"):
        sh.load(saved).predict(new_rows(STORED / "v1", "command"))


def test_the_recipe_of_a_source_comes_back(base, round_trip):
    class Read(Source):
        recipe = Recipe(targets=("y",), offset="log time", id="who", transpose=True, missing=("-9", "?"))

        def matrix(self, levels=None):
            return as_matrix(base[0])

    path = round_trip(sh.fit(Read(), base[1], penalty=sh.MCP(), offset=base[0][:, 0], n_lambdas=3))
    assert (path[-1].recipe, path.has_offset, path.guarantee) == (Read.recipe, True, "stationary")
    assert path.offset_name == "log time"


def test_the_current_format_has_stored_files(saved):
    assert list(STORED.glob(f"v{entries(saved)['format_version']}/*.npz"))


@pytest.mark.parametrize(
    "change",
    [
        {"levels": {"site": ["Oslo", "Köln", "Porto"]}},
        {"levels": {"site": []}},
        {"levels": {"town": ["a"]}},
        {"levels": 3},
        {"shares": {"site": [[1.0]]}},
        {"names": None},
        {"impute": "median"},
        {"blend": "half"},
        {"adaptive": "no"},
        {"has_offset": "no"},
        {"mean_offset": []},
        {"responses": ["y"]},
        {"guarantee": "best"},
        {"recipe": {"colour": "red"}},
    ],
    ids=str,
)
def test_a_header_that_contradicts_itself_is_refused(change, saved):
    whole = entries(STORED / "v2" / "path.npz")
    np.savez(saved, **whole | {"header": json.dumps(json.loads(whole["header"].item()) | change).encode()})
    with pytest.raises(sh.InputError, match="damaged"):
        sh.load(saved)


def test_a_restored_path_answers_only_on_its_grid(base, round_trip):
    path = sh.fit(*base, lambdas=[0.3, 0.1])
    back = round_trip(path)
    assert back.stop_reason is None
    assert_array_equal(back.at(0.1).coef, path.coef[1])
    with pytest.raises(sh.InputError, match="data"):
        back.at(0.2)
    assert path.at(0.2).lam == 0.2


def test_results_carry_no_training_data(tmp_path):
    X, y = problems.simulated("gaussian", 20_000, 6)
    path = sh.fit(X, y, n_lambdas=5)
    path.save(tmp_path / "path.npz")
    stored = sum(array.nbytes for array in entries(tmp_path / "path.npz").values())
    assert max(stored, len(pickle.dumps(path)), len(pickle.dumps(path[4]))) < 20_000


def test_a_cross_validation_pickles(base):
    cv = sh.cross_validate(*base, "gaussian", sh.ElasticNet(0.3), folds=4, n_lambdas=10)
    back = pickle.loads(pickle.dumps(cv))
    assert repr(back) == repr(cv)
    assert_array_equal(back.mean, cv.mean)
    assert_array_equal(back.model("1se").coef, cv.model("1se").coef)


def test_the_file_is_a_versioned_npz_without_pickles(saved):
    version = entries(saved)["format_version"]
    assert (version.dtype.kind, version.item()) == ("i", 2)


@pytest.mark.parametrize("name", ["model.npz", "model", "model.v2"])
def test_a_file_opens_by_the_name_it_was_saved_under(base, tmp_path, name):
    sh.fit(*base, lambdas=[0.1])[0].save(str(tmp_path / name))
    assert sh.load(str(tmp_path / name)).lam == 0.1


def test_saving_replaces_the_old_file_and_never_writes_into_it(base, saved):
    old, before = saved.with_name("old.npz"), saved.read_bytes()
    old.hardlink_to(saved)
    sh.fit(*base, lambdas=[0.1])[0].save(saved)
    assert sh.load(saved).lam == 0.1
    assert old.read_bytes() == before
    assert set(saved.parent.iterdir()) == {old, saved}


def test_a_failed_save_leaves_nothing_behind(base, tmp_path):
    taken = tmp_path / "taken.npz"
    taken.mkdir()
    with pytest.raises((OSError, sh.InputError)):
        sh.fit(*base, n_lambdas=2).save(taken)
    assert list(tmp_path.rglob("*")) == [taken]


DAMAGE = {
    "empty": lambda data: b"",
    "text": lambda data: b"feature,coefficient\n",
    "cut in half": lambda data: data[: len(data) // 2],
    "cut short": lambda data: data[:-10],
    "zeroed inside": lambda data: data[:100] + bytes(len(data) // 2) + data[100 + len(data) // 2 :],
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_file_is_refused_by_name(saved, damage):
    saved.write_bytes(DAMAGE[damage](saved.read_bytes()))
    with pytest.raises(sh.InputError, match=saved.name):
        sh.load(saved)


@pytest.mark.parametrize("write", [np.save, np.savez])
def test_somebody_elses_arrays_are_refused(saved, write):
    with saved.open("wb") as stream:
        write(stream, np.arange(3))
    with pytest.raises(sh.InputError):
        sh.load(saved)


def test_a_newer_format_is_refused(saved):
    np.savez(saved, **entries(saved) | {"format_version": 3})
    with pytest.raises(sh.InputError, match=r"version|newer"):
        sh.load(saved)


def test_pickled_entries_are_refused(saved):
    arrays = {name: array.astype(object) for name, array in entries(saved).items()}
    np.savez(saved, **arrays | {"format_version": 2})
    with pytest.raises(sh.InputError):
        sh.load(saved)


@pytest.mark.parametrize("change", ["dropped", "shortened"])
def test_a_faulty_entry_is_refused_unless_it_does_not_matter(base, saved, change):
    X, whole, expected = base[0], entries(saved), sh.load(saved)
    for name, array in whole.items():
        arrays = {key: value for key, value in whole.items() if key != name}
        np.savez(saved, **arrays | ({name: array.ravel()[:-1]} if change == "shortened" else {}))
        try:
            back = sh.load(saved)
        except sh.InputError:
            continue
        assert_array_equal(back.predict(X), expected.predict(X), err_msg=name)
        assert back.to_frame().equals(expected.to_frame()), name
