"""Growing the whole tree (spec/cart.md, T10)."""

import numpy as np

from hingebox_reference.arrays import Ints
from hingebox_reference.cart.model import LEFT, UNDECIDED, Split, Splits, Tree, goes_right, starts
from hingebox_reference.cart.node import Node, describe_node
from hingebox_reference.cart.search import Choice, best_split
from hingebox_reference.cart.settings import Problem
from hingebox_reference.cart.surrogates import find_surrogates, heavier_side, side_weights
from hingebox_reference.ties import tie_tolerance
from hingebox_reference.weights import whole_rows


def grow(problem: Problem) -> Tree:
    settings = problem.settings
    nodes: list[Node] = []
    splits: list[list[Split]] = []
    right, gains, gap_sides = [], [], []
    # Rows, depth, and the node whose right child this is.
    waiting: list[tuple[Ints, int, int | None]] = [(np.flatnonzero(problem.weights), 0, None)]
    while waiting:
        rows, depth, parent = waiting.pop()
        node, number = describe_node(problem, rows), len(nodes)
        nodes.append(node._replace(sums=np.empty(0)))
        right.append(0)
        if parent is not None:
            right[parent] = number

        tolerance, choice = tie_tolerance(node.impurity, nodes[0].impurity), None
        is_large = whole_rows(node.weight) >= settings.min_split
        if is_large and depth < settings.max_depth and node.impurity > tolerance:
            choice = best_split(problem, rows, node, tolerance)
        own, gap_side = _with_gap_route(problem, rows, choice) if choice else ([], LEFT)
        splits.append(own)
        gap_sides.append(gap_side)
        gains.append(choice.gain if choice else 0.0)
        if choice:
            is_right = goes_right(own, gap_side, problem.table.values, rows)
            waiting += [(rows[is_right], depth + 1, number), (rows[~is_right], depth + 1, None)]

    return Tree(
        np.array(right, dtype=np.int64),
        np.array([node.weight for node in nodes]),
        np.array([node.prediction for node in nodes]),
        np.concatenate([node.counts for node in nodes]),
        np.array([node.risk for node in nodes]),
        np.array(gains),
        np.array(gap_sides, dtype=np.int64),
        starts(np.array([len(own) for own in splits], dtype=np.int64)),
        Splits.of([split for own in splits for split in own]),
    )


def _with_gap_route(problem: Problem, rows: Ints, choice: Choice) -> tuple[list[Split], int]:
    """Return the node's split and its surrogates, and the side for rows that none decides."""
    split, settings = choice.split, problem.settings
    sides = split.sides(problem.table.values[rows, split.column])
    sent = side_weights(sides, problem.weights[rows])
    gap_side = heavier_side(sent) if choice.gap_side == UNDECIDED else choice.gap_side
    if settings.gaps == "learn" or not settings.max_surrogates:
        return [split], gap_side
    return [split, *find_surrogates(problem, rows, split.column, sent)], gap_side
