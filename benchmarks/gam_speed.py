"""Additive models beside R's gam (df=4) and mgcv's bam ("auto"), on the same rows."""

from functools import partial

import numpy as np
from scipy.special import expit, ndtr

from benchmarks.support.additive import MAKE_FORMULA
from benchmarks.support.measure import duration, print_table, seconds
from benchmarks.support.r import as_frame, run_r
from benchmarks.support.simulated import waves
from hingebox import GAMClassifier, GAMRegressor
from hingebox_reference.arrays import Floats

SHAPES = [(100_000, 0.0), (100_000, 0.8), (10_000, 0.0), (1_000, 0.0), (100, 0.0)]

PEER = """
suppressMessages(library({package}))
formula <- {formula}
emit("fit", seconds(function() model <<- {call}, 0.3))
emit("predict", seconds(function() means <<- predict(model, test, type = "response"), 0.01))
emit("means", means)
"""


def sample(n_rows: int, correlation: float, is_binary: bool, seed: int) -> tuple[Floats, ...]:
    """Return ten uniform inputs, of which five matter; a response; and its true mean."""
    random = np.random.default_rng(seed)
    shared, own = random.normal(size=(n_rows, 1)), random.normal(size=(n_rows, 10))
    X = ndtr(correlation**0.5 * shared + (1 - correlation) ** 0.5 * own)
    mean = expit(waves(X) / 4 - 0.5) if is_binary else waves(X) / 3
    y = (random.random(n_rows) < mean) * 1.0 if is_binary else mean + random.normal(size=n_rows)
    return X, np.asarray(y, dtype=np.float64), mean


def compare(n_rows: int, correlation: float, is_binary: bool, is_auto: bool) -> list[object]:
    X, y, _ = sample(n_rows, correlation, is_binary, seed=1)
    new, _, truth = sample(10_000, correlation, is_binary, seed=2)
    family = "binomial" if is_binary else "gaussian"
    code = PEER.format(
        package="mgcv" if is_auto else "gam",
        formula="with_k(train)" if is_auto else "with_df(train, 4)",
        call=f"bam(formula, {family}, train, discrete = TRUE)"
        if is_auto
        else f"gam(formula, {family}, train)",
    )
    peer = run_r(MAKE_FORMULA + code, train=as_frame(X, y=y), test=as_frame(new))
    model = (GAMClassifier if is_binary else GAMRegressor)("auto" if is_auto else 4)
    ours, theirs = seconds(partial(model.fit, X, y), 0.3), peer["fit"][0]
    predict = model.predict_proba if is_binary else model.predict
    means = predict(new).reshape(len(new), -1)[:, -1]
    errors = (np.sqrt(np.mean((truth - found) ** 2)) for found in (means, peer["means"]))
    return [
        f"{n_rows:,}",
        correlation,
        "logistic" if is_binary else "Gaussian",
        duration(ours),
        duration(theirs),
        f"{theirs / ours:.1f}",
        "{:.4f} / {:.4f}".format(*errors),
        f"{peer['predict'][0] / seconds(partial(predict, new), 0.05):.0f}",
    ]


def main() -> None:
    for is_auto, peer in [(False, "gam"), (True, "bam")]:
        header = [
            "rows",
            "correlation",
            "family",
            "hingebox",
            peer,
            "ratio",
            "RMSE",
            "predict ratio",
        ]
        rows = (
            compare(*shape, is_binary, is_auto) for shape in SHAPES for is_binary in (False, True)
        )
        print_table(header, rows)
    X, y, _ = sample(1_000, 0.0, False, seed=1)
    print("One row:", duration(seconds(partial(GAMRegressor().fit(X, y).predict, X[:1]), 0.2)))
