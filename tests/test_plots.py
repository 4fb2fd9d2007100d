"""The plots show the numbers of the results."""

import io

import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

import shrinkpath as sh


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
