"""Checking that a loaded imputer fits itself and its schema."""

from typing import Any

import numpy as np

from hingebox.cart.checks import check_tree
from hingebox.mars.checks import check_model as check_mars
from hingebox.soundness import holds, require
from hingebox.table.schema import Column, Schema
from hingebox_reference.arrays import MAX_MAGNITUDE
from hingebox_reference.impute.coding import Coding
from hingebox_reference.impute.columns import LEAST_SCALE, ColumnFacts
from hingebox_reference.impute.kernels import Mixture
from hingebox_reference.impute.learners import ColumnModel
from hingebox_reference.impute.model import CANDIDATES, LOCAL, Imputation
from hingebox_reference.impute.settings import MOST_ROUNDS

# No fit gives a coordinate, or a product of two, beyond this.
LARGEST = 1e20
# What 64-bit microseconds can hold.
MOST_DAYS = 1e8


def check_imputation(record: Imputation, schema: Schema) -> None:
    require(len(record.columns) == len(schema.columns), "its columns do not match its schema")
    for facts, column in zip(record.columns, schema.columns, strict=True):
        require(_suits(facts, column), f"its facts about {column.name!r} are damaged")
    coding, strategy, changes = record.coding, record.strategy, record.rounds.changes
    require(len(changes) <= MOST_ROUNDS and _within(changes, 0.0), "its rounds are damaged")
    is_blend, is_chain = strategy == "auto", strategy in ("cart", "mars")
    n_members = max(1, len(record.members)) if is_blend else int(is_chain or strategy == "linear")
    is_matched = len(record.members) == n_members and (record.blend is not None) == is_blend
    require(is_matched, "its models do not match its strategy")
    if record.blend is not None:
        weights, errors = record.blend
        n_columns, n_candidates = len(record.columns), len(CANDIDATES)
        is_whole = weights.shape == (n_columns, n_candidates) and _within(weights, 0.0, 1.0)
        is_whole &= errors.shape == (n_columns, n_candidates + 1)
        require(is_whole and _within(errors[~np.isnan(errors)]), "its blend is damaged")
    needs_local = record.blend is not None and bool(record.blend.weights[:, LOCAL:].any())
    for linear, mixtures, models in record.members:
        counts = {(model.tree is not None) + (model.mars is not None) for model in models}
        is_matched = counts == {1} if is_chain else is_blend or not models
        is_matched &= needs_local <= bool(mixtures) <= is_blend
        require(is_matched, "a member does not match its strategy")
        for mixture in (linear, *mixtures):
            require(_is_mixture(mixture, coding.width), "a Gaussian model is damaged")
        for model in models:
            _check_column_model(model, coding, schema)


def _suits(facts: ColumnFacts, column: Column) -> bool:
    share, typical, scale, lowest, highest, is_switch, levels, shares = facts
    if not (0.0 <= share <= 1.0 and len(levels) == len(shares) and _within(shares, 0.0, 1.0)):
        return False
    if column.levels:
        is_known = all(level in range(len(column.levels)) for level in (typical, *levels))
        return is_known and (scale, lowest, highest, is_switch) == (0.0, 0.0, 0.0, False)
    limit = MOST_DAYS if column.kind in ("date", "duration") else MAX_MAGNITUDE
    if levels or not -limit <= lowest <= typical <= highest <= limit:
        return False
    return scale == 0.0 or LEAST_SCALE * (highest - lowest) <= scale <= highest - lowest


def _is_mixture(mixture: Mixture, width: int) -> bool:
    scores, means, precisions = mixture
    shape = scores.size, width
    if (scores.ndim, means.shape, precisions.shape) != (1, shape, (*shape, width)):
        return False
    if not (means.size and all(map(_within, mixture))):
        return False
    is_symmetric = np.array_equal(precisions, precisions.mT)
    return is_symmetric and _within(np.linalg.eigvalsh(precisions), 1.0 / LARGEST)


def _check_column_model(model: ColumnModel, coding: Coding, schema: Schema) -> None:
    is_known = bool(model.inputs) and {model.column, *model.inputs} <= set(coding.modelled)
    require(is_known, "a model uses a column that it lacks")
    n_levels = [coding.n_classes[column] for column in model.inputs]
    if model.tree is not None:
        check_tree(model.tree, n_levels, coding.n_classes[model.column])
        require(_within(model.tree.predictions), "a tree's leaves are damaged")
    if (mars := model.mars) is not None:
        inputs = tuple(Column("", levels=tuple(range(count))) for count in n_levels)
        check_mars(mars, schema._replace(columns=inputs), coding.columns[model.column].width)
        require(_within([mars.floor, mars.ceiling]), "a model's limits are damaged")


def _within(numbers: Any, low: float = -LARGEST, high: float = LARGEST) -> bool:
    return holds(numbers, None, low, high)
