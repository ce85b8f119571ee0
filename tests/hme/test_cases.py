"""Tables on which mixtures go wrong, and what a user does with a fitted one."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold

import hingebox
from hingebox import HMEClassifier, HMERegressor, InputError
from hingebox.plotting import figure_of
from hingebox_conformance.methods.hme.planted import planted
from samples import mixed


def degenerate_tables():
    random = np.random.default_rng(0)
    x, noise = random.uniform(-1, 1, 200), random.normal(size=200)
    half_flat = np.where(x < 0, 0.0, 2 * x + 0.1 * noise)
    yield x[:, None], half_flat
    yield np.column_stack([x, x, noise, x + noise]), half_flat
    yield np.repeat([0.0, 1.0], [18, 2])[:, None], np.repeat([0.0, 5.0], [18, 2]) + noise[:20]
    yield x[:, None], np.full(200, 3.0)
    yield np.ones((200, 1)), noise + 6 * (x > 0)


@pytest.mark.parametrize("penalty", [0.0, 1.0])
@pytest.mark.parametrize(("X", "y"), list(degenerate_tables()))
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_degenerate_tables_give_a_finite_likelihood_that_never_falls(X, y, penalty):
    ridges = dict.fromkeys(["expert_ridge", "gate_ridge", "variance_penalty"], penalty)
    model = HMERegressor(n_init=4, max_iter=100, **ridges).fit(X, y)
    assert np.isfinite(model.history_).all() and (np.diff(model.history_) > 0).all()
    assert np.mean((model.predict(X) - y) ** 2) <= 1.01 * y.var() + 1e-20
    assert np.isfinite(model.predict_interval(X)).all()


def test_the_restarts_agree_on_a_sine():
    random = np.random.default_rng(0)
    X = random.random((300, 1))
    y = np.sin(6 * X[:, 0]) + 0.1 * random.normal(size=300)
    models = [HMERegressor((3,), random_state=seed).fit(X, y) for seed in range(10)]
    assert np.ptp([model.log_likelihood_ for model in models]) < 0.1
    assert models[0].score(X, y) > 0.96


def test_separated_classes_and_xor():
    X = np.random.default_rng(0).normal(size=(800, 2))
    for y in (X[:, 0] > 0, X[:, 0] * X[:, 1] > 0):
        model = HMEClassifier(n_init=4).fit(X[:400], y[:400])
        assert model.score(X[400:], y[400:]) > 0.95
        assert np.isfinite(model.expert_coef_).all()
        assert model.log_density(X[:400], y[:400]).sum() == pytest.approx(model.log_likelihood_)


def test_an_empty_expert_is_reported():
    x = np.linspace(-1, 1, 200)
    model = HMERegressor((3,)).fit(x[:, None], np.abs(x), start=(x > 0).astype(int))
    assert "Empty experts, with less than one row: 3." in model.summary()


@pytest.mark.parametrize(("n_rows", "n_columns"), [(100, 5), (300, 10), (250, 50)])
def test_the_defaults_do_not_overfit_a_plane(n_rows, n_columns):
    random = np.random.default_rng(0)
    X = random.normal(size=(n_rows + 2000, n_columns))
    y = X[:, 0] + X[:, 1] + random.normal(size=len(X))
    train, X, y = (X[:n_rows], y[:n_rows]), X[n_rows:], y[n_rows:]
    model, plane = HMERegressor().fit(*train), LinearRegression().fit(*train)
    assert np.mean((model.predict(X) - y) ** 2) < 1.1 * np.mean((plane.predict(X) - y) ** 2)
    low, high = model.predict_interval(X, 0.9).T
    assert 0.85 < np.mean((low < y) & (y < high)) < 0.96


@pytest.mark.parametrize("options", [{}, {"criterion": "cv", "cv": KFold(3)}])
def test_the_shape_is_chosen(options):
    X, y, _, _ = planted(900, 2, seed=3, noise=0.2)
    model = HMERegressor([(), (2,), (2, 2)], n_init=2, **options)
    assert model.fit(X, y).branching_ == (2, 2)
    assert model.fit(X, X[:, 0] + np.random.default_rng(1).normal(size=900)).branching_ == ()
    assert list(model.shape_scores_) == [(), (2,), (2, 2)]


def test_bic_counts_the_free_parameters():
    X, y, _, _ = planted(300, 2, seed=0)
    model = HMERegressor((2, 3), n_init=1).fit(np.column_stack([X, X.sum(axis=1)]), y)
    assert model.bic_ == pytest.approx((5 * 3 + 6 * 4) * np.log(300) - 2 * model.log_likelihood_)


def test_several_responses_keep_their_own_units_and_names():
    X, y, _, _ = planted(300, 2, seed=0)
    Y = pd.DataFrame({"a": y, "b": y**2})
    model, scaled = (HMERegressor(n_init=2).fit(X, Y * by) for by in ([1, 1], [1e-7, 1e5]))
    np.testing.assert_allclose(scaled.predict(X) / [1e-7, 1e5], model.predict(X), atol=1e-7)
    np.testing.assert_array_equal(model.log_density(X, Y[["b", "a"]]), model.log_density(X, Y))
    assert model.predict_interval(X).shape == (300, 2, 2)
    assert model.sample(X, 5).shape == (300, 5, 2)
    assert model.expert_table().shape == (8, 3)


def test_far_rows_stay_in_range_with_their_intervals():
    X, y, _, _ = planted(300, 2, seed=0)
    model, far = HMERegressor(n_init=2).fit(X, y), np.array([[1e3, 0], [-1e100, 1e100]])
    mean, (low, high) = model.predict(far), model.predict_interval(far).T
    assert (np.abs(mean) <= 3 * np.abs(y).max()).all()
    assert ((low < mean) & (mean < high)).all()
    assert model.predict(X[:0]).shape == (0,)


def test_an_expert_of_a_few_rows_is_not_followed_far_beyond_them():
    random = np.random.default_rng(0)
    X = np.append(random.random(200), 1.5 + 0.3 * random.random(12))[:, None]
    y = X[:, 0] + 8 * np.maximum(X[:, 0] - 1.5, 0) + 0.05 * random.normal(size=212)
    held, plain = (HMERegressor((2,), extrapolation=e).fit(X, y) for e in (1.0, np.inf))
    assert held.log_likelihood_ == plain.log_likelihood_
    assert held.score(X, y) >= plain.score(X, y) > 0.99
    far = [[2.8]]
    formula = (held.gate_probabilities(far) * held.expert_predictions(far)).sum()
    assert plain.predict(far)[0] == pytest.approx(formula)
    line = LinearRegression().fit(X, y).predict(far)
    assert line < held.predict(far) < (line + formula) / 2
    assert held.predict_quantile(far, 0.5) == pytest.approx(held.predict(far), abs=0.05)


def test_columns_that_a_small_expert_ignores_do_not_weaken_it():
    random = np.random.default_rng(0)
    X = pd.DataFrame({"x": random.random(1600), "zone": random.integers(30, size=1600).astype(str)})
    y = 10.0 * (X.x > 0.95) + 0.3 * random.normal(size=1600)
    model = HMERegressor((2,), n_init=1).fit(X[:600], y[:600], start=1 * (y[:600] > 5))
    assert model.predict(X[600:][X.x[600:] > 0.97]).min() > 9


@pytest.mark.parametrize("branching", [(), (1, 2), [3], (2, 2, 2, 2, 2), "auto"])
@pytest.mark.parametrize("kind", [HMERegressor, HMEClassifier])
def test_any_shape_is_saved_and_drawn(kind, branching, tmp_path):
    X, y = mixed(120)
    y = np.digitize(y, [4, 5]) if kind is HMEClassifier else y
    model = kind(branching, n_init=1, tol=1e-3).fit(X, y)
    model.save(tmp_path / "model.json")
    copy = hingebox.load(tmp_path / "model.json")
    np.testing.assert_array_equal(copy.responsibilities(X, y), model.responsibilities(X, y))
    assert len(copy.gate_table()) == len(copy.experts_) - 1
    assert f"expert {copy.experts_[-1]}" in copy.plot().texts[-1].get_text()


def test_the_gates_are_drawn_over_any_kind_of_column():
    X, y = mixed()
    model = HMERegressor(n_init=1).fit(X, y)
    for features in (None, "city", "seen", "constant", ["smoker", "dose $1$"]):
        panel = model.plot_gates(features, X)
        assert panel.has_data()
        figure_of(panel).canvas.draw()
    np.testing.assert_array_equal(model.plot_likelihood().lines[1].get_ydata(), model.history_)


def test_mistakes_are_named():
    X, y, _, _ = planted(50, 2, seed=0)
    for branching in (2, (2, 0), (2.5,), (64, 64), "deep", [(2,), 3]):
        with pytest.raises(InputError, match="branching must be"):
            HMERegressor(branching).fit(X, y)
    for start in (np.full(50, 4), np.zeros(49), -np.ones((50, 4)), np.full((50, 4), np.nan)):
        with pytest.raises(InputError, match="start must hold"):
            HMERegressor().fit(X, y, start=start)
    with pytest.raises(InputError, match="GiB"):
        HMERegressor((32, 32), n_init=100).fit(np.random.default_rng(0).random((3, 2_000)), y[:3])
    model = HMEClassifier(n_init=1).fit(X, y > 0)
    with pytest.raises(InputError, match="'maybe', a class"):
        model.responsibilities(X[:1], ["maybe"])
    with pytest.raises(InputError, match="2 levels of gates"):
        model.gate_probabilities(X, depth=3)
    with pytest.raises(InputError, match="one column or two"):
        model.plot_gates([0, 0])
