"""What the two CART estimators share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
lazy import pandas as pd

from hingebox.cart.checks import check_model
from hingebox.cart.words import Wording
from hingebox.estimator import Estimator
from hingebox.parameters import CV, NONE, check_parameter, number, one_of, whole
from hingebox.running import job_mapper, make_folds, progress_bar, thread_count
from hingebox.training import Training
from hingebox_backends import load_backend, recycling_memory
from hingebox_reference.arrays import MAX_ROWS, Floats, Ints
from hingebox_reference.cart.fit import CartJob, CartModel, memory_needed
from hingebox_reference.cart.kernels import CartKernels, NumpyKernels
from hingebox_reference.cart.model import importances
from hingebox_reference.cart.settings import CartSettings, Criterion
from hingebox_reference.errors import InputError
from hingebox_reference.memory import check_memory
lazy from hingebox.cart.drawing import draw_tree
lazy from hingebox.cart.plots import plot_path
lazy from hingebox.cart.summary import explain, summarize
lazy from hingebox.cart.tables import (
    importance_table,
    path_matrix,
    pruning_table,
    rule_table,
    split_table,
)

SHARED_PARAMETERS = {
    "min_samples_split": whole(2),
    "min_samples_leaf": whole(1),
    "max_depth": NONE | whole(0),
    "ccp_alpha": one_of("cv") | number(0.0, ends="[]"),
    "n_leaves": NONE | whole(1),
    "cv": CV,
    "standard_errors": number(0.0),
    "missing": one_of("surrogates", "learn"),
    "max_surrogates": whole(0),
}
# Below this many cells, a fold takes less time than handing it to a thread.
CELLS_WORTH_A_THREAD = 20_000


def cart_kernels(n_jobs: int | None = None) -> CartKernels:
    return load_backend().kernels("cart", NumpyKernels, thread_count(n_jobs))


class BaseCART(Estimator[CartModel]):
    _record_type = CartModel

    def _settings(self, criterion: Criterion) -> CartSettings:
        if self.n_leaves is not None and self.ccp_alpha != "cv":
            raise InputError("Give n_leaves or a number for ccp_alpha, not both.")
        return CartSettings(
            criterion,
            int(self.min_samples_split),
            int(self.min_samples_leaf),
            MAX_ROWS if self.max_depth is None else int(self.max_depth),
            self.missing,
            int(self.max_surrogates),
            None if self.ccp_alpha == "cv" else float(self.ccp_alpha),
            self.n_leaves,
            float(self.standard_errors),
        )

    @contextmanager
    def _job(self, training: Training, criterion: Criterion) -> Iterator[CartJob]:
        settings, table = self._settings(criterion), training.table
        n_jobs = self.n_jobs if table.values.size >= CELLS_WORTH_A_THREAD else None
        n_folds = 0 if not settings.needs_folds else self.cv if isinstance(self.cv, int) else 10
        n_classes, n_at_once = len(training.schema.target.classes), thread_count(n_jobs)
        check_memory(
            memory_needed(table, training.weights, n_classes, settings, n_folds, n_at_once),
            "Use fewer rows, folds or jobs, or raise min_samples_leaf.",
        )
        folds = make_folds(self.cv, training, self.random_state) if n_folds else ()
        kernels = cart_kernels(n_jobs)
        order = kernels.sort_columns(table.values)
        with progress_bar(self.verbose, "CART", "fold") as progress, recycling_memory():
            mapper = job_mapper(n_jobs, progress)
            yield CartJob(table, order, training.weights, settings, kernels, folds, mapper)

    def _check_record(self) -> None:
        check_model(self._record, self._schema)

    @property
    def _wording(self) -> Wording:
        return Wording(self._record, self._schema)

    @property
    def feature_importances_(self) -> Floats:
        """Each input's share of the gains, as a node's own split or as a surrogate."""
        own, as_surrogate = importances(self._record.tree, self.n_features_in_)
        return own + as_surrogate

    @property
    def ccp_alpha_(self) -> float:
        """The least `ccp_alpha` that gives this tree."""
        trace = self._record.trace
        alpha = float(trace.path.alphas[trace.chosen])
        # Exactly 0 would also keep the splits that change no prediction.
        return max(alpha, np.finfo(np.float64).tiny.item()) if trace.chosen else alpha

    def get_n_leaves(self) -> int:
        return self._record.tree.n_leaves

    def get_depth(self) -> int:
        return int(self._record.tree.depths().max())

    def apply(self, X: Any) -> Ints:
        """Return the number of each row's leaf, as `summary` and `rules` show it."""
        return cart_kernels(self.n_jobs).find_leaves(self._record.tree, self._encode(X))

    def decision_path(self, X: Any) -> Any:
        """Return a sparse matrix of rows by nodes, with 1 where the row passes the node."""
        return path_matrix(self._record.tree, self.apply(X))

    def explain(self, X: Any, row: int = 0) -> str:
        """Return in words the path of the row at a position of X, and what decided each step."""
        return explain(self._wording, self._one_row(X, row))

    def summary(self, max_leaves: int = 100) -> str:
        """Return the tree as indented rules; of a larger one, the splits that gain the most."""
        check_parameter("max_leaves", max_leaves, whole(1))
        return summarize(self._wording, max_leaves)

    def rules(self) -> pd.DataFrame:
        """Return each leaf's rule, weight and prediction."""
        return rule_table(self._wording)

    def splits(self) -> pd.DataFrame:
        """Return each node's split and then its surrogates, in the order that a row tries them."""
        return split_table(self._wording)

    def importances(self) -> pd.DataFrame:
        """Return `feature_importances_` by name, and its parts from own splits and surrogates."""
        return importance_table(self._wording)

    def pruning_path(self) -> pd.DataFrame:
        """Return the nested subtrees from the whole tree down, with any cross-validated errors."""
        return pruning_table(self._record.trace)

    def plot(self, ax: Any = None, *, X: Any = None, row: int = 0, max_leaves: int = 40) -> Any:
        """Draw the tree and return the axes. Given X, mark the path of its row at a position."""
        check_parameter("max_leaves", max_leaves, whole(1))
        wording, path = self._wording, []
        if X is not None:
            tree = wording.model.tree
            path = tree.path_to(int(cart_kernels().find_leaves(tree, self._one_row(X, row))[0]))
        return draw_tree(wording, path, max_leaves, ax)

    def plot_path(self, ax: Any = None) -> Any:
        """Draw the training error, and any cross-validated error, against the number of leaves."""
        return plot_path(self._wording, self.standard_errors, ax)

    def _one_row(self, X: Any, row: int) -> Floats:
        values = self._encode(X)
        check_parameter("row", row, whole(0, len(values) - 1))
        return values[[row]]
