"""Random PRIM cases."""

from typing import get_args

import numpy as np

from hingebox_conformance.methods.prim.by_hand import ByHand, Resample
from hingebox_conformance.methods.prim.question import Inputs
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
from hingebox_reference.prim.peeling import MOST_SINGLE_LEVELS
from hingebox_reference.prim.settings import Criterion, PrimSettings

# With few rows, eigenvalues can be equal, and the spec then leaves the rotation open.
LEAST_ROTATED_ROWS = 100


def generate(random: np.random.Generator) -> Inputs:
    n_rows, n_columns = pick(random, SIZES), int(random.integers(1, 5))
    table = random_table(random, n_rows, n_columns)
    y = random_response(random, table)
    if n_rows > 2 * MOST_SINGLE_LEVELS and random.random() < 0.15:
        n_levels = pick(random, [64, 65, 80, 300])
        codes = random.integers(n_levels, size=(n_rows, 1)).astype(np.float64)
        table = _with_columns(table, codes, n_levels)
        y = y + pick(random, [0.0, 3.0, 3.0]) * y.std() * (codes[:, 0] % 3 == 0)
    if random.random() < 0.3:
        y = (y > np.median(y)).astype(np.float64)
    y = y * pick(random, [1.0, 1.0, 0.1, 1e-8]) + pick(random, [0.0, 0.0, 0.0, 0.3, 1e6])
    settings = PrimSettings(
        peel_alpha=pick(random, [0.07, 0.1, 0.2, 0.25, 0.3, 0.5]),
        paste_alpha=pick(random, [0.0, 0.01, 0.05, 0.3]),
        min_support=pick(random, [0.0, 0.05, 0.1, 0.2, 0.3]),
        criterion=pick(random, get_args(Criterion)),
        direction=pick(random, ["max", "max", "min"]),
        max_boxes=pick(random, [1, 1, 2, 3]),
        design_effect=pick(random, [1.0, 1.0, 1.7]),
    )
    folds = dealt_folds(n_rows, pick(random, [2, 2, 3])) if random.random() < 0.6 else ()
    new_rows = np.vstack([table.values[:8], np.full(len(table.n_levels), np.nan)])
    inputs = Inputs(table, y, random_weights(random, n_rows), settings, folds, new_rows)
    kind = random.random()
    if kind < 0.8:
        return _by_hand(random, inputs) if kind < 0.2 else inputs
    shares = pick(random, [[0.5], [0.3, 0.7]])
    return inputs._replace(
        y=quantile_classes(y, shares, ties_go_down=True),
        n_classes=len(shares) + 1,
        baseline=pick(random, [None, 1]),
        against=pick(random, ["rest", "baseline"]),
    )


def _with_columns(table: Table, more: Floats, n_levels: int = 0) -> Table:
    return Table(np.hstack([table.values, more]), table.n_levels + (n_levels,) * more.shape[1])


def _by_hand(random: np.random.Generator, inputs: Inputs) -> Inputs:
    n_rows, n_columns = inputs.table.values.shape
    covered = np.flatnonzero(random.random(n_rows - 1) < pick(random, [0.0, 0.2])) + 1
    asked = ByHand(int(random.integers(8)), tuple(covered.tolist()))
    if n_rows >= LEAST_ROTATED_ROWS and random.random() < 0.5:
        more = random.normal(size=(n_rows, pick(random, [2, 3])))
        table = _with_columns(inputs.table, 100 * more + 5)
        y = np.cos(more.sum(axis=1)) + 0.2 * random.normal(size=n_rows)
        inputs = inputs._replace(table=table, y=y, new_rows=table.values[:8])
        asked = asked._replace(rotated=tuple(range(n_columns, len(table.n_levels))))
    return with_draws(random, inputs._replace(by_hand=asked), 2, 2)


def with_draws(
    random: np.random.Generator, inputs: Inputs, n_permutations: int, n_resamples: int
) -> Inputs:
    """Add permutations of the open rows, and resamples that keep at least the first of them."""
    assert inputs.by_hand is not None
    n_rows, n_columns = inputs.table.values.shape
    open_rows = np.setdiff1d(np.flatnonzero(inputs.weights), inputs.by_hand.covered)
    permutations = tuple(random.permutation(len(open_rows)) for _ in range(n_permutations))
    resamples = []
    for _ in range(n_resamples):
        rows = [open_rows[0], *random.integers(n_rows, size=n_rows - 1)]
        columns = np.unique(random.integers(n_columns, size=n_columns + 1))
        resamples.append(Resample(inputs.weights * np.bincount(rows, minlength=n_rows), columns))
    asked = inputs.by_hand._replace(permutations=permutations, resamples=tuple(resamples))
    return inputs._replace(by_hand=asked)
