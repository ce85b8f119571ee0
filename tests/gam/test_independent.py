"""Additive models against R's gam, SciPy's smoothing spline, closed forms and simulation."""

import numpy as np
import pandas as pd
import pytest
from scipy.interpolate import make_smoothing_spline
from scipy.optimize import brentq
from scipy.special import expit
from sklearn.linear_model import LogisticRegression, PoissonRegressor

from hingebox import GAMClassifier, GAMRegressor

# Measured with R's gam, y ~ s(x0, 4) + s(x1, 4) + s(x2, 4): the first fitted values, the deviance,
# and summary.glm's coefficients and standard errors.
R_GAM = {
    (50, "gaussian"): (
        [2.26352, -0.12956, 1.77292, 2.02482, 2.21101, 0.89997],
        13.897,
        [-2.4671, 0.035022, 0.0076676, 0.30871, 0.00642, 0.025879],
    ),
    (1000, "gaussian"): (
        [2.29757, -0.02423, 1.6182, 2.34023, 2.08213, 0.95043],
        333.825,
        [-2.035, 0.037015, 0.02539, 0.063752, 0.0013222, 0.0053291],
    ),
    (400, "binomial"): (
        [0.78991, 0.28211, 0.59394, 0.89471, 0.73322, 0.47487],
        452.642,
        [-1.8328, 0.042993, 0.10607, 0.3901, 0.0087683, 0.033765],
    ),
    (400, "poisson"): (
        [3.24616, 0.13273, 1.53446, 2.21974, 2.34768, 0.56156],
        521.464,
        [-2.4027, 0.034164, 0.011057, 0.17385, 0.0022963, 0.0085935],
    ),
    (400, "gamma"): (
        [2.646, 0.25094, 1.33936, 2.26029, 2.19257, 0.67256],
        81.788,
        [-2.1206, 0.036378, 0.017778, 0.073937, 0.0015347, 0.0061786],
    ),
}


def lattice(n_rows, family):
    """An even, a skewed and a tied input, made without a random generator."""
    a, b, c, u = (np.arange(1, n_rows + 1) * k**0.5 % 1 for k in (2, 3, 5, 7))
    X = np.column_stack([a, np.exp(4 * b), np.floor(12 * c)]).round(3)
    f = np.sin(6 * X[:, 0]) + np.log(X[:, 1]) / 2 - 1 + (X[:, 2] - 5) ** 2 / 30
    responses = {
        "gaussian": f + 2 * u,
        "binomial": (u < expit(f)) * 1.0,
        "poisson": np.floor(2 * u * np.exp(f)),
        "gamma": np.exp(f) * (0.2 + u),
    }
    return X, responses[family]


@pytest.mark.parametrize(("n_rows", "family"), R_GAM)
def test_fixed_df_gives_the_fit_of_r_gam(n_rows, family, backend):
    (X, y), (fitted, deviance, table) = lattice(n_rows, family), R_GAM[n_rows, family]
    model = (GAMClassifier(4) if family == "binomial" else GAMRegressor(4, family=family)).fit(X, y)
    means = model.predict_proba(X)[:, 1] if family == "binomial" else model.predict(X)
    np.testing.assert_allclose(means[:6], fitted, rtol=0, atol=1e-3 * y.std())
    assert model.deviance_ == pytest.approx(deviance, rel=2e-4)
    found = model.term_table()[["coefficient", "std_error"]].to_numpy()
    np.testing.assert_allclose(found.T.ravel(), table, rtol=2e-3)


def test_one_term_is_the_smoothing_spline_with_that_trace():
    random = np.random.default_rng(0)
    x, y, weights = np.sort(random.random(25)), random.normal(size=25), random.integers(1, 4, 25)

    def trace(log_penalty):
        fits = [make_smoothing_spline(x, e, weights, np.exp(log_penalty))(x) for e in np.eye(25)]
        return np.trace(fits)

    spline = make_smoothing_spline(x, y, weights, np.exp(brentq(lambda p: trace(p) - 7, -15, 0)))
    model = GAMRegressor(6, extrapolation=np.inf).fit(x[:, None], y, weights)
    grid = np.linspace(x[0], x[-1], 99)
    np.testing.assert_allclose(model.predict(grid[:, None]), spline(grid), atol=5e-4)
    assert model.predict([[x[-1] + 2]]) == pytest.approx(spline(x[-1]) + 2 * spline(x[-1], 1), 0.01)


