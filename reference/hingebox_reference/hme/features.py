"""From a table to the standardized features that every network reads (spec/hme.md, H1)."""

from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Bools, Floats, Ints, Table
from hingebox_reference.blocks import weighted_products
from hingebox_reference.weights import weighted_mean, whole_rows

VALUE, GAP = -1, -2
MAX_LEVEL_FEATURES = 100
# Among many levels, a feature for each rare one would only learn its rows by heart.
MANY_LEVELS, FEWEST_LEVEL_ROWS = 10, 3
INDICATOR_SCALE = 0.5
MAX_FEATURE = 1e8
MIN_SCALE = 1e-150
COPY_TOLERANCE = 1e-10


class Features(NamedTuple):
    """One entry for each feature, apart from the constant."""

    columns: Ints
    levels: Ints
    """The level that the feature indicates, or VALUE, or GAP."""
    centres: Floats
    scales: Floats

    def take(self, chosen: Bools) -> Features:
        columns, levels, centres, scales = self
        return Features(columns[chosen], levels[chosen], centres[chosen], scales[chosen])


def learn_features(table: Table, weights: Floats) -> Features:
    """All weights are positive."""
    found: list[tuple[int, int, float, float]] = []
    for column, n_levels in enumerate(table.n_levels):
        x, w = table.values[:, column], weights
        gaps = np.isnan(x)
        if gaps.all():
            continue
        if gaps.any():
            x, w = x[~gaps], w[~gaps]
        if n_levels:
            found += [(column, *level, INDICATOR_SCALE) for level in _level_shares(x, w)]
        elif (moments := centre_and_scale(x, w))[1]:
            found.append((column, VALUE, *moments))
        if gaps.any():
            found.append((column, GAP, float(weighted_mean(gaps * 1.0, weights)), INDICATOR_SCALE))
    columns, levels, centres, scales = np.array(found).reshape(-1, 4).T.copy()
    return Features(columns.astype(np.int64), levels.astype(np.int64), centres, scales)


def centre_and_scale(x: Floats, weights: Floats) -> tuple[float, float]:
    """Return the mean and the standard deviation, which is exactly 0 for a constant."""
    low, span = float(x.min()), float(np.ptp(x))
    if span < MIN_SCALE:
        return low, 0.0
    shares = (x - low) / span
    mean = float(weighted_mean(shares, weights))
    shares -= mean
    deviation = float(np.sqrt(weighted_mean(shares * shares, weights)))
    return low + span * mean, max(span * deviation, MIN_SCALE)


def _level_shares(x: Floats, weights: Floats) -> list[tuple[int, float]]:
    sizes = np.bincount(x.astype(np.int64), weights).astype(np.float64)
    shares, present = sizes / weights.sum(), np.flatnonzero(sizes)
    if len(present) <= 2:
        present = present[1:]
    elif len(present) > MANY_LEVELS:
        present = present[whole_rows(sizes[present]) >= FEWEST_LEVEL_ROWS]
    heaviest = np.argsort(-shares[present].round(12), kind="stable")[:MAX_LEVEL_FEATURES]
    return [(int(level), float(shares[level])) for level in present[np.sort(heaviest)]]


def design(features: Features, values: Floats) -> Floats:
    """Return features by rows, the constant first. A gap counts as the feature's centre."""
    columns, levels, centres, scales = features
    result = np.empty((len(columns) + 1, len(values)))
    result[0], body = 1.0, result[1:]
    values.T.take(columns, axis=0, out=body, mode="clip")  # the default mode would buffer
    gaps = np.isnan(body)
    if (levels != VALUE).any():
        by_row = levels[:, None]
        np.copyto(body, np.where(by_row == GAP, gaps, body == by_row), where=by_row != VALUE)
        gaps &= by_row != GAP
    body -= centres[:, None]
    body /= scales[:, None]
    np.copyto(body, 0.0, where=gaps)
    body.clip(-MAX_FEATURE, MAX_FEATURE, out=body)
    return result


def distinct(design: Floats, weights: Floats) -> Bools:
    """Mark the features, the constant apart, that are not multiples of an earlier one."""
    gram = weighted_products(design[1:], weights)
    same = gram**2 > (1.0 - COPY_TOLERANCE) * np.outer(np.diag(gram), np.diag(gram))
    return np.asarray(~np.tril(same, -1).any(axis=1))


def in_table_units(features: Features, coef: Floats) -> Floats:
    """Restate coefficients, along the last axis, for raw values and 0/1 indicators."""
    slopes = coef[..., 1:] / features.scales
    return np.concatenate([coef[..., :1] - (slopes @ features.centres)[..., None], slopes], axis=-1)
