"""MARSRegressor.fit beside R's earth, on the same rows and with as many forward terms."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks.support.measure import duration, print_table, seconds
from benchmarks.support.memory import time_and_memory
from benchmarks.support.r import as_frame, run_r
from benchmarks.support.simulated import messy, simulate
from hingebox import MARSRegressor

SHAPES = [(100_000, 10, 2), (10_000, 50, 2), (100_000, 10, 1), (1_000, 10, 2), (100, 10, 2)]

EARTH = """
suppressMessages(library(earth))
x <- as.matrix(train[names(train) != "y"])
emit("seconds", seconds(function() model <<- earth(x, train$y, degree = {degree})))
emit("terms", nrow(model$dirs))
emit("predictions", predict(model, as.matrix(test)))
"""


def beside_earth() -> Iterator[list[object]]:
    for n_rows, n_columns, degree in SHAPES:
        for function in ("friedman", "waves", "kinks"):
            X, y, _ = simulate(function, n_rows, n_columns, seed=1)
            test = simulate(function, 10_000, n_columns, seed=2)
            earth = run_r(
                EARTH.format(degree=degree), train=as_frame(X, y=y), test=as_frame(test.X)
            )
            model = MARSRegressor(degree, max_terms=int(earth["terms"][0]), thresh=0.0)
            ours, theirs = seconds(partial(model.fit, X, y)), earth["seconds"][0]
            errors = (
                np.mean((test.y - p) ** 2) for p in (model.predict(test.X), earth["predictions"])
            )
            yield [
                f"{n_rows:,} x {n_columns}, degree {degree}",
                function,
                f"{len(model.pruning_path())} / {earth['terms'][0]:.0f}",
                duration(ours),
                duration(theirs),
                f"{theirs / ours:.1f}",
                "{:.3f} / {:.3f}".format(*errors),
            ]


def variations() -> Iterator[list[object]]:
    """Time other tables and threads against a clean table on one thread, for each forward term."""
    X, y, _ = simulate("friedman", 100_000, 10, seed=1)
    random = np.random.default_rng(0)
    untidy = messy(X, random)
    clean = 0.0
    cases: list[tuple[str, object, object, dict[str, object]]] = [
        ("clean", X, None, {}),
        ("two threads", X, None, {"n_jobs": 2}),
        ("without intervals", X, None, {"intervals": False}),
        ("weights", X, random.exponential(size=len(y)), {}),
        ("categories and 10% gaps", untidy, None, {}),
    ]
    for name, table, weights, options in cases:
        model = MARSRegressor(max_terms=19, thresh=0.0).set_params(**options)
        elapsed = seconds(partial(model.fit, table, y, weights), budget=2.0)
        per_term = elapsed / len(model.pruning_path())
        clean = clean or per_term
        yield [name, duration(elapsed), f"{per_term / clean:.2f}"]


def main() -> None:
    header = ["Data", "Function", "Forward terms", "hingebox", "earth", "Ratio", "Test error"]
    print_table(header, beside_earth())
    print_table(["100,000 x 10, degree 2", "Fit", "Time per term, against clean"], variations())
    options = {"max_terms": 31, "thresh": 0.0}
    elapsed, peak = time_and_memory("MARSRegressor", options, (1_000_000, 10))
    print(f"1,000,000 x 10 with 31 terms: {duration(elapsed)}, and {peak:.2f} GiB at the peak.")
