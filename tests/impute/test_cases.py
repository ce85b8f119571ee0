"""Inputs on which other imputers go wrong, and what every strategy promises."""

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline

from hingebox import Imputer, InputError
from hingebox_conformance.tables import dealt_folds
from hingebox_reference import memory
from hingebox_reference.impute.settings import STRATEGIES
from samples import base

each_strategy = pytest.mark.parametrize("strategy", STRATEGIES)
each_model = pytest.mark.parametrize("strategy", ["auto", "linear", "cart", "mars"])


def hidden(X, share=0.15, seed=1):
    return np.where(np.random.default_rng(seed).random(X.shape) < share, np.nan, X)


def related(n_rows=300, seed=0):
    random = np.random.default_rng(seed)
    return random.normal(size=(n_rows, 1)) + 0.4 * random.normal(size=(n_rows, 4))


def error(filled, X, gappy):
    return np.sqrt(np.mean(((filled - X) / X.std(axis=0))[np.isnan(gappy)] ** 2))


@each_model
def test_a_timestamp_column_does_not_harm_the_others(strategy):
    X = related(600)
    gappy, stamps = hidden(X), 1.7e18 + 6e10 * np.arange(600.0)
    alone = Imputer(strategy).fit_transform(gappy)
    beside = Imputer(strategy).fit_transform(np.column_stack([gappy, stamps]))[:, :4]
    assert error(beside, X, gappy) < 1.05 * error(alone, X, gappy) < 0.65


@each_strategy
def test_switches_levels_and_empty_columns(strategy):
    x = related(120)[:, 0]
    X = pd.DataFrame({"x": x, "flag": 1.0 * (x > 0), "word": np.where(x > 0.5, "up", "down")})
    X = X.mask(np.isnan(hidden(np.zeros(X.shape)))).assign(empty=np.nan)
    model = Imputer(strategy).fit(X)
    filled = model.transform(X)
    assert set(filled["flag"]) == {0.0, 1.0}
    assert set(filled["word"]) == {"up", "down"}
    assert set(filled["empty"]) == {0.0}
    assert "no values seen" in model.summary()


@pytest.mark.parametrize(("strategy", "error"), [("linear", 0.01), ("mars", 0.01), ("auto", 0.5)])
def test_collinear_columns_fill_each_other(strategy, error):
    """A blend keeps a little of its tree, whose steps are a few rows wide."""
    X = np.arange(100.0)[:, None] * [1.0, 2.0]
    gappy = X.copy()
    gappy[10, 0] = gappy[80, 1] = np.nan
    np.testing.assert_allclose(Imputer(strategy).fit_transform(gappy), X, atol=error)


@each_strategy
def test_observed_cells_stay_and_fills_keep_to_the_range(strategy):
    gappy = hidden(np.exp(2 * related()))
    before, model = gappy.copy(), Imputer(strategy).fit(gappy)
    new = np.vstack([gappy, 1e90 * gappy[:40], -gappy[:40], np.full(4, np.nan)])
    filled, is_gap = model.transform(new), np.isnan(new)
    np.testing.assert_array_equal(gappy, before)
    np.testing.assert_array_equal(filled[~is_gap], new[~is_gap])
    is_inside = (np.nanmin(gappy, axis=0) <= filled) & (filled <= np.nanmax(gappy, axis=0))
    assert is_inside[is_gap].all()


@each_model
def test_a_row_is_filled_alike_alone_and_among_others(strategy):
    gappy = hidden(related(100))
    model = Imputer(strategy).fit(gappy)
    alone = np.vstack([model.transform(row[None]) for row in gappy[:25]])
    np.testing.assert_array_equal(alone, model.transform(gappy)[:25])


@each_model
def test_columns_with_no_gaps_in_training_have_models(strategy):
    X = related(seed=5)
    filled = Imputer(strategy).fit(related()).transform(hidden(X))
    assert error(filled, X, hidden(X)) < 0.6


@each_strategy
def test_units_origin_and_row_order_do_not_matter(strategy):
    gappy, folds = hidden(related(120).round(2)), dealt_folds(120, 3)
    expected = Imputer(strategy, cv=folds).fit_transform(gappy)
    unit, origin = np.array([1e-8, 1.0, 1e90, 3.0]), np.array([0.0, 1e6, 0.0, -7.0])
    moved = Imputer(strategy, cv=folds).fit_transform(gappy * unit + origin)
    np.testing.assert_allclose((moved - origin) / unit, expected, atol=1e-4)
    backwards = [(119 - train, 119 - test) for train, test in folds]
    turned = Imputer(strategy, cv=backwards).fit_transform(gappy[::-1])
    np.testing.assert_allclose(turned[::-1], expected, atol=1e-4)


@each_strategy
def test_counts_equal_repeated_rows(strategy):
    gappy, counts = hidden(related(90)), np.random.default_rng(2).integers(4, size=90)
    rows, folds = np.arange(90).repeat(counts), dealt_folds(90, 3)
    spread = [[np.flatnonzero(np.isin(rows, part)) for part in fold] for fold in folds]
    weighted = Imputer(strategy, cv=folds).fit(gappy, sample_weight=counts)
    repeated = Imputer(strategy, cv=spread).fit(gappy[rows])
    np.testing.assert_allclose(weighted.transform(gappy), repeated.transform(gappy), atol=1e-4)


@each_strategy
@pytest.mark.parametrize(
    "rows", [[[1.0, np.nan]], [[np.nan] * 2] * 3, [[1, 2], [np.nan, 3], [4, 5]]]
)
def test_tiny_tables(strategy, rows):
    model = Imputer(strategy).fit(rows)
    assert np.isfinite(model.transform(rows)).all()
    assert model.transform(np.empty((0, 2))).shape == (0, 2)
    assert model.summary()


