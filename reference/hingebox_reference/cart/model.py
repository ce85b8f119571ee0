"""A tree as flat arrays, and how rows travel down it (spec/cart.md, T9)."""

import heapq
import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Bools, Floats, Ints

LEFT, RIGHT, UNDECIDED = 0, 1, 2


class Split(NamedTuple):
    """A question about one column: numeric if it lists no levels."""

    column: int
    cut: float = 0.0
    room: float = 0.0
    """Half the distance between the training values on the two sides of the cut."""
    low_side: int = LEFT
    """Where values below the cut go. Only a surrogate sends them right."""
    levels: tuple[int, ...] = ()
    level_sides: tuple[int, ...] = ()
    agreement: float = 1.0
    adjusted: float = 1.0

    def sides(self, x: Floats) -> Ints:
        if not self.levels:
            answers = np.where(x < self.cut, self.low_side, 1 - self.low_side)
            return np.where(np.isnan(x), UNDECIDED, answers)
        places = np.minimum(np.searchsorted(self.levels, x), len(self.levels) - 1)
        is_known = np.array(self.levels)[places] == x
        sides: Ints = np.where(is_known, np.array(self.level_sides)[places], UNDECIDED)
        return sides


class Splits(NamedTuple):
    """The fields of many splits. Split s has the levels from first_level[s] to the next split's."""

    columns: Ints
    cuts: Floats
    rooms: Floats
    low_sides: Ints
    agreements: Floats
    adjusted: Floats
    first_level: Ints
    levels: Ints
    level_sides: Ints

    @classmethod
    def of(cls, splits: Sequence[Split]) -> Splits:
        return cls(
            _ints(split.column for split in splits),
            np.array([split.cut for split in splits]),
            np.array([split.room for split in splits]),
            _ints(split.low_side for split in splits),
            np.array([split.agreement for split in splits]),
            np.array([split.adjusted for split in splits]),
            starts(_ints(len(split.levels) for split in splits)),
            _ints(level for split in splits for level in split.levels),
            _ints(side for split in splits for side in split.level_sides),
        )

    def at(self, number: int) -> Split:
        span = slice(self.first_level[number], self.first_level[number + 1])
        return Split(
            int(self.columns[number]),
            float(self.cuts[number]),
            float(self.rooms[number]),
            int(self.low_sides[number]),
            tuple(self.levels[span].tolist()),
            tuple(self.level_sides[span].tolist()),
            float(self.agreements[number]),
            float(self.adjusted[number]),
        )


class Tree(NamedTuple):
    """Each node is followed by its left subtree and then by its right one."""

    right: Ints
    """The right child, or 0 for a leaf."""
    weights: Floats
    predictions: Floats
    """The mean, or the number of the class of least cost."""
    counts: Floats
    """The weight of each class, node after node; empty for regression."""
    risks: Floats
    gains: Floats
    gap_sides: Ints
    """Where rows go that none of the node's splits decides."""
    first_split: Ints
    """Node t has the splits from first_split[t] to the next node's: its own, then surrogates."""
    splits: Splits

    @property
    def n_leaves(self) -> int:
        return (len(self.right) + 1) // 2

    def splits_at(self, node: int) -> list[Split]:
        return [self.splits.at(s) for s in range(*self.first_split[node : node + 2])]

    def parents(self) -> Ints:
        """Return each node's parent; the root is its own."""
        inner = self.right.nonzero()[0]
        parents = np.zeros(len(self.right), dtype=np.int64)
        parents[inner + 1] = parents[self.right[inner]] = inner
        return parents

    def depths(self) -> Ints:
        depths = [0] * len(self.right)
        for node, parent in enumerate(self.parents().tolist()[1:], 1):
            depths[node] = depths[parent] + 1
        return np.array(depths)

    def path_to(self, node: int) -> list[int]:
        """Return the nodes from the root down to this one."""
        path = [0]
        while (last := path[-1]) != node:
            path.append(last + 1 if node < self.right[last] else int(self.right[last]))
        return path


def _ints(values: Iterable[int]) -> Ints:
    return np.fromiter(values, dtype=np.int64)


