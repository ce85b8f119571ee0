"""Inputs on which other additive models go wrong, and the ways to shape and read a model."""

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import ConvergenceWarning

from exports import awkward, awkward_labels, check_exports
from hingebox import GAMClassifier, GAMRegressor, InputError, load
from hingebox.plotting import figure_of
from samples import base, mixed

each_df = pytest.mark.parametrize("df", [4, "auto"])
STEPS = np.arange(50.0)[:, None]


@each_df
@pytest.mark.parametrize("cut", [24, 9])
def test_separated_classes_get_finite_monotone_probabilities(df, cut, backend):
    model = GAMClassifier(df).fit(STEPS, STEPS[:, 0] > cut)
    grid = np.linspace(-20, 70, 400)[:, None]
    assert (np.diff(model.decision_function(grid)) > 0).all()
    assert (np.diff(model.predict_proba(grid)[:, 1]) >= 0).all()
    assert model.converged_ and model.score(STEPS, STEPS[:, 0] > cut) == 1


@each_df
@pytest.mark.filterwarnings("error")
def test_one_huge_count_among_zeros(df, backend):
    model = GAMRegressor(df, family="poisson").fit(STEPS, 1e6 * (STEPS[:, 0] == 49))
    assert model.predict(STEPS)[-1] == pytest.approx(1e6, 0.01)
    assert np.isfinite(model.predict_band(STEPS + 9)).all()


def test_a_fit_that_is_cut_short_says_so():
    with pytest.warns(ConvergenceWarning, match="max_iter"):
        model = GAMClassifier(4, max_iter=2).fit(STEPS, STEPS[:, 0] > 24)
    assert "did not converge in 2 steps" in model.summary()


@pytest.mark.parametrize(
    ("make", "expected"),
    [
        (lambda u, z: np.floor(2 * u), 1),
        (lambda u, z: np.floor(3 * u), 2),
        (lambda u, z: np.floor(5 * u), 4),
        (lambda u, z: 1e5 + u, 4),
        (lambda u, z: np.exp(3 * z), 4),
        (lambda u, z: np.where(u == u.max(), 1e9, u), 4),
    ],
)
def test_awkward_columns_get_the_df_asked_for_or_the_most_they_allow(make, expected, backend):
    random = np.random.default_rng(0)
    x, y = make(random.random(60), random.normal(size=60))[:, None], random.normal(size=60)
    model = GAMRegressor(4).fit(x, y)
    assert model.df_[0] == pytest.approx(expected, abs=1e-4)
    trace = np.trace([model.fit(x, e).predict(x) for e in np.eye(60)])
    assert trace == pytest.approx(expected + 1, abs=1e-3)


@each_df
def test_units_origin_row_order_and_repeats_do_not_matter(df):
    X, y = base()
    model, order = GAMRegressor(df), np.random.default_rng(0).permutation(len(y))
    expected, close = model.fit(X, y).predict(X), {"rtol": 0, "atol": 1e-5}
    np.testing.assert_allclose(model.fit(X * 1e-8, y).predict(X * 1e-8), expected, **close)
    np.testing.assert_allclose(model.fit(X + 1e9, y).predict(X + 1e9), expected, **close)
    np.testing.assert_allclose(model.fit(X, y * 1e-7).predict(X) * 1e7, expected, **close)
    np.testing.assert_allclose(model.fit(X, y + 1e9).predict(X) - 1e9, expected, **close)
    np.testing.assert_allclose(model.fit(X[order], y[order]).predict(X), expected, atol=1e-9)
    counts = order % 4
    repeated = model.fit(X.repeat(counts, axis=0), y.repeat(counts)).predict(X)
    np.testing.assert_allclose(model.fit(X, y, counts).predict(X), repeated, atol=1e-9)


