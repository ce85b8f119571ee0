"""The categorical columns that an attempt leaves out (spec/prim.md, P21).

Each level offers a peel, so a column of noise wins peels by luck, and they hide the real box.
"""

import math

import numpy as np

from hingebox_reference.arrays import Floats
from hingebox_reference.prim.search import Search
from hingebox_reference.weights import weighted_mean, whole_rows

REQUIRED_DEVIATIONS = 2.0
FEWEST_ROWS_PER_LEVEL = 3
MARGIN = 1.0 + 1e-9


def unpromising_columns(search: Search) -> tuple[int, ...]:
    if not any(search.table.n_levels):
        return ()
    table, _, excess, weights = search.baseline().problem
    scaled = excess / (float(excess.max(where=weights > 0, initial=0.0)) or 1.0)
    centred = np.where(weights > 0, scaled - weighted_mean(scaled, weights), 0.0)
    moments = weights * centred
    noise = float(moments @ centred / weights.sum()) * search.settings.design_effect
    return tuple(
        column
        for column, n_levels in enumerate(table.n_levels)
        if n_levels
        and _is_unpromising(
            table.level_sums(column, weights), table.level_sums(column, moments), noise
        )
    )


def _is_unpromising(sizes: Floats, sums: Floats, noise: float) -> bool:
    """By chance, the sum of squares between levels is `noise` times a chi-square."""
    sizes, sums = sizes[sizes > 0], sums[sizes > 0]
    df = len(sizes) - 1
    if df < 2:
        return False
    if whole_rows(sizes.sum()) < FEWEST_ROWS_PER_LEVEL * len(sizes):
        return True
    by_chance = noise * (df + REQUIRED_DEVIATIONS * math.sqrt(2.0 * df))
    return float(np.sum(sums * sums / sizes)) <= MARGIN * by_chance
