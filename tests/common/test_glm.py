import numpy as np
import pytest
from sklearn.linear_model import GammaRegressor, LogisticRegression, PoissonRegressor

from hingebox_reference.glm.families import FAMILIES, softmax
from hingebox_reference.glm.fit import fit_glm

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(400, 3))
DESIGN = np.column_stack([np.ones(400), X])
WEIGHTS = RANDOM.integers(4, size=400).astype(float)
MEAN = np.exp(0.5 + X @ [0.4, -0.3, 0.0])


@pytest.mark.parametrize(
    ("family", "y", "peer"),
    [
        ("poisson", RANDOM.poisson(MEAN), PoissonRegressor),
        ("gamma", RANDOM.gamma(2.0, MEAN / 2), GammaRegressor),
    ],
)
def test_log_link_fits_match_scikit_learn(family, y, peer):
    fit = fit_glm(DESIGN, y[:, None].astype(float), WEIGHTS, family, 0.0)
    expected = peer(alpha=0, solver="newton-cholesky", tol=1e-12).fit(X, y, WEIGHTS)
    assert fit.converged
    np.testing.assert_allclose(fit.coef[:, 0], [expected.intercept_, *expected.coef_], atol=1e-7)


@pytest.mark.parametrize("n_classes", [2, 4, 9])
def test_the_multinomial_fit_matches_scikit_learn(n_classes):
    scores = X @ np.random.default_rng(2).normal(size=(3, n_classes)) / 2
    classes = (scores + np.random.default_rng(1).gumbel(size=scores.shape)).argmax(axis=1)
    fit = fit_glm(DESIGN, np.eye(n_classes)[classes][:, 1:], WEIGHTS, "multinomial", 0.0)
    expected = LogisticRegression(alpha=1e-12, tol=1e-10).fit(X, classes, WEIGHTS).predict_proba(X)
    ours = FAMILIES["multinomial"].mean(DESIGN @ fit.coef)
    np.testing.assert_allclose(ours, expected[:, 1:], atol=1e-6)


def test_the_ridge_treats_all_classes_alike_and_keeps_separated_ones_finite():
    indicators = np.eye(3)[np.digitize(X[:, 0], [-0.5, 0.5])]

    def probabilities(order):
        fit = fit_glm(DESIGN, indicators[:, order[1:]], WEIGHTS, "multinomial", 0.05)
        assert fit.converged
        return softmax(np.column_stack([np.zeros(400), DESIGN @ fit.coef]))[:, np.argsort(order)]

    np.testing.assert_allclose(probabilities([0, 1, 2]), probabilities([2, 0, 1]), atol=1e-7)
