"""The committed CART cases, and the generator of random ones."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from hingebox_conformance.methods.cart.question import Inputs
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
from hingebox_reference.arrays import Floats
from hingebox_reference.cart.settings import CartSettings
from hingebox_reference.weights import as_counts


def _inputs(X: Any, y: Any, levels: dict[int, int] | None = None, **settings: Any) -> Inputs:
    """Ask also about some training rows, the same with gaps, and one that is all gaps."""
    table = as_table(X, levels)
    values = table.values
    chosen = replace(CartSettings(min_split=8, min_leaf=3, max_depth=3, alpha=0.0), **settings)
    target = np.array(y, dtype=np.float64).round(3)
    n_classes = 0 if chosen.criterion == "squared_error" else int(target.max()) + 1
    return Inputs(table, target, np.ones(len(values)), chosen, _new_rows(values, 4), n_classes)


def _new_rows(values: Floats, count: int) -> Floats:
    some = values[:: max(1, len(values) // count)][:count]
    holes = np.arange(len(some))[:, None] % values.shape[1] == np.arange(values.shape[1])
    return np.vstack([some, np.where(holes, np.nan, some), np.full(values.shape[1], np.nan)])


def _base(n_rows: int, seed: int = 0) -> tuple[Floats, Floats]:
    random = np.random.default_rng(seed)
    X = random.integers(40, size=(n_rows, 3)).astype(np.float64)
    X[:, 2] += X[:, 0]
    return X, np.abs(X[:, 0] - 15) / 10 + (X[:, 1] > 22) + 0.4 * random.normal(size=n_rows)


def cases() -> Iterator[Case[Inputs]]:
    return as_cases(_growth_cases(), _level_cases(), _gap_cases(), _size_cases())


def _growth_cases() -> Iterator[Described[Inputs]]:
    X, y = _base(50)
    random, x = np.random.default_rng(1), np.arange(12.0)
    rows = np.column_stack([[1, 2, 3, 4, 5, 6, np.nan, 8], [9, 8, 6, 2, 7, 3, 1, 4]])
    example = _inputs(rows, [1, 1, 3, 3, 8, 8, 9, 11], min_split=4, min_leaf=2, alpha=0.6)
    yield "worked example", "T1 T2 T3 T4 T8 T11 T14", "a misread formula", example
    for n_rows in (1, 2, 7, 8, 9, 10, 17):
        sized = _inputs(*_base(n_rows, n_rows), min_split=2, min_leaf=1, max_depth=2)
        yield f"{n_rows} rows", "C1 T10", "a vector loop's remainder", sized
    for step in (256, 257):
        late = _inputs(range(262), np.arange(262) >= step, min_leaf=1)
        yield f"step at row {step}", "T4", "a candidate lost between batches", late
    yield "constant y", "T10", "splitting on rounding error", _inputs(X, np.full(50, 0.1))
    empty = np.column_stack([np.ones(50), np.full(50, np.nan), X[:, 0]])
    yield "constant and empty columns", "T4", "a cut between equal values", _inputs(empty, y)
    yield "lightest leaf", "T3", "a leaf size off by one", _inputs(x, x < 2)
    yield "lightest parent", "T10", "a node size off by one", _inputs(x, x, min_split=6)
    yield "tied cuts", "C2 T7", "ties that go to the higher cut", _inputs(x, (x // 4 == 1) * 0.7)
    copies = _inputs(np.column_stack([X[:, 0], -X[:, 0], X[:, 0] * 3]), y, max_depth=2)
    yield "copied columns", "C2 T7 T8", "ties that go to the later column", copies
    yield "far origin", "C5 T4", "float32 values or sums", _inputs(X + 1.7e9, y * 100 + 1e9)
    tiny = _inputs(X * 2.0**-40, y)
    yield "small units", "C5", "an absolute threshold", tiny._replace(y=tiny.y * 2.0**-40)
    adjacent = _inputs(1.0 + (x > 5) * 2.0**-52, x > 5)
    yield "adjacent numbers", "T4", "a midpoint that rounds to the lower value", adjacent
    middle = _inputs(np.where(x > 5, 0.4, 0.2), x > 5)._replace(new_rows=np.array([[0.3]]))
    yield "value at the middle", "T4 T9", "letting rounding pick its side", middle
    counts = _inputs(X, y)._replace(weights=random.integers(4, size=50).astype(np.float64))
    yield "counts", "C3 T3", "sizes that count rows, or cuts beside rows of weight 0", counts
    shares = as_counts(random.integers(1, 9, size=50) / 4.0, "relative")
    yield "relative weights", "C3", "unweighted sums", _inputs(X, y)._replace(weights=shares)
    for criterion in ("gini", "entropy"):
        three = _inputs(X, np.digitize(y, [1.0, 2.0]), criterion=criterion)
        yield criterion, "T2 T3", "the other impurity, or logarithms to base 2", three
    two = _inputs(X, y > 1.8, criterion="gini")
    yield "priors", "T1 T2", "priors that only relabel", two._replace(priors=np.array([0.2, 0.8]))
    even = _inputs(np.zeros(12), x % 2, criterion="gini")
    yield "tied classes", "T2", "ties that go to the later class", even


def _level_cases() -> Iterator[Described[Inputs]]:
    random = np.random.default_rng(2)
    level = np.arange(48) % 8
    subset = _inputs(level, np.isin(level, [1, 4, 6]), {0: 9})
    subset = subset._replace(new_rows=np.array([[1.0], [8.0]]))
    yield "subset", "T5 T9", "reading levels as numbers, or failing on an unseen one", subset
    noisy = random.random(48) < level * 3 % 8 / 8
    two = _inputs(level, noisy, {0: 8}, criterion="entropy")
    yield "levels of two classes", "T5", "ordering by counts, not shares", two
    tied = _inputs([0, 1, 1, 2, 2, 3, 3, 3], [0, 1, 1, 1, 1, 1, 1, 1], {0: 4})
    yield "tied levels", "T5", "tied means in another order", tied
    for n_levels in (12, 13, 30):
        level = np.arange(120) % n_levels
        classes = np.where(random.random(120) < 0.5, level % 4, random.integers(5, size=120))
        many = _inputs(level, classes, {0: n_levels}, criterion="entropy", max_depth=2)
        yield f"{n_levels} levels of five classes", "T6", "another search or limit", many
    noise = np.random.default_rng(2).integers(5, size=120)
    moved = _inputs(np.arange(120) % 30, noise, {0: 30}, criterion="entropy", max_depth=1)
    yield "a level that moves", "T6", "stopping at the best order", moved


def _gap_cases() -> Iterator[Described[Inputs]]:
    X, y = _base(60)
    random = np.random.default_rng(3)
    gappy = np.where(random.random(X.shape) < 0.2, np.nan, X)
    yield "surrogates", "T3 T8 T9 T14", "a gain scaled up for its gaps", _inputs(gappy, y)
    for most in (0, 1):
        few = _inputs(gappy, y, max_surrogates=most)
        yield f"{most} surrogates", "T8 T9", "gaps that always go left", few
    banded = np.column_stack([gappy[:, 0], gappy[:, 2] // 10, X[:, 0] // 5])
    by_level = _inputs(banded, y, {1: 8, 2: 8})
    yield "categorical surrogates", "T8", "a tied level sent to the lighter side", by_level
    level = np.arange(24) % 3
    copy = _inputs(np.column_stack([level, 2 - level]), level == 1, {0: 3, 1: 3})
    yield "perfect surrogate", "T8", "discarding a categorical copy", copy
    x = np.arange(10.0)
    lone = _inputs(np.column_stack([x, x == 0]), x < 3)
    yield "one-row surrogate", "T8", "a surrogate cut with one row on a side", lone
    learned = _inputs(gappy, y + 2 * np.isnan(gappy[:, 1]), gaps="learn")
    yield "learned sides", "T4 T9", "trying gaps on one side only", learned
    flagged = _inputs(gappy[:, 1], np.isnan(gappy[:, 1]), gaps="learn", criterion="entropy")
    yield "gaps as the signal", "T4", "no split of gaps from values", flagged
    as_level = _inputs(gappy[:, 2] // 10, y - np.isnan(gappy[:, 2]), {0: 8}, gaps="learn")
    yield "gaps as a level", "T5", "leaving gaps out of the order", as_level


def _size_cases() -> Iterator[Described[Inputs]]:
    X, y = _base(60, seed=3)
    deep: dict[str, Any] = {"min_split": 6, "min_leaf": 2, "max_depth": 5, "max_surrogates": 0}
    x = np.arange(16.0)
    stripes = _inputs(x, x // 4 % 2, alpha=0.08, **deep)
    yield "weak parent", "T11", "pruning one split at a time, from the leaves", stripes
    twins = _inputs(x, x // 4 * 0.1 + x // 8, n_leaves=3, **deep)
    yield "tied links", "C2 T11 T13", "pruning only one of two tied links", twins
    yield "alpha", "T13", "an alpha that is not per row", _inputs(X, y, alpha=0.02, **deep)
    validated = _inputs(X, y, alpha=None, **deep)._replace(folds=dealt_folds(60, 4))
    yield "one standard error", "C4 T12 T13", "folds pruned at the path's own alphas", validated
    lowest = validated._replace(settings=replace(validated.settings, standard_errors=0.0))
    yield "lowest error", "T13", "ignoring the setting", lowest
    gappy = np.where(np.arange(180).reshape(60, 3) % 7 == 0, np.nan, X)
    costly = _inputs(gappy, y > 1.7, criterion="gini", alpha=None)
    costly = costly._replace(loss=np.array([[0.0, 1.0], [5.0, 0.0]]), folds=dealt_folds(60, 3))
    yield "losses", "T1 T2 T12", "a transposed loss matrix, or pruning by impurity", costly
    codes = np.arange(60) // 4
    for name, effect in [("sparse column of noise", 0.0), ("sparse column that helps", 3.0)]:
        table, response = np.column_stack([codes, X[:, 1]]), y + effect * (codes % 2)
        sparse = _inputs(table, response, {0: 15}, alpha=None)._replace(folds=dealt_folds(60, 3))
        yield name, "T15", "always or never leaving it out", sparse


def generate(random: np.random.Generator) -> Inputs:
    n_rows = pick(random, SIZES)
    table = random_table(random, n_rows, int(random.integers(1, 5)))
    if random.random() < 0.15:
        table.values[:, 0] = random.integers(n_levels := pick(random, [12, 14, 40]), size=n_rows)
        table = table._replace(n_levels=(n_levels, *table.n_levels[1:]))
    y = random_response(random, table)
    alpha = pick(random, [None, 0.0, 0.0, 0.01])
    is_small = n_rows <= (20 if alpha is None else 70)
    settings = CartSettings(
        criterion=pick(random, ["squared_error", "squared_error", "gini", "entropy"]),
        min_split=pick(random, [2, 5, 20]),
        min_leaf=pick(random, [1, 2, 7]),
        max_depth=pick(random, [2, 30, 30] if is_small else [1, 3, 4]),
        gaps=pick(random, ["surrogates", "surrogates", "learn"]),
        max_surrogates=pick(random, [0, 1, 5, 5]),
        alpha=alpha,
        n_leaves=pick(random, [None] * 5 + [4]),
        standard_errors=pick(random, [0.0, 1.0]),
    )
    weights, new_rows = random_weights(random, n_rows), _new_rows(table.values, 8)
    weights[:2] = np.maximum(weights[:2], 1.0)
    folds = dealt_folds(n_rows, pick(random, [2, 3])) if settings.needs_folds else ()
    inputs = Inputs(table, y + pick(random, [0, 0, 1e9]), weights, settings, new_rows, folds=folds)
    if settings.criterion == "squared_error":
        return inputs
    n_classes = pick(random, [2, 2, 3, 5])
    loss = random.integers(1, 6, size=(n_classes, n_classes)) * (1.0 - np.eye(n_classes))
    return inputs._replace(
        y=equal_classes(y, n_classes),
        n_classes=n_classes,
        priors=pick(random, [None, None, np.ones(n_classes), random.random(n_classes) + 0.05]),
        loss=pick(random, [None, None, loss]),
    )
