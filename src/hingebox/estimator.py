"""What all estimators share: checking parameters, reading input, holding and saving a record."""

import warnings
from os import PathLike
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.exceptions import ConvergenceWarning, NotFittedError
lazy from sklearn.metrics import accuracy_score, r2_score

from hingebox.parameters import Allowed, check_parameter, check_parameters, whole
from hingebox.table.frames import aligned
from hingebox.table.inputs import encode_table
from hingebox.table.schema import Schema
from hingebox.table.target import numeric_target, row_weights
from hingebox.training import TargetKind, Training, read_training
from hingebox_reference.arrays import Floats
from hingebox_reference.errors import ColumnError, InputError
lazy import hingebox
lazy from hingebox.model_file import save
lazy from hingebox.plotting import plot_residuals


class Estimator[Record](BaseEstimator):  # type: ignore[misc]
    """A fitted estimator holds two frozen values: `schema_`, and its method's `record_`.

    Every other fitted attribute is a property computed from those, so they are all that is saved.
    """

    _record_type: ClassVar[type]
    _target_kind: ClassVar[TargetKind]
    _allowed: ClassVar[dict[str, Allowed]]

    schema_: Schema
    record_: Record

    def _fit_record(self, training: Training) -> Record:
        raise NotImplementedError

    def _check_record(self) -> None:
        """Raise an InputError if a loaded record does not fit itself or the schema."""
        raise NotImplementedError

    def summary(self) -> str:
        """Return the model in words, with the caller's column names."""
        raise NotImplementedError

    def plot(self, ax: Any = None) -> Any:
        """Draw the model on `ax`, or on a new figure, and return the axes."""
        raise NotImplementedError

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit the model. A fit that fails leaves the estimator as it was."""
        return self._fit_on(self._read_training(X, y, sample_weight))

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model as JSON, which `hingebox.load` reads back exactly."""
        save(self, path)

    def export(self, language: str = "python", **options: Any) -> str:
        """Return the model as "python", "sql" or "latex"; see `hingebox.export`."""
        return str(hingebox.export(self, language, **options))

    @property
    def n_features_in_(self) -> int:
        return len(self._schema.columns)

    @property
    def feature_names_in_(self) -> NDArray[np.object_]:
        if not self._schema.is_named:
            raise AttributeError("The training columns had no names.")
        return np.array(self._schema.names, dtype=object)

    @property
    def _schema(self) -> Schema:
        self._check_fitted()
        return self.schema_

    @property
    def _record(self) -> Record:
        self._check_fitted()
        return self.record_

    def _check_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call fit first.")

    def _keep_parameters(self, arguments: dict[str, Any]) -> None:
        """Store each argument of __init__ under its own name, as scikit-learn requires."""
        for name, value in arguments.items():
            if name not in ("self", "__class__"):
                setattr(self, name, value)

    def _parameter_to_save(self, name: str) -> Any:
        """Return a parameter in a form that means the same without any pandas labels."""
        return getattr(self, name)

    def _fit_on(self, training: Training, **per_row: Any) -> Self:
        """`per_row` has any further arguments of a method's own `fit`."""
        try:
            record = self._fit_record(training, **per_row)
        except ColumnError as error:
            name = training.schema.columns[error.column].name
            raise InputError(f"Column {name!r} {error.cause}") from None
        return self._hold(training.schema, record)

    def _hold(self, schema: Schema, record: Record) -> Self:
        self.schema_, self.record_ = schema, record
        return self

    def _read_training(self, X: Any, y: Any, sample_weight: Any) -> Training:
        values = vars(self)
        check_parameters(values, self._allowed)
        categorical, reading = values.get("categorical_features"), values.get("weight_kind", "auto")
        return read_training(X, y, sample_weight, self._target_kind, categorical, reading)

    def _encode(self, X: Any) -> Floats:
        return encode_table(self._schema, X, type(self).__name__)

    def _input_names(self, input_features: Any) -> list[str]:
        """Check the argument of get_feature_names_out."""
        schema = self._schema
        names = schema.names if input_features is None else [str(name) for name in input_features]
        if len(names) != len(schema.columns):
            raise InputError("input_features should have length equal to the number of inputs.")
        if schema.is_named and names != schema.names:
            raise InputError("input_features is not equal to feature_names_in_.")
        return names

    def _shaped(self, by_response: Floats, axis: int = -1) -> Floats:
        """Drop the axis of responses if y had one dimension."""
        single = by_response.shape[axis] == 1 and not self._schema.target.is_matrix
        return by_response.squeeze(axis) if single else by_response

    def _warn_unless(self, converged: bool, advice: str) -> None:
        if not converged:
            message = f"{type(self).__name__} did not converge. {advice}"
            warnings.warn(message, ConvergenceWarning, stacklevel=4)

    def __sklearn_is_fitted__(self) -> bool:
        return "record_" in vars(self)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        tags.target_tags.multi_output = self._target_kind == "numbers"
        return tags


class Regressor(RegressorMixin):  # type: ignore[misc]
    """R² and residuals for an Estimator that has predict. List it before Estimator as a base."""

    _target_kind: ClassVar[TargetKind] = "number"

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return R², averaged over the responses. y and the weights are matched to X as in fit."""
        fitted = self.predict(X)
        weights = _score_weights(X, sample_weight, len(fitted))
        return float(r2_score(self._responses(X, y, len(fitted)), fitted, sample_weight=weights))

    def plot_residuals(self, X: Any, y: Any, ax: Any = None, response: int = 0) -> Any:
        """Draw the residuals of some rows against their predictions."""
        return self._plot_residuals(self.predict(X), X, y, ax, response)

    def _plot_residuals(self, predictions: Floats, X: Any, y: Any, ax: Any, response: int) -> Any:
        names = self._schema.target.names
        check_parameter("response", response, whole(0, len(names) - 1))
        fitted = predictions.reshape(-1, len(names))[:, response]
        observed = self._responses(X, y, len(fitted))[:, response]
        return plot_residuals(fitted, observed - fitted, names[response], ax)

    def _responses(self, X: Any, y: Any, n_rows: int) -> Floats:
        """Encode the y of new rows as rows by responses, in the order of training."""
        target, values = numeric_target(aligned(y, X, "y"), n_rows, allow_several=True)
        names = self._schema.target.names
        if len(target.names) != len(names):
            raise InputError(f"y has {len(target.names)} responses, and the model {len(names)}.")
        if hasattr(y, "columns") and set(target.names) == set(names) and target.names != names:
            return values[:, [target.names.index(name) for name in names]]
        return values


class Classifier(ClassifierMixin):  # type: ignore[misc]
    """Labels for an Estimator that has predict_proba. List it before Estimator as a base."""

    _target_kind: ClassVar[TargetKind] = "classes"

    @property
    def classes_(self) -> NDArray[Any]:
        target = self._schema.target
        return np.array(target.classes, dtype=target.class_dtype)

    def predict(self, X: Any) -> NDArray[Any]:
        """Return each row's most probable class."""
        best = self.predict_proba(X).argmax(axis=1)
        labels: NDArray[Any] = self.classes_[best]
        return labels

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the accuracy. y and the weights are matched to X as in fit."""
        labels = self.predict(X)
        weights = _score_weights(X, sample_weight, len(labels))
        return float(accuracy_score(aligned(y, X, "y"), labels, sample_weight=weights))


def _score_weights(X: Any, sample_weight: Any, n_rows: int) -> Floats:
    return row_weights(aligned(sample_weight, X, "sample_weight"), n_rows, "relative")[0]
