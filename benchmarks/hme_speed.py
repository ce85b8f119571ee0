"""Mixtures beside R's flexmix and beside the reference."""

from collections.abc import Iterator
from functools import partial
from itertools import starmap

import numpy as np

from benchmarks.support.measure import duration, print_table, seconds
from benchmarks.support.r import as_frame, run_r
from benchmarks.support.real import CLASSIFICATION, Source, real_tables
from hingebox import HMEClassifier, HMERegressor
from hingebox_backends import load_backend
from hingebox_conformance.methods.hme.planted import planted
from hingebox_conformance.tables import equal_classes
from hingebox_reference.hme.kernels import HmeKernels, NumpyKernels, Problem
from hingebox_reference.hme.penalties import Penalties, Pooled
from hingebox_reference.hme.settings import HmeSettings
from hingebox_reference.hme.sweep import Sample
from hingebox_reference.hme.tree import Parameters

FLEXMIX = """
suppressMessages(library(flexmix))
inputs <- grep("^x", names(train), value = TRUE)
emit("seconds", seconds(function() model <<- flexmix(
  reformulate(inputs, "y"), train, cluster = train$start + 1, control = list(minprior = 0),
  concomitant = FLXPmultinom(reformulate(inputs))), 0.3))
emit("likelihood", model@logLik)
emit("passes", model@iter)
emit("predict", seconds(function() predict(model, train, aggregate = TRUE), 0.1))
"""
FLEXMIX_FOR_CLASSES = """
suppressMessages(library(flexmix))
inputs <- grep("^x", names(train), value = TRUE)
is_binary <- max(train$y) == 1
fit <- function() {
  set.seed(seed)
  model <<- suppressWarnings(flexmix(
    reformulate(inputs, if (is_binary) quote(cbind(y, 1 - y)) else "y"), train, k = 4,
    model = if (is_binary) FLXMRglm(family = "binomial") else FLXMRmultinom(),
    concomitant = FLXPmultinom(reformulate(inputs))))
}
# Some starts end in an error; their time is not counted.
for (seed in 1:10) if (is.null(try(emit("seconds", seconds(fit, 0.3)), silent = TRUE))) break
emit("passes", model@iter)
"""
CLASS_SIZES = [(100, 5, 2), (100, 10, 2), (1000, 5, 2), (1000, 5, 3), (4000, 5, 2)]
UNPENALIZED = {"expert_ridge": 0.0, "gate_ridge": 0.0, "variance_penalty": 0.0}


def beside_flexmix() -> Iterator[list[object]]:
    """Both start from the same random labels, and fit one gate over four experts."""
    for n_rows, seed in [(10_000, 1), (10_000, 2), (10_000, 3), (1_000, 1), (100, 1)]:
        X, y, _, _ = planted(n_rows, 5, seed)
        start = np.random.default_rng(seed).integers(4, size=n_rows)
        peer = run_r(FLEXMIX, train=as_frame(X, y=y, start=start))
        same, theirs = HMERegressor((4,)).set_params(**UNPENALIZED), peer["seconds"][0]
        default = HMERegressor()
        fits = [
            partial(same.fit, X, y, start=start),
            partial(HMERegressor(n_init=1).fit, X, y),
            partial(default.fit, X, y),
        ]
        times = [seconds(fit, 0.2) for fit in fits]
        predict = seconds(partial(default.predict, X), 0.1)
        yield [
            f"{n_rows:,} x 5, seed {seed}",
            f"{duration(theirs)}, {peer['passes'][0]:.0f} passes",
            *(f"{duration(ours)} ({theirs / ours:.0f}x)" for ours in times),
            f"{same.log_likelihood_:.3f} / {peer['likelihood'][0]:.3f}",
            f"{duration(predict)} ({peer['predict'][0] / predict:.0f}x)",
        ]


def classifier_beside_flexmix(n_rows: int, n_columns: int, n_classes: int) -> list[object]:
    """Our defaults, with all their starts, against one random start of four experts."""
    X, y, _, _ = planted(n_rows, n_columns, seed=1)
    classes = equal_classes(y, n_classes).astype(np.int64)
    peer = run_r(FLEXMIX_FOR_CLASSES, train=as_frame(X, y=classes))
    ours, theirs = seconds(partial(HMEClassifier().fit, X, classes), 0.2), peer["seconds"][0]
    name = f"{n_rows:,} x {n_columns}, {n_classes} classes"
    flexmix = f"{duration(theirs)}, {peer['passes'][0]:.0f} passes"
    return [name, flexmix, duration(ours), f"{theirs / ours:.1f}"]


def wide_classifiers() -> Iterator[list[object]]:
    sources = [source for source in CLASSIFICATION if source.name in ("spam", "vowel_train")]
    sources += [Source("scikit-learn", "digits", "target"), Source("data", "marketing", "Income")]
    for name, X, y in real_tables(sources):
        model = HMEClassifier()
        elapsed = seconds(partial(model.fit, X, y), 0.2, least=1)
        yield [name, len(y), model.expert_table().shape[1], y.nunique(), duration(elapsed)]


def passes() -> Iterator[list[object]]:
    random = np.random.default_rng(0)
    backends: list[HmeKernels] = [load_backend("c").kernels("hme", NumpyKernels), NumpyKernels()]
    sizes = [(100, 5, 0), (10_000, 5, 0), (100_000, 5, 0), (10_000, 20, 0), (10_000, 40, 0)]
    for n_rows, n_columns, n_classes in [*sizes, (10_000, 80, 0), (10_000, 20, 5), (10_000, 20, 9)]:
        design = np.vstack([np.ones(n_rows), random.normal(size=(n_columns, n_rows))])
        y = random.normal(size=(1, n_rows))
        if n_classes:
            y = np.eye(n_classes)[1:, random.integers(n_classes, size=n_rows)].copy()
        sample = Sample(design, y, np.ones(n_rows), n_classes > 0)
        gates, experts = (0.1 * random.normal(size=(*n, len(design))) for n in [(3,), (4, len(y))])
        parameters = Parameters(gates, experts, np.ones((4, int(not n_classes))))
        pooled = Pooled(0.0 * experts[0], parameters.variances[0], len(design))
        arguments = Problem(sample, (2, 2), Penalties.of(pooled, HmeSettings())), parameters
        c, numpy = (seconds(partial(one.evaluate, *arguments, None, None), 0.1) for one in backends)
        name = f"{n_rows:,} x {n_columns}" + (f", {n_classes} classes" if n_classes else "")
        yield [name, duration(c), duration(numpy), f"{numpy / c:.1f}"]


def main() -> None:
    fits = ["Same start and model", "Defaults, one start", "Defaults"]
    header = ["Data", "flexmix", *fits, "Log-likelihood, ours / flexmix's", "Predict"]
    print_table(header, beside_flexmix())
    rows = starmap(classifier_beside_flexmix, CLASS_SIZES)
    print_table(["Data", "flexmix", "Default classifier", "Ratio"], rows)
    print_table(["Table", "Rows", "Features", "Classes", "Default classifier"], wide_classifiers())
    print_table(["One pass, branching (2, 2)", "C", "Reference", "Ratio"], passes())
