"""Classes, links and intervals, against scikit-learn and simulations."""

import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import GammaRegressor, LogisticRegression, PoissonRegressor

from hingebox import InputError, MARSClassifier, MARSRegressor
from samples import base


def noisy_classes(n_classes):
    X, y = base(600)
    y = y + 0.15 * np.random.default_rng(1).normal(size=600)
    return X, np.digitize(y, np.quantile(y, np.linspace(0, 1, n_classes + 1)[1:-1] ** 2))


@pytest.mark.parametrize("n_classes", [2, 3])
def test_probabilities_are_a_logistic_fit_on_the_basis(n_classes):
    X, classes = noisy_classes(n_classes)
    model = MARSClassifier(ridge=1e-8).fit(X, classes)
    basis = model.transform(X)[:, 1:]
    peer = LogisticRegression(alpha=1e-12, solver="newton-cg", tol=1e-10).fit(basis, classes)
    np.testing.assert_allclose(model.predict_proba(X), peer.predict_proba(basis), atol=1e-6)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_indicators_are_a_regression_on_zeros_and_ones(n_classes):
    X, classes = noisy_classes(n_classes)
    model = MARSClassifier(decision="indicators").fit(X, classes)
    targets = classes if n_classes == 2 else np.eye(3)[classes]
    fitted = MARSRegressor().fit(X, targets).predict(X)
    expected = fitted > 0.5 if n_classes == 2 else fitted.argmax(axis=1)
    np.testing.assert_array_equal(model.predict(X), expected)


def test_optimal_scoring_is_discriminant_analysis_on_the_basis():
    X, classes = noisy_classes(4)
    model = MARSClassifier(decision="optimal_scoring").fit(X, classes)
    basis, coordinates = model.transform(X)[:, 1:], model.discriminant_coordinates(X)
    peer = LinearDiscriminantAnalysis(solver="eigen").fit(basis, classes)
    np.testing.assert_allclose(model.predict_proba(X), peer.predict_proba(basis), atol=1e-8)
    within = (
        coordinates - np.array([coordinates[classes == k].mean(axis=0) for k in range(4)])[classes]
    )
    np.testing.assert_allclose(within.T @ within / 600, np.eye(3), atol=1e-8)
    assert abs(np.corrcoef(coordinates[:, 0], peer.transform(basis)[:, 0])[0, 1]) == pytest.approx(
        1
    )


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("decision", ["logistic", "optimal_scoring"])
def test_separated_classes_stay_finite(decision):
    x = np.repeat(np.arange(3.0), 20)[:, None]
    model = MARSClassifier(decision=decision, categorical_features=[0]).fit(x, x[:, 0])
    assert np.isfinite(model.coef_).all()
    assert model.predict_proba(x).max(axis=1).min() > 0.95


@pytest.mark.parametrize(
    ("family", "peer"), [("poisson", PoissonRegressor), ("gamma", GammaRegressor)]
)
def test_a_link_gives_a_glm_on_the_basis(family, peer):
    X, y = base(600)
    random, mean = np.random.default_rng(1), np.exp(2 * y)
    y = random.poisson(mean) if family == "poisson" else random.gamma(5, mean / 5)
    model = MARSRegressor(family=family).fit(X, y)
    expected = peer(alpha=0, solver="newton-cholesky", tol=1e-12).fit(model.transform(X)[:, 1:], y)
    np.testing.assert_allclose(model.coef_, [expected.intercept_, *expected.coef_], atol=1e-5)
    assert model.predict_interval(X).min() >= 0
    with pytest.raises(InputError, match=f"{family} family needs"):
        model.fit(X, y - 2)


@pytest.mark.parametrize("n_rows", [1000, 10_000])
@pytest.mark.parametrize("noisy_column", [0, 3])
def test_intervals_cover_in_the_quiet_and_the_noisy_half(n_rows, noisy_column):
    covered = []
    for seed in range(4):
        random = np.random.default_rng(seed)
        X = random.random((n_rows + 5000, 4))
        noise = (0.1 + X[:, noisy_column]) * random.normal(size=len(X))
        y = 3 * np.sin(5 * X[:, 0]) + 4 * X[:, 1] * X[:, 2] + noise
        low, high = MARSRegressor().fit(X[5000:], y[5000:]).predict_interval(X[:5000], 0.9).T
        inside, noisy = (low <= y[:5000]) & (y[:5000] <= high), X[:5000, noisy_column] > 0.5
        covered.append([inside[~noisy].mean(), inside[noisy].mean()])
    assert np.mean(covered, axis=0) == pytest.approx([0.9, 0.9], abs=0.03)


def test_intervals_nest_and_have_a_shape_for_several_responses():
    X, y = base()
    model = MARSRegressor().fit(X, np.column_stack([y, -y]))
    widths = [np.diff(model.predict_interval(X, level)) for level in (0.5, 0.9, 0.9999)]
    assert model.predict_interval(X).shape == (200, 2, 2)
    assert (np.diff(widths, axis=0) > 0).all()


def test_spam_reaches_the_books_error(real_data):
    spam = real_data("spam")
    test, y = spam.pop("test") == 1, spam.pop("type")
    X = np.log(spam + 0.1)
    assert 1 - MARSClassifier().fit(X[~test], y[~test]).score(X[test], y[test]) <= 0.061
