"""The imputer beside closed forms, SciPy and scikit-learn."""

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.stats import multivariate_normal
from sklearn import datasets
from sklearn.impute import IterativeImputer, SimpleImputer

from hingebox import Imputer
from hingebox_backends import load_backend
from hingebox_conformance.methods.impute import SUITE
from hingebox_conformance.methods.impute.cases import _inputs, _mixed
from hingebox_conformance.runner import judge
from hingebox_conformance.suite import Case
from hingebox_conformance.vectors import make_vector
from hingebox_reference.impute import mixing
from hingebox_reference.impute.kernels import NumpyKernels
from hingebox_reference.impute.linear import gaussians


def random_mixture(n_clusters, width):
    random = np.random.default_rng(n_clusters)
    roots = random.normal(size=(n_clusters, width, 3 * width))
    parts = (
        random.random(n_clusters) + 0.1,
        random.normal(size=(n_clusters, width)),
        roots @ roots.mT,
    )
    points = random.normal(size=(12, width)) * (random.random((12, width)) < 0.8)
    points[random.random(points.shape) < np.linspace(0, 0.9, 12)[:, None]] = np.nan
    points[:, 0] = 0.5
    return parts, points, random.random(12)


@pytest.mark.parametrize(("n_clusters", "width"), [(1, 5), (3, 2), (9, 6), (17, 40)])
def test_the_kernel_gives_the_textbook_conditional_moments(backend, n_clusters, width):
    (shares, means, covariances), points, weights = random_mixture(n_clusters, width)
    expected, sums = np.zeros_like(points), np.zeros((n_clusters, width + 1, width + 1))
    for row, x in enumerate(points):
        o, m = np.flatnonzero(~np.isnan(x)), np.flatnonzero(np.isnan(x))
        clusters = list(zip(means, covariances, strict=True))
        odds = shares * [multivariate_normal(u[o], S[o][:, o]).pdf(x[o]) for u, S in clusters]
        for c, (u, S) in enumerate(clusters):
            slopes, full = S[m][:, o] @ np.linalg.inv(S[o][:, o]), np.append(x, 1.0)
            full[m] = u[m] + slopes @ (x - u)[o]
            products = np.outer(full, full)
            products[np.ix_(m, m)] += S[m][:, m] - slopes @ S[o][:, m]
            expected[row] += odds[c] / odds.sum() * full[:-1]
            sums[c] += weights[row] * odds[c] / odds.sum() * products
    kernels = load_backend().kernels("impute", NumpyKernels)
    mixture = gaussians(shares, means, covariances, kernels)
    filled, moments = kernels.moments(mixture, points, weights)
    np.testing.assert_allclose(filled, expected, atol=1e-10)
    np.testing.assert_allclose(moments, sums, atol=1e-9)
    np.testing.assert_array_equal(kernels.fill([mixture], points), filled)
    other = gaussians(*random_mixture(4, width)[0], kernels)
    average = (filled + kernels.fill([other], points)) / 2
    np.testing.assert_allclose(kernels.fill([mixture, other], points), average)


@pytest.mark.parametrize("width", [1, 7, 64, 65])
def test_an_inverse_undoes_its_matrix(width, backend):
    axes = np.linalg.qr(np.random.default_rng(width).normal(size=(3, width, width)))[0]
    spectrum = np.geomspace(1e-4, 10.0, width)
    matrices = axes * spectrum @ axes.mT
    inverses, logs = load_backend().kernels("impute", NumpyKernels).invert(matrices)
    np.testing.assert_allclose(inverses @ matrices, [np.eye(width)] * 3, atol=1e-9)
    np.testing.assert_array_equal(inverses, inverses.mT)
    np.testing.assert_allclose(logs, np.log(spectrum).sum(), rtol=1e-10)


def test_a_row_gets_the_same_bits_among_others_with_its_gaps():
    parts, points, _ = random_mixture(13, 8)
    kernels = load_backend("c").kernels("impute", NumpyKernels)
    mixture, many = gaussians(*parts, kernels), np.concatenate([points * k for k in range(1, 12)])
    alone = np.concatenate([kernels.fill([mixture], row[None]) for row in many])
    np.testing.assert_array_equal(kernels.fill([mixture], many), alone)


