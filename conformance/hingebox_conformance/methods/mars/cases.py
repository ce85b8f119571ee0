"""The committed MARS cases, and the generator of random ones."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from hingebox_conformance.methods.mars.question import Inputs
from hingebox_conformance.suite import Case, Described, as_cases
from hingebox_conformance.tables import (
    SIZES,
    as_table,
    dealt_folds,
    pick,
    quantile_classes,
    random_response,
    random_table,
    random_weights,
)
from hingebox_reference.arrays import Floats
from hingebox_reference.mars.settings import MarsSettings
from hingebox_reference.weights import as_counts


def _inputs(X: Any, y: Any, levels: dict[int, int] | None = None, **settings: Any) -> Inputs:
    """Ask also about a few training rows, one far outside them, and one that is all gaps."""
    table = as_table(X, levels)
    values = table.values
    far = np.where(table.n_levels, 0.0, 50.0 + np.abs(np.nan_to_num(values)).max(axis=0))
    new_rows = np.vstack([values[:3], far, np.full_like(far, np.nan)])
    responses = np.array(y, dtype=np.float64).round(3).reshape(len(values), -1)
    chosen = replace(MarsSettings(max_terms=7, thresh=1e-3), **settings)
    return Inputs(table, responses, np.ones(len(values)), chosen, new_rows)


def _base(n_rows: int, seed: int = 0) -> tuple[Floats, Floats]:
    random = np.random.default_rng(seed)
    X = np.round(random.random((n_rows, 3)), 2)
    return X, np.abs(X[:, 0] - 0.5) + X[:, 1] * X[:, 2] + 0.05 * random.normal(size=n_rows)


def cases() -> Iterator[Case[Inputs]]:
    return as_cases(_search_cases(), _table_cases(), _use_cases())


def _search_cases() -> Iterator[Described[Inputs]]:
    X, y = _base(60)
    x = np.arange(40.0)
    every: dict[str, Any] = {"minspan": 1, "endspan": 1}
    example = _inputs(range(1, 11), [5, 4, 3, 2, 2, 4, 6, 9, 10, 12], max_degree=1, **every)
    yield "worked example", "M1 M3 M11 M12 M14", "a misread formula", example
    yield "defaults", "M2 M10", "a wrong default", _inputs(*_base(120), max_terms=None, thresh=None)
    yield (
        "noise",
        "M10",
        "keeping steps that noise explains",
        _inputs(X, np.sin(997 * y), thresh=None),
    )
    spiked = _inputs(X, y + 3 * (np.arange(60) < 2), thresh=None, **every)
    yield "outlying responses", "M10", "full credit for a term that rests on two rows", spiked
    yield "additive", "M2 M11", "a charge of 3 for an additive knot", _inputs(X, y, max_degree=1)
    cubed = _inputs(X, 5 * X.prod(axis=1) + y / 9, max_degree=3, max_terms=11)
    yield "degree three", "M3", "an input twice in a product, or a parent left out", cubed
    for end, knot in [("low", 3), ("high", 36)]:
        kink = _inputs(x, np.abs(x - knot), minspan=1, endspan=5, max_terms=3, penalty=0.0)
        yield f"{end} end span", "M5", "an end span off by one", kink
    spaced = _inputs(x, np.abs(x - 17), minspan=6, endspan=3, max_terms=3)
    yield "minimum span", "M5", "marks that are not centred", spaced
    thinned = _inputs(x, np.abs(x - 17), max_terms=3)
    counts = np.where(x % 39 == 0, 1e6, 9.0)
    yield "many rows", "M5", "too many knots to tell apart", thinned._replace(weights=counts)
    faint = _inputs(x % 2, (x // 2) % 2 + 0.02 * (x % 2), thresh=None)
    yield "faint step", "M10", "no least share of the RSS", faint._replace(weights=np.full(40, 1e4))
    heavy = np.repeat([0.0, 1.0, 2.0, 3.0], [2, 8, 4, 1])
    held = _inputs(heavy, np.abs(heavy - 1), minspan=3, endspan=8)
    yield "heavy value", "M5", "passing over a value that holds a span", held
    yield "exact line", "M4 M9", "a knot where none helps", _inputs(x, 2 * x + 1)
    noisy = _inputs(X, 2 * X[:, 0] + np.sin(97 * y) / 4)
    yield "noisy line", "M9", "a pair whose knot does not pay its charge", noisy
    waves = _inputs(x, np.abs(x - 9) - 2 * np.abs(x - 20) + np.abs(x - 31), **every)
    yield "single hinges", "M6 M9", "adding the heavier hinge, or both", waves
    copies = _inputs(np.column_stack([X[:, 0], X, -X[:, 0]]), y)
    yield "copied columns", "C2 M8", "ties that go to the later column", copies
    mirrored = _inputs(x, np.minimum(np.abs(x - 19.5), 8), max_terms=5, **every)
    yield "tied knots", "C2 M8", "ties that go to the higher knot", mirrored
    grid = np.array([(a, b) for a in range(5) for b in range(5)])
    symmetric = _inputs(grid, np.abs(grid - 2).sum(axis=1), **every)
    yield "tied deletions", "C2 M12", "deleting the older of two tied terms", symmetric
    outlier = _inputs(np.append(x, 1e6), np.append(np.abs(x - 30), 3), **every)
    yield "outlier", "M6", "judging the heavier hinge, which is nearly the line", outlier
    yield (
        "threshold",
        "M10",
        "a threshold on the RSS, not the TSS",
        _inputs(X, y, thresh=0.05, max_terms=21),
    )
    saturated = _inputs(X[:12], np.sin(97 * y[:12]), max_terms=21, thresh=0.0, **every)
    yield "saturated", "M10 M11", "a finite GCV at M >= N", saturated
    controls: list[tuple[str, dict[str, Any]]] = [
        ("linear columns", {"linear_columns": (0,)}),
        ("forbidden pair", {"forbidden_pairs": ((1, 2),)}),
        ("new variable penalty", {"new_variable_penalty": 30.0}),
        ("final size", {"max_final_terms": 3}),
        ("no pruning", {"prune": "none", "max_terms": 12, "thresh": 0.0}),
    ]
    for name, setting in controls:
        yield name, "M2 M3 M8 M13", "ignoring the setting", _inputs(X, y, None, **setting)


def _table_cases() -> Iterator[Described[Inputs]]:
    X, y = _base(60)
    random = np.random.default_rng(1)
    for n_rows in (1, 2, 7, 8, 9, 63, 64, 65):
        sized = _inputs(*_base(n_rows, n_rows), minspan=1, endspan=1)
        yield f"{n_rows} rows", "C1", "a vector loop's remainder", sized
    yield "constant y", "M10", "dividing by a TSS of 0", _inputs(X, np.full(60, 0.1))
    empty = np.column_stack([np.ones(60), np.full(60, np.nan), X])
    yield "constant and empty columns", "C6 M4", "counting them in p", _inputs(empty, y)
    yield "far origin", "C5", "float32 or uncentred sums", _inputs(X * 100 + 1e9, y * 100 + 1e6)
    yield "small units", "C5", "an absolute threshold", _inputs(X * 2.0**-27, y)
    counts = _inputs(X, y)._replace(weights=random.integers(4, size=60).astype(np.float64))
    yield "counts", "C3 M5", "spans that count rows, not weight", counts
    shares = as_counts(random.integers(1, 9, size=60) / 4.0, "relative")
    yield "relative weights", "C3", "unweighted sums", _inputs(X, y)._replace(weights=shares)
    both = _inputs(X, np.column_stack([y, 3 * X[:, 1] ** 2]))
    yield "two responses", "M8 M12", "searching or pruning on one response", both
    gappy = np.where(random.random(X.shape) < [0.35, 0.1, 0.2], np.nan, X)
    gap_effect = _inputs(gappy, y + np.isnan(gappy[:, 0]) * X[:, 1], max_terms=11)
    yield "gaps", "M4 M9 M15", "imputing, or no present() parent", gap_effect
    rare = np.where(X[:, 2] < 0.15, np.nan, 1.0)
    flagged = np.column_stack([X[:, 0], rare]), np.where(np.isnan(rare), 5, X[:, 0]) + y / 9
    yield "few gaps", "M3", "a present() parent on most rows", _inputs(*flagged, endspan=5)
    levels = random.integers(8, size=60).astype(np.float64)
    subset = _inputs(levels, np.isin(levels, [1, 4, 6]), {0: 8})
    yield "subset", "M7 M11", "a dummy for each level", subset
    mixed = np.column_stack([np.where(X[:, 2] < 0.15, np.nan, levels), X[:, 0]])
    slopes = _inputs(mixed, (levels % 3 > 0) * 3 * X[:, 0] + y / 5, {0: 9})
    yield "levels and gaps", "M7 M9", "no parent for the other side of a subset", slopes
    level_slopes = slopes._replace(new_rows=mixed[:9], with_slopes=True)
    yield "slopes beside levels", "M20", "a slope in a categorical column", level_slopes
    many = _inputs(np.column_stack([np.arange(60) // 2, X[:, 1]]), y, {0: 30})
    yield "many levels", "M7 M8", "letting levels win by their number", many


def _use_cases() -> Iterator[Described[Inputs]]:
    X, y = _base(60)
    validated = _inputs(X, y, prune="cv", max_terms=11)._replace(folds=dealt_folds(60, 3))
    yield "cross-validation", "C4 M13", "scoring sizes on training rows", validated
    for extrapolation in (0.0, np.inf):
        clipped = _inputs(X, y, extrapolation=extrapolation)
        yield f"extrapolation {extrapolation}", "M14", "clipping terms, not their sum", clipped
    sharp = _inputs(X, y)._replace(with_slopes=True)
    yield "slopes", "M20", "a product rule that misses a factor", sharp
    smooth = _inputs(X, y, smooth=True)._replace(with_slopes=True)
    yield "smoothing", "M16 M20", "side knots shared across ANOVA groups", smooth
    counts = _inputs(X, np.round(np.exp(2 * y)) - 1)._replace(task="poisson")
    yield "poisson", "M17 L1 L2 L3", "least squares coefficients", counts
    yield "gamma", "M17 L1 L2", "an inverse link", _inputs(X, np.exp(y))._replace(task="gamma")
    separated = _inputs(X, X[:, 0] > 0.5)._replace(task="logistic")
    yield "separated classes", "M18 L2", "no ridge, or one on the coefficients", separated
    three = _inputs(X, np.digitize(y, [0.35, 0.65]))
    yield (
        "multinomial",
        "M18 L1 L2",
        "a ridge that favours a class",
        three._replace(task="logistic"),
    )
    yield (
        "indicators",
        "M18",
        "probabilities that do not sum to 1",
        three._replace(task="indicators"),
    )
    yield "optimal scoring", "M18", "ignoring the priors", three._replace(task="optimal_scoring")
    firm = three._replace(task="logistic", ridge=20.0)
    yield "ridge", "M18 L2", "ignoring the setting", firm
    two = separated._replace(task="indicators")
    yield "two indicators", "M18", "a column of coefficients for the first class", two
    lacking = three._replace(y=2 * separated.y)
    for task in ("logistic", "optimal_scoring"):
        name = f"{task} with an empty class"
        yield name, "M18", "centring over a class of no weight", lacking._replace(task=task)
    X, y = _base(150)
    fanned = _inputs(X, y + X[:, 0] ** 2 * np.sin(977 * y))._replace(level=0.9)
    yield "intervals", "M19", "training residuals, or one width for all rows", fanned
    sampled = fanned._replace(weights=(20 + np.arange(150) % 31).astype(np.float64), level=0.999)
    yield "intervals on a sample", "M19", "using all of over 4,000 rows, or no stretch", sampled


def generate(random: np.random.Generator) -> Inputs:
    n_rows, n_columns = pick(random, SIZES), int(random.integers(1, 6))
    table = random_table(random, n_rows, n_columns)
    n_responses = pick(random, [1, 1, 1, 1, 2, 9])
    y = np.column_stack([random_response(random, table) for _ in range(n_responses)])
    settings = MarsSettings(
        max_degree=int(random.integers(1, 4)),
        max_terms=pick(random, [None, 2, 5, 8, 13, 24]),
        penalty=pick(random, [None, None, 0.0]),
        minspan=pick(random, [None, 1, 3]),
        endspan=pick(random, [None, 0, 1, 4]),
        thresh=pick(random, [None, 0.0, 1e-3]),
        linear_columns=pick(random, [(), (), (), (0,)]),
        forbidden_pairs=pick(random, [(), (), ((0, n_columns - 1),)]) if n_columns > 1 else (),
        new_variable_penalty=pick(random, [0.0, 0.0, 0.5]),
    )
    new_rows = np.vstack([table.values[:5], np.full(n_columns, np.nan)])
    inputs = Inputs(table, y, random_weights(random, n_rows), settings, new_rows)
    if (kind := random.random()) < 0.8:
        return inputs if kind < 0.6 else _with_option(random, inputs)
    classes = quantile_classes(y[:, :1], pick(random, [[0.5], [0.3, 0.7]]))
    decision: Any = pick(random, ["logistic", "indicators"])
    return inputs._replace(y=classes, task=decision)


def _with_option(random: np.random.Generator, inputs: Inputs) -> Inputs:
    settings, y = inputs.settings, inputs.y[:, :1]
    weights = np.maximum(inputs.weights, np.arange(len(y)) < 2)
    validated = inputs._replace(weights=weights, folds=dealt_folds(len(y), 3))
    options = [
        inputs._replace(settings=replace(settings, smooth=True)),
        validated._replace(settings=replace(settings, prune="cv")),
        inputs._replace(level=0.9),
        inputs._replace(task="gamma", y=random.gamma(3, np.exp((y - np.median(y)).clip(-3, 3)))),
    ]
    return pick(random, options)
