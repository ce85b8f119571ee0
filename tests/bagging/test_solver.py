"""The garrote's solver, against its optimality conditions, SciPy and brute force."""

from itertools import combinations

import numpy as np
import pytest
from scipy.optimize import minimize, nnls

from hingebox_conformance.methods.bagging.cases import random_columns
from hingebox_conformance.tables import pick
from hingebox_reference.bagging.fit import solve
from hingebox_reference.bagging.settings import GarroteSettings
from hingebox_reference.bagging.solver import Garrote
from hingebox_reference.blocks import compress


def members(n_rows, n_members, seed=0, spread=0.5):
    random = np.random.default_rng(seed)
    mean = random.normal(size=n_rows)
    columns = 0.8 * mean[:, None] + spread * random.normal(size=(n_rows, n_members))
    return columns, mean + 0.3 * random.normal(size=n_rows)


def weights_of(columns, y, **settings):
    return solve(columns, y, GarroteSettings(**settings))[0]


def assert_optimal(columns, y, weights, budget):
    """The Karush-Kuhn-Tucker conditions, which suffice for a convex problem."""
    slopes, tolerance = columns.T @ (y - columns @ weights), 1e-9 * (y @ y)
    assert weights.min() >= 0
    assert weights.sum() <= budget * (1 + 1e-12)
    price = max(0.0, slopes.max()) if weights.sum() > budget * (1 - 1e-12) else 0.0
    assert slopes.max() <= price + tolerance
    np.testing.assert_allclose(slopes[weights > 0], price, rtol=0, atol=tolerance)


@pytest.mark.parametrize("budget", [1e-12, 0.2, 1.0, 3.0, 1e12, np.inf])
@pytest.mark.parametrize("shape", [(100, 100), (10, 200), (3000, 40), (1, 5), (30, 1)])
def test_the_weights_are_optimal(shape, budget):
    for spread in (0.5, 1e-4):
        columns, y = members(*shape, spread=spread)
        assert_optimal(columns, y, weights_of(columns, y, budget=budget), budget)


def test_degenerate_problems_are_optimal_and_do_not_depend_on_rounding():
    random = np.random.default_rng(0)
    for _ in range(200):
        inputs = random_columns(random, pick(random, [2, 3, 8, 30]))
        columns, y, budget = inputs.table.values, inputs.y[:, 0], pick(random, [0.5, 1.0, np.inf])
        weights = weights_of(columns, y, budget=budget)
        assert_optimal(columns, y, weights, budget)
        turn = 1e-3 * np.linalg.qr(random.normal(size=(len(y), len(y))))[0]
        turned = weights_of(turn @ columns, turn @ y, budget=budget)
        np.testing.assert_array_equal(turned > 0, weights > 0)
        np.testing.assert_allclose(turned, weights, atol=1e-8)


def test_without_a_budget_it_is_scipys_nnls():
    columns, y = members(80, 50)
    weights, expected = weights_of(columns, y, budget=np.inf), nnls(columns, y)[0]
    np.testing.assert_array_equal(weights > 0, expected > 0)
    np.testing.assert_allclose(weights, expected, atol=1e-12)


@pytest.mark.parametrize("budget", [0.5, 1.0])
def test_with_a_budget_it_matches_scipys_slsqp(budget):
    columns, y = members(60, 25)
    found = minimize(
        lambda c: np.mean((y - columns @ c) ** 2),
        np.zeros(25),
        jac=lambda c: -2 * columns.T @ (y - columns @ c) / len(y),
        bounds=[(0, None)] * 25,
        constraints={"type": "ineq", "fun": lambda c: budget - c.sum()},
        method="SLSQP",
        options={"ftol": 1e-15, "maxiter": 500},
    )
    np.testing.assert_allclose(weights_of(columns, y, budget=budget), found.x, atol=1e-6)


def test_of_identical_members_the_first_gets_all_the_weight():
    columns, y = members(40, 6)
    weights = weights_of(np.tile(columns, 3), y)
    assert not weights[6:].any()
    np.testing.assert_allclose(weights[:6], weights_of(columns, y), atol=1e-12)


def test_a_member_that_is_the_response_leaves_true_zeros():
    columns, y = members(40, 9)
    weights = weights_of(np.column_stack([columns, y, y]), y)
    assert np.flatnonzero(weights).tolist() == [9]


def test_a_cut_drops_the_lightest_and_solves_again():
    columns, y = members(60, 30)
    expected = weights_of(columns, y)
    assert np.count_nonzero(expected) > 8
    while len(kept := np.flatnonzero(expected)) > 3:
        others = np.delete(kept, expected[kept].argmin())
        expected = np.zeros(30)
        expected[others] = weights_of(columns[:, others], y)
    np.testing.assert_allclose(weights_of(columns, y, max_members=3), expected, atol=1e-12)


def test_matching_adds_the_member_that_brute_force_adds():
    columns, y = members(60, 12)
    aim, chosen = columns.mean(axis=1), []
    for most in (1, 2, 3, 4):
        trials = [trial for trial in combinations(range(12), most) if set(chosen) < set(trial)]
        chosen = min(trials, key=lambda trial: nnls(columns[:, trial], aim)[1])
        weights = weights_of(columns, y, target="ensemble", max_members=most, budget=np.inf)
        assert tuple(np.flatnonzero(weights)) == chosen
        np.testing.assert_allclose(weights[list(chosen)], nnls(columns[:, chosen], aim)[0])


def test_widening_the_budget_equals_solving_afresh():
    columns, y = members(50, 20)
    garrote = Garrote(columns, y, 0.1)
    for budget in (0.1, 0.4, 1.0, 2.0, 5.0):
        garrote.widen(budget)
        expected = weights_of(columns, y, budget=budget)
        np.testing.assert_allclose(garrote.weights, expected, atol=1e-12)


def test_a_triangle_keeps_the_sums_of_products():
    columns, y = members(50, 4)
    triangle = np.empty((0, 4))
    for rows in (slice(0, 2), slice(2, 50)):
        triangle = compress(triangle, columns[rows], y[rows] ** 2)
    np.testing.assert_allclose(triangle.T @ triangle, columns.T * y**2 @ columns)
