"""The mixture against independent statements of what it should be."""

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, optimize, stats
from scipy.special import expit
from sklearn.linear_model import LinearRegression, LogisticRegression

from hingebox import HMEClassifier, HMERegressor
from hingebox_conformance.methods.hme.planted import planted
from hingebox_reference.hme.sweep import Sample, sweep
from hingebox_reference.hme.tree import Parameters

FLEXMIX = -11494.2172577631
FREE = {"expert_ridge": 0.0, "gate_ridge": 0.0, "tol": 1e-10, "max_iter": 5000}


def book_density(gates, experts, deviations, X, y):
    """ESL's equation 9.27 for two levels of two branches, in the caller's units."""
    X = np.column_stack([np.ones(len(X)), X])
    top, left, right = expit(gates @ X.T)
    paths = [(1 - top) * (1 - left), (1 - top) * left, top * (1 - right), top * right]
    return paths * stats.norm.pdf(y, experts @ X.T, deviations[:, None])


@pytest.fixture(scope="module")
def fitted():
    X, y, _, _ = planted(1500, 2, seed=3)
    X, y = X * [10.0, 0.1] + [50.0, -3.0], 100.0 + 7.0 * y
    return HMERegressor(variance_penalty=0.0, **FREE).fit(X, y), X, y


def test_the_tables_give_the_books_density(fitted):
    model, X, y = fitted
    tables = model.gate_table().to_numpy(), model.expert_table().to_numpy()
    joint = book_density(*tables, model.expert_std_, X, y)
    np.testing.assert_allclose(model.log_density(X, y), np.log(joint.sum(axis=0)), atol=1e-9)
    np.testing.assert_allclose(model.responsibilities(X, y), (joint / joint.sum(0)).T, atol=1e-9)
    assert model.log_likelihood_ == pytest.approx(np.log(joint.sum(axis=0)).sum(), rel=1e-12)
    means = X @ model.expert_coef_.T + model.expert_intercept_
    np.testing.assert_allclose(model.expert_predictions(X), means)
    gates = model.gate_probabilities(X)
    np.testing.assert_allclose(model.predict(X), (gates * means).sum(axis=1))
    np.testing.assert_allclose(model.gate_probabilities(X, 1)[:, 1], gates[:, 2:].sum(axis=1))


def test_a_general_optimizer_cannot_raise_the_likelihood():
    X, y, _, _ = planted(600, 2, seed=3)
    model = HMERegressor(variance_penalty=0.0, n_init=1, **FREE).fit(X, y)
    found = [model.gate_table(), model.expert_table(), np.log(model.expert_std_)]

    def loss(v):
        joint = book_density(v[:9].reshape(3, 3), v[9:21].reshape(4, 3), np.exp(v[21:]), X, y)
        return -np.log(joint.sum(axis=0)).sum()

    best = optimize.minimize(loss, np.concatenate([np.ravel(part) for part in found]))
    assert -best.fun == pytest.approx(model.log_likelihood_, abs=1e-4)


def test_one_level_reaches_flexmixs_likelihood():
    """flexmix 2.3-18 from these labels, with FLXPmultinom, minprior = 0 and tolerance 1e-10."""
    X, y, experts, _ = planted(10_000, 5, seed=1)
    model = HMERegressor((4,), variance_penalty=0.0, **FREE).fit(X, y, start=experts)
    # flexmix divides each variance by n - rank, which costs it a little.
    assert 0.0 < model.log_likelihood_ - FLEXMIX < 0.003


def test_one_expert_is_least_squares_or_a_logistic_fit():
    X, y, _, _ = planted(300, 3, seed=0)
    line = HMERegressor((), variance_penalty=0.0, **FREE).fit(X, y)
    expected = LinearRegression().fit(X, y).predict(X)
    np.testing.assert_allclose(line.predict(X), expected, atol=1e-6)
    assert line.expert_std_[0] == pytest.approx(np.std(y - expected))
    classes = np.digitize(y, [-1, 1])
    expected = LogisticRegression(alpha=1e-12, tol=1e-10).fit(X, classes).predict_proba(X)
    ours = HMEClassifier((), **FREE).fit(X, classes).predict_proba(X)
    np.testing.assert_allclose(ours, expected, atol=1e-5)


