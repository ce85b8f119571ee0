"""The model depends on the data alone (spec/common.md, C3, C5 and C6), in every method."""

import numpy as np
import pytest
from sklearn.base import clone, is_classifier
from sklearn.model_selection import PredefinedSplit

from listed import ESTIMATORS
from samples import base

PREDICTORS = [estimator for estimator in ESTIMATORS if hasattr(estimator, "predict")]
# Bootstrap samples are drawn by row number, and cannot be given.
WITH_GIVEN_DRAWS = [e for e in PREDICTORS if "n_estimators" not in e.get_params()]

X, Y = base(240)
X[:, 2] = np.round(X[:, 2], 1)
X[::9, 1] = np.nan
EVERY_ROW = np.arange(240)


def outputs(estimator, rows=EVERY_ROW, weights=None, move_x=lambda x: x, scale=1.0, shift=0.0):
    model = clone(estimator)
    if "cv" in model.get_params():
        model.set_params(cv=list(PredefinedSplit(rows % 4).split()))
    if is_classifier(model):
        return model.fit(move_x(X[rows]), Y[rows] > 0.5, weights).predict_proba(move_x(X))
    model.fit(move_x(X[rows]), Y[rows] * scale + shift, weights)
    return (model.predict(move_x(X)) - shift) / scale


@pytest.mark.parametrize("estimator", PREDICTORS, ids=repr)
@pytest.mark.parametrize(
    "change",
    [
        {"move_x": lambda x: x * 1e-8},
        {"move_x": lambda x: x + 1e9},
        {"scale": 1e-8},
        {"shift": 1e9},
    ],
    ids=["small x", "far x", "small y", "far y"],
)
def test_units_and_origins_do_not_matter(estimator, change):
    np.testing.assert_allclose(outputs(estimator, **change), outputs(estimator), atol=1e-3)


@pytest.mark.parametrize("estimator", WITH_GIVEN_DRAWS, ids=repr)
def test_constant_and_empty_columns_change_nothing(estimator):
    def padded(x):
        return np.column_stack([x, *[np.full((len(x), 10), cell) for cell in (3.0, np.nan)]])

    np.testing.assert_allclose(outputs(estimator, move_x=padded), outputs(estimator), atol=1e-6)


@pytest.mark.parametrize("estimator", WITH_GIVEN_DRAWS, ids=repr)
def test_row_order_does_not_matter(estimator):
    shuffled = outputs(estimator, np.random.default_rng(0).permutation(240))
    np.testing.assert_allclose(shuffled, outputs(estimator), atol=1e-6)


@pytest.mark.parametrize("estimator", WITH_GIVEN_DRAWS, ids=repr)
def test_counts_equal_repeated_rows(estimator):
    counts = np.random.default_rng(0).integers(4, size=240)
    repeated = outputs(estimator, EVERY_ROW.repeat(counts))
    np.testing.assert_allclose(outputs(estimator, weights=counts), repeated, atol=1e-6)


@pytest.mark.parametrize("estimator", PREDICTORS, ids=repr)
def test_equal_relative_weights_change_nothing(estimator):
    weighted = outputs(estimator, weights=np.full(240, 0.01))
    np.testing.assert_allclose(weighted, outputs(estimator), atol=1e-6)
