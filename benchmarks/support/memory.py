"""Fits of simulated tables, and their peak memory."""

import multiprocessing
import resource
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import is_classifier
from threadpoolctl import threadpool_limits

import hingebox
from benchmarks.support.simulated import simulate
from hingebox_conformance.tables import equal_classes


def fitter(
    name: str, options: dict[str, Any], n_rows: int, n_columns: int, n_classes: int = 2
) -> Callable[[], object]:
    X, y, _ = simulate("friedman", n_rows, n_columns, seed=0)
    model = getattr(hingebox, name)(**options)
    if name == "Imputer":
        X[np.random.default_rng(1).random(X.shape) < 0.1] = np.nan
    if is_classifier(model):
        y = equal_classes(y, n_classes)
    return partial(model.fit, X, y)


def _measure(name: str, options: dict[str, Any], shape: tuple[int, int], repeats: int) -> Any:
    warnings.simplefilter("ignore")
    fitter(name, options, 200, 10)()
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    fit, times = fitter(name, options, *shape), []
    with threadpool_limits(1):
        for _ in range(repeats):
            start = time.perf_counter()
            fit()
            times.append(time.perf_counter() - start)
    return min(times), (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 2**20


def time_and_memory(
    name: str, options: dict[str, Any], shape: tuple[int, int], repeats: int = 1
) -> tuple[float, float]:
    """Return the best time, and the peak GiB with the table, from a process of its own."""
    # A process that is started by exec would inherit our own peak; the server's fork does not.
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
        measured: tuple[float, float] = pool.submit(
            _measure, name, options, shape, repeats
        ).result()
    return measured