@pytest.mark.parametrize("options", [{}, {"cyclic_features": {0: 30.0}}])
def test_df_is_the_trace_of_the_smoother_less_one(options):
    x = np.exp(np.random.default_rng(1).normal(size=(40, 1)))
    model = GAMRegressor(4.5, **options)
    assert np.trace([model.fit(x, e).predict(x) for e in np.eye(40)]) == pytest.approx(5.5, 1e-5)


def test_lines_and_factors_are_least_squares_with_its_standard_errors():
    random = np.random.default_rng(2)
    level, x = random.integers(4, size=120), random.normal(size=(120, 2))
    X = pd.DataFrame({"a": x[:, 0], "b": x.sum(axis=1), "c": pd.Categorical(level)})
    y = X["a"] + level % 2 + random.normal(size=120)
    design = np.column_stack([X["a"], X["b"], np.eye(4)[level]])
    coef, (rss,), *_ = np.linalg.lstsq(design, y)
    model = GAMRegressor(1).fit(X, y)
    np.testing.assert_allclose(model.predict(X), design @ coef, atol=1e-4)
    errors = np.sqrt(rss / 114 * np.diag(design @ np.linalg.pinv(design)))
    np.testing.assert_allclose(np.ptp(model.predict_band(X), axis=1), 2 * 1.98099 * errors, 1e-4)
    smaller = np.linalg.lstsq(np.column_stack([design[:, :2], np.ones(120)]), y)[1][0]
    test = model.record_.terms[2].statistics[0]
    assert test.test_df == pytest.approx(3, 1e-4)
    assert test.chi_square == pytest.approx((smaller - rss) / (rss / 114), 0.05)


def test_straight_terms_give_the_generalized_linear_models():
    random = np.random.default_rng(3)
    X, exposure = random.normal(size=(500, 3)), random.integers(1, 5, 500)
    classes = (X @ random.normal(size=(3, 4)) + 2 * random.gumbel(size=(500, 4))).argmax(axis=1)
    peer = LogisticRegression(alpha=1e-9, tol=1e-10, max_iter=999).fit(X, classes)
    found = GAMClassifier(1).fit(X, classes).predict_proba(X)
    np.testing.assert_allclose(found, peer.predict_proba(X), atol=5e-4)

    counts = random.poisson(exposure * np.exp(X[:, 0] / 2))
    rates = PoissonRegressor(alpha=0, tol=1e-10).fit(X, counts / exposure, exposure).predict(X)
    model = GAMRegressor(1, family="poisson").fit(X, counts, offset=np.log(exposure))
    np.testing.assert_allclose(model.predict(X), rates, rtol=1e-4)
    np.testing.assert_allclose(model.predict(X, np.log(exposure)), rates * exposure, rtol=1e-4)


@pytest.mark.parametrize("df", [4, "auto"])
def test_bands_on_new_rows_hold_the_truth_as_often_as_they_say(df):
    random, hits = np.random.default_rng(4), []
    for _ in range(100):
        X = random.random((330, 1)) + random.random((330, 2)) / 2
        terms = np.column_stack([np.sin(3 * X[:, 0]), X[:, 1] ** 2 / 2])
        y = terms.sum(axis=1) + 0.5 * random.normal(size=330)
        model = GAMRegressor(df).fit(X[:300], y[:300])
        truth = np.column_stack([terms - terms[:300].mean(axis=0), terms.sum(axis=1)])[300:]
        new = X[300:]
        bands = np.hstack(
            [model.contribution_bands(new, 0.9), model.predict_band(new, 0.9)[:, None]]
        )
        hits.append((bands[..., 0] < truth) & (truth < bands[..., 1]))
    np.testing.assert_allclose(np.mean(hits, axis=(0, 1)), 0.9, atol=0.06)


def test_the_test_of_non_linearity_keeps_its_level_and_finds_a_curve():
    random, p_values = np.random.default_rng(5), []
    for _ in range(60):
        X = random.random((200, 6))
        y = X.sum(axis=1) + np.sin(6 * X[:, 0]) + random.normal(size=200)
        p_values.append(GAMRegressor(4).fit(X, y).term_table()["p_value"])
    assert (np.array(p_values)[:, 0] < 0.05).mean() > 0.9
    assert 0.02 < (np.array(p_values)[:, 1:] < 0.05).mean() < 0.09


def test_spam_reaches_the_error_of_the_book(real_data):
    table = real_data("spam")
    y, test = table.pop("type"), table.pop("test") > 0
    X = np.log(table + 0.1)
    assert 1 - GAMClassifier(4).fit(X[~test], y[~test]).score(X[test], y[test]) <= 0.058
