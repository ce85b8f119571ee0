"""The C kernels against the reference on thousands of rows, and against bad arguments."""

import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning

from hingebox import GAMRegressor
from hingebox_backends import load_backend
from hingebox_backends.c.binding import lib
from hingebox_backends.c.gam import CKernels
from hingebox_conformance.compare import first_difference
from hingebox_conformance.methods.gam import SUITE, Inputs
from hingebox_conformance.runner import judge
from hingebox_conformance.tables import random_response, random_table, random_weights
from hingebox_conformance.vectors import generated_vectors
from hingebox_reference.gam.curves import Bundle, Curve, Shape
from hingebox_reference.gam.kernels import Rows
from hingebox_reference.gam.knots import read_spread
from hingebox_reference.gam.settings import GamSettings, TermRequest
from hingebox_reference.gam.splines import Spline
from hingebox_reference.records import to_data
from samples import base


@pytest.mark.parametrize("df", [4.0, None])
@pytest.mark.parametrize("family", ["gaussian", "multinomial"])
def test_a_large_case(family, df):
    random = np.random.default_rng(7)
    table = random_table(random, 5003, 6)
    y = random_response(random, table) + random.normal(size=5003)
    y = y if family == "gaussian" else 1.0 * (y > np.median(y))
    terms = (
        TermRequest("factor" if n else "spline", (j,), df) for j, n in enumerate(table.n_levels)
    )
    settings = GamSettings(tuple(terms), family)
    inputs = Inputs(table, y, random_weights(random, 5003), settings, table.values[:20])
    expected, found = (SUITE.run(inputs, load_backend(name)) for name in ("reference", "c"))
    tolerances = SUITE.tolerances(inputs, expected)
    assert first_difference(to_data(expected), to_data(found), tolerances) is None


DELICATE_SEEDS = {
    "a line left out": 2892,
    "a df that swings": 3035,
    "a df that keeps relapsing": 2480,
    "more df than rows": 4608,
    "copied columns with gaps": 109623,
    "a valley between a spline and a cycle": 2800,
    "a far outlier": 58,
    "a surface on one row": 703315,
}


@pytest.mark.parametrize("name", DELICATE_SEEDS)
def test_rounding_does_not_steer_the_fit(name):
    (vector,) = generated_vectors(SUITE, 1, DELICATE_SEEDS[name])
    verdict = judge(SUITE, vector, load_backend("c"))
    assert verdict.failure is None and verdict.gap.share < 0.01


@pytest.mark.parametrize("size", [1, 2, 7, 8, 9, 57])
def test_c_diagonalizes_graded_singular_and_repeating_matrices(size):
    random = np.random.default_rng(size)
    graded = random.normal(size=(99, size)) / np.arange(1, size + 1) ** 3
    flat = random.normal(size=(size // 2, size))
    matrices = np.array([graded.T @ graded, flat.T @ flat, np.eye(size), np.zeros((size, size))])
    values, vectors = CKernels(1).diagonalize(matrices)
    np.testing.assert_allclose(vectors * values[:, None] @ vectors.mT, matrices, atol=1e-11)
    np.testing.assert_allclose(vectors.mT @ vectors - np.eye(size), 0, atol=1e-13)
    np.testing.assert_allclose(values[0], np.linalg.svdvals(graded) ** 2, rtol=1e-9)
    assert (np.diff(values) <= 0).all()


def test_every_instruction_set_and_thread_count_gives_the_same_bits(instruction_set):
    X, y = base(70_001)
    model = GAMRegressor([12, 3, "auto"], family="poisson", max_iter=2)
    with pytest.warns(ConvergenceWarning):
        found = model.set_params(n_jobs=2).fit(X, abs(y)).predict(X)
        lib.hb_use_isa(lib.HB_BASELINE)
        np.testing.assert_array_equal(found, model.set_params(n_jobs=1).fit(X, abs(y)).predict(X))


def test_c_refuses_cells_levels_and_columns_that_are_out_of_range():
    kernels, cells = CKernels(1), np.array([[0, 9]], dtype=np.int32)
    with pytest.raises(ValueError, match="do not fit"):
        kernels.moments(Rows(3, cells, np.zeros((1, 2))), np.ones(2))
    for term in (0, 1, -1):
        with pytest.raises(ValueError, match="do not fit"):
            kernels.expand(Rows(3, cells, np.zeros((1, 2))), np.array([term]), np.zeros((1, 12)))
    too_many_knots = Spline(0, np.arange(4.0), False, read_spread(np.arange(4.0), None), 1.0)
    with pytest.raises(ValueError, match="do not fit"):
        kernels.bases([too_many_knots], np.ones((1, 3, 7)))
    for column, level in [(0, 2.0), (0, -1.0), (1, 0.0)]:
        levels = Curve(column, np.empty(0), np.zeros((1, 2)), np.zeros(1))
        with pytest.raises(ValueError, match="do not fit"):
            kernels.evaluate(Bundle([Shape((levels,))]), np.array([[level]]))