def test_the_slopes_are_the_likelihoods_gradient():
    random = np.random.default_rng(0)
    design = np.vstack([np.ones(50), random.normal(size=(2, 50))])
    sample = Sample(design, np.eye(3)[1:, random.integers(3, size=50)], random.random(50), True)

    def sums(v):
        parameters = Parameters(v[:15].reshape(5, 3), v[15:].reshape(6, 2, 3), np.empty((6, 0)))
        return sweep(sample, (2, 3), parameters, None)

    at = random.normal(size=51)
    numeric = optimize.approx_fprime(at, lambda v: sums(v).log_likelihood, 1e-7)
    slopes = np.concatenate([part.slopes.ravel() for part in (*sums(at).gates, sums(at).experts)])
    np.testing.assert_allclose(slopes, numeric, atol=1e-5)


def test_the_distribution_agrees_with_its_density(fitted):
    model, X, _ = fitted
    grid = np.linspace(0.0, 200.0, 20_001)
    for row in X[:3, None]:
        density = np.exp(model.log_density(row.repeat(len(grid), axis=0), grid))
        cumulative = integrate.cumulative_simpson(density, x=grid, initial=0.0)
        mean = integrate.simpson(grid * density, x=grid)
        variance = integrate.simpson((grid - mean) ** 2 * density, x=grid)
        assert (cumulative[-1], mean) == pytest.approx((1.0, model.predict(row)[0]))
        assert variance == pytest.approx(model.predict_variance(row)[0])
        ends = [*model.predict_interval(row, 0.8)[0], *model.predict_quantile(row, 0.3)]
        np.testing.assert_allclose(np.interp(ends, grid, cumulative), [0.1, 0.9, 0.3], atol=1e-5)
        drawn = model.sample(row, 20_000, random_state=0)[0]
        assert stats.kstest(np.interp(drawn, grid, cumulative), "uniform").pvalue > 0.001


def test_leverage_is_that_of_least_squares_where_an_expert_has_its_own_slope():
    random = np.random.default_rng(0)
    x, far = random.uniform(-1, 1, 2000), np.array([[3.0], [30.0], [-100.0]])
    y = np.abs(x) + 0.01 * random.normal(size=2000)
    model = HMERegressor((2,), expert_ridge=1e3, n_init=1).fit(x[:, None], y, start=1 * (x > 0))
    for leverages, own in zip(model.expert_leverages(far).T, (x[x <= 0], x[x > 0]), strict=True):
        expected = 1 / len(own) + (far[:, 0] - own.mean()) ** 2 / (len(own) * own.var())
        np.testing.assert_allclose(leverages, expected, rtol=0.03)


def test_the_planted_experts_are_recovered():
    X, y, _, coef = planted(8000, 3, seed=5, noise=0.2)
    model = HMERegressor().fit(X, y)
    distances = np.abs(model.expert_table().to_numpy()[:, None] - coef).max(axis=2)
    assert distances.min(axis=0).max() < 0.05
    np.testing.assert_allclose(model.expert_std_, 0.2, rtol=0.1)


def test_tables_name_levels_and_gaps_and_keep_their_units():
    random = np.random.default_rng(0)
    X = pd.DataFrame({"x": 100 * random.random(400), "g": random.choice(["a", "b"], 400)})
    X.loc[::5, "x"] = np.nan
    y = 0.02 * X.x.fillna(X.x.mean()) + 3 * X.x.isna() - 2 * (X.g == "b") + 1
    table = HMERegressor(()).fit(X, y).expert_table()
    expected = {"(constant)": 1, "x": 0.02, "x is missing": 3, "g = b": -2}
    assert table.loc["1"].to_dict() == pytest.approx(expected, abs=1e-3)
