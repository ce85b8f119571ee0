"""The C kernels against the reference on thousands of rows, and against bad arguments."""

import numpy as np
import pytest

from hingebox import GAMRegressor
from hingebox_backends import load_backend
from hingebox_backends.c.binding import lib
from hingebox_backends.c.gam import CKernels
from hingebox_conformance.compare import first_difference
from hingebox_conformance.methods.gam import SUITE, Inputs
from hingebox_conformance.runner import failures
from hingebox_conformance.tables import random_response, random_table, random_weights
from hingebox_conformance.vectors import generated_vectors
from hingebox_reference.gam.curves import Bundle, Curve, Shape
from hingebox_reference.gam.kernels import Rows
from hingebox_reference.gam.settings import GamSettings, TermRequest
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


@pytest.mark.parametrize("seed", [2892, 3035], ids=["a line left out", "a df that swings"])
def test_rounding_does_not_steer_the_fit(seed):
    assert not failures(SUITE, generated_vectors(SUITE, 1, seed), load_backend("c"))


def test_every_instruction_set_and_thread_count_gives_the_same_bits(instruction_set):
    X, y = base(70_001)
    found = GAMRegressor(n_jobs=2).fit(X, y).predict(X)
    lib.hb_use_isa(lib.HB_BASELINE)
    np.testing.assert_array_equal(found, GAMRegressor().fit(X, y).predict(X))


def test_c_refuses_cells_levels_and_columns_that_are_out_of_range():
    kernels, cells = CKernels(), np.array([[0, 9]], dtype=np.int32)
    with pytest.raises(ValueError, match="do not fit"):
        kernels.moments(Rows(3, cells, np.zeros((1, 2))), np.ones(2))
    for column, level in [(0, 2.0), (0, -1.0), (1, 0.0)]:
        levels = Curve(column, np.empty(0), np.zeros((1, 2)), np.zeros(1))
        with pytest.raises(ValueError, match="do not fit"):
            kernels.evaluate(Bundle([Shape((levels,))]), np.array([[level]]))
