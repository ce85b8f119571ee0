"""CARTRegressor and CARTClassifier (docs/cart.md)."""

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from hingebox.cart.base import SHARED_PARAMETERS, BaseCART
from hingebox.estimator import Classifier, Regressor
from hingebox.parameters import NONE, Allowed, one_of
from hingebox.table.schema import Label
from hingebox.training import Training
from hingebox_reference.arrays import Floats
from hingebox_reference.cart.fit import CartModel, fit_classification, fit_regression, probabilities
from hingebox_reference.cart.settings import Criterion, GapRule
from hingebox_reference.errors import InputError

_NUMBERS = Allowed(lambda v: isinstance(v, Iterable) and not isinstance(v, str), "numbers by class")
# Keeps the squares of costs finite, and the rarest class above the rounding of the commonest.
SMALLEST, LARGEST = 1e-12, 1e12


class CARTRegressor(Regressor, BaseCART):
    """A regression tree, grown by squared error and pruned by cost-complexity.

    Parameters
    ----------
    min_samples_split, min_samples_leaf : int
        The fewest rows in a node that is split, and on each side of a split. Weights count as rows.
    max_depth : int or None
        The most splits above a leaf.
    ccp_alpha : "cv" or float
        The price of a leaf, in mean error. "cv" chooses it by cross-validation, and 0 keeps the
        whole tree.
    n_leaves : int or None
        Keep instead the largest tree of the pruning path that has at most this many leaves.
    cv : int, splitter or list of (train, test)
        The folds. A number means shuffled folds, drawn with `random_state`.
    standard_errors : float
        Keep the smallest tree whose error is within this many standard errors of the lowest.
    missing : {"surrogates", "learn"}
        A row with a gap follows splits on other columns, or goes to the side that fits best.
    max_surrogates : int
        The most surrogates of a node. A row that none of them decides follows the majority.
    categorical_features : list of columns or None
        Numeric inputs to read as categories. Text and categorical columns always are.
    weight_kind : {"auto", "counts", "relative"}
        How to read `sample_weight`; "auto" takes whole numbers as counts.
    n_jobs : int or None
        Folds to fit at once; None is 1 and -1 is all cores. The model does not depend on it.
    verbose : int
        Show a progress bar.
    """

    _allowed: ClassVar[dict[str, Allowed]] = SHARED_PARAMETERS

    def __init__(
        self,
        *,
        min_samples_split: int = 20,
        min_samples_leaf: int = 7,
        max_depth: int | None = 30,
        ccp_alpha: float | str = "cv",
        n_leaves: int | None = None,
        cv: Any = 10,
        standard_errors: float = 1.0,
        missing: GapRule = "surrogates",
        max_surrogates: int = 5,
        categorical_features: Any = None,
        weight_kind: str = "auto",
        random_state: Any = 0,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self._keep_parameters(locals())

    def _fit_record(self, training: Training) -> CartModel:
        with self._job(training, "squared_error") as job:
            return fit_regression(job, training.responses[:, 0]).model

    def predict(self, X: Any) -> Floats:
        return self._record.tree.predictions.take(self.apply(X))


class CARTClassifier(Classifier, BaseCART):
    """A classification tree, grown by impurity and pruned by the cost of its mistakes.

    Parameters
    ----------
    criterion : {"entropy", "gini"}
        The impurity that splits lower.
    priors : "balanced", dict, list or None
        The shares of the classes where the model will be used, by label or in the order of
        `classes_`. None takes those of the training rows.
    loss : matrix or None
        loss[k][j] is the cost of predicting class j for a row of class k, in the order of
        `classes_`, with 0 on the diagonal. None makes every mistake cost 1.

    The others are those of CARTRegressor.
    """

    _allowed: ClassVar[dict[str, Allowed]] = SHARED_PARAMETERS | {
        "criterion": one_of("entropy", "gini"),
        "priors": NONE | one_of("balanced") | _NUMBERS,
        "loss": NONE | _NUMBERS,
    }

    def __init__(
        self,
        *,
        criterion: Criterion = "entropy",
        priors: Any = None,
        loss: Any = None,
        min_samples_split: int = 20,
        min_samples_leaf: int = 7,
        max_depth: int | None = 30,
        ccp_alpha: float | str = "cv",
        n_leaves: int | None = None,
        cv: Any = 10,
        standard_errors: float = 1.0,
        missing: GapRule = "surrogates",
        max_surrogates: int = 5,
        categorical_features: Any = None,
        weight_kind: str = "auto",
        random_state: Any = 0,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self._keep_parameters(locals())

    def _fit_record(self, training: Training) -> CartModel:
        labels = training.schema.target.classes
        priors = None if self.priors is None else _read_priors(self.priors, labels)
        loss = None if self.loss is None else _read_loss(self.loss, labels)
        with self._job(training, self.criterion) as job:
            return fit_classification(job, training.classes, len(labels), priors, loss).model

    def _parameter_to_save(self, name: str) -> Any:
        value = super()._parameter_to_save(name)
        if name == "loss" and hasattr(value, "to_numpy"):
            return _in_class_order(value, self._schema.target.classes).to_numpy()
        return dict(value) if name == "priors" and hasattr(value, "to_dict") else value

    def predict_proba(self, X: Any) -> Floats:
        """Return the shares of `classes_` in each row's leaf, under the priors."""
        return probabilities(self._record, self.apply(X))

    def predict(self, X: Any) -> NDArray[Any]:
        """Return each row's class of least expected loss: without `loss`, the most probable."""
        classes = self._record.tree.predictions.take(self.apply(X))
        labels: NDArray[Any] = self.classes_.take(classes.astype(np.int64))
        return labels


def _read_priors(given: Any, labels: tuple[Label, ...]) -> Floats:
    if isinstance(given, str):
        return np.ones(len(labels))
    if isinstance(given, Mapping) or hasattr(given, "to_dict"):
        by_label = dict(given)
        if lacking := [label for label in labels if label not in by_label]:
            raise InputError(f"priors has no share for the class {lacking[0]!r}.")
        given = [by_label[label] for label in labels]
    priors = _by_class("priors", given, labels, 1)
    if not priors.all():
        raise InputError("priors must be above zero. To ignore a class, leave its rows out.")
    return priors


def _in_class_order(loss: Any, labels: tuple[Label, ...]) -> Any:
    """Sort a frame that has the classes on both axes."""
    if hasattr(loss, "loc") and set(loss.index) == set(getattr(loss, "columns", ())) == {*labels}:
        return loss.reindex(index=list(labels), columns=list(labels))
    return loss


def _read_loss(given: Any, labels: tuple[Label, ...]) -> Floats:
    loss = _by_class("loss", _in_class_order(given, labels), labels, 2)
    if loss.diagonal().any() or not loss.any(axis=1).all():
        raise InputError("loss must have zeros on its diagonal, and a cost above zero in each row.")
    return loss


def _by_class(name: str, given: Any, labels: tuple[Label, ...], n_axes: int) -> Floats:
    shape = (len(labels),) * n_axes
    try:
        numbers = np.array(given, dtype=np.float64)
    except TypeError, ValueError, OverflowError:
        numbers = np.empty(0)
    if numbers.shape != shape:
        wanted = " by ".join(map(str, shape))
        raise InputError(f"{name} must be {wanted} numbers, for the classes {list(labels[:20])}.")
    if not np.all((numbers == 0) | ((numbers >= SMALLEST) & (numbers <= LARGEST))):
        raise InputError(f"Each number in {name} must be 0, or from {SMALLEST:g} to {LARGEST:g}.")
    return numbers