def test_auto_finds_curves_and_shrinks_idle_terms_to_a_line_or_to_nothing():
    random = np.random.default_rng(1)
    X = random.random((2000, 22))
    mean = np.sin(12 * X[:, 0]) + X[:, 1]
    model = GAMRegressor().fit(X, mean + 0.3 * random.normal(size=2000))
    assert model.df_[0] > 8 and model.df_[1] < 3 and np.median(model.df_[2:]) < 1
    assert {"spline", "line", "none"} == set(model.term_table()["kind"])
    assert np.std(model.predict(X) - mean) < 0.05
    assert model.feature_importances_[:2].sum() > 0.99


@each_df
def test_a_gap_gets_the_average_unless_training_shows_an_effect(df):
    X, y = base(600)
    gappy = np.where(np.arange(600)[:, None] % [5, 7, 600] == 1, np.nan, X)
    gappy[1, 2] = 0.5
    model = GAMRegressor(df).fit(gappy, y + np.isnan(gappy[:, 0]))
    at_gap, seen = model.contributions([[np.nan] * 3])[0], model.contributions(gappy)
    assert at_gap[0] - seen[~np.isnan(gappy[:, 0]), 0].mean() == pytest.approx(1, abs=0.05)
    np.testing.assert_allclose([*at_gap[1:], *seen.mean(axis=0)], 0, atol=1e-9)
    flag = np.where(y > 0.5, np.nan, 1.0)[:, None]
    assert GAMRegressor(df).fit(flag, y > 0.5).score(flag, y > 0.5) > 0.999


def test_a_cyclic_term_repeats_smoothly():
    random = np.random.default_rng(2)
    X = pd.DataFrame({"hour": random.uniform(0, 72, 500)})
    y = np.cos(X["hour"] * np.pi / 12) + 0.1 * random.normal(size=500)
    model = GAMRegressor(cyclic_features={"hour": 24}).fit(X, y)
    grid = pd.DataFrame({"hour": np.linspace(-30, 30, 601)})
    np.testing.assert_allclose(model.predict(grid), np.cos(grid["hour"] * np.pi / 12), atol=0.05)
    np.testing.assert_allclose(model.predict(grid + 240), model.predict(grid), atol=1e-12)
    assert np.abs(np.diff(model.predict(grid), 2)).max() < 2e-3


def test_values_that_differ_only_by_rounding_are_not_split_by_knots():
    x = np.arange(300.0)[:, None] * 0.1 + 1e3
    y = np.sin(x[:, 0] * 2 * np.pi / 0.5)
    assert GAMRegressor(4, cyclic_features={0: 0.5}).fit(x, y).score(x, y) > 0.999
    near = np.arange(300)[:, None] % 4 + np.arange(300)[:, None] % 3 * 1e-12
    assert GAMRegressor(2).fit(near, y).df_[0] == pytest.approx(2)


def test_a_surface_fits_what_a_sum_cannot(tmp_path):
    random = np.random.default_rng(3)
    X = random.random((1500, 3))
    mean = np.sin(5 * X[:, 0] * X[:, 1]) + X[:, 2]
    y = mean + 0.1 * random.normal(size=1500)
    model = GAMRegressor(interactions=[(0, 1)]).fit(X, y)
    assert (
        np.std(model.predict(X) - mean)
        < 0.025
        < 0.2
        < np.std(GAMRegressor().fit(X, y).predict(X) - mean)
    )
    assert model.term_names_[-1] == "x0:x1"
    assert model.contributions([[np.nan, 0.2, 0.2]])[0, 3] == 0
    model.save(tmp_path / "model.json")
    np.testing.assert_array_equal(
        load(tmp_path / "model.json").predict_band(X), model.predict_band(X)
    )
    figure_of(model.plot(X=X)).canvas.draw()


def test_terms_can_be_overridden():
    X, y = mixed()
    options = {"linear_features": ["seen"], "categorical_features": ["age"]}
    table = GAMRegressor({"dose $1$": 3, "smoker": 0}, **options).fit(X, y).term_table()
    assert table["kind"].tolist() == ["spline", "factor", "factor", "none", "line", "none"]
    listed = GAMRegressor([2, 5, "auto"]).fit(*base())
    np.testing.assert_allclose(listed.df_[:2], [2, 5], atol=1e-5)


