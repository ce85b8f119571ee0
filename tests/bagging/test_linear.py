"""Breiman's garrote for linear regression."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import brentq
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, cross_val_predict

from hingebox import InputError, NonNegativeGarrote
from hingebox_reference.bagging.linear import budgets
from samples import mixed


def sparse(n_rows=120):
    random = np.random.default_rng(0)
    X = random.normal(size=(n_rows, 8)) + random.normal(size=(n_rows, 1))
    return X, 7 + X[:, :3] @ [3, -2, 1] + random.normal(size=n_rows)


def test_on_an_orthonormal_design_it_has_breimans_closed_form():
    X, y = sparse()
    X = np.linalg.qr(X - X.mean(axis=0))[0]
    least_squares = X.T @ y

    def factors(price):
        return np.maximum(1 - price / least_squares**2, 0)

    expected = factors(brentq(lambda price: factors(price).sum() - 2.5, 0, 1e6, xtol=1e-13))
    model = NonNegativeGarrote(2.5).fit(X, y)
    np.testing.assert_allclose(model.shrinkage_, expected, rtol=1e-9, atol=0)
    np.testing.assert_allclose(model.coef_, expected * least_squares, rtol=1e-9, atol=0)


def test_a_full_budget_is_least_squares():
    X, y = sparse(5000)
    weights = np.random.default_rng(1).random(len(y))
    model, expected = (m.fit(X, y, weights) for m in (NonNegativeGarrote(8), LinearRegression()))
    np.testing.assert_allclose(model.coef_, expected.coef_)
    assert model.intercept_ == pytest.approx(expected.intercept_)


def test_cross_validation_picks_the_budget_of_least_held_out_error():
    (X, y), folds = sparse(), KFold(4)
    errors = [
        np.mean((cross_val_predict(NonNegativeGarrote(budget), X, y, cv=folds) - y) ** 2)
        for budget in budgets(8)
    ]
    model = NonNegativeGarrote(cv=folds).fit(X, y)
    np.testing.assert_allclose(model.record_.cv_errors, errors)
    assert model.budget_ == budgets(8)[np.argmin(errors)]
    assert model.shrinkage_[:3].min() > 0.8
    assert np.count_nonzero(model.shrinkage_) < 8


def test_units_and_counts_change_nothing():
    X, y = sparse()
    counts = np.arange(len(y)) % 3
    rows = np.repeat(np.arange(len(y)), counts)
    model = NonNegativeGarrote(2.8).fit(X, y, counts)
    moved = X[rows] * np.logspace(-8, 8, 8) + 1e9 * (np.arange(8) > 4)
    repeated = NonNegativeGarrote(2.8).fit(moved, 1e-7 * y[rows])
    np.testing.assert_allclose(repeated.shrinkage_, model.shrinkage_, rtol=1e-6)


def test_a_category_has_one_factor_and_the_summary_is_the_prediction():
    X, y = mixed()
    model = NonNegativeGarrote().fit(X, y)
    assert len(model.shrinkage_) == 6
    assert "city = Lima" in model.summary()
    assert "\nconstant" not in model.summary()
    rows = X.dropna().drop(columns="seen")
    model.fit(rows, y[rows.index])
    design = pd.get_dummies(rows, prefix_sep=" = ")[model.coef_names_].to_numpy(float)
    np.testing.assert_allclose(model.predict(rows), model.intercept_ + design @ model.coef_)


def test_too_many_coefficients_are_refused():
    with pytest.raises(InputError, match="up to 2,000"):
        NonNegativeGarrote().fit(np.eye(3, 2001), [1, 2, 3])
