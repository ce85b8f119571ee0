"""The committed PRIM cases."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, get_args

import numpy as np

from hingebox_conformance.methods.prim.by_hand import ByHand
from hingebox_conformance.methods.prim.generator import with_draws
from hingebox_conformance.methods.prim.question import Inputs
from hingebox_conformance.suite import Case, Described, as_cases
from hingebox_conformance.tables import as_table, dealt_folds
from hingebox_reference.arrays import Floats
from hingebox_reference.folds import Fold
from hingebox_reference.prim.settings import Criterion, PrimSettings

_COARSE = PrimSettings(peel_alpha=0.2, min_support=0.15, max_boxes=1)


def _inputs(
    X: Any, y: Any, levels: dict[int, int] | None = None, n_folds: int = 0, **settings: Any
) -> Inputs:
    """Ask also about some training rows, the same rows moved a little, and one that is all gaps."""
    table = as_table(X, levels)
    values = table.values
    some = values[:: max(1, len(values) // 4)]
    moved = (some + np.where(table.n_levels, 0.0, 0.004)).round(3)
    new_rows = np.vstack([some, moved, np.full(len(table.n_levels), np.nan)])
    folds = dealt_folds(len(values), n_folds) if n_folds else ()
    response, chosen = np.array(y, dtype=np.float64).round(3), replace(_COARSE, **settings)
    return Inputs(table, response, np.ones(len(values)), chosen, folds, new_rows)


def _planted(n_rows: int, seed: int = 0, noise: float = 0.2) -> tuple[Floats, Floats]:
    random = np.random.default_rng(seed)
    X = random.random((n_rows, 3)).round(2)
    return X, (X[:, 0] > 0.45) * (X[:, 1] < 0.6) + noise * random.normal(size=n_rows)


def cases() -> Iterator[Case[Inputs]]:
    return as_cases(_peel_cases(), _table_cases(), _choice_cases(), _list_cases(), _by_hand_cases())


def _peel_cases() -> Iterator[Described[Inputs]]:
    hits = [0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 0, 0]
    example = _inputs(np.arange(16) + 0.5, hits, peel_alpha=0.25, min_support=0.25)
    yield "worked example", "P1 P2 P3 P5 P6 P8 P9 P11 P14", "a misread formula", example
    x = np.arange(128.0)
    book = _inputs(x, x, peel_alpha=0.1, min_support=0.0)
    yield "29 peels", "P2 P6", "rounding the quota down", book
    guarded = _inputs(x[:100], x[:100], peel_alpha=0.07, min_support=0.56)
    yield "guarded ceiling", "P2", "0.07 of 100 rows rounded up to 8", guarded
    few = np.repeat([0, 1, 2], [2, 48, 50])
    yield "near end of a run", "P3", "never stopping short of a run", _inputs(few, few > 0)
    almost = _inputs(few, (few > 0) & (np.arange(100) != 9))
    yield "far end of a run", "P3", "always scoring the short cut", almost
    last = np.repeat([0, 1], [3, 27])
    noisy = _inputs(last, last + np.arange(30) % 3 / 4)
    yield "last run", "P3", "no cut where the quota ends in the last run", noisy
    yield "tied sides", "P3 P6", "the low side first", _inputs(x[:10], np.abs(x[:10] - 4.5) < 2)
    X, y = _planted(90, seed=7, noise=0.5)
    tied = np.column_stack([X[:, 0] > 0.45, np.floor(X[:, 1] * 4), X[:, 2]])
    for criterion in get_args(Criterion):
        scored = _inputs(tied, y, criterion=criterion, peel_alpha=0.1, min_support=0.3)
        yield f"criterion {criterion}", "P3 P5", "another criterion, or a cut in a run", scored
    X, y = _planted(40)
    copies = _inputs(np.column_stack([X[:, 2], -X[:, 0], X[:, 0], X[:, 1]]), y / 10 + 0.1)
    yield "mirrored columns", "P6 C2", "ties left to rounding, or taken in reverse", copies
    X, y = _planted(120, seed=4, noise=0.0)
    flat = _inputs(X[:, ::-1], y * (X[:, 0] > 0.7), peel_alpha=0.05, min_support=0.5)
    yield "limited columns first", "P6", "a new limit where an old one ties", flat
    X, y = _planted(50)
    yield "minimum", "P2 P14", "the wrong sign", _inputs(X, y - 5, direction="min")
    yield "far origin", "P2 C5", "float32, or sums of raw y", _inputs(X + 1e9, y + 1e9)
    outlier = _inputs(X, np.where(X[:, 0] == X[:, 0].min(), -1e12, y))
    yield "outlier that leaves", "P6", "sums or a tolerance kept from an earlier box", outlier


def _table_cases() -> Iterator[Described[Inputs]]:
    X, y = _planted(72, seed=2)
    gaps = np.arange(72) % 3 == 0
    gappy = np.column_stack([np.where(gaps, np.nan, X[:, 0]), X[:, 2]])
    yield "is missing", "P1 P3", "no peel of all the numbers", _inputs(gappy, gaps)
    yield "is present", "P1 P3 P10", "no peel of the gaps", _inputs(gappy, ~gaps)
    either = _inputs(gappy, gaps | (X[:, 0] > 0.7))
    yield "or missing", "P1 P3", "gaps that leave with the low side", either
    level = np.arange(72) % 8
    coded = np.column_stack([level, X[:, 2]])
    subset = np.isin(level, [1, 4, 6])
    noisy = _inputs(coded, subset + y / 4, {0: 9})
    yield "levels", "P4", "only the lowest level scored, or an absent one kept", noisy
    yield "tied levels", "P4", "peeling levels together", _inputs(coded, subset / 10, {0: 8})
    many = _inputs(np.arange(72) % 65, y.round(1), {0: 65}, min_support=0.7)
    many = many._replace(weights=np.full(72, 3.0))
    yield "65 levels", "P4", "many levels peeled one by one, or parted at equal means", many
    pairs = np.arange(72) // 2
    yield "rare levels", "P21", "peeling a column of IDs", _inputs(pairs, pairs % 2, {0: 36})
    idle = _inputs(np.column_stack([level, X[:, :2]]), y, {0: 8})
    yield "levels of noise", "P21", "peeling levels that differ only by chance", idle
    holed = _inputs(np.where(coded == 4, np.nan, coded), subset + y / 4, {0: 8})
    yield "gaps as a level", "P4 C1", "gaps that are always peeled", holed
    plain = _inputs(X, y, n_folds=3)
    counts = plain._replace(weights=(np.arange(72.0) * 7 + 1) % 4)
    yield "counts", "P2 P11 C3", "quotas in rows, or a cut beside a row of weight 0", counts
    uneven = _inputs(X, y, n_folds=3, design_effect=2.5)
    relative = uneven._replace(weights=(0.2 + 1.6 * X[::-1, 2]).round(2))
    yield "relative weights", "P2 P8 C3", "no rounding to rows, or no design effect", relative
    yield "constant response", "P6 P12", "peeling a flat box", _inputs(X[:9], np.zeros(9))
    yield "constant column", "P3 P6", "a hang", _inputs(np.ones(9), y[:9])
    varied, response = _planted(40, seed=7, noise=0.3)
    idle = _inputs(np.column_stack([varied, np.ones(40), np.full(40, np.nan)]), response)
    yield "idle columns", "C6 P10", "counting constant and empty columns in p", idle
    yield "column of gaps", "P3", "an empty box", _inputs(np.full(9, np.nan), y[:9])
    yield "one row", "P6 P14", "dividing by zero", _inputs(X[:1], y[:1])
    for n_rows in (7, 8, 9, 16, 17, 63, 65):
        sized = _inputs(*_planted(n_rows, seed=n_rows), n_folds=2)
        yield f"{n_rows} rows", "P6 P7", "a slip at the end of a list", sized


def _choice_cases() -> Iterator[Described[Inputs]]:
    X, y = _planted(150, seed=3, noise=0.4)
    fine: dict[str, Any] = {"peel_alpha": 0.1, "min_support": 0.1}
    validated = _inputs(X, y, n_folds=3, **fine)
    yield "cross-validation", "P7 P8 C4", "choosing the highest held-out mean", validated
    coarse = _inputs(np.floor(X * [4, 5, 9]), y, n_folds=4, **fine)
    yield "uneven steps", "P7 P11", "matching folds by step number", coarse
    yield "noise", "P8 P12", "a box from noise", _inputs(X[:80], y[70:], n_folds=3, **fine)
    weak = _inputs(*_planted(40, seed=5, noise=0.7))
    repeated = weak._replace(folds=dealt_folds(40, 2) * 4)
    yield "repeated folds", "P7 P8", "counting a test row once for each repeat", repeated
    rows = np.arange(40)
    partial = weak._replace(folds=(Fold(rows[:25] // 2, rows[25:]), Fold(rows[:0], rows[:5])))
    yield "odd folds", "P7 C4", "a repeated training row, or an empty fold", partial
    X, y = _planted(100, seed=6, noise=0.0)
    exact = _inputs(X, y, peel_alpha=0.3)
    yield "paste at equal mean", "P9", "pasting only while the mean rises", exact
    yield "no pasting", "P9", "a paste at alpha 0", _inputs(X, y, peel_alpha=0.3, paste_alpha=0.0)
    for name, rules, catches, seed in _FOUND:
        yield name, rules, catches, _mixed(seed)
    step = np.arange(30) >= 17
    close = _inputs(1.0 + np.arange(30) * 2.0**-52, step)
    yield "neighbouring doubles", "P11", "a midpoint that lets a row in", close
    yield (
        "whole numbers",
        "P11",
        "a fraction, or rounding it down",
        _inputs(np.arange(30) * 5, step),
    )


# Seeds of `_mixed` at which a rare decision is taken.
_FOUND = [
    ("paste the gaps", "P9", "gaps that never come back", 26),
    ("paste levels", "P9", "levels that never come back", 40),
    ("redundant sides", "P10", "releasing only whole limits", 0),
    ("redundant limit", "P10", "releasing only what shuts out no row", 72),
]


def _mixed(seed: int) -> Inputs:
    random = np.random.default_rng(seed)
    X, y = _planted(90, seed, noise=0.3)
    level = random.integers(6, size=90)
    X[:, 2], X[random.random(90) < 0.1, 0] = level, np.nan
    return _inputs(X, y + level % 2 / 2, {2: 6}, min_support=0.1, peel_alpha=0.15)


def _list_cases() -> Iterator[Described[Inputs]]:
    X, y = _planted(140, seed=7, noise=0.1)
    two = _inputs(X[:, :2], y + 2 * (X[:, 0] < 0.25), n_folds=2, max_boxes=4)
    yield "covering", "P7 P12 P14", "scoring a box with covered rows in it", two
    X = X[:90]
    binary = _inputs(X, X[:, 0] > 0.3, n_folds=2)._replace(n_classes=2)
    yield "two classes", "P13 P14", "taking the heavier of two as the baseline", binary
    classes = np.where(X[:, 0] < 0.4, 1, np.where(X[:, 1] < 0.5, 0, 2))
    classes[::13] = 2
    three = _inputs(X[:, :2], classes, max_boxes=2)._replace(n_classes=3)
    yield "three classes", "P13", "boxes listed class by class", three
    pairs = three._replace(baseline=2, against="baseline")
    yield "against a baseline", "P13 P14", "other classes left in the run", pairs


def _by_hand_cases() -> Iterator[Described[Inputs]]:
    random = np.random.default_rng(0)
    X, y = _planted(48, seed=1, noise=0.6)

    def asked(inputs: Inputs, n_permutations: int = 0, n_resamples: int = 0, **more: Any) -> Inputs:
        question = ByHand(4, **more)
        return with_draws(random, inputs._replace(by_hand=question), n_permutations, n_resamples)

    low = asked(_inputs(X, y, direction="min"), covered=(int(y.argmax()), *range(5)))
    yield "excluded rows", "P15 P16", "coverage as a share of the open rows, or from 0", low
    ones = _inputs(X[:9], np.ones(9))._replace(by_hand=ByHand(0))
    yield "only ones", "P15", "a coverage of 0 where every row is of interest", ones
    last = _inputs(X, y)._replace(by_hand=ByHand(99))
    yield "a step past the last", "P16", "reading beyond the trajectory", last
    hits = _inputs(X, 2 + 3 * (y > 0.4), design_effect=1.7)
    yield "binomial tail", "P16", "a normal tail, or no design effect", asked(hits)
    weak = asked(_inputs(X[:24], y[24:] > 0.4), n_permutations=9, covered=(2, 3))
    yield "permutations", "P17", "judging one step only, or leaving out the box itself", weak
    bumped = asked(_inputs(X, y > 0.4), n_resamples=4)
    yield "resamples", "P18 P20", "boxes scored on their own resample, or beaten ones kept", bumped
    X = random.normal(size=(48, 3)).round(3) * [1, 1, 100]
    slanted = _inputs(X, -np.abs(X[:, 0] - X[:, 2] / 100), n_folds=2)
    turned = asked(slanted, n_permutations=2, n_resamples=1, rotated=(0, 1, 2))
    yield (
        "rotation",
        "P19",
        "the axes of all rows, no scaling, or one rotation for all folds",
        turned,
    )
