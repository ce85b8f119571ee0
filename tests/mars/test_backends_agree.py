import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from hingebox import MARSRegressor
from hingebox_backends import load_backend
from hingebox_backends.c.binding import lib
from hingebox_backends.c.mars import CKernels
from hingebox_conformance.methods.mars import SUITE
from hingebox_conformance.methods.mars.question import Inputs
from hingebox_conformance.runner import judge
from hingebox_conformance.suite import Case
from hingebox_conformance.tables import random_response, random_table, random_weights
from hingebox_conformance.vectors import make_vector
from hingebox_reference.arrays import Table, sort_columns
from hingebox_reference.mars.candidates import FREELY, Prices, Problem
from hingebox_reference.mars.settings import MarsSettings, Spans
from hingebox_reference.records import to_data
from samples import mixed


def assert_c_agrees(table, y, weights, chosen):
    case = Case("", (), "", Inputs(table, y, weights, chosen, table.values[:3]))
    assert judge(SUITE, make_vector(SUITE, case), load_backend("c")).failure is None


@st.composite
def tied_problems(draw):
    """Small whole numbers, with copied rows and columns that are sums of others."""
    n_rows, cell = draw(st.integers(2, 30)), st.sampled_from([0.0, 1.0, 2.0, 3.0, 5.0, np.nan])
    X = draw(arrays(float, (n_rows, draw(st.integers(1, 3))), elements=cell, fill=st.nothing()))
    X = np.column_stack([X, X @ draw(arrays(int, (X.shape[1], 2), elements=st.integers(-1, 2)))])
    y = draw(
        arrays(
            int, (n_rows, draw(st.integers(1, 2))), elements=st.integers(-3, 3), fill=st.nothing()
        )
    )
    weights = np.append(1.0, draw(arrays(int, n_rows - 1, elements=st.integers(0, 3))))
    rows = np.arange(n_rows).repeat(draw(st.integers(1, 3)))
    n_levels = (draw(st.sampled_from([0, 6])), *[0] * (X.shape[1] - 1))
    chosen = MarsSettings(
        max_degree=draw(st.integers(1, 3)),
        max_terms=draw(st.integers(2, 15)),
        penalty=draw(st.sampled_from([None, 0.0])),
        minspan=draw(st.integers(1, 3)),
        endspan=draw(st.integers(0, 3)),
        thresh=0.0,
    )
    return Table(X[rows], n_levels), y[rows].astype(float), weights[rows], chosen


@settings(max_examples=200)
@given(tied_problems())
def test_on_ties_duplicates_and_collinear_columns(problem):
    assert_c_agrees(*problem)


@pytest.mark.parametrize("seed", range(8))
def test_on_tables_large_enough_for_scans_to_leap_over_bins(seed):
    random = np.random.default_rng(seed)
    n_rows = [4095, 4096, 4097, 9000][seed % 4]
    table = random_table(random, n_rows, 4)
    y = random_response(random, table)[:, None]
    assert_c_agrees(
        table, y, random_weights(random, n_rows), MarsSettings(max_terms=13, thresh=0.0)
    )


def test_on_a_real_table(real_data):
    table = real_data("la_ozone")
    y, X = table[["O3"]].to_numpy(float), table.drop(columns="O3").to_numpy(float)
    assert_c_agrees(Table.numeric(X), y, np.ones(len(X)), MarsSettings())


def test_instruction_sets_and_threads_give_the_same_bits(instruction_set):
    X, y = mixed(20_000)
    forced = MARSRegressor(max_terms=15, n_jobs=3).fit(X, y)
    lib.hb_use_isa(lib.HB_BASELINE)
    assert to_data(forced.record_) == to_data(MARSRegressor(max_terms=15).fit(X, y).record_)


def test_c_is_never_handed_too_few_uses_or_discounts():
    X = np.random.default_rng(0).random((20, 3))
    problem = Problem(Table.numeric(X), sort_columns(X), X[:, :1], np.ones(20), 5)
    search = CKernels(1).start_search(problem)
    search.add_term(0, None)
    with pytest.raises(ValueError, match="uses"):
        search.open_parent(0, bytearray([FREELY] * 2), Spans(1, 1))
    search.open_parent(0, bytearray([FREELY] * 3), Spans(1, 1))
    with pytest.raises(ValueError, match="discounts"):
        search.best_candidate(Prices([1.0] * 2, 0.0, 1e-10))
