"""The C kernel against the reference, on more rows than the vectors hold."""

import numpy as np
import pytest

from hingebox import HMERegressor
from hingebox_backends.c.binding import lib
from hingebox_backends.c.hme import CKernels
from hingebox_conformance.methods.hme.planted import planted
from hingebox_reference.hme.kernels import NumpyKernels, Problem
from hingebox_reference.hme.penalties import Penalties, Pooled
from hingebox_reference.hme.sweep import Sample
from hingebox_reference.hme.tree import Parameters


def problem(n_rows, is_classes, size=1.0):
    random = np.random.default_rng(0)
    design = np.vstack([np.ones(n_rows), random.normal(size=(6, n_rows))])
    y = np.eye(4)[1:, random.integers(4, size=n_rows)].copy() if is_classes else design[1:4] ** 2
    gates, experts = size * random.normal(size=(5, 7)), size * random.normal(size=(6, 3, 7))
    variances = random.exponential(size=(6, 0 if is_classes else 3))
    sample = Sample(design, y, random.exponential(size=n_rows), is_classes)
    pooled = Pooled(random.normal(size=(3, 7)), variances.mean(axis=0), 7)
    penalties = Penalties(pooled, 2.0, 3.0, 8.0, 14.0)
    return Problem(sample, (3, 2), penalties), Parameters(gates, experts, variances)


def evaluated(kernels, problem, parameters):
    """For classes, also at other parameters with the same matrices."""
    points = [kernels.evaluate(problem, parameters, None, None)]
    if problem.sample.is_classes:
        halved = Parameters(*(part / 2 for part in parameters))
        points.append(kernels.evaluate(problem, halved, None, points[0].matrices))
    return np.concatenate([flat(*sums(point), *point.proposal, point.gains) for point in points])


def sums(point):
    return point.log_likelihood, point.objective, point.masses, point.moments


def flat(*parts):
    return np.concatenate([np.ravel(part) for part in parts])


@pytest.mark.parametrize("size", [1.0, 100.0])
@pytest.mark.parametrize("is_classes", [False, True])
def test_a_pass_agrees(is_classes, size):
    arguments = problem(4099, is_classes, size)
    ours, expected = evaluated(CKernels(1), *arguments), evaluated(NumpyKernels(), *arguments)
    np.testing.assert_allclose(ours, expected, rtol=1e-8, atol=1e-8)


@pytest.mark.parametrize("is_classes", [False, True])
def test_the_sums_agree_where_nearly_all_probabilities_underflow(is_classes):
    """The steps are then those of nearly singular matrices, so they need only be finite."""
    arguments = *problem(4099, is_classes, 1000.0), None, None
    ours, expected = CKernels(1).evaluate(*arguments), NumpyKernels().evaluate(*arguments)
    np.testing.assert_allclose(flat(*sums(ours)), flat(*sums(expected)), rtol=1e-8, atol=1e-8)
    assert np.isfinite(flat(*ours.proposal)).all()


@pytest.mark.parametrize("is_classes", [False, True])
def test_threads_and_instruction_sets_give_the_same_bits(is_classes, instruction_set):
    arguments = problem(30_001, is_classes)
    threaded = evaluated(CKernels(3), *arguments)
    lib.hb_use_isa(lib.HB_BASELINE)
    np.testing.assert_array_equal(threaded, evaluated(CKernels(1), *arguments))


@pytest.mark.parametrize("accelerate", [False, True])
def test_every_pass_agrees_on_thousands_of_rows(accelerate, monkeypatch):
    X, y, _, _ = planted(5000, 5, seed=0)
    histories = []
    for backend in ("c", "reference"):
        monkeypatch.setenv("HINGEBOX_BACKEND", backend)
        histories.append(HMERegressor(n_init=2, accelerate=accelerate).fit(X, y).history_)
    np.testing.assert_allclose(*histories, rtol=1e-8)


def test_arguments_that_do_not_fit_are_refused():
    for is_classes in (False, True):
        posed, parameters = problem(10, is_classes)
        for shape in [(2, 2), (6, 1), (-2, -3)]:
            with pytest.raises(ValueError):
                CKernels(1).evaluate(posed._replace(shape=shape), parameters, None, None)
        with pytest.raises(ValueError):
            CKernels(1).evaluate(posed, parameters, None, np.zeros(3))
