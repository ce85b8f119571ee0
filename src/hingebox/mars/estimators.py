"""MARSRegressor and MARSClassifier (docs/mars.md)."""

from typing import Any, ClassVar

import numpy as np

from hingebox.estimator import Classifier, Regressor
from hingebox.mars.base import SHARED_PARAMETERS, BaseMARS, mars_kernels
from hingebox.mars.checks import check_classification, check_regression
from hingebox.mars.summary import summarize
from hingebox.parameters import (
    CHANCE,
    FAMILY,
    FLAG,
    Allowed,
    check_parameter,
    number,
    one_of,
)
from hingebox.table.schema import format_number
from hingebox.training import TargetKind, Training, check_family
from hingebox_reference.arrays import Floats
from hingebox_reference.errors import InputError
from hingebox_reference.mars.classification import (
    DEFAULT_RIDGE,
    Decision,
    MarsClassification,
    fit_classification,
    predict_probabilities,
)
from hingebox_reference.mars.intervals import interval_offsets
from hingebox_reference.mars.model import predict
from hingebox_reference.mars.regression import (
    MarsRegression,
    RegressionFamily,
    fit_regression,
    predict_mean,
)

_NOT_CONVERGED = "The coefficients were still changing when their fit stopped."


class MARSRegressor(Regressor, BaseMARS[MarsRegression]):
    """Multivariate adaptive regression splines: a sum of products of hinges.

    Parameters
    ----------
    max_degree : int
        The most inputs in one term; 1 gives an additive model.
    max_terms : int or None
        The forward pass stops at this many terms, the constant included. None follows the numbers
        of rows and columns.
    penalty : float or None
        GCV's charge for each knot. None is 3, or 2 for an additive model.
    minspan, endspan : int or None
        The rows between candidate knots, and those kept free of knots at each end. None follows
        Friedman's formulas, but tries at most about 20,000 knots on an input.
    thresh : float or None
        The forward pass stops when a step would add less than this to R². None keeps the steps
        that stand out from noise and remove 0.1% of the remaining error.
    extrapolation : float
        Predictions stay within the training range of y, widened on each side by this many ranges.
    family : {"gaussian", "poisson", "gamma"}
        With the last two, the coefficients are those of a GLM with a log link on the chosen basis.
    linear_features : list of columns or None
        Inputs that get no knots.
    forbidden_interactions : list of groups of columns, or None
        No term holds two inputs of one group.
    new_variable_penalty : float
        The gain from an input that is not yet in the model is divided by 1 plus this.
    max_final_terms : int or None
        The most terms that pruning may keep.
    prune : {"gcv", "cv", "none"}
        What chooses the size. "cv" uses `cv` and `random_state`.
    smooth : bool
        Round the hinges' corners with Friedman's cubics.
    intervals : bool
        Fit the spread model that `predict_interval` needs.
    categorical_features : list of columns or None
        Numeric inputs to read as categories. Text and categorical columns always are.
    weight_kind : {"auto", "counts", "relative"}
        How to read `sample_weight`; "auto" takes whole numbers as counts.
    n_jobs : int or None
        Threads; None is 1 and -1 is all cores. The model does not depend on it.
    verbose : int
        Show a progress bar.
    """

    _record_type = MarsRegression
    _target_kind: ClassVar[TargetKind] = "numbers"
    _allowed: ClassVar[dict[str, Allowed]] = SHARED_PARAMETERS | {
        "family": FAMILY,
        "intervals": FLAG,
    }

    def __init__(
        self,
        max_degree: int = 2,
        *,
        max_terms: int | None = None,
        penalty: float | None = None,
        minspan: int | None = None,
        endspan: int | None = None,
        thresh: float | None = None,
        extrapolation: float = 1.0,
        family: RegressionFamily = "gaussian",
        linear_features: Any = None,
        forbidden_interactions: Any = None,
        new_variable_penalty: float = 0.0,
        max_final_terms: int | None = None,
        prune: str = "gcv",
        cv: Any = 5,
        smooth: bool = False,
        intervals: bool = True,
        categorical_features: Any = None,
        weight_kind: str = "auto",
        random_state: Any = 0,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self._keep_parameters(locals())

    def _fit_record(self, training: Training) -> MarsRegression:
        check_family(training, self.family)
        with self._job(training) as job:
            record = fit_regression(job, training.responses, self.family, self.intervals)
        self._warn_unless(record.converged, _NOT_CONVERGED)
        return record

    def _check_record(self) -> None:
        check_regression(self._record, self._schema)

    @property
    def _sides(self) -> list[str]:
        names = self._schema.target.names
        return [name if self._record.family == "gaussian" else f"log({name})" for name in names]

    def predict(self, X: Any) -> Floats:
        return self._shaped(predict_mean(self._record, self._encode(X), mars_kernels(self.n_jobs)))

    def predict_interval(self, X: Any, level: float = 0.9) -> Floats:
        """Return the ends of an interval that should hold a share `level` of new responses.

        The shape is (rows, 2), or (rows, responses, 2) if y had two dimensions.
        """
        check_parameter("level", level, CHANCE)
        record, values, kernels = self._record, self._encode(X), mars_kernels(self.n_jobs)
        if not record.spreads:
            raise InputError("This model was fitted with intervals=False, so it has no intervals.")
        offsets = [interval_offsets(spread, values, level, kernels) for spread in record.spreads]
        ends = predict_mean(record, values, kernels)[:, :, None] + np.stack(offsets, axis=1)
        return self._shaped(ends if record.family == "gaussian" else np.maximum(ends, 0.0), axis=1)

    def summary(self) -> str:
        """Return the equation in the caller's column names, and how well it fits."""
        record, model = self._record, self._fit.model
        family = "" if record.family == "gaussian" else f"{record.family} family"
        title = self._schema.title("MARS", family)
        lines = summarize(title, self._fit, self.terms_, self._sides, self._schema)
        if len(model.floor) == 1 and np.isfinite(model.ceiling[0]) and record.family == "gaussian":
            low, high = model.floor[0], model.ceiling[0]
            limits = (format_number(limit, high - low, 4) for limit in (low, high))
            lines.append("Predictions are kept between {} and {}.".format(*limits))
        return "\n".join(lines if record.converged else [*lines, _NOT_CONVERGED])


class MARSClassifier(Classifier, BaseMARS[MarsClassification]):
    """MARS for classes: one basis, chosen by least squares on the class indicators.

    Parameters
    ----------
    decision : {"logistic", "indicators", "optimal_scoring"}
        How the basis gives classes: by a logistic or multinomial fit; by the largest fitted
        indicator; or by flexible discriminant analysis.
    ridge : float
        The logistic fit's penalty on the variance of the log-odds, which keeps it finite.

    The others are those of MARSRegressor. `extrapolation` matters only to `prune="cv"`, since
    probabilities are bounded anyway.
    """

    _record_type = MarsClassification
    _allowed: ClassVar[dict[str, Allowed]] = SHARED_PARAMETERS | {
        "decision": one_of("logistic", "indicators", "optimal_scoring"),
        "ridge": number(1e-8),
    }

    def __init__(
        self,
        max_degree: int = 2,
        *,
        max_terms: int | None = None,
        penalty: float | None = None,
        minspan: int | None = None,
        endspan: int | None = None,
        thresh: float | None = None,
        extrapolation: float = 1.0,
        decision: Decision = "logistic",
        ridge: float = DEFAULT_RIDGE,
        linear_features: Any = None,
        forbidden_interactions: Any = None,
        new_variable_penalty: float = 0.0,
        max_final_terms: int | None = None,
        prune: str = "gcv",
        cv: Any = 5,
        smooth: bool = False,
        categorical_features: Any = None,
        weight_kind: str = "auto",
        random_state: Any = 0,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self._keep_parameters(locals())

    def _fit_record(self, training: Training) -> MarsClassification:
        n_classes = len(training.schema.target.classes)
        with self._job(training) as job:
            record = fit_classification(job, training.classes, n_classes, self.decision, self.ridge)
        self._warn_unless(record.converged, _NOT_CONVERGED)
        return record

    def _check_record(self) -> None:
        check_classification(self._record, self._schema)

    @property
    def _sides(self) -> list[str]:
        target = self._schema.target
        if len(target.classes) > 2:
            return [str(label) for label in target.classes]
        scale = "P" if self._record.decision == "indicators" else "log-odds"
        return [f"{scale}({target.names[0]} = {target.classes[1]})"]

    def predict_proba(self, X: Any) -> Floats:
        """Return one column for each of `classes_`; each row sums to 1."""
        return predict_probabilities(self._record, self._encode(X), mars_kernels(self.n_jobs))

    def decision_function(self, X: Any) -> Floats:
        """Return each class's score, or for two classes one that is positive for the second."""
        scores = self._shaped(predict(self._fit.model, self._encode(X), mars_kernels(self.n_jobs)))
        return (
            scores - 0.5 if scores.ndim == 1 and self._record.decision == "indicators" else scores
        )

    def discriminant_coordinates(self, X: Any) -> Floats:
        """Return optimal scoring's coordinates, which have variance 1 within the classes."""
        coef = self._record.discriminants
        if coef is None:
            raise InputError("Discriminant coordinates need decision='optimal_scoring'.")
        return mars_kernels(self.n_jobs).combine(self._fit.model.terms, coef, self._encode(X))

    def summary(self) -> str:
        """Return the scores' equations in the caller's column names, and how well they fit."""
        record = self._record
        title = self._schema.title("MARS", record.decision.replace("_", " "))
        lines = summarize(title, self._fit, self.terms_, self._sides, self._schema)
        if len(self._sides) > 1:
            lines.append("The class with the highest score is predicted.")
        return "\n".join(lines if record.converged else [*lines, _NOT_CONVERGED])