def starts(lengths: Ints) -> Ints:
    """Return where runs of these lengths start, and then where the last one ends."""
    places = np.zeros(len(lengths) + 1, dtype=np.int64)
    lengths.cumsum(out=places[1:])
    return places


def split_between(column: int, low: float, high: float, low_side: int = LEFT) -> Split:
    """Cut half way, less enough that rounding cannot send a value at the middle left (T4)."""
    cut = (low + high) / 2
    if low != math.floor(low) or high != math.floor(high):
        cut -= 2.0**-50 * max(abs(low), abs(high))
    return Split(column, cut if cut > low else high, (high - low) / 2, low_side)


def goes_right(splits: Sequence[Split], gap_side: int, values: Floats, rows: Ints) -> Bools:
    """Let the first split that can decide each row do so."""
    sides = np.full(len(rows), UNDECIDED)
    for split in splits:
        waiting = sides == UNDECIDED
        if waiting.any():
            sides[waiting] = split.sides(values[rows[waiting], split.column])
    is_right: Bools = np.where(sides == UNDECIDED, gap_side, sides) == RIGHT
    return is_right


def find_leaves(tree: Tree, values: Floats) -> Ints:
    """Return the node at which each row ends."""
    leaves = np.zeros(len(values), dtype=np.int64)
    waiting = [(0, np.arange(len(values)))]
    while waiting:
        node, rows = waiting.pop()
        leaves[rows] = node
        if tree.right[node] and len(rows):
            is_right = goes_right(tree.splits_at(node), tree.gap_sides[node], values, rows)
            waiting += [(node + 1, rows[~is_right]), (int(tree.right[node]), rows[is_right])]
    return leaves


def subtree(tree: Tree, is_inner: Bools) -> Tree:
    """Keep the splits of the marked nodes, whose ancestors must all be marked too."""
    kept = is_inner[tree.parents()]
    kept[0] = True
    n_splits = tree.first_split[1:] - tree.first_split[:-1]
    splits, kept_splits = tree.splits, is_inner.repeat(n_splits)
    n_levels = splits.first_level[1:] - splits.first_level[:-1]
    kept_levels = kept_splits.repeat(n_levels)
    return Tree(
        ((kept.cumsum() - 1)[tree.right] * is_inner)[kept],
        tree.weights[kept],
        tree.predictions[kept],
        tree.counts[kept.repeat(len(tree.counts) // len(kept))],
        tree.risks[kept],
        (tree.gains * is_inner)[kept],
        (tree.gap_sides * is_inner)[kept],
        starts((n_splits * is_inner)[kept]),
        Splits(
            splits.columns[kept_splits],
            splits.cuts[kept_splits],
            splits.rooms[kept_splits],
            splits.low_sides[kept_splits],
            splits.agreements[kept_splits],
            splits.adjusted[kept_splits],
            starts(n_levels[kept_splits]),
            splits.levels[kept_levels],
            splits.level_sides[kept_levels],
        ),
    )


def best_first(tree: Tree, n_leaves: int) -> Bools:
    """Mark the splits that growth to n_leaves makes if it always takes the highest gain next."""
    is_inner = np.zeros(len(tree.right), dtype=np.bool_)
    waiting = [(0.0, 0)]
    for _ in range(min(n_leaves, tree.n_leaves) - 1):
        _, node = heapq.heappop(waiting)
        is_inner[node] = True
        for child in (node + 1, int(tree.right[node])):
            if tree.right[child]:
                heapq.heappush(waiting, (-tree.gains[child], child))
    return is_inner


def importances(tree: Tree, n_columns: int) -> tuple[Floats, Floats]:
    """Return each column's share of all credit: from its own splits, and as a surrogate (T14)."""
    columns, firsts = tree.splits.columns, tree.first_split[:-1][tree.right > 0]
    credits = tree.gains.repeat(np.diff(tree.first_split)) * tree.splits.adjusted
    total = float(credits.sum()) or 1.0
    own = np.bincount(columns[firsts], credits[firsts], n_columns)
    credits[firsts] = 0.0
    return own / total, np.bincount(columns, credits, n_columns) / total
