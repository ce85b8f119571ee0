"""The committed HME cases, and the generator of random ones."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from hingebox_conformance.methods.hme.question import Inputs
from hingebox_conformance.suite import Case, Described, as_cases
from hingebox_conformance.tables import (
    SIZES,
    as_table,
    dealt_folds,
    equal_classes,
    pick,
    random_response,
    random_table,
    random_weights,
)
from hingebox_reference.arrays import Floats, Table
from hingebox_reference.folds import Fold
from hingebox_reference.hme.features import learn_features
from hingebox_reference.hme.settings import HmeSettings, Shape
from hingebox_reference.weights import as_counts

SHORT = HmeSettings(max_iter=8, accelerate=False, expert_ridge=1.0, gate_ridge=0.1)
SHAPES: list[Shape] = [(), (2,), (3,), (2, 2), (2, 2), (2, 3), (3, 2), (2, 2, 2)]


def _draws(
    random: np.random.Generator, table: Table, weights: Floats, settings: HmeSettings, n_starts: int
) -> Floats:
    features = learn_features(table.take(weights > 0), weights[weights > 0])
    size = n_starts, max(map(math.prod, settings.shapes)), len(features.columns) + 1
    return random.normal(size=size).round(2)


def _inputs(
    X: Any,
    y: Any,
    levels: dict[int, int] | None = None,
    n_classes: int = 0,
    n_starts: int = 1,
    weights: Floats | None = None,
    **settings: Any,
) -> Inputs:
    """Ask also about two training rows, one far outside them, and one that is all gaps."""
    table = as_table(X, levels)
    values = table.values
    far = np.where(table.n_levels, 0.0, 50.0 * np.abs(np.nan_to_num(values)).max(axis=0))
    new_rows = np.vstack([values[:2], far, np.full_like(far, np.nan)])
    responses = np.array(y, dtype=np.float64).round(3).reshape(len(values), -1)
    weights = np.ones(len(values)) if weights is None else weights
    chosen = replace(SHORT, **settings)
    draws = _draws(np.random.default_rng(0), table, weights, chosen, n_starts)
    return Inputs(table, responses, n_classes, weights, chosen, draws, new_rows)


def _base(n_rows: int, seed: int = 0) -> tuple[Floats, Floats]:
    random = np.random.default_rng(seed)
    X = np.round(random.random((n_rows, 2)), 2)
    return X, np.abs(X[:, 0] - 0.5) + (X[:, 1] > 0.6) * X[:, 0] + 0.05 * random.normal(size=n_rows)


def cases() -> Iterator[Case[Inputs]]:
    return as_cases(_em_cases(), _start_cases(), _table_cases())


def _em_cases() -> Iterator[Described[Inputs]]:
    X, y = _base(60)
    vee = [4, 3, 2, 1, 2, 4, 5, 8]
    small: dict[str, Any] = {"max_iter": 3, "expert_ridge": 16.0, "variance_penalty": 0.1}
    example = _inputs(range(1, 9), vee, shapes=((2,),), **small)
    example = example._replace(responsibilities=np.eye(2)[[0] * 4 + [1] * 4])
    yield "worked example", "H1 H2 H3 H4 H5 H6 H9", "a misread formula", example
    for shape in [(), (3,), (2, 3), (3, 2), (2, 2, 2)]:
        shaped = _inputs(X, y, shapes=(shape,))
        yield f"shape {shape}", "H2 H4 H5", "gates out of order, or a favoured child", shaped
    whole = _inputs(X, y, max_iter=200, tol=1e-4, expert_ridge=4.0, gate_ridge=0.5)
    yield "convergence", "H7", "a tolerance relative to the likelihood", whole
    flat_top = _inputs(X, y, shapes=((),), max_iter=50, tol=0.0)
    yield "a dropped pass", "H7", "counting a pass that gains nothing", flat_top
    rapid = _inputs(X, y, max_iter=500, tol=1e-7, accelerate=True)
    yield "accelerated", "H8", "keeping a leap that lowers the objective", rapid
    free: dict[str, Any] = {"expert_ridge": 0.0, "gate_ridge": 0.0, "variance_penalty": 0.0}
    yield "no penalty", "H4", "n - p for n in a variance", _inputs(X, y, shapes=((2,),), **free)
    both = _inputs(X, np.column_stack([y, 30 * X[:, 1] ** 2]))
    yield "two responses", "H3 H6", "one variance for both", both
    flat = _inputs(X, np.where(X[:, 0] < 0.5, 0.0, y), shapes=((2,),), max_iter=25)
    yield "collapsing variance", "H6", "no floor under the variances", flat
    sharp = _inputs(X, X[:, 0] > 0.5, n_classes=2, expert_ridge=0.01)
    yield "separated classes", "H3 H4 H9", "no penalty on logistic experts", sharp
    three = _inputs(X, np.digitize(y, [0.2, 0.5]), n_classes=3, expert_ridge=0.03)
    yield "three classes", "H3 H5", "a diagonal Hessian", three
    kept = three._replace(settings=replace(three.settings, accelerate=True, max_iter=15))
    yield "accelerated classes", "H8", "new matrices in every pass", kept
    loose: dict[str, Any] = {"expert_ridge": 1e-4, "gate_ridge": 1e-4, "max_iter": 20}
    for name, rule, catches, seed in [
        ("halving", "H7", "taking a step that lowers the objective", 14),
        ("a long step", "H6", "no cap on the step of a softmax", 4),
    ]:
        X, y = _base(40, seed)
        overshoot = _inputs(X, np.digitize(y, [0.2, 0.5]), n_classes=3, shapes=((3,),), **loose)
        yield name, rule, catches, overshoot
    spread = _inputs(X, y)._replace(share=0.05)
    yield "distribution", "H13 H14", "a variance without the spread between experts", spread
    for extrapolation in (0.0, np.inf):
        clipped = _inputs(X, y, extrapolation=extrapolation)
        yield f"extrapolation {extrapolation}", "H13", "clipping each expert", clipped
    remote = np.array([[-2.0, 0.5], [0.5, 4.0], [3.0, -3.0]])
    for extrapolation in (1.0, 3.0):
        held = _inputs(X, y, extrapolation=extrapolation)._replace(new_rows=remote, share=0.5)
        yield f"leverage {extrapolation}", "H13 H14", "trusting an expert far from its rows", held


def _start_cases() -> Iterator[Described[Inputs]]:
    X, y = _base(60)
    labels = np.eye(4)[np.arange(60) % 3]
    given = _inputs(X, y)._replace(responsibilities=labels)
    yield "an empty expert", "H6 H10 C4", "dividing by a mass of 0", given
    for n_starts in (2, 5):
        raced = _inputs(X, y, n_starts=n_starts, max_iter=20)
        yield f"{n_starts} starts", "H10 H11", "dropping the wrong starts", raced
    random = np.random.default_rng(2)
    crossed = (X[:, 0] - 0.5) * random.choice([-1, 1], 60) + y / 30
    lines = _inputs(X, crossed, n_starts=3, shapes=((2,),), max_iter=12)
    yield "crossing lines", "H10 H11", "no start with scattered experts", lines
    tied = _inputs(X[:, 0], y, n_starts=4, shapes=((2,),))
    yield "tied starts", "C2 H11", "ties that go to the later start", tied
    wide = np.c_[np.arange(60) % 2, random.random((30, 13)).round(1).repeat(2, axis=0)]
    turning = wide[:, 1:].sum(axis=1) + (2 * wide[:, 0] - 1) * (wide[:, 1] - wide[:, 2])
    hidden = _inputs(wide, turning, max_iter=2, weights=np.full(60, 20.0))
    yield "14 features", "H10", "trying every feature in the first start", hidden
    counts = (700 + np.arange(60) ** 2 % 97).astype(np.float64)
    many = _inputs(X, y, n_starts=2, weights=counts, max_iter=4)
    yield "a race on a sample", "C3 H11", "a sample that follows the order of the rows", many
    listed = ((), (2,), (3, 3))
    yield (
        "BIC",
        "H12",
        "counting a collinear feature",
        _inputs(np.c_[X, X.sum(axis=1)], y, shapes=listed),
    )
    validated = _inputs(X, y, shapes=listed, criterion="cv")._replace(folds=dealt_folds(60, 3))
    yield "cross-validation", "C4 H9 H12", "scoring on the training rows", validated


def _table_cases() -> Iterator[Described[Inputs]]:
    X, y = _base(60)
    random = np.random.default_rng(1)
    for n_rows in (1, 2, 7, 8, 9, 255, 257):
        sized = _inputs(*_base(n_rows, n_rows), max_iter=4)
        yield f"{n_rows} rows", "C1", "a vector loop's remainder", sized
    yield "constant y", "H1", "dividing by a scale of 0", _inputs(X, np.full(60, 0.1))
    empty = np.column_stack([np.ones(60), np.full(60, np.nan), X])
    yield "constant and empty columns", "H1", "a feature with no spread", _inputs(empty, y)
    copies = _inputs(np.column_stack([X, -X]), y)
    yield "copied columns", "H1", "keeping a copy of a feature", copies
    yield "far origin", "C5", "float32 or uncentred sums", _inputs(X * 100 + 1e9, y * 100 + 1e6)
    yield "small units", "C5", "an absolute threshold", _inputs(X * 2.0**-27, y)
    counts = random.integers(4, size=60).astype(np.float64)
    yield "counts", "C3 H5", "N as the number of rows", _inputs(X, y, weights=counts)
    shares = as_counts(random.integers(1, 9, size=60) / 4.0, "relative")
    yield "relative weights", "C3", "unweighted sums", _inputs(X, y, weights=shares)
    gappy = np.where(random.random(X.shape) < 0.2, np.nan, X)
    yield "gaps", "H1", "no indicator for a gap", _inputs(gappy, y + np.isnan(gappy[:, 0]))
    levels = np.where(X[:, 1] < 0.1, np.nan, random.integers(4, size=60))
    mixed = _inputs(np.column_stack([levels, X[:, 1] > 0.6, X[:, 0]]), y, {0: 5, 1: 2})
    yield "levels", "H1", "dropping a baseline level, or scaling indicators", mixed
    codes = np.where(np.arange(60) < 19, 2 + np.arange(60) % 9, np.arange(60) % 2)
    rare = _inputs(np.column_stack([codes, X[:, 0]]), y, {0: 11})
    yield "rare levels", "H1", "a feature for each level of two rows", rare
    threes = np.full(110, 3.0)
    crowd = _inputs(np.arange(110) % 104, np.resize(y, 110), {0: 104}, weights=threes, shapes=((),))
    yield "104 levels", "H1", "a feature for every level", crowd


def generate(random: np.random.Generator) -> Inputs:
    n_rows, n_columns = pick(random, SIZES), int(random.integers(1, 5))
    table, weights = random_table(random, n_rows, n_columns), random_weights(random, n_rows)
    y = np.column_stack([random_response(random, table) for _ in range(pick(random, [1, 1, 1, 3]))])
    n_classes = pick(random, [0, 0, 0, 0, 2, 3])
    if n_classes:
        y = equal_classes(y[:, :1], n_classes)
    settings = HmeSettings(
        shapes=tuple(pick(random, SHAPES) for _ in range(pick(random, [1] * 19 + [2]))),
        criterion=pick(random, ["bic", "cv"]),
        max_iter=pick(random, [1, 3, 6, 12]),
        tol=pick(random, [1e-3, 1e-6]),
        accelerate=random.random() < 0.1,
        expert_ridge=pick(random, [0.1, 1.0, 4.0]),
        gate_ridge=pick(random, [0.02, 0.5]),
        variance_penalty=pick(random, [0.2, 1.0]),
    )
    draws = _draws(random, table, weights, settings, pick(random, [1] * 9 + [5]))
    seen = table.values[weights > 0][:4]
    beyond = np.where(table.n_levels, seen[0], seen[0] + 9.0 * (seen[0] - seen[-1]))
    new_rows = np.vstack([seen, beyond, np.full(n_columns, np.nan)])
    inputs = Inputs(table, y, n_classes, weights, settings, draws, new_rows)
    if len(settings.shapes) > 1:
        rows = np.flatnonzero(weights)
        if len(rows) == 1:
            return inputs._replace(settings=replace(settings, criterion="bic"))
        return inputs._replace(folds=(Fold(rows[::2], rows[1::2]),))
    if len(draws) == 1 and random.random() < 0.6:
        given = random.dirichlet(np.full(draws.shape[1], pick(random, [0.1, 1.0])), n_rows)
        return inputs._replace(responsibilities=given)
    return inputs
