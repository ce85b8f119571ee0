"""HMERegressor and HMEClassifier (docs/hme.md)."""

from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
lazy from scipy.special import ndtr

from hingebox.estimator import Classifier, Regressor
from hingebox.hme.base import SHARED_PARAMETERS, BaseHME
from hingebox.hme.tables import deviations
from hingebox.parameters import (
    CHANCE,
    COMMON,
    EXTRAPOLATION,
    Allowed,
    check_parameter,
    number,
    whole,
)
from hingebox.running import random_generator
from hingebox.table.frames import aligned, as_array
from hingebox.table.target import as_label, known_classes
from hingebox.training import TargetKind
from hingebox_reference.arrays import Floats
from hingebox_reference.errors import InputError
from hingebox_reference.hme.distribution import Mixture
from hingebox_reference.hme.model import expert_leverages, predict
from hingebox_reference.hme.settings import HmeSettings


class HMERegressor(Regressor, BaseHME):
    """A tree of softmax gates over Gaussian linear regressions, fitted by EM.

    Parameters
    ----------
    branching : tuple of int, list of tuples, or "auto"
        The children of each gate, level by level: (2, 3) is a root with two children that have
        three experts each. Of a list of shapes, `criterion` chooses one. "auto" lists six, from
        one expert to eight.
    criterion : {"bic", "cv"}
        "cv" compares the held-out likelihood, and uses `cv`.
    n_init : int or "auto"
        The starts. After each of a few short rounds, the worse half is dropped. "auto" is 16, and
        fewer where an expert has over 64 coefficients to solve for together.
    max_iter : int
        The most EM passes of any start.
    tol : float
        EM stops when the objective gains at most this for each row.
    accelerate : bool
        Leap along EM's path by SQUAREM. The objective still never falls.
    expert_ridge : float
        How strongly the experts are drawn toward one regression on all rows.
    gate_ridge : float
        How strongly the gates are drawn toward even odds.
    variance_penalty : float
        How strongly an expert is kept from claiming a variance smaller than its rows support.
        With this and both ridges at 0, the fit is plain maximum likelihood.
    extrapolation : float
        Predictions stay within the training range of y, widened on each side by this many ranges.
        Above 1 it also divides `expert_leverages`, so infinity gives the plain formula.
    categorical_features : list of columns or None
        Numeric inputs to read as categories. Text and categorical columns always are.
    weight_kind : {"auto", "counts", "relative"}
        How to read `sample_weight`; "auto" takes whole numbers as counts.
    random_state : int, generator or None
        Seeds the starts and the folds.
    n_jobs : int or None
        Threads; None is 1 and -1 is all cores. The model does not depend on it.
    verbose : int
        Show a progress bar.
    """

    _target_kind: ClassVar[TargetKind] = "numbers"
    _allowed: ClassVar[dict[str, Allowed]] = SHARED_PARAMETERS | {
        "variance_penalty": number(0.0, 1e3, "[]"),
        "extrapolation": EXTRAPOLATION,
    }

    def __init__(
        self,
        branching: Any = (2, 2),
        *,
        criterion: str = "bic",
        cv: Any = 5,
        n_init: int | str = "auto",
        max_iter: int = HmeSettings.max_iter,
        tol: float = HmeSettings.tol,
        accelerate: bool = True,
        expert_ridge: float = HmeSettings.expert_ridge,
        gate_ridge: float = HmeSettings.gate_ridge,
        variance_penalty: float = HmeSettings.variance_penalty,
        extrapolation: float = 1.0,
        categorical_features: Any = None,
        weight_kind: str = "auto",
        random_state: Any = 0,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self._keep_parameters(locals())

    def _settings(self) -> HmeSettings:
        penalty, extrapolation = float(self.variance_penalty), float(self.extrapolation)
        return replace(super()._settings(), variance_penalty=penalty, extrapolation=extrapolation)

    @property
    def expert_std_(self) -> Floats:
        """Each expert's residual standard deviation, or one for each response."""
        return self._shaped(deviations(self._model))

    def predict(self, X: Any) -> Floats:
        """Return the mean: the experts' predictions, weighted by the gates.

        Far from an expert's own rows, one regression on all rows gradually takes its place.
        """
        return self._shaped(predict(self._model, self._encode(X)))

    def expert_leverages(self, X: Any) -> Floats:
        """Return rows by experts: how far each row is from those that the expert learned from.

        Above 1, `predict` divides the expert's departure from one regression on all rows by this.
        """
        return self._shaped(expert_leverages(self._model, self._encode(X)))

    def predict_variance(self, X: Any) -> Floats:
        """Return the variance of a new response: within the experts, and between them."""
        return self._shaped(self._mixture(X).variance())

    def predict_quantile(self, X: Any, share: float) -> Floats:
        """Return the value that a new response falls below with probability `share`."""
        check_parameter("share", share, number(0.0, 1.0, "()"))
        return self._shaped(_quantile(self._mixture(X), share))

    def predict_interval(self, X: Any, level: float = 0.9) -> Floats:
        """Return the ends of the central interval that holds a share `level` of the mixture.

        The shape is (rows, 2), or (rows, responses, 2) if y had two dimensions.
        """
        check_parameter("level", level, CHANCE)
        mixture, tail = self._mixture(X), (1.0 - level) / 2.0
        mirrored = mixture._replace(means=-mixture.means)
        ends = _quantile(mixture, tail), -_quantile(mirrored, tail)
        return self._shaped(np.stack(ends, axis=-1), axis=1)

    def sample(self, X: Any, n_samples: int = 1, random_state: Any = None) -> Floats:
        """Draw new responses: rows by samples, and by responses if y had two dimensions."""
        check_parameter("n_samples", n_samples, whole(1))
        check_parameter("random_state", random_state, COMMON["random_state"])
        mixture, random = self._mixture(X), random_generator(random_state)
        size = len(mixture.means), n_samples, mixture.means.shape[2]
        return self._shaped(mixture.sample(random.random(size[:2]), random.standard_normal(size)))

    def _mixture(self, X: Any) -> Mixture:
        return Mixture.at(self._model, self._encode(X))


def _quantile(mixture: Mixture, share: float) -> Floats:
    return mixture.quantile(share, ndtr)


class HMEClassifier(Classifier, BaseHME):
    """A tree of softmax gates over logistic or multinomial regressions, fitted by EM.

    The parameters are those of HMERegressor, without `variance_penalty` and `extrapolation`.
    """

    _allowed: ClassVar[dict[str, Allowed]] = SHARED_PARAMETERS

    def __init__(
        self,
        branching: Any = (2, 2),
        *,
        criterion: str = "bic",
        cv: Any = 5,
        n_init: int | str = "auto",
        max_iter: int = HmeSettings.max_iter,
        tol: float = HmeSettings.tol,
        accelerate: bool = True,
        expert_ridge: float = 1.0,
        gate_ridge: float = HmeSettings.gate_ridge,
        categorical_features: Any = None,
        weight_kind: str = "auto",
        random_state: Any = 0,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self._keep_parameters(locals())

    def _responses(self, X: Any, y: Any, n_rows: int) -> Floats:
        """Encode the y of new rows as one column of class numbers."""
        labels = as_array(aligned(y, X, "y"), "y")
        numbers = known_classes(labels, n_rows, self._schema.target)
        if (numbers < 0).any():
            stranger = as_label(labels.flat[numbers.argmin()])
            raise InputError(f"y holds {stranger!r}, a class that training did not see.")
        return numbers.astype(np.float64)[:, None]

    def predict_proba(self, X: Any) -> Floats:
        """Return one column for each of `classes_`; each row sums to 1."""
        return predict(self._model, self._encode(X))
