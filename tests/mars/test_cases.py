"""Inputs on which other MARS programs go wrong."""

import numpy as np
import pytest

from hingebox import MARSClassifier, MARSRegressor
from samples import base


def names(model):
    return [str(term) for term in model.terms_]


def shape(model):
    return [[(factor.column, factor.kind) for factor in term.factors] for term in model.terms_]


def test_a_knot_at_a_tied_value(backend):
    x = np.repeat(np.arange(11.0), 20)[:, None]
    model = MARSRegressor().fit(x, np.abs(x[:, 0] - 5))
    assert names(model) == ["1", "h(x0-5)", "h(5-x0)"]
    assert model.score(x, np.abs(x[:, 0] - 5)) == pytest.approx(1.0, abs=1e-12)


def test_many_main_effects_are_all_found():
    X = np.random.default_rng(0).random((1000, 15))
    y = np.abs(X - 0.5).sum(axis=1)
    assert MARSRegressor().fit(X, y).score(X, y) > 0.99


@pytest.mark.parametrize(
    ("x_scale", "x_shift", "y_scale", "y_shift"),
    [(1e-8, 0, 1, 0), (1, 1e9, 1, 0), (1, 0, 1e-7, 0), (1, 0, 1, 1e9), (1e20, 0, 1e90, 0)],
)
def test_units_and_origins_do_not_matter(backend, x_scale, x_shift, y_scale, y_shift):
    X, y = base()
    plain, moved = MARSRegressor().fit(X, y), X * x_scale + x_shift
    model = MARSRegressor().fit(moved, y * y_scale + y_shift)
    assert shape(model) == shape(plain)
    intervals = (model.predict_interval(moved) - y_shift) / y_scale
    np.testing.assert_allclose(intervals, plain.predict_interval(X), atol=1e-5)


def test_row_order_does_not_matter(backend):
    X, y = base()
    rows = np.random.default_rng(1).permutation(200)
    plain, shuffled = MARSRegressor().fit(X, y), MARSRegressor().fit(X[rows], y[rows])
    assert names(shuffled) == names(plain)
    np.testing.assert_allclose(shuffled.predict_interval(X), plain.predict_interval(X), atol=1e-10)


def test_several_responses_are_pruned_on_their_summed_gcv():
    X, y = base()
    both = np.column_stack([y, X[:, 0] + 0.1 * np.random.default_rng(1).normal(size=200)])
    model = MARSRegressor(max_terms=21, thresh=0).fit(X, both)
    path = model.pruning_path()
    assert len(model.terms_) < len(path)
    assert model.gcv_ == path["gcv"].min()
    assert model.rss_ == pytest.approx(np.sum((model.predict(X) - both) ** 2))


@pytest.mark.parametrize("seed", range(5))
def test_counts_equal_repeated_rows(backend, seed):
    X, y = base(seed=seed)
    X, counts = np.round(X, 1 + seed % 3), np.random.default_rng(seed).integers(4, size=200)
    weighted = MARSRegressor().fit(X, y, counts)
    repeated = MARSRegressor().fit(X.repeat(counts, axis=0), y.repeat(counts))
    assert names(weighted) == names(repeated)
    assert weighted.gcv_ == pytest.approx(repeated.gcv_)
    np.testing.assert_allclose(
        weighted.predict_interval(X), repeated.predict_interval(X), atol=1e-8
    )


def test_equal_small_weights_change_nothing():
    X, y = base()
    assert names(MARSRegressor().fit(X, y, np.full(200, 0.01))) == names(MARSRegressor().fit(X, y))


def test_skewed_inputs_never_give_wild_predictions():
    for seed in range(40):
        random = np.random.default_rng(seed)
        X = random.lognormal(size=(100, 4))
        y = np.log(X[:, 0]) + random.normal(size=100)
        predictions = MARSRegressor(3).fit(X, y).predict(random.lognormal(size=(2000, 4)))
        assert np.abs(predictions).max() <= 3 * np.abs(y).max()


@pytest.mark.parametrize(("extrapolation", "expected"), [(0, 10), (1, 20), (np.inf, 100)])
def test_extrapolation_widens_the_range_of_y(extrapolation, expected):
    x = np.linspace(0, 10, 50)
    model = MARSRegressor(extrapolation=extrapolation).fit(x[:, None], x)
    assert model.predict([[100.0]])[0] == pytest.approx(expected)


def test_no_term_comes_twice(backend):
    for seed in range(20):
        X = np.random.default_rng(seed).integers(3, size=(12, 6))
        model = MARSRegressor(minspan=1, endspan=1, prune="none").fit(X, X[:, 0] + X[:, 5])
        assert (
            np.linalg.matrix_rank(model.transform(X)) == len(set(names(model))) == len(model.coef_)
        )


def test_a_switch_that_multiplies_a_hinge_has_no_origin():
    X, _ = base()
    X[:, 1] = X[:, 1] > 0.5
    y = X[:, 1] * np.maximum(X[:, 0] - 0.4, 0) + 0.01 * np.random.default_rng(1).normal(size=200)
    plain, moved = MARSRegressor().fit(X, y), MARSRegressor().fit(X + 10, y)
    assert shape(moved) == shape(plain)
    assert plain.score(X, y) > 0.99
    np.testing.assert_allclose(moved.predict(X + 10), plain.predict(X), atol=1e-9)


def test_pure_noise_nearly_always_gives_the_constant():
    sizes = []
    for seed in range(100):
        random = np.random.default_rng(seed)
        model = MARSRegressor(max_terms=41).fit(random.random((30, 3)), random.normal(size=30))
        sizes.append(len(model.terms_))
        assert model.pruning_path().query("chosen")["parameters"].item() < 30
    assert sizes.count(1) >= 90


@pytest.mark.parametrize("max_terms", [1, 2, 3, 10])
def test_max_terms_is_never_passed(max_terms):
    model = MARSRegressor(max_terms=max_terms, thresh=0, prune="none").fit(*base())
    assert len(model.terms_) == max_terms


def test_one_term_for_a_subset_of_levels(backend):
    levels = np.array(list("abcdefgh") * 25, dtype=object)[:, None]
    model = MARSRegressor().fit(levels, np.isin(levels[:, 0], ["b", "e", "g"]))
    assert names(model) == ["1", "[x0 in {b, e, g}]"]
    assert model.predict([["z"]])[0] == pytest.approx(3 / 8)


def test_a_first_gap_at_prediction_gets_the_average_over_that_input():
    X, y = base()
    model = MARSRegressor().fit(X, y)
    for column in range(3):
        row, others = X[:1].copy(), X[:1].repeat(200, axis=0)
        row[0, column], others[:, column] = np.nan, X[:, column]
        assert y.min() < model.predict(row)[0] < y.max()
        assert model.predict(row)[0] == pytest.approx(model.predict(others).mean())


@pytest.mark.parametrize("decision", ["logistic", "indicators", "optimal_scoring"])
def test_three_classes_keep_their_labels(decision):
    X, y = base()
    labels = np.array([2, 4, 8])[np.digitize(y, np.quantile(y, [0.3, 0.7]))]
    model = MARSClassifier(decision=decision).fit(X, labels)
    probabilities = model.predict_proba(np.vstack([X, X * 1e6]))
    assert probabilities.shape == (400, 3)
    assert probabilities.min() >= 0
    np.testing.assert_allclose(probabilities.sum(axis=1), 1.0)
    assert model.classes_.tolist() == [2, 4, 8]
    assert model.score(X, labels) > 0.8
