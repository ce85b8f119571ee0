"""Checking that a loaded PRIM record fits itself and its schema."""

import math
from typing import Any

import numpy as np

from hingebox.soundness import holds, require
from hingebox.table.schema import Schema
from hingebox_reference.arrays import MAX_MAGNITUDE
from hingebox_reference.prim.limits import Limit
from hingebox_reference.prim.model import PrimModel
from hingebox_reference.prim.trace import Peeling, Totals

# Sums over rows may pass the limit for one cell.
MAX_SUM = 1e20 * MAX_MAGNITUDE


def check_model(model: PrimModel, schema: Schema) -> None:
    n_groups, n_classes = len(model.boxes) + 1, len(schema.target.classes)
    require(len(schema.target.names) == 1, "it has several targets")
    for box in model.boxes:
        columns = [limit.column for limit in box]
        require(bool(box) and columns == sorted(set(columns)), "a box's limits are out of order")
        for limit in box:
            _check_limit(limit, schema)
    has_sizes = _within(model.weights, (n_groups,), 0.0) and model.weights.sum() > 0
    require(bool(has_sizes), "its group sizes do not match its boxes")
    has_outputs = _within(model.outputs, (n_groups, n_classes or 1), 0.0 if n_classes else -MAX_SUM)
    require(has_outputs, "its outputs do not match its boxes")
    is_share = not n_classes or np.allclose(model.outputs.sum(axis=1), 1.0)
    require(is_share, "its class shares do not add up to 1")
    require(_within(model.spans, (len(schema.columns), 2)), "its ranges are damaged")
    require(
        holds(model.left_out, None, 0, len(schema.columns) - 1), "it leaves out unknown columns"
    )
    require(len(model.origins) == len(model.boxes), "its trajectories do not match its boxes")
    for target, peeling, chosen in model.origins:
        require(0 <= target < (n_classes or 1), "a box seeks a class that it lacks")
        require(0 <= chosen <= len(peeling.peels), "a box's step is not in its trajectory")
        _check_peeling(peeling, schema)


def _check_limit(limit: Limit, schema: Schema) -> None:
    column, low, high, levels, gaps, slack = limit
    require(0 <= column < len(schema.columns), "a box limits a column that it lacks")
    n_levels, is_free = len(schema.columns[column].levels), (low, high) == (-math.inf, math.inf)
    require(
        (levels is not None and is_free) if n_levels else levels is None, "a limit is misplaced"
    )
    known = sorted({level for level in levels or () if 0 <= level < n_levels})
    require(known == list(levels or ()) and (gaps or levels != ()), "a limit has bad levels")
    is_range = low <= high and low <= MAX_MAGNITUDE and high >= -MAX_MAGNITUDE
    is_range &= all(abs(side) <= MAX_MAGNITUDE or math.isinf(side) for side in (low, high))
    only_gaps = (low, high, gaps) == (math.inf, -math.inf, True)
    require((is_range or only_gaps) and 0 <= slack < math.inf, "a limit has bad sides")


def _check_peeling(peeling: Peeling, schema: Schema) -> None:
    peels, weights, means, totals, held_out = peeling
    for limit in peels:
        _check_limit(limit, schema)
    steps = (len(peels) + 1,)
    is_whole = _within(weights, steps, 0.0) and _within(means, steps) and _is_total(totals)
    if is_whole and held_out is not None:
        is_whole = (
            _is_total(held_out.totals)
            and _within(held_out.weights, steps, 0.0)
            and held_out.weights[0] > 0
            and _within(held_out.lowest, ())
            and _within(held_out.excess, steps)
            and _within(held_out.variances, steps, 0.0, MAX_SUM**2)
            and 0 < held_out.rows_per_weight < math.inf
        )
    require(is_whole, "a trajectory is damaged")


def _is_total(totals: Totals) -> bool:
    return _within(totals, (3,)) and totals.weight > 0 and totals.excess >= 0


def _within(
    values: Any, shape: tuple[int, ...], low: float = -MAX_SUM, high: float = MAX_SUM
) -> bool:
    return holds(values, shape, low, high)