def test_each_instruction_set_gives_the_same_bits(instruction_set):
    from hingebox_backends.c.binding import lib

    parts, points, weights = random_mixture(13, 30)
    kernels = load_backend("c").kernels("impute", NumpyKernels)

    def results():
        mixture = gaussians(*parts, kernels)
        return kernels.moments(mixture, points, weights), kernels.survey(points, weights)

    found = results()
    lib.hb_use_isa(lib.HB_BASELINE)
    np.testing.assert_equal(found, results())


@pytest.mark.parametrize("strategy", ["linear", "mars", "cart", "auto"])
def test_the_backends_agree_on_thousands_of_rows(strategy):
    inputs = _inputs(_mixed(2000)[:, 1:], strategy, {2: 6}, 16, max_iter=1)
    vector = make_vector(SUITE, Case("large", (), "", inputs))
    assert judge(SUITE, vector, load_backend("c")).failure is None


@pytest.mark.parametrize("strategy", ["mean", "median"])
def test_plain_strategies_equal_scikit_learns(strategy):
    random = np.random.default_rng(0)
    X = np.where(random.random((41, 8)) < 0.3, np.nan, random.lognormal(size=(41, 8)))
    expected = SimpleImputer(strategy=strategy).fit_transform(X)
    np.testing.assert_allclose(Imputer(strategy).fit_transform(X), expected, rtol=1e-13)


@pytest.mark.parametrize(("cut", "shrinkage"), [(-0.5, 0.003), (1.5, 0.06)])
def test_with_gaps_in_one_column_linear_is_least_squares(cut, shrinkage):
    """The gaps depend on another column; past the second cut they are 93% of the rows.

    The ridge shrinks the fills a little, and more where few rows are observed.
    """
    X = np.random.default_rng(0).normal(size=(5000, 3))
    X[:, 2] = 0.3 * X[:, 2] + 0.5 * X[:, 0] - X[:, 1]
    is_seen, design = X[:, 0] > cut, np.column_stack([X[:, :2], np.ones(5000)])
    fitted = design @ np.linalg.lstsq(design[is_seen], X[is_seen, 2])[0]
    fitted = fitted.clip(X[is_seen, 2].min(), X[is_seen, 2].max())
    X[~is_seen, 2] = np.nan
    model = Imputer("linear", tol=1e-5).fit(X)
    np.testing.assert_allclose(model.transform(X)[~is_seen, 2], fitted[~is_seen], atol=shrinkage)


@pytest.mark.parametrize("seed", range(5))
def test_the_blend_is_the_best_on_the_simplex(seed, monkeypatch):
    monkeypatch.setattr(mixing, "FINAL_GAINS", np.ones(5))
    monkeypatch.setattr(mixing, "LEAST_WEIGHT", 0.0)
    errors = np.random.default_rng(seed).normal(size=(5, 7)) + 1.0
    products = errors @ errors.T
    best = minimize(
        lambda w: w @ products @ w,
        np.full(5, 0.2),
        bounds=[(0, 1)] * 5,
        constraints={"type": "eq", "fun": lambda w: w.sum() - 1},
        tol=1e-13,
    )
    np.testing.assert_allclose(mixing.blend_weights(products, np.inf), best.x, atol=1e-5)


@pytest.mark.filterwarnings("ignore:.IterativeImputer")
def test_the_default_beats_iterative_imputer_on_real_tables():
    ratios = []
    for load in (datasets.load_iris, datasets.load_wine, datasets.load_diabetes):
        X = load().data
        gappy = np.where(np.random.default_rng(0).random(X.shape) < 0.15, np.nan, X)
        ours, theirs = (one.fit_transform(gappy) for one in (Imputer(), IterativeImputer()))
        ratios.append(
            np.linalg.norm((ours - X) / X.std(0)) / np.linalg.norm((theirs - X) / X.std(0))
        )
    assert np.prod(ratios) ** (1 / 3) < 0.97