def test_auto_gives_each_column_what_suits_it():
    random = np.random.default_rng(0)
    x, noise = random.uniform(-1, 1, 800), random.normal(size=(3, 800))
    X = pd.DataFrame({"x": x, "bowl": x**2 + 0.02 * noise[0], "noise": noise[1]})
    table = Imputer().fit(X).column_table()
    assert table.loc["bowl", "error"] < 0.02 < 0.9 < table.loc["bowl", "linear_error"]
    assert 0.97 < table.loc["noise", "error"] < 1.01
    np.testing.assert_allclose(table.filter(like="_weight").sum(axis=1), 1.0)


def test_auto_spends_nothing_on_curves_where_lines_are_enough():
    model = Imputer().fit(hidden(related(2000)))
    table = model.column_table()
    assert table[["cart_error", "mars_error"]].isna().all(axis=None)
    assert (table["linear_weight"] > 0.9).all()
    assert not model.record_.members[0].mixtures


def test_auto_finds_a_curve_among_many_columns_that_it_does_not_correlate_with():
    X = np.random.default_rng(0).uniform(-1, 1, (600, 30))
    X[:, 0] = np.cos(5 * X[:, 29])
    gappy = X.copy()
    gappy[::5, 0] = np.nan
    assert error(Imputer().fit_transform(gappy), X, gappy) < 0.2


def test_folds_that_overlap_do_not_flatter_the_trees():
    X = related(400)
    X[:, 0] = X[:, 0] + np.abs(X[:, 1])
    once, twice = (Imputer(cv=dealt_folds(400, 3) * n).fit(X).column_table() for n in (1, 2))
    assert twice["cart_error"].iloc[0] > 0.9 * once["cart_error"].iloc[0]


def test_held_out_errors_are_honest_when_close_columns_are_both_missing():
    X = related(8000)
    X[:, 1] = X[:, 0] + 0.02 * X[:, 1]
    gappy = hidden(X, 0.3)
    model = Imputer().fit(gappy[:3000])
    true = error(model.transform(gappy[3000:])[:, 0], X[3000:, 0], gappy[3000:, 0]) ** 2
    assert model.column_table()["error"].iloc[0] == pytest.approx(true, rel=0.25)


def test_a_sample_of_rows_keeps_a_sparse_column():
    X = related(20_000)
    gappy = X.copy()
    gappy[100:, 3] = np.nan
    # The true model scores 0.43, and 500 rows drawn blindly would hold two or three values.
    assert error(Imputer(max_rows=500).fit_transform(gappy), X, gappy) < 0.5


def test_ids_and_many_levels():
    group = np.arange(900) % 90
    X = pd.DataFrame({"id": [f"r{i}" for i in range(900)], "group": group, "x": group % 2 * 5.0})
    X.loc[::7, ["id", "group"]] = None
    filled = Imputer("linear", categorical_features=["group"]).fit_transform(X)
    assert filled["id"].isin(X["id"].dropna()).all()
    np.testing.assert_array_equal(filled["group"] % 2, group % 2)


def test_auto_is_linear_past_its_column_limit():
    model = Imputer().fit(hidden(np.random.default_rng(0).random((30, 101)), 0.02))
    assert model.strategy_ == "linear"


def test_in_a_pipeline_with_indicators():
    X, y = base()
    gappy = pd.DataFrame(X, columns=["a", "b", "a_missing"])
    gappy.loc[y > 0.7, "a"] = np.nan
    imputer = Imputer("linear", add_indicator=True)
    filled = imputer.fit_transform(gappy)
    assert list(filled) == list(imputer.get_feature_names_out()) == [*gappy, "a_missing_"]
    np.testing.assert_array_equal(filled["a_missing_"], y > 0.7)
    np.testing.assert_array_equal(imputer.fit_transform(gappy.to_numpy()), filled)
    pipeline = make_pipeline(imputer, LinearRegression())
    with_flags = cross_val_score(pipeline, gappy, y, cv=KFold(3)).mean()
    imputer.set_params(add_indicator=False)
    assert with_flags > cross_val_score(pipeline, gappy, y, cv=KFold(3)).mean()


def test_a_fit_that_has_not_converged_says_so():
    with pytest.warns(ConvergenceWarning, match="max_iter"):
        model = Imputer("linear", max_iter=1).fit(hidden(related()))
    assert "Did not converge in 1 round" in model.summary()


def test_refusals(monkeypatch):
    with pytest.raises(InputError, match="strategy must be 'auto' or"):
        Imputer("mode").fit(related())
    monkeypatch.setattr(memory, "memory_limit", lambda: 10_000)
    with pytest.raises(MemoryError, match="'mean' or 'median'"):
        Imputer("linear").fit(related())


def test_many_columns_of_noise_seldom_look_curved():
    random = np.random.default_rng(0)
    X = np.where(random.random((600, 90)) < 0.1, np.nan, random.normal(size=(600, 90)))
    assert Imputer().fit(X).column_table()["mars_error"].notna().sum() <= 4


@pytest.mark.parametrize("seed", range(8))
def test_light_far_rows_among_huge_counts_are_filled(seed):
    random = np.random.default_rng(seed)
    X = random.normal(size=(100, 1)) * random.normal(size=4)
    weights = np.round(10.0 ** random.uniform(0, 12, 100))
    X[:12], weights[:12] = X[:12] * 1e7, 3.0
    X[random.random(X.shape) < 0.2] = np.nan
    assert np.isfinite(Imputer().fit(X, sample_weight=weights).transform(X)).all()
