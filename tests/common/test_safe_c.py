"""The C kernels when memory runs out, in threads, after a fork, and at Ctrl-C."""

import gc
import multiprocessing
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.base import clone, is_classifier

import hingebox
from hingebox import CARTRegressor
from hingebox_backends import load_backend, recycling_memory
from hingebox_backends.c.binding import lib
from hingebox_conformance.suite import load_suite, method_names
from hingebox_conformance.vectors import committed_vectors
from hingebox_reference.records import from_data, to_data
from listed import ESTIMATORS
from samples import base, mixed

MOST_FAILURES_TRIED = 60


@pytest.mark.parametrize("method", method_names())
def test_a_failed_allocation_is_a_memory_error_and_leaks_nothing(method):
    suite, backend, n_failed = load_suite(method), load_backend("c"), 0
    vectors = committed_vectors(method)
    gc.collect()
    live = lib.hb_live_allocations()
    for vector in vectors[:: len(vectors) // 8 + 1]:
        inputs, count = from_data(suite.inputs_type, vector.inputs), 0
        while True:
            lib.hb_fail_allocation_after(count)
            try:
                suite.run(inputs, backend)
                break
            except MemoryError:
                n_failed += 1
                count += 1 + count // MOST_FAILURES_TRIED * count // 8
            finally:
                is_pending = lib.hb_fail_allocation_after(-1) >= 0
        assert is_pending, f"{vector.name}: allocation {count} failed unnoticed"
    gc.collect()
    assert n_failed > 0
    assert lib.hb_live_allocations() == live


def test_recycled_memory_gives_the_same_bits_and_is_freed_at_the_end():
    X, y = base(30_000)
    model = CARTRegressor(cv=3, n_jobs=2)
    gc.collect()
    live, expected = lib.hb_live_allocations(), to_data(model.fit(X, y).record_)
    assert lib.hb_live_allocations() == live
    with recycling_memory():
        model.fit(X[::-1], y)
        assert lib.hb_live_allocations() > live
        assert to_data(model.fit(X, y).record_) == expected
    assert lib.hb_live_allocations() == live


def record_of(estimator, n_rows):
    X, y = mixed(n_rows)
    model = clone(estimator).set_params(n_jobs=2)
    return to_data(model.fit(X, y > y.median() if is_classifier(model) else y).record_)


FIRST_OF_EACH = list({type(e).__module__: e for e in reversed(ESTIMATORS)}.values())


@pytest.mark.parametrize("estimator", FIRST_OF_EACH, ids=repr)
def test_fits_in_concurrent_threads_agree(estimator):
    with ThreadPoolExecutor(3) as pool:
        records = list(pool.map(record_of, [estimator] * 3, [1000] * 3))
    assert records == [record_of(estimator, 1000)] * 3


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("estimator", FIRST_OF_EACH, ids=repr)
def test_a_forked_child_can_fit_with_threads(estimator):
    expected = record_of(estimator, 5000)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(record_of, (estimator, 5000)).get(timeout=120) == expected


class Interrupted(KeyboardInterrupt):
    pass


def interrupt(*_):
    raise Interrupted


LONG_FITS = {
    "MARSRegressor": {"max_terms": 2000, "max_degree": 3, "thresh": 0.0},
    "BaggedMARSRegressor": {"n_estimators": 1000},
    "PRIMRegressor": {"peel_alpha": 0.001, "cv": 200},
    "CARTRegressor": {"cv": 200},
    "HMERegressor": {"branching": (4, 4), "n_init": 200, "tol": 0.0},
    "GAMClassifier": {},
    "Imputer": {"strategy": "mars", "max_rows": 100_000},
}


@pytest.mark.parametrize("n_jobs", [1, 2])
@pytest.mark.parametrize("name", LONG_FITS)
def test_ctrl_c_stops_a_long_fit(name, n_jobs):
    random = np.random.default_rng(0)
    X = random.random((100_000, 20))
    y = np.sin(9 * X).sum(axis=1) + random.normal(size=len(X))
    model = getattr(hingebox, name)(n_jobs=n_jobs, **LONG_FITS[name])
    y = np.digitize(y, np.arange(-8, 14)) if is_classifier(model) else y
    X[::2, 0] = X[::3, 1] = np.nan
    sent, main = [], threading.main_thread().ident

    def press():
        sent.append(time.process_time())
        signal.pthread_kill(main, signal.SIGINT)

    timer, previous = threading.Timer(0.3, press), signal.signal(signal.SIGINT, interrupt)
    try:
        with pytest.raises(Interrupted):
            timer.start()
            model.fit(X, y)
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, previous)
    # Processor time, since other work on the machine can stretch the clock's.
    assert time.process_time() - sent[0] < n_jobs