def test_contributions_add_up_for_each_class():
    X, y = mixed()
    model = GAMClassifier().fit(X, pd.qcut(y, 3, labels=[2, 4, 8]))
    sums = model.intercept_ + model.contributions(X).sum(axis=1)
    np.testing.assert_allclose(sums, model.decision_function(X), atol=1e-12)
    assert model.contribution_bands(X).shape == (300, 6, 3, 2)
    assert model.term_table().loc[(8, "age"), "z"] > 3
    assert "score of 8" in model.summary()
    figure_of(model.plot(terms=["city", 0])).canvas.draw()


def test_predictions_stay_near_the_range_of_y():
    model = GAMRegressor().fit(STEPS, STEPS[:, 0])
    np.testing.assert_allclose(model.predict([[-1e90], [60], [1e90]]), [-49, 60, 98], rtol=1e-6)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"df": 0.5}, "df must be"),
        ({"df": [4, 4]}, "df has 2 values, but X has 6"),
        ({"df": {"aeg": 4}}, "Did you mean 'age'"),
        ({"df": {"age": -1}}, "The df of 'age'"),
        ({"df": {("age", "seen"): 3}}, "not in interactions"),
        ({"cyclic_features": {"age": 0}}, "The period of 'age'"),
        ({"linear_features": ["city"]}, "'city' holds categories"),
        ({"interactions": ["age", "seen"]}, "list of pairs"),
    ],
)
def test_bad_settings_name_their_cause(options, message):
    with pytest.raises(InputError, match=message):
        GAMRegressor(**options).fit(*mixed())


@pytest.mark.parametrize("offset", [[1.0], np.nan, 1e4])
def test_a_bad_offset_is_refused(offset):
    with pytest.raises(InputError, match="offset"):
        GAMRegressor(family="poisson").fit(STEPS, STEPS[:, 0], offset=offset)


@pytest.mark.parametrize(
    "model",
    [
        GAMRegressor(),
        GAMRegressor(3, family="gamma", cyclic_features={"wait": 2.5}, interactions=[(0, 1)]),
        GAMClassifier(),
    ],
    ids=repr,
)
def test_exports_equal_predict(model):
    X, y = awkward()
    for n_classes in (2, 3) if isinstance(model, GAMClassifier) else (0,):
        check_exports(model.fit(X, awkward_labels(y, n_classes) if n_classes else y), X)


def test_a_cyclic_term_is_the_same_in_hours_and_in_days():
    hours = np.arange(2400.0)[:, None]
    y = np.sin(hours[:, 0] * np.pi / 12) + np.random.default_rng(0).normal(size=2400)
    by_hour = GAMRegressor(cyclic_features={0: 24}).fit(hours, y).predict(hours)
    by_day = GAMRegressor(cyclic_features={0: 1}).fit(hours / 24, y).predict(hours / 24)
    np.testing.assert_allclose(by_day, by_hour, atol=1e-9)


def test_residuals_take_the_offset():
    X, _ = base()
    exposure = np.linspace(1, 50, len(X))
    counts = np.random.default_rng(0).poisson(exposure * np.exp(X[:, 0]))
    model = GAMRegressor(family="poisson").fit(X, counts, offset=np.log(exposure))
    means, residuals = model.plot_residuals(X, counts, offset=np.log(exposure)).lines[0].get_data()
    np.testing.assert_allclose(means, exposure * model.predict(X))
    np.testing.assert_allclose(means + residuals, counts, atol=1e-9)
    with pytest.raises(InputError, match="fitted with an offset"):
        model.plot_residuals(X, counts)


def test_too_few_steps_show_in_converged():
    X, y = base()
    with pytest.warns(ConvergenceWarning):
        assert GAMClassifier(max_iter=1).fit(X, y > 0.5).converged_ is False
