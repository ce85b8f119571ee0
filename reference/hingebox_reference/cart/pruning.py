"""Weakest-link pruning, and scoring its subtrees on held-out rows (spec/cart.md, T11 and T12)."""

from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Floats, Ints
from hingebox_reference.cart.growth import grow
from hingebox_reference.cart.model import Tree, find_leaves
from hingebox_reference.cart.settings import Problem
from hingebox_reference.folds import Fold
from hingebox_reference.ties import FLOOR_SHARE, RELATIVE_TOLERANCE


class Path(NamedTuple):
    """Nested subtrees, from the whole tree to the root. Figures are for each unit of weight."""

    alphas: Floats
    """The least price of a leaf at which each subtree is the best."""
    n_leaves: Ints
    risks: Floats


def link_strengths(tree: Tree) -> Floats:
    """Return the price of a leaf at which each node's split is pruned away; 0 for a leaf."""
    right, parents = tree.right, tree.parents()
    strengths, is_inner = np.zeros(len(right)), right > 0
    leaf_risks, n_leaves = tree.risks.copy(), np.ones(len(right))
    last_below = np.arange(len(right))

    def add_up(node: int) -> None:
        leaf_risks[node] = leaf_risks[node + 1] + leaf_risks[right[node]]
        n_leaves[node] = n_leaves[node + 1] + n_leaves[right[node]]
        last_below[node] = last_below[right[node]]

    for node in np.flatnonzero(is_inner)[::-1].tolist():
        add_up(node)
    price = 0.0
    while is_inner[0]:
        inner = np.flatnonzero(is_inner)
        links = (tree.risks[inner] - leaf_risks[inner]) / (n_leaves[inner] - 1)
        node, price = int(inner[links.argmin()]), max(price, float(links.min()))
        branch = inner[(node <= inner) & (inner <= last_below[node])]
        strengths[branch], is_inner[branch] = price, False
        leaf_risks[node], n_leaves[node] = tree.risks[node], 1
        while node:
            node = int(parents[node])
            add_up(node)
    return strengths


def with_tolerance(prices: Floats, root_risk: float) -> Floats:
    """Return the strongest link that each price prunes."""
    return prices + RELATIVE_TOLERANCE * np.maximum(prices, FLOOR_SHARE * root_risk)


def pruning_path(tree: Tree, strengths: Floats) -> tuple[Path, Floats]:
    """Return the path, and for each subtree the strongest link that it has lost."""
    inner = tree.right.nonzero()[0]
    inner = inner[strengths[inner].argsort()]
    # The whole tree comes first, as though it had lost a link weaker than all.
    links, added = np.full(len(inner) + 1, -np.inf), np.empty(len(inner) + 1)
    links[1:] = strengths[inner]
    added[0] = tree.risks[tree.right == 0].sum()
    added[1:] = tree.risks[inner] - tree.risks[inner + 1] - tree.risks[tree.right[inner]]
    ends_step = np.ones(len(links), dtype=np.bool_)
    ends_step[:-1] = links[1:] > with_tolerance(links[:-1], tree.risks[0])
    n_lost, weight = ends_step.nonzero()[0], tree.weights[0]
    lost = links[n_lost]
    alphas = np.where(lost > RELATIVE_TOLERANCE * FLOOR_SHARE * tree.risks[0], lost, 0.0)
    return Path(alphas / weight, tree.n_leaves - n_lost, added.cumsum()[n_lost] / weight), lost


def held_out_losses(problem: Problem, alphas: Floats, fold: Fold) -> Floats:
    """Grow a tree on a fold, and prune it at each of some rising alphas.

    Return two rows: the weighted sums of the test rows' losses, and of their squares.
    """
    tree = grow(problem._replace(weights=fold.train_weights(problem.weights)))
    strengths, parents = link_strengths(tree), tree.parents()
    y, weights = problem.y[fold.test], problem.weights[fold.test]
    nodes = find_leaves(tree, problem.table.values[fold.test])
    totals = np.empty((2, len(alphas)))
    for at, limit in enumerate(with_tolerance(alphas * tree.weights[0], tree.risks[0])):
        while (rises := (nodes > 0) & (strengths[parents[nodes]] <= limit)).any():
            nodes[rises] = parents[nodes[rises]]
        predicted = tree.predictions[nodes]
        if problem.n_classes:
            losses = problem.costs[y.astype(np.int64), predicted.astype(np.int64)]
        else:
            losses = (y - predicted) ** 2
        totals[:, at] = (weights * losses).sum(), (weights * losses**2).sum()
    return totals
