"""GAMRegressor and GAMClassifier (docs/gam.md)."""

from typing import Any, ClassVar, Literal, Self

import numpy as np

from hingebox.estimator import Classifier, Regressor
from hingebox.gam.base import BaseGAM, gam_kernels
from hingebox.gam.requests import SHARED_PARAMETERS
from hingebox.parameters import EXTRAPOLATION, FAMILY, Allowed
from hingebox.table.frames import aligned
from hingebox.table.target import numeric_target
from hingebox.training import Training, check_family
from hingebox_reference.arrays import Floats
from hingebox_reference.errors import InputError
from hingebox_reference.gam.model import GamModel, means, predictors
from hingebox_reference.glm.families import FAMILIES

MAX_LOG_OFFSET = 100.0


class GAMRegressor(Regressor, BaseGAM):
    """A generalized additive model: a constant plus one smooth function of each input.

    Parameters
    ----------
    df : "auto", a number, a list with one for each column, or a dict by column
        A spline's degrees of freedom: the trace of its smoother, less 1. So 1 is a line, and 0
        leaves the column out. "auto" chooses from the data, and may shrink a term to nothing.
    family : {"gaussian", "poisson", "gamma"}
        The last two have a log link.
    linear_features : list of columns or None
        Inputs that get a line, not a spline.
    cyclic_features : dict of column to period, or None
        Inputs whose function repeats, such as {"hour": 24}. A date's period is in days.
    interactions : list of pairs of columns, or None
        Each pair gets a smooth surface, on top of the two columns' own terms.
    categorical_features : list of columns or None
        Numeric inputs to read as factors. Text and categorical columns always are.
    extrapolation : float
        Predictions stay within the training range of y, widened on each side by this many ranges.
    max_iter : int
        The most steps of local scoring.
    weight_kind : {"auto", "counts", "relative"}
        How to read `sample_weight`; "auto" takes whole numbers as counts.
    n_jobs : int or None
        Threads for building the smoothers; a sweep is serial. The model does not depend on it.
    verbose : int
        Show a progress bar.
    """

    _allowed: ClassVar[dict[str, Allowed]] = SHARED_PARAMETERS | {
        "family": FAMILY,
        "extrapolation": EXTRAPOLATION,
    }

    def __init__(
        self,
        df: Any = "auto",
        *,
        family: Literal["gaussian", "poisson", "gamma"] = "gaussian",
        linear_features: Any = None,
        cyclic_features: Any = None,
        interactions: Any = None,
        categorical_features: Any = None,
        extrapolation: float = 1.0,
        max_iter: int = 100,
        weight_kind: str = "auto",
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self._keep_parameters(locals())

    def fit(self, X: Any, y: Any, sample_weight: Any = None, offset: Any = None) -> Self:
        """Fit the model. `offset` is a known part of each row's predictor, such as log exposure."""
        training = self._read_training(X, y, sample_weight)
        known = _read_offset(offset, X, len(training.weights), self.family)
        return self._fit_on(training, offset=known)

    def _fit_record(self, training: Training, offset: Floats | None = None) -> GamModel:
        check_family(training, self.family)
        y = training.responses[:, 0]
        return self._fit_family(training, y, self.family, self.extrapolation, offset)

    def predict(self, X: Any, offset: Any = None) -> Floats:
        """Return the mean. Without `offset` it is that at an offset of 0, such as a rate."""
        links = predictors(self._record, self._encode(X), gam_kernels())
        return self._means(links, X, offset).ravel()

    def predict_band(self, X: Any, level: float = 0.95, offset: Any = None) -> Floats:
        """Return rows by the two ends of a pointwise confidence band for the mean."""
        return self._means(self._predictor_band(self._encode(X), level), X, offset).T

    def plot_residuals(
        self, X: Any, y: Any, ax: Any = None, response: int = 0, *, offset: Any = None
    ) -> Any:
        """Draw the residuals of some rows against their predictions at their `offset`."""
        if self._record.has_offset and offset is None:
            raise InputError("This model was fitted with an offset. Pass these rows' as offset.")
        return self._plot_residuals(self.predict(X, offset), X, y, ax, response)

    def _means(self, links: Floats, X: Any, offset: Any) -> Floats:
        family = self._record.family
        known = _read_offset(offset, X, links.shape[1], family)
        return FAMILIES[family].mean(links if known is None else links + known)


class GAMClassifier(Classifier, BaseGAM):
    """Additive logistic regression. With three or more classes, each has an additive score.

    The parameters are those of GAMRegressor.
    """

    _allowed: ClassVar[dict[str, Allowed]] = SHARED_PARAMETERS

    def __init__(
        self,
        df: Any = "auto",
        *,
        linear_features: Any = None,
        cyclic_features: Any = None,
        interactions: Any = None,
        categorical_features: Any = None,
        max_iter: int = 100,
        weight_kind: str = "auto",
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self._keep_parameters(locals())

    def _fit_record(self, training: Training) -> GamModel:
        return self._fit_family(training, training.classes.astype(np.float64), "multinomial")

    def decision_function(self, X: Any) -> Floats:
        """Return each class's score, or for two classes the log-odds of the second."""
        return self._shaped(predictors(self._record, self._encode(X), gam_kernels()).T)

    def predict_proba(self, X: Any) -> Floats:
        """Return one column for each of `classes_`; each row sums to 1."""
        return means(self._record, predictors(self._record, self._encode(X), gam_kernels()))

    def predict_band(self, X: Any, level: float = 0.95) -> Floats:
        """Return rows by the two ends of a pointwise band for the second class's probability."""
        if len(self.classes_) > 2:
            raise InputError("predict_band needs two classes; see contribution_bands for more.")
        ends = self._predictor_band(self._encode(X), level)
        return np.column_stack([means(self._record, end[None])[:, 1] for end in ends])


def _read_offset(offset: Any, X: Any, n_rows: int, family: str) -> Floats | None:
    if offset is None:
        return None
    given = np.full(n_rows, offset) if np.isscalar(offset) else aligned(offset, X, "offset")
    try:
        values = numeric_target(given, n_rows, allow_several=False)[1][:, 0]
    except InputError as error:
        raise InputError(f"offset, which is read like a target, is not valid. {error}") from None
    if family != "gaussian" and n_rows and np.abs(values).max() > MAX_LOG_OFFSET:
        raise InputError(
            f"offset reaches {np.abs(values).max():g} in size, and the limit is "
            f"{MAX_LOG_OFFSET:g}. It is on the scale of the link, so pass the log of the exposure."
        )
    return values
