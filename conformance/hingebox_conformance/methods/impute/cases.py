"""The committed imputation cases, and the generator of random ones."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from hingebox_conformance.methods.impute.question import Inputs
from hingebox_conformance.suite import Case, Described, as_cases
from hingebox_conformance.tables import (
    SIZES,
    as_table,
    dealt_folds,
    pick,
    random_response,
    random_table,
    random_weights,
)
from hingebox_reference.arrays import Floats, Table
from hingebox_reference.folds import Fold
from hingebox_reference.impute.settings import STRATEGIES, ImputeSettings, Strategy
from hingebox_reference.weights import as_counts

GAP = np.nan


def _inputs(
    X: Any,
    strategy: Strategy,
    levels: dict[int, int] | None = None,
    n_clusters: int = 3,
    **settings: Any,
) -> Inputs:
    """Ask also about a row of gaps, and about one far out with a gap in its last column."""
    table = as_table(X, levels)
    values = table.values
    far = np.where(table.n_levels, 0.0, 2.0 * np.abs(np.nan_to_num(values)).max(axis=0))
    new_rows = np.array([np.full_like(far, GAP), [*far[:-1], GAP]])
    folds = dealt_folds(len(values), 2) if strategy in ("auto", "cart") else ()
    draws = np.random.default_rng(0).integers(997, size=(len(folds), n_clusters)) / 1024 + 1e-4
    chosen = ImputeSettings(strategy, **settings)
    return Inputs(table, np.ones(len(values)), chosen, new_rows, folds, tuple(draws))


def _curved(n_rows: int, share: float = 0.15) -> Floats:
    """Three columns that depend on each other, not all along straight lines."""
    random = np.random.default_rng(n_rows)
    a, noise = random.random(n_rows), 0.05 * random.normal(size=(n_rows, 3))
    X = np.round(np.column_stack([a, np.abs(a - 0.4), a + (a > 0.6)]) + noise, 2)
    return np.where(random.random(X.shape) < share, GAP, X)


def _mixed(n_rows: int) -> Floats:
    """The same with a switch, and with 6 levels, of which two are seen once and one never."""
    X = _curved(n_rows)
    levels = np.digitize(np.nan_to_num(X[:, 0]), [0.3, 0.7]).astype(np.float64)
    switch = np.nan_to_num(X[:, 2]) > 0.5
    X = np.column_stack([X[:, :2], np.where(switch, 7.0, 3.0), levels])
    X[::6, 2], X[2::7, 3], X[:2, 3] = GAP, GAP, [3.0, 5.0]
    return X


def cases() -> Iterator[Case[Inputs]]:
    return as_cases(_plain_cases(), _linear_cases(), _model_cases())


def _plain_cases() -> Iterator[Described[Inputs]]:
    x = [1, 2, 4, 10, GAP]
    yield "mean", "I1 I13", "counting gaps as 0", _inputs(x, "mean")
    yield "even median", "I1", "taking the lower middle value", _inputs(x, "median")
    counted = _inputs(x, "median")._replace(weights=np.array([3.0, 1.0, 1.0, 0.0, 2.0]))
    yield "weighted median", "I1 C3", "ignoring the weights", counted
    tied = _inputs([2, 2, 1, 1, 0, GAP], "mean", {0: 3})
    yield "tied mode", "I1 I3", "ties that go to the later level", tied
    flags = _inputs([[0, 1], [1, 3], [GAP, GAP]], "mean")
    yield "switch", "I1 I3", "filling a 0/1 column with a half, or any pair with an end", flags
    idle = np.column_stack([np.full(20, GAP), np.full(20, 4.0), _curved(20)])
    yield "empty and constant", "I1 I2", "dividing by a scale of 0", _inputs(idle, "linear")
    yield "one column to model", "I12", "a model with no inputs", _inputs(idle[:, :3], "mars")


def _linear_cases() -> Iterator[Described[Inputs]]:
    example = [[1, 2], [2, 3], [3, 5], [4, 6], [5, GAP], [GAP, 4]]
    yield "worked example", "I2 I4 I5 I6", "a misread formula", _inputs(example, "linear")
    X = _curved(40)
    yield "linear", "I4 I5", "leaving out the gaps' covariance", _inputs(X, "linear")
    yield "round limit", "I6", "a round too many", _inputs(X, "linear", max_iter=2, tol=1e-6)
    stamps = np.column_stack([1.7e9 + 3600.0 * np.arange(40), X * 2.0**-27])
    yield "timestamps", "I6 C5", "one stopping scale for all columns", _inputs(stamps, "linear")
    copied = np.arange(30.0)[:, None] * [1.0, 2.0]
    copied[3, 0] = copied[20, 1] = GAP
    yield "exact line", "I5", "a ridge that does not fade", _inputs(copied, "linear")
    sparse = _curved(60, 0.0)
    sparse[sparse[:, 0] < 0.75, 2] = GAP
    yield "mostly gaps", "I5", "no step of its own for a sparse column", _inputs(sparse, "linear")
    mixed = _inputs(_mixed(40), "linear", {3: 6})
    yield "levels", "I2 I3 I5", "level numbers read as amounts", mixed
    counts = np.random.default_rng(1).integers(4, size=40).astype(np.float64)
    yield "counts", "C3", "unweighted moments", mixed._replace(weights=counts)
    wide = np.round(np.sin(np.arange(54.0) ** 2), 1).reshape(6, 9)
    wide[np.eye(6, 9, dtype=np.bool_)] = GAP
    yield "more columns than rows", "I5", "no ridge", _inputs(wide, "linear")


def _model_cases() -> Iterator[Described[Inputs]]:
    X, mixed = _curved(70), _mixed(60)
    chains: list[Strategy] = ["cart", "mars"]
    for strategy in chains:
        yield strategy, "I7 I8 I13", "updating all columns at once", _inputs(X, strategy)
        with_levels = _inputs(mixed, strategy, {3: 6})
        yield f"{strategy} with levels", "I3 I7", "no class for rare levels", with_levels
    X[:, 0] = np.nan_to_num(X[:, 0])
    yield "complete column", "I8 I13", "no model for a column without gaps", _inputs(X, "mars")

    blend = _inputs(_curved(90), "auto")
    yield "auto", "I9 I10 I11 I13 C4", "inputs filled from the column that they predict", blend
    with_levels = _inputs(mixed, "auto", {3: 6})
    yield "auto with levels", "I10 I11", "scoring levels by their numbers", with_levels
    shares = as_counts(np.random.default_rng(2).integers(1, 9, size=90) / 4.0, "relative")
    yield "auto with weights", "I9 C3", "anchors drawn by row", blend._replace(weights=shares)
    for n_clusters in (2, 5, 8, 9):
        X = _curved(20 * n_clusters + 1)
        X = np.column_stack([X, np.roll(X[:, :2], 1, axis=0)]) if n_clusters > 8 else X[:, :2]
        sized = _inputs(X, "auto", None, n_clusters)
        yield f"{n_clusters} clusters", "I4 I9", "a vector loop's remainder", sized
    narrow = _inputs(X[:, :4], "auto", None, 9)
    yield "narrow mixture", "I9", "over 8 clusters in 4 coordinates", narrow
    yield "too few for clusters", "I9", "a cluster of one row", _inputs(_curved(21), "auto")
    yield "no folds", "I12", "blending with no errors", blend._replace(folds=(), draws=())
    lonely = np.column_stack([_curved(24), [1.0, GAP, 2.0, *[GAP] * 21]])
    yield "rare column", "I9 I10", "a fold with none of a column's values", _inputs(lonely, "auto")
    split = Fold(np.arange(12), np.arange(12, 24))
    unseen = _inputs(lonely, "auto")._replace(folds=(split,), draws=blend.draws[:1])
    yield "never held out", "I11", "a blend with no errors to go by", unseen
    one_split = blend._replace(folds=blend.folds[:1], draws=blend.draws[:1])
    yield "one fold", "I10", "a tree tested on the rows that it learned from", one_split
    shared = tuple(
        Fold(np.arange(first, first + 60), np.arange(50, 90)[first // 2 :]) for first in (0, 20)
    )
    yield (
        "overlapping folds",
        "I9 I10",
        "a row on both sides of a test",
        blend._replace(folds=shared),
    )
    random = np.random.default_rng(3)
    broad = np.round(random.normal(size=(100, 1)) + random.normal(size=(100, 14)), 1)
    broad[random.random(broad.shape) < 0.05] = GAP
    yield (
        "straight",
        "I10 I11",
        "local fills where nothing is curved",
        _inputs(broad[:, :4], "auto"),
    )
    broad[:, 0] = np.round(np.cos(1.5 * broad[:, 13]), 1)
    yield "many inputs", "I10", "inputs chosen by correlation alone", _inputs(broad, "auto")
    coded = np.column_stack([np.arange(220) % 24, np.arange(220) % 24 // 5 + _curved(220)[:, 0]])
    wide = _inputs(coded, "auto", {0: 24}, 9)
    yield "wide mixture", "I9", "over 8 clusters past 24 coordinates", wide
    random = np.random.default_rng(1)
    noise = np.round(random.normal(size=(70, 24)), 1)
    noise[random.random(noise.shape) < 0.03] = GAP
    yield "many waves", "I10", "a bar that does not rise with the waves", _inputs(noise, "auto")


def generate(random: np.random.Generator) -> Inputs:
    strategy = pick(random, [*STRATEGIES, "linear", "linear", "auto"])
    is_cheap = strategy in ("mean", "median", "linear")
    n_rows = pick(random, SIZES if is_cheap else SIZES[:-4])
    table = random_table(random, n_rows, int(random.integers(1, 7 if is_cheap else 3)))
    values = np.column_stack([table.values, random_response(random, table)])
    shares = random.choice([0.0, 0.1, 0.1, 0.3, 0.7], values.shape[1])
    new_rows = np.where(random.random(values[:4].shape) < 0.5, GAP, values[:4])
    values[random.random(values.shape) < shares] = GAP
    settings = ImputeSettings(strategy, pick(random, [1, 3, 20]), pick(random, [0.01, 0.1]))
    folds = dealt_folds(n_rows, pick(random, [2, 2, 3]))
    draws = random.random((len(folds), pick(random, [2, 5, 16])))
    weights = random_weights(random, n_rows)
    return Inputs(
        Table(values, (*table.n_levels, 0)), weights, settings, new_rows, folds, tuple(draws)
    )
