"""A tree's prediction as expressions, for export."""

import math

import numpy as np

from hingebox.cart.base import BaseCART
from hingebox.exporting.building import cases, lookup
from hingebox.exporting.expressions import Expression, Formula, InLevels, Input, IsGap, Named
from hingebox_reference.cart.fit import probabilities
from hingebox_reference.cart.model import LEFT, Split, Tree


def formula(estimator: BaseCART) -> Formula:
    model = estimator._record
    tree, leaves = model.tree, np.flatnonzero(model.tree.right == 0)
    position = Named("leaf position", _leaf_position(tree))
    extras = {"leaf": lookup(position, leaves.tolist())}
    if not len(model.prior_factors):
        return Formula((lookup(position, tree.predictions[leaves].tolist()),), extras=extras)
    shares = tuple(lookup(position, column) for column in probabilities(model, leaves).T.tolist())
    return Formula(shares, lookup(position, map(int, tree.predictions[leaves])), extras)


def _leaf_position(tree: Tree) -> Expression:
    """Return the position of a row's leaf among the leaves."""
    below: dict[int, Expression] = {}
    position = tree.n_leaves
    for node, right in reversed(list(enumerate(tree.right.tolist()))):
        if right:
            test = _goes_left(tree.splits_at(node), bool(tree.gap_sides[node] == LEFT))
            below[node] = cases([(test, below.pop(node + 1))], below.pop(right))
        else:
            below[node] = position = position - 1
    return below[0]


def _goes_left(splits: list[Split], otherwise: bool) -> Expression:
    if len(splits) == 1 and not otherwise:
        return _sends_left(splits[0])
    return cases([(_decides(split), _sends_left(split)) for split in splits], otherwise)


def _decides(split: Split) -> Expression:
    return InLevels(split.column, split.levels) if split.levels else ~IsGap(split.column)


def _sends_left(split: Split) -> Expression:
    """Return a test that is false where the split does not decide."""
    if split.levels:
        pairs = zip(split.levels, split.level_sides, strict=True)
        left = tuple(level for level, side in pairs if side == LEFT)
        return InLevels(split.column, left) if left else False
    if split.cut == math.inf:
        return ~IsGap(split.column) if split.low_side == LEFT else False
    x = Input(split.column)
    return x < split.cut if split.low_side == LEFT else x >= split.cut
