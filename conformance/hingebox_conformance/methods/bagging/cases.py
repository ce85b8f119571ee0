"""The committed bagging cases, and the generator of random ones."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from hingebox_conformance.methods.bagging.question import Inputs
from hingebox_conformance.suite import Case, Described, as_cases
from hingebox_conformance.tables import (
    SIZES,
    dealt_folds,
    pick,
    quantile_classes,
    random_response,
    random_table,
    random_weights,
)
from hingebox_reference.arrays import Floats, Table
from hingebox_reference.bagging.settings import GarroteSettings
from hingebox_reference.mars.settings import MarsSettings

PUBLISHED = GarroteSettings()
SMALL_MEMBERS = MarsSettings(max_terms=5, endspan=2, thresh=1e-3)


def cases() -> Iterator[Case[Inputs]]:
    return as_cases(_solver_cases(), _ensemble_cases(), _table_cases(), _linear_cases())


def _columns(columns: Any, y: Any, **settings: Any) -> Inputs:
    table = Table.numeric(np.array(columns, dtype=np.float64))
    responses = np.array(y, dtype=np.float64)[:, None]
    return Inputs("columns", table, responses, np.ones(len(y)), GarroteSettings(**settings))


def _solver_cases() -> Iterator[Described[Inputs]]:
    example = _columns([[4, 0, 3], [0, 4, 3], [-4, -4, -3], [0, 0, -3]], [3, 2, -5, 0])
    yield "worked example", "B6 B9", "a misread formula", example
    random = np.random.default_rng(0)
    y = random.normal(size=12).round(1)
    noisy = (0.7 * y[:, None] + 0.6 * random.normal(size=(12, 9))).round(1)
    for budget in (0.3, 1.0, math.inf):
        limited = _columns(noisy / 2, y, budget=budget)
        yield f"budget {budget}", "B6", "rescaling the weights to fit the budget", limited
    yield "unspent budget", "B6", "weights that must add up to it", _columns(3 * noisy, y)
    copies = _columns(np.tile(noisy[:, :4], 2), y)
    yield "identical columns", "B6 C2", "weight that is shared, or goes to the later copy", copies
    wide = _columns(random.integers(-9, 10, size=(4, 30)), [1, -2, 0, 2])
    yield "more columns than rows", "B6", "a singular system, or another exact fit", wide
    yield "nothing helps", "B6", "a negative weight", _columns(-np.abs(noisy), np.abs(y))
    equal = _columns(np.eye(3), np.ones(3))
    yield "equal weights", "B9", "ranking ties by rounding error", equal
    yield "cut", "B7", "cutting at once, or no refit", _columns(noisy, y, max_members=2)
    tied = _columns(np.eye(3), np.ones(3), max_members=2)
    yield "cut among equals", "B7 B9", "dropping the first of the lightest", tied
    many = (y[:, None] + random.normal(size=(12, 30))).round(1)
    for most in (3, None):
        matched = _columns(many, y, target="ensemble", max_members=most)
        yield f"match with {most}", "B8", "fitting y, or entry by slope alone", matched


def _samples(random: np.random.Generator, weights: Floats, count: int) -> tuple[Floats, ...]:
    rows = np.flatnonzero(weights)
    draws = (random.choice(rows, len(rows)) for _ in range(count))
    return tuple(weights * np.bincount(drawn, minlength=len(weights)) for drawn in draws)


def _data(n_rows: int, noise: float = 0.1) -> tuple[Floats, Floats]:
    random = np.random.default_rng(n_rows)
    X = random.integers(100, size=(n_rows, 3)) / 100.0
    return X, np.abs(X[:, 0] - 0.5) + X[:, 1] * X[:, 2] + noise * random.normal(size=n_rows)


def _ensemble(X: Floats, y: Any, n_levels: tuple[int, ...] = (0, 0, 0), **changes: Any) -> Inputs:
    """Ask also about two training rows, one far outside them, and one that is all gaps."""
    weights = changes.pop("weights", np.ones(len(X)))
    new_rows = np.vstack([X[:2], np.where(n_levels, 0.0, 50.0), np.full(len(n_levels), np.nan)])
    responses = np.array(y, dtype=np.float64).round(3).reshape(len(X), -1)
    samples = _samples(np.random.default_rng(1), weights, 6)
    table = Table(X, n_levels)
    usual = Inputs("gaussian", table, responses, weights, PUBLISHED, new_rows, samples)
    return usual._replace(settings=SMALL_MEMBERS)._replace(**changes)


def _ensemble_cases() -> Iterator[Described[Inputs]]:
    X, y = _data(48)
    yield "bagging", "B1 B3 B4 B10", "in-bag rows in the error", _ensemble(X, y, garrote=None)
    defaults = _ensemble(*_data(80), settings=MarsSettings())
    yield "member defaults", "B2", "a single model's penalty, or whole draws", defaults
    plain = _ensemble(X, y, settings=MarsSettings(max_terms=7, penalty=3.0), draw_weight=1.0)
    yield "whole draws", "B2", "overriding the caller's penalty", plain
    validated = MarsSettings(max_terms=7, endspan=2, thresh=1e-3, prune="cv")
    folded = _ensemble(X, y, settings=validated, folds=dealt_folds(48, 3))
    yield "cross-validated members", "B2 C4", "folds that split a row's repeats", folded
    yield "garrote", "B5 B6 B9 B10", "no centring of the members", _ensemble(X, y)
    yield "far origin", "B5 C5", "uncentred sums", _ensemble(X, y + 1e5)
    cut = _ensemble(X, y, garrote=GarroteSettings(max_members=2))
    yield "two members", "B7", "an intercept from before the cut", cut
    matched = _ensemble(X, y, garrote=GarroteSettings(1.0, "ensemble", 3))
    yield "matched members", "B5 B8", "centring on y, not on the bagged prediction", matched
    probed = matched._replace(mixed_rows=np.column_stack([X[:9, 0], X[9:18, 1:]]))
    yield "mixed rows", "B8", "centring the mixed rows on their own means", probed
    both = _ensemble(X, np.column_stack([y, 3 * X[:, 1] ** 2 + 5]))
    yield "two responses", "B5", "one centre, or weights, for each response", both
    counts = _ensemble(X, np.round(np.exp(2 * y)) - 1, task="poisson")
    yield "poisson", "B3 B5", "averaging on the scale of the link", counts
    yield "gamma", "B3 B5", "centring on the members' means", _ensemble(X, np.exp(y), task="gamma")
    scored = _ensemble(X, np.digitize(y, [0.35, 0.65]), task="optimal_scoring")
    yield "optimal scoring", "B2 B3", "averaging scores, not probabilities", scored
    two = _ensemble(X, y > 0.5, task="logistic")
    yield "two classes", "B3 B4 B5", "voting, or centring each member's probabilities", two
    rare = np.where(np.arange(48) == 3, 2, y > 0.5)
    lacking = _ensemble(X, rare, task="logistic", garrote=None)
    yield "a class that samples lack", "B3 B4", "probabilities in the wrong columns", lacking
    ample = _ensemble(X, np.digitize(y, [0.35, 0.65]), task="indicators")
    ample = ample._replace(garrote=GarroteSettings(2.0))
    yield "classes past a budget of 1", "B3", "a negative probability", ample


def _table_cases() -> Iterator[Described[Inputs]]:
    for n_rows in (1, 2, 7, 8, 9, 65):
        yield f"{n_rows} rows", "B4 B9 C1", "a block's remainder", _ensemble(*_data(n_rows, 0.02))
    X, y = _data(48)
    random = np.random.default_rng(2)
    yield "constant y", "B9", "fitting rounding error", _ensemble(X, np.full(48, 0.1))
    yield "exact members", "B6 C2", "weight on rounding error", _ensemble(X, 2 * X[:, 0])
    counts = random.integers(4, size=48).astype(np.float64)
    yield "weights", "B1 B4 B5 C3", "unweighted sums", _ensemble(X, y, weights=counts)
    mixed = np.column_stack([X[:, :2], np.floor(X[:, 2] * 5)])
    mixed[random.random(X.shape) < 0.15] = np.nan
    messy = _ensemble(mixed, y + (mixed[:, 2] == 1), (0, 0, 6))
    yield "levels and gaps", "B2 B10", "a level or gap that a sample lacks", messy


def _linear_cases() -> Iterator[Described[Inputs]]:
    def linear(X: Floats, y: Floats, n_levels: tuple[int, ...], **changes: Any) -> Inputs:
        return _ensemble(X, y, n_levels, task="linear", samples=(), settings=None, **changes)

    X, y = _data(30)
    yield "linear", "B11", "shrinking standardized columns", linear(X, y, (0, 0, 0))
    folds = dealt_folds(30, 3)
    chosen = linear(X, y, (0, 0, 0), garrote=None, folds=folds, weights=np.arange(30.0) % 3 + 1)
    yield "linear budget", "B12", "least squares fitted outside the folds", chosen
    mixed = np.column_stack([X, 8 * X[:, 1], np.floor(X[:, 0] * 4), np.full(30, 0.1)])
    mixed[::7, 2] = mixed[::9, 4] = np.nan
    messy = linear(mixed, y, (0, 0, 0, 0, 4, 0), garrote=GarroteSettings(3.0))
    yield "linear levels, gaps and copies", "B11", "a factor for each level", messy
    empty = linear(np.c_[X, np.full(30, np.nan)], y, (0, 0, 0, 0), garrote=None, folds=folds)
    yield "linear with an empty column", "B11 B12 C6", "counting it in p", empty


def generate(random: np.random.Generator) -> Inputs:
    n_rows = pick(random, SIZES[:14])
    weights = random_weights(random, n_rows)
    garrote = GarroteSettings(
        pick(random, [1.0, 1.0, 0.5, 2.0, math.inf]),
        pick(random, ["response", "response", "ensemble"]),
        pick(random, [None, None, 1, 2]),
    )
    task: Any = pick(random, [*["gaussian"] * 5, "logistic", "indicators", "columns", "linear"])
    if task == "columns":
        return random_columns(random, n_rows)._replace(weights=weights, garrote=garrote)
    table = random_table(random, n_rows, int(random.integers(1, 4)))
    n_responses = pick(random, [1, 1, 1, 2]) if task == "gaussian" else 1
    y = np.column_stack([random_response(random, table) for _ in range(n_responses)])
    new_rows = np.vstack([table.values[:5], np.full(len(table.n_levels), np.nan)])
    inputs = Inputs(task, table, y, weights, pick(random, [None, *[garrote] * 4]), new_rows)
    if task == "linear":
        return inputs._replace(folds=dealt_folds(n_rows, 3))
    if task != "gaussian":
        y = quantile_classes(y, pick(random, [[0.5], [0.3, 0.7]]))
    settings = MarsSettings(
        max_degree=int(random.integers(1, 3)),
        max_terms=pick(random, [2, 3, 5]),
        endspan=pick(random, [None, 1]),
        thresh=pick(random, [None, 1e-3, 1e-3]),
    )
    samples = _samples(random, weights, pick(random, [1, 3, 4, 7]))
    samples += samples[: pick(random, [0, 0, 1])]
    draw_weight = pick(random, [0.7, 0.7, 1.0])
    inputs = inputs._replace(mixed_rows=pick(random, [None, random.permuted(table.values, axis=0)]))
    return inputs._replace(y=y, samples=samples, settings=settings, draw_weight=draw_weight)


def random_columns(random: np.random.Generator, n_rows: int) -> Inputs:
    """Whole numbers of low rank, with copies, so that ties and exact fits are common."""
    rank, n_columns = pick(random, [1, 2, 5, 20]), pick(random, [1, 3, 10, 40])
    factors = random.integers(-3, 4, size=(n_rows, rank))
    columns = factors @ random.integers(-1, 3, size=(rank, n_columns))
    columns = columns[:, random.integers(n_columns, size=n_columns)]
    noise = pick(random, [0, 1]) * random.integers(-2, 3, size=n_rows)
    return _columns(columns, columns[:, :2].mean(axis=1) + noise)
