"""Rows are paired by position, so a pandas argument with X's samples in another order is refused."""

import numpy as np
import pandas as pd
import pytest

import shrinkpath as sh
from shrinkpath.estimators import PathClassifier, PathRegressor

NAMES = [f"s{row}" for row in range(40)]
RANDOM = np.random.default_rng(0)
X = pd.DataFrame(RANDOM.standard_normal((40, 3)), NAMES)
Y = X[0] + RANDOM.standard_normal(40)
SITE = pd.Series(np.arange(40) % 4, NAMES)
TIME, EVENT = np.exp(-Y), SITE > 0
SHORT = {"n_lambdas": 3}


def model():
    return sh.fit(X, Y, lambdas=[0.1])[0]


def stratified():
    return sh.fit(X, sh.Survival(TIME, EVENT, strata=SITE % 2), "cox", lambdas=[0.1])[0]


@pytest.mark.parametrize(
    ("name", "values", "call"),
    [
        ("fold_groups", SITE, lambda v: sh.cross_validate(X, Y, folds=2, fold_groups=v, **SHORT)),
        ("fold_groups", SITE, lambda v: sh.assess(X, Y, repeats=1, folds=2, fold_groups=v, **SHORT)),
        ("fold_groups", SITE, lambda v: sh.stability_selection(X, Y, pairs=1, fold_groups=v)),
        ("folds", SITE, lambda v: sh.cross_validate(X, Y, folds=v, **SHORT)),
        ("y", Y, lambda v: sh.fit([X, X], [Y, v], **SHORT)),
        ("y", TIME, lambda v: sh.fit(X, sh.Survival(v, np.ones(40)), "cox", **SHORT)),
        ("event", EVENT, lambda v: sh.Survival(TIME, v)),
        ("y", Y, lambda v: model().score(X, v)),
        ("weights", SITE, lambda v: model().score(X, Y, weights=v)),
        ("offset", Y, lambda v: model().predict(X, offset=v)),
        ("strata", SITE % 2, lambda v: stratified().survival(X, 1, strata=v)),
        ("y", Y, lambda v: PathRegressor(lam=0.1).fit(X, Y).score(X, v)),
        ("y", Y > 0, lambda v: PathClassifier(lam=0.1).fit(X, Y > 0).score(X, v)),
    ],
)
def test_the_same_samples_in_another_order_are_refused(name, values, call):
    call(values)
    with pytest.raises(sh.InputError, match=f"^{name} has the index of (X|time) in another order"):
        call(values.sort_index())


def test_an_x_that_knows_its_samples_is_asked():
    class Known(np.ndarray):
        def require_order(self, name, values):
            if values is SITE:
                raise sh.InputError(f"{name} is out of order")

    known = X.to_numpy().view(Known)
    sh.fit(known, Y, **SHORT)
    with pytest.raises(sh.InputError, match="weights is out of order"):
        sh.fit(known, Y, weights=SITE)


FRAME = X.reset_index(drop=True).assign(y=Y.to_numpy())
SHUFFLED = FRAME.sample(frac=1, random_state=0)
TRAIN, RESAMPLED = SHUFFLED[:30], FRAME.sample(frac=1, replace=True, random_state=0)
JOINED = pd.concat([FRAME[:28], FRAME[28:].reset_index(drop=True)])


@pytest.mark.parametrize(
    ("rows", "others"),
    [
        (FRAME.sort_values(1), FRAME),
        (FRAME, FRAME.sort_values("y")),
        (FRAME[::-1], FRAME),
        (FRAME[::-1].rename(index=str), FRAME),
        (RESAMPLED, FRAME),
        (RESAMPLED, RESAMPLED.sort_index()),
        (TRAIN, TRAIN.sort_index()),
        (FRAME.drop(3), FRAME.drop(17)),
        (TRAIN, TRAIN[::-1].rename(index=str)),
        (FRAME.set_index([NAMES, SITE]), FRAME.set_index([NAMES, SITE])[::-1]),
    ],
)
def test_indexes_that_disagree_are_refused(rows, others):
    with pytest.raises(sh.InputError, match="y has the index of X in another order, or with other rows"):
        sh.fit(rows[[0, 1, 2]], others["y"], **SHORT)
    with pytest.raises(sh.InputError, match="weights has the index of y"):
        sh.fit(rows.to_numpy(), rows["y"], weights=abs(others["y"]), **SHORT)


@pytest.mark.parametrize(
    ("rows", "others"),
    [
        (SHUFFLED, SHUFFLED),
        (RESAMPLED, RESAMPLED),
        (TRAIN, TRAIN.reset_index(drop=True)),
        (FRAME.drop(3), FRAME.drop(3).reset_index(drop=True)),
        (JOINED, FRAME),
        (TRAIN, TRAIN.reset_index(drop=True).rename(index=str)),
        (FRAME.set_axis(RANDOM.permutation(40) // 2 + 1), FRAME),
        (FRAME.set_axis(range(1, 41)), FRAME),
        (FRAME.set_axis(NAMES), FRAME),
        (TRAIN.set_axis(NAMES[:30]), TRAIN),
        (TRAIN.rename(index=str), TRAIN),
        (FRAME.set_index([NAMES, SITE]), FRAME),
    ],
)
def test_an_index_that_was_reset_or_names_other_things_does_no_harm(rows, others):
    expected = sh.fit(rows[[0, 1, 2]].to_numpy(), rows["y"].to_numpy(), **SHORT).coef
    for first, second in ((rows, others), (others, rows)):
        assert sh.fit(first[[0, 1, 2]], second["y"], **SHORT).coef == pytest.approx(expected)
