"""The C kernels on tables too large for the vectors, and on arguments that do not fit."""

import numpy as np
import pytest

from hingebox_backends import load_backend
from hingebox_backends.c.binding import lib
from hingebox_backends.c.cart import CKernels
from hingebox_conformance.methods.cart import SUITE
from hingebox_conformance.methods.cart.question import Inputs
from hingebox_conformance.runner import failures
from hingebox_conformance.suite import Case
from hingebox_conformance.tables import dealt_folds
from hingebox_conformance.vectors import make_vector
from hingebox_reference.arrays import Table
from hingebox_reference.cart.settings import CartSettings, Problem
from hingebox_reference.folds import Fold
from hingebox_reference.records import to_data
from samples import base


def large_inputs(criterion, gaps, n_classes):
    X, y = base(4000)
    random = np.random.default_rng(1)
    levels = np.floor(X[:, :2] * [9, 300]) * 7 % [9, 300]
    values = np.column_stack([X[:, 0], X[:, 1].round(2), X[:, 2], levels])
    values[random.random(values.shape) < 0.05] = np.nan
    y = np.digitize(y, np.linspace(0.3, 0.8, n_classes - 1)).astype(float) if n_classes else y
    settings = CartSettings(criterion, 150, 40, 4 if n_classes > 2 else 30, gaps)
    table, weights = Table(values, (0, 0, 0, 9, 300)), random.exponential(size=4000)
    return Inputs(table, y, weights, settings, values[:700], n_classes, folds=dealt_folds(4000, 2))


@pytest.mark.parametrize(
    "kind",
    [("squared_error", "surrogates", 0), ("entropy", "learn", 2), ("entropy", "surrogates", 4)],
)
def test_thousands_of_rows_give_the_references_tree_and_equal_bits_everywhere(kind):
    inputs, backend, answers = large_inputs(*kind), load_backend("c"), []
    assert failures(SUITE, [make_vector(SUITE, Case("large", (), "", inputs))], backend) == []
    for isa in range(lib.hb_widest_isa() + 1):
        lib.hb_use_isa(isa)
        answers.append(to_data(SUITE.run(inputs, backend)))
    assert all(answer == answers[0] for answer in answers)


def test_arguments_that_do_not_fit_are_refused():
    (X, y), kernels = base(), CKernels(1)
    order, settings = kernels.sort_columns(X), CartSettings()
    good = Problem(Table.numeric(X), order, y, np.ones(200), np.empty((0, 0)), settings)
    for change in [
        {"order": np.zeros_like(order)},
        {"order": order[::-1].copy()},
        {"order": order + 1},
        {"table": Table(X, (2, 0, 0))},
        {"weights": np.zeros(200)},
        {"weights": np.ones(199)},
        {"settings": CartSettings(min_leaf=0)},
        {"settings": CartSettings("gini"), "costs": 1 - np.eye(2), "y": y + 2},
    ]:
        with pytest.raises(ValueError, match="do not"):
            kernels.grow(good._replace(**change))
    with pytest.raises(ValueError, match="do not fit"):
        kernels.held_out_losses(good, np.zeros(1), Fold(np.arange(100), np.array([200])))
    tree, _ = kernels.grow(good)
    for rows in (X[:1], X):
        with pytest.raises(ValueError, match="do not fit"):
            kernels.find_leaves(tree._replace(right=tree.right + 1000), rows)
        with pytest.raises(ValueError, match="do not fit"):
            kernels.find_leaves(tree, rows[:, :0])
