"""CART against exhaustive searches, refitting, scikit-learn's trees and the MARS forward pass."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import entropy
from sklearn.model_selection import KFold
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from hingebox import CARTClassifier, CARTRegressor
from hingebox_reference.cart.model import best_first, find_leaves, subtree
from hingebox_reference.cart.step_mars import forward_steps, step_basis
from samples import base

STUMP = {"max_depth": 1, "ccp_alpha": 0.0, "min_samples_split": 2, "min_samples_leaf": 1}


def partition(leaves):
    return pd.factorize(np.asarray(leaves))[0].tolist()


def total_entropy(counts):
    return counts.sum(axis=-1) * entropy(counts + 1e-300, axis=-1)


def best_subset_gain(levels, classes):
    counts = pd.crosstab(levels, classes).to_numpy()
    parts = (np.arange(2 ** (len(counts) - 1))[:, None] >> np.arange(len(counts)) & 1) @ counts
    whole = counts.sum(axis=0)
    return np.max(total_entropy(whole) - total_entropy(parts) - total_entropy(whole - parts))


def level_sample(seed, n_levels, n_classes):
    random = np.random.default_rng(seed)
    levels = random.integers(n_levels, size=400)
    chances = random.dirichlet(np.ones(n_classes), n_levels).cumsum(axis=1)
    classes = (random.random((400, 1)) > chances[levels]).sum(axis=1)
    model = CARTClassifier(categorical_features=[0], **STUMP).fit(levels[:, None], classes)
    return model.splits()["gain"][0], best_subset_gain(levels, classes)


@pytest.mark.parametrize("seed", range(3))
def test_the_regression_tree_and_its_path_are_scikit_learns(seed, backend):
    X, y = base(300, seed)
    ours = CARTRegressor(ccp_alpha=0.0, max_surrogates=0).fit(X, y)
    peer = DecisionTreeRegressor(min_samples_split=20, min_samples_leaf=7).fit(X, y)
    assert_allclose(ours.predict(X), peer.predict(X))
    assert_allclose(ours.feature_importances_, peer.feature_importances_)
    path = peer.cost_complexity_pruning_path(X, y)
    assert_allclose(ours.pruning_path()["alpha"], path.ccp_alphas)
    assert_allclose(ours.pruning_path()["error"], path.impurities)


@pytest.mark.parametrize(("criterion", "n_classes"), [*product(["gini", "entropy"], [2, 4])])
def test_the_classification_tree_is_scikit_learns(criterion, n_classes, backend):
    X, y = base(1500)
    classes = pd.qcut(y + 0.3 * np.sin(999 * y), n_classes, labels=False)
    settings = {"criterion": criterion, "max_depth": 4, "min_samples_leaf": 30}
    ours = CARTClassifier(ccp_alpha=0.0, **settings).fit(X, classes)
    peer = DecisionTreeClassifier(**settings).fit(X, classes)
    assert_allclose(ours.predict_proba(X), peer.predict_proba(X))


def test_learned_sides_are_scikit_learns(backend):
    X, y = base(400)
    X[np.random.default_rng(1).random(X.shape) < 0.2 + 0.3 * (y > 0.7)[:, None]] = np.nan
    ours = CARTRegressor(missing="learn", ccp_alpha=0.0, max_depth=4).fit(X, y)
    peer = DecisionTreeRegressor(min_samples_split=20, min_samples_leaf=7, max_depth=4).fit(X, y)
    assert_allclose(ours.predict(X), peer.predict(X))


@pytest.mark.parametrize(("n_levels", "n_classes"), [(14, 2), (7, 3), (12, 5)])
def test_the_subset_is_the_best_of_all(n_levels, n_classes, backend):
    for seed in range(4):
        assert_allclose(*level_sample(seed, n_levels, n_classes))


def test_the_subset_of_means_is_the_best_of_all(backend):
    random = np.random.default_rng(0)
    levels, y = random.integers(8, size=90), random.normal(size=90)
    sides = (np.array(bits)[levels] for bits in product([0, 1], repeat=8))
    least = min(np.mean((y - pd.Series(y).groupby(side).transform("mean")) ** 2) for side in sides)
    model = CARTRegressor(categorical_features=[0], **STUMP).fit(levels[:, None], y)
    assert_allclose(np.mean((y - model.predict(levels[:, None])) ** 2), least)


def test_the_search_of_many_levels_is_near_the_best():
    found, best = np.transpose([level_sample(seed, 14, 3 + seed % 4) for seed in range(30)])
    assert np.all(found <= best + 1e-9)
    assert np.mean(found / best) > 0.99
    assert np.min(found / best) > 0.9


def all_subtrees(tree, node=0):
    """Return the leaves and the risk of every way to prune."""
    own = {(1, tree.risks[node])}
    if not tree.right[node]:
        return own
    below = product(all_subtrees(tree, node + 1), all_subtrees(tree, tree.right[node]))
    return own | {(a[0] + b[0], a[1] + b[1]) for a, b in below}


@pytest.mark.parametrize("seed", range(4))
def test_each_alpha_gives_the_smallest_subtree_of_least_cost(seed, backend):
    X, y = base(128, seed)
    labels = np.sin(40 * y) > 0
    model = CARTClassifier(min_samples_split=6, min_samples_leaf=2, ccp_alpha=0.0).fit(X, labels)
    options = all_subtrees(model.record_.tree)
    for price in (0.25, 0.5, 1.0, 1.5, 2.0, 3.0):
        cost, n_leaves = min((risk + price * size, size) for size, risk in options)
        model.set_params(ccp_alpha=price / 128).fit(X, labels)
        assert model.get_n_leaves() == n_leaves
        assert np.sum(model.predict(X) != labels) + price * n_leaves == cost


def test_cross_validation_equals_refitting_and_reads_the_loss_the_right_way_round(backend):
    X, y = base(90)
    X[::7, 0] = np.nan
    labels, loss = (y + 0.2 * np.sin(999 * y) > 0.6).astype(int), np.array([[0, 1], [5, 0]])
    path = CARTClassifier(loss=loss, cv=KFold(3)).fit(X, labels).pruning_path()
    alphas = path["alpha"].to_numpy()
    for at, alpha in enumerate([*np.sqrt(alphas[:-1] * alphas[1:]), np.inf]):
        model, losses = CARTClassifier(loss=loss, ccp_alpha=alpha), []
        for train, test in KFold(3).split(X):
            predicted = model.fit(X[train], labels[train]).predict(X[test])
            losses += loss[labels[test], predicted].tolist()
        assert_allclose(path["cv_error"][at], np.mean(losses))
        assert_allclose(path["cv_standard_error"][at], np.std(losses) / np.sqrt(90))


@pytest.mark.parametrize("seed", range(2))
def test_mars_with_steps_grows_the_best_first_tree(seed):
    X, y = base(50, seed)
    weights = np.random.default_rng(seed).integers(1, 3, size=50).astype(float)
    settings = {"min_samples_split": 2, "min_samples_leaf": 3}
    tree = CARTRegressor(ccp_alpha=0.0, **settings).fit(X, y, weights).record_.tree
    repeated = np.arange(50).repeat(weights.astype(int))
    models = forward_steps(X, y, weights, max_terms=8, min_support=3)
    assert len(models) == 8
    for size, model in enumerate(models[1:], 2):
        basis = step_basis(model.terms, X)
        assert_array_equal(basis.sum(axis=1), 1)
        ours = subtree(tree, best_first(tree, size))
        peer = DecisionTreeRegressor(max_leaf_nodes=size, **settings).fit(X[repeated], y[repeated])
        assert partition(basis.argmax(axis=1)) == partition(find_leaves(ours, X))
        assert partition(basis.argmax(axis=1)) == partition(peer.apply(X))
        assert_allclose(basis @ model.coef, peer.predict(X))
