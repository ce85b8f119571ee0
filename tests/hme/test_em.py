"""How EM behaves: it never falls, acceleration changes only its speed, and the starts succeed."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.exceptions import ConvergenceWarning

from hingebox import HMEClassifier, HMERegressor
from hingebox_backends import load_backend
from hingebox_conformance.methods.hme import generate
from hingebox_conformance.methods.hme.planted import planted
from hingebox_reference.hme.fit import HmeJob, fit_hme
from hingebox_reference.hme.kernels import NumpyKernels
from hingebox_reference.hme.model import predict


@settings(max_examples=80)
@given(st.integers(0, 2**32), st.booleans(), st.sampled_from([0.0, 0.01, 1.0]))
def test_the_objective_never_falls_and_all_is_finite(seed, accelerate, penalty):
    case, random = generate(np.random.default_rng(seed)), np.random.default_rng(seed)
    ridges = dict.fromkeys(["expert_ridge", "gate_ridge", "variance_penalty"], penalty)
    chosen = replace(case.settings, accelerate=accelerate, max_iter=40, tol=0.0, **ridges)
    kernels = load_backend("c").kernels("hme", NumpyKernels)
    job = HmeJob(chosen, kernels, 1, random.standard_normal, case.responsibilities, case.folds)
    model, trace = fit_hme(job, case.table, case.y, case.weights, case.n_classes)
    assert (np.diff(trace.objectives) > 0).all()
    assert np.isfinite(trace.log_likelihoods).all()
    assert np.isfinite(predict(model, case.table.values)).all()


@pytest.mark.parametrize("seed", range(3))
def test_acceleration_reaches_the_same_likelihood_in_fewer_passes(seed):
    X, y, experts, _ = planted(1000, 2, seed, noise=1.5)
    fast, plain = (
        HMERegressor(accelerate=flag, tol=1e-10, max_iter=5000).fit(X, y, start=experts)
        for flag in (True, False)
    )
    assert fast.history_[-1] == pytest.approx(plain.history_[-1], abs=1e-4)
    assert fast.log_likelihood_ == pytest.approx(plain.log_likelihood_, abs=0.01)
    assert fast.n_iter_ < plain.n_iter_ / 2


def test_kept_matrices_lead_to_plain_ems_optimum():
    X, y, experts, _ = planted(600, 2, seed=1)
    classes, start = np.digitize(y, [-1, 1]), experts // 2
    fast, plain = (
        HMEClassifier((2,), accelerate=flag, tol=1e-10, max_iter=5000).fit(X, classes, start=start)
        for flag in (True, False)
    )
    assert fast.history_[-1] == pytest.approx(plain.history_[-1], abs=1e-4)


def test_the_defaults_reach_the_best_optimum_in_19_seeds_of_20():
    X, y, experts, _ = planted(600, 3, seed=7)
    found = [HMERegressor(random_state=seed).fit(X, y).history_[-1] for seed in range(20)]
    best = max(*found, HMERegressor().fit(X, y, start=experts).history_[-1])
    assert sum(objective > best - 0.1 for objective in found) >= 19


def test_a_fit_that_has_not_converged_says_so():
    X, y, _, _ = planted(300, 2, seed=0)
    with pytest.warns(ConvergenceWarning, match="max_iter"):
        model = HMERegressor(max_iter=2).fit(X, y)
    assert (model.n_iter_, model.converged_) == (2, False)
    assert "still rising" in model.summary()


@pytest.mark.parametrize("kind", [HMERegressor, HMEClassifier])
def test_row_order_units_and_copies_do_not_matter(kind):
    X, y, _, _ = planted(300, 2, seed=2)
    y = y > np.median(y) if kind is HMEClassifier else y
    order = np.random.default_rng(0).permutation(len(y))
    expected = kind(n_init=6).fit(X, y).gate_probabilities(X)
    for other in (X, X * 1e-8, X + 1e6, np.column_stack([X, 2 * X[:, 0]])):
        model = kind(n_init=6).fit(other[order], y[order])
        np.testing.assert_allclose(model.gate_probabilities(other), expected, atol=1e-6)


def test_a_race_on_a_sample_finds_the_optimum_in_any_row_order():
    X, y, experts, _ = planted(41_000, 2, seed=7)
    forward, backward = (HMERegressor(n_init=6).fit(X[::by], y[::by]) for by in (1, -1))
    np.testing.assert_allclose(forward.history_, backward.history_, rtol=1e-9)
    assert forward.history_[-1] > HMERegressor().fit(X, y, start=experts).history_[-1] - 0.5


def test_counts_equal_repeated_rows():
    X, y, _, _ = planted(200, 2, seed=4)
    counts = np.random.default_rng(0).integers(4, size=200)
    weighted = HMERegressor().fit(X, y, sample_weight=counts)
    repeated = HMERegressor().fit(X.repeat(counts, axis=0), y.repeat(counts))
    np.testing.assert_allclose(weighted.history_, repeated.history_, rtol=1e-9)
    np.testing.assert_allclose(weighted.predict(X), repeated.predict(X), atol=1e-8)
