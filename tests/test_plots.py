"""The plots show the numbers of the results."""

import io
from itertools import combinations

import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

import shrinkpath as sh
from shrinkpath.plots.path import plot_path


@pytest.fixture
def ax():
    """Drawn when the test ends, which is when most faults in a plot show."""
    figure = Figure(layout="constrained")
    yield figure.subplots()
    figure.savefig(io.BytesIO(), format="png")


def test_a_path_names_its_largest_coefficients_literally(base, ax):
    X, y = base
    path = sh.fit(X, y, feature_names=["$\\broken$", *"bcde"])
    assert path.plot(ax) is ax
    assert {text.get_text() for text in ax.texts} == set(path.feature_names)
    assert_allclose(
        ax.lines[0].get_xydata(), np.column_stack([path.lambdas, path.coef[:, 0] * X[:, 0].std()])
    )


def test_a_curve_marks_both_rules(base, ax):
    cv = sh.cross_validate(*base)
    curve, *marks = cv.plot(ax).lines
    assert_allclose(curve.get_ydata(), cv.mean)
    assert [mark.get_xdata()[0] for mark in marks] == [cv.lambda_min, cv.lambda_1se]


@pytest.mark.parametrize("lam", [0.1, 1e3])
def test_a_model_has_a_bar_for_each_selected_column(base, ax, lam):
    model = sh.fit(*base).at(lam)
    assert_allclose([bar.get_width() for bar in model.plot(ax).patches], model.to_frame()["standardized"])


@pytest.mark.parametrize("lambdas", [[1e3], [0.0], [1.0, 0.1, 0.0]])
def test_every_lambda_is_in_view(base, ax, lambdas):
    high, low = sh.fit(*base, lambdas=lambdas).plot(ax).get_xlim()
    assert low <= min(lambdas) <= max(lambdas) <= high


@pytest.mark.parametrize("against", ["lambda", "norm", "deviance"])
def test_a_path_is_drawn_against_what_was_asked(base, ax, against):
    X, y = base
    path = sh.fit(X * [1, 10, 0.1, 1, 1], y)
    values = path.coef * (X * [1, 10, 0.1, 1, 1]).std(axis=0)
    x = {"lambda": path.lambdas, "norm": abs(values).sum(axis=1), "deviance": path.deviance_ratio}[against]
    path.plot(ax, against)
    assert against in ax.get_xlabel()
    for text in ax.texts:
        (line,) = (line for line in ax.lines if line.get_color() == text.get_color())
        column = path.feature_names.index(text.get_text())
        assert_allclose(line.get_xydata(), np.column_stack([x, values[:, column]]))
    assert len(ax.texts) == 5
    counts = [path.n_selected[abs(x - tick).argmin()] for tick in ax.get_xticks(minor=True)]
    assert [int(label.get_text().split()[0]) for label in ax.get_xticklabels(minor=True)] == counts


@pytest.mark.parametrize("against", ["lambda", "norm", "deviance"])
def test_labels_do_not_overlap(ax, against):
    X, y, _ = sh.simulate(n=50, p=200)
    sh.fit(X, y).plot(ax, against).figure.draw_without_rendering()
    for labels in (ax.texts, ax.get_xticklabels(minor=True)):
        boxes = [label.get_window_extent() for label in labels]
        assert len(boxes) >= 4
        assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))


def test_the_small_coefficients_of_a_wide_ridge_path_become_a_band(ax):
    X, y, _ = sh.simulate(n=20, p=2000)
    path = sh.fit(X, y, penalty=sh.Ridge(), n_lambdas=5)
    band, lines = path.plot(ax).collections
    drawn = [line[-1, 1] for line in lines.get_segments()] + [line.get_ydata()[-1] for line in ax.lines]
    assert len(drawn) < 400
    last = path.coef[-1] * X.std(axis=0)
    hidden = last[~np.isclose(last[:, None], drawn, rtol=1e-9, atol=0).any(axis=1)]
    corners = band.get_paths()[0].vertices
    edges = corners[corners[:, 0] == path.lambdas[-1], 1]
    assert_allclose([edges.min(), edges.max()], [hidden.min(), hidden.max()])


def test_a_path_of_knots_is_linear_in_lambda_between_them(ax):
    lambdas, values = np.array([100.0, 1, 0]), np.array([[0.0], [3], [2]])
    plot_path("lambda", lambdas, values, ["a"], None, np.array([0, 1, 1]), True, ax)
    x, height = ax.lines[0].get_xydata().T
    assert np.count_nonzero((x > 1) & (x < 100)) > 10
    assert_allclose(height, np.interp(x, lambdas[::-1], values[::-1, 0]), atol=1e-12)


@pytest.mark.parametrize("lambdas", [[0.8, 0.5], [2, 0.2], [9, 0.02], [90, 0.2]])
def test_a_short_lambda_axis_can_be_read(base, ax, lambdas):
    high, low = sh.fit(*base, lambdas=lambdas).plot(ax).get_xlim()
    assert sum(low <= tick <= high for tick in ax.get_xticks()) >= 2


def test_a_model_is_drawn_beside_the_truth(base, ax):
    model = sh.fit(*base, penalty_factor=[1, 1, 9, 9, 9]).at(0.2)
    assert model.selected.tolist() == [0, 1]
    true, estimated, _ = model.plot(ax, truth=[2, 0, 0.5, 0, 1]).lines
    assert_allclose(true.get_xydata(), [[0, 2], [2, 0.5], [4, 1]])
    assert_allclose(estimated.get_xydata(), [[0, model.coef[0]], [1, model.coef[1]]])
    assert ax.get_title() == "selected: 1 of 3 true columns, 1 false"


def test_bad_arguments_are_named(base):
    path = sh.fit(*base)
    with pytest.raises(sh.InputError, match=r"against is 'l1'.*'norm'"):
        path.plot(against="l1")
    with pytest.raises(sh.InputError, match=r"truth has shape \(2,\).*\(5,\)"):
        path[0].plot(truth=[1, 2])
    with pytest.raises(sh.InputError, match="truth is missing or infinite at column 3"):
        path[0].plot(truth=[1, 2, 3, np.nan, 5])


def test_forward_selection_is_drawn_against_its_steps(base, ax):
    cv = sh.cross_validate(*base, penalty=sh.Stepwise())
    assert cv.plot(ax).get_xlabel() == "steps"
    assert ax.lines[0].get_xdata().tolist() == [0, 1, 2, 3, 4, 5]


def test_several_responses_are_drawn_by_their_norm(base, ax):
    X, y = base
    path = sh.fit(X, np.column_stack([3 * y, -4 * y]), penalty=sh.Ridge())
    assert_allclose(path.plot(ax).lines[0].get_ydata(), 5 / 3 * path.coef[:, 0, 0] * X[:, 0].std())
