"""The committed vectors catch what a port is likely to get wrong."""

from dataclasses import replace

import numpy as np
import pytest

from hingebox_reference.cart import fit, growth, kernels, node, pruning, search, subsets, surrogates
from mistakes import failing_vectors, last_of_the_tied, tied_last_first, wrapped


def one_split_at_a_time(right, tree):
    """Prune only splits whose children are leaves."""
    strengths = np.zeros(len(tree.right))
    for at in np.flatnonzero(tree.right)[::-1]:
        children = [at + 1, tree.right[at]]
        strengths[at] = max(tree.risks[at] - tree.risks[children].sum(), *strengths[children])
    return strengths


def transposed(right, problem, *rest):
    return right(problem._replace(costs=problem.costs.T), *rest)


MISTAKES = {
    "column ties reversed": wrapped(search, "first_highest", last_of_the_tied),
    "cut ties reversed": wrapped(
        search, "first_tied", lambda f, scores, least: len(scores) - 1 - f(scores[::-1], least)
    ),
    "surrogate ties reversed": wrapped(surrogates, "highest_first", tied_last_first),
    "class ties reversed": wrapped(node, "first_lowest", last_of_the_tied),
    "level ties reversed": wrapped(
        subsets, "rising_ranks", lambda f, keys, tol: f(keys, tol) * len(keys) - range(len(keys))
    ),
    "leaf size off by one": wrapped(
        search, "gains", lambda f, a, b, s: f(a, b, replace(s, min_leaf=s.min_leaf + 1))
    ),
    "float32 sums": wrapped(
        search, "group_sums", lambda f, x, sums: f(x, sums.astype(np.float32).astype(float))
    ),
    "a plain midpoint": wrapped(
        search, "split_between", lambda f, j, a, b: f(j, a, b)._replace(cut=max(a / 2 + b / 2, a))
    ),
    "surrogates of one row": (surrogates, "MIN_SURROGATE_ROWS", 1),
    "sparse columns always stay": (fit, "sparse_columns", lambda *_: ()),
    "gaps go left": (growth, "heavier_side", lambda sent: 0),
    "no moves of single levels": (subsets, "MAX_SWEEPS", 0),
    "approximate pruning": wrapped(kernels, "link_strengths", one_split_at_a_time),
    "tied links pruned apart": (pruning, "RELATIVE_TOLERANCE", 0.0),
    "losses transposed in folds": (
        kernels.NumpyKernels,
        "held_out_losses",
        lambda _, *arguments: transposed(pruning.held_out_losses, *arguments),
    ),
    "the lowest error": wrapped(
        fit, "choose_subtree", lambda f, path, errors, spreads, s: f(path, errors, 0 * spreads, s)
    ),
}


@pytest.mark.parametrize("name", MISTAKES)
def test_the_vectors_catch(name, monkeypatch):
    monkeypatch.setattr(*MISTAKES[name])
    assert failing_vectors("cart")
