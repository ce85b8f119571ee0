"""The C sweep against the reference, on more rows than the vectors hold."""

import numpy as np
import pytest

from hingebox import HMERegressor
from hingebox_backends.c.binding import lib
from hingebox_backends.c.hme import CKernels
from hingebox_conformance.methods.hme.planted import planted
from hingebox_reference.hme.kernels import NumpyKernels, Sample
from hingebox_reference.hme.tree import Parameters


def problem(n_rows, is_classes, size=1.0):
    random = np.random.default_rng(0)
    design = np.vstack([np.ones(n_rows), random.normal(size=(6, n_rows))])
    y = np.eye(4)[1:, random.integers(4, size=n_rows)].copy() if is_classes else design[1:4] ** 2
    gates, experts = size * random.normal(size=(5, 7)), size * random.normal(size=(6, 3, 7))
    variances = random.exponential(size=(6, 0 if is_classes else 3))
    sample = Sample(design, y, random.exponential(size=n_rows), is_classes)
    return sample, (3, 2), Parameters(gates, experts, variances)


def flat(sums):
    return np.concatenate([np.ravel(part) for part in (*sums[:-1], *sums.gate_curvatures)])


@pytest.mark.parametrize("size", [1.0, 1000.0])
@pytest.mark.parametrize("is_classes", [False, True])
def test_a_sweep_agrees_even_where_probabilities_underflow(is_classes, size):
    arguments = problem(4099, is_classes, size)
    ours, expected = CKernels(1).sweep(*arguments), NumpyKernels().sweep(*arguments)
    np.testing.assert_allclose(flat(ours), flat(expected), rtol=1e-8, atol=1e-8)


@pytest.mark.parametrize("is_classes", [False, True])
def test_threads_and_instruction_sets_give_the_same_bits(is_classes, instruction_set):
    arguments = problem(30_001, is_classes)
    threaded = flat(CKernels(3).sweep(*arguments))
    lib.hb_use_isa(lib.HB_BASELINE)
    np.testing.assert_array_equal(threaded, flat(CKernels(1).sweep(*arguments)))


@pytest.mark.parametrize("accelerate", [False, True])
def test_every_pass_agrees_on_thousands_of_rows(accelerate, monkeypatch):
    X, y, _, _ = planted(5000, 5, seed=0)
    histories = []
    for backend in ("c", "reference"):
        monkeypatch.setenv("HINGEBOX_BACKEND", backend)
        histories.append(HMERegressor(n_init=2, accelerate=accelerate).fit(X, y).history_)
    np.testing.assert_allclose(*histories, rtol=1e-8)


def test_arguments_that_do_not_fit_are_refused():
    sample, _, parameters = problem(10, False)
    for shape in [(2, 2), (6, 1), (-2, -3)]:
        with pytest.raises(ValueError):
            CKernels(1).sweep(sample, shape, parameters)
