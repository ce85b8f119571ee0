"""Checking that a loaded HME record fits itself and its schema."""

import math

import numpy as np

from hingebox.hme.shapes import is_shape
from hingebox.soundness import holds, require
from hingebox.table.schema import Schema
from hingebox_reference.arrays import MAX_MAGNITUDE
from hingebox_reference.hme.features import GAP, MAX_FEATURE, MIN_SCALE, VALUE, Features
from hingebox_reference.hme.fit import HmeFit
from hingebox_reference.hme.maximize import MIN_VARIANCE

# Far beyond what a fit gives, and small enough that no prediction overflows.
MAX_COEFFICIENT = 1e30
MAX_SIZE = 4 * MAX_MAGNITUDE


def check_fit(fit: HmeFit, schema: Schema) -> None:
    (features, responses, shape, (gates, experts, variances), reach), trace = fit
    _check_features(features, schema)
    require(is_shape(shape) and 1 not in shape, "its tree has an impossible shape")
    n_experts, n_features = math.prod(shape), len(features.columns) + 1
    n_responses = 0 if schema.target.classes else len(schema.target.names)
    n_outputs = n_responses or len(schema.target.classes) - 1

    is_whole = holds(gates, (n_experts - 1, n_features), -MAX_COEFFICIENT, MAX_COEFFICIENT)
    require(is_whole, "its gates are damaged")
    sizes = n_experts, n_outputs, n_features
    require(holds(experts, sizes, -MAX_COEFFICIENT, MAX_COEFFICIENT), "its experts are damaged")
    is_whole = holds(variances, (n_experts, n_responses), MIN_VARIANCE / 2, MAX_COEFFICIENT)
    require(is_whole, "its variances are damaged")

    require(
        reach is None
        or (
            n_responses > 0
            and holds(reach.pooled, sizes[1:], -MAX_COEFFICIENT, MAX_COEFFICIENT)
            and holds(reach.centres, (n_experts, n_features), -MAX_FEATURE, MAX_FEATURE)
            and holds(reach.weights, sizes, 0.0, 1.0)
        ),
        "the reach of its experts is damaged",
    )

    centres, scales, floors, ceilings = responses
    require(
        holds(centres, (n_responses,), -MAX_SIZE, MAX_SIZE)
        and holds(scales, (n_responses,), MIN_SCALE, MAX_SIZE)
        and holds(floors, (n_responses,), -math.inf, MAX_SIZE)
        and holds(ceilings, (n_responses,), -MAX_SIZE, math.inf)
        and bool(np.all(floors <= ceilings)),
        "the units of its responses are damaged",
    )
    n_points = (max(1, trace.objectives.size),)
    require(
        holds(trace.objectives, n_points, -MAX_SIZE, MAX_SIZE)
        and holds(trace.log_likelihoods, n_points, -MAX_SIZE, MAX_SIZE)
        and holds(trace.shares, (n_experts,), 0.0, 1.001)
        and all(map(math.isfinite, [trace.bic, *(score for _, score in trace.shapes)])),
        "its history is damaged",
    )


def _check_features(features: Features, schema: Schema) -> None:
    columns, levels, centres, scales = features
    size = (columns.size,)
    require(
        columns.shape == levels.shape == size
        and holds(centres, size, -MAX_SIZE, MAX_SIZE)
        and holds(scales, size, MIN_SCALE, MAX_SIZE),
        "its features are damaged",
    )
    for column, level in zip(columns.tolist(), levels.tolist(), strict=True):
        require(0 <= column < len(schema.columns), "a feature uses a column that it lacks")
        n_levels = len(schema.columns[column].levels)
        suits = level == GAP or (0 <= level < n_levels if n_levels else level == VALUE)
        require(suits, "a feature does not suit its column")
