"""Bagged MARS, and the garrote that cuts it to a few members (docs/bagging.md)."""

import math
from typing import Any, ClassVar

from hingebox.bagging.base import MOST_MEMBERS, BaseEnsemble, template_rule
from hingebox.bagging.summary import summarize_bag, summarize_garrote
from hingebox.estimator import Classifier, Regressor
from hingebox.mars.estimators import MARSClassifier, MARSRegressor
from hingebox.parameters import NONE, Allowed, number, one_of, whole
from hingebox.text import explained
from hingebox.training import TargetKind, Training, check_family
from hingebox_reference.arrays import Floats
from hingebox_reference.bagging.fit import (
    BaggingFit,
    BaggingJob,
    bag_classification,
    bag_regression,
)
from hingebox_reference.bagging.settings import DRAW_WEIGHT, GarroteSettings, GarroteTarget

_PARAMETERS = {
    "n_estimators": whole(1, MOST_MEMBERS),
    "draw_weight": number(0.1, 1.0, "[]"),
    "budget": number(0.0, math.inf, "(]"),
    "target": one_of("response", "ensemble"),
    "max_members": NONE | whole(1),
}


class _Regressor(Regressor, BaseEnsemble):
    _member_type = MARSRegressor
    _target_kind: ClassVar[TargetKind] = "numbers"
    _allowed: ClassVar[dict[str, Allowed]] = _PARAMETERS | {
        "estimator": template_rule(MARSRegressor)
    }

    def _bag(self, job: BaggingJob, training: Training) -> BaggingFit:
        family = self._template.family
        check_family(training, family)
        return bag_regression(job, training.responses, family)

    def predict(self, X: Any) -> Floats:
        return self._shaped(self._outputs(X))


class _Classifier(Classifier, BaseEnsemble):
    _member_type = MARSClassifier
    _allowed: ClassVar[dict[str, Allowed]] = _PARAMETERS | {
        "estimator": template_rule(MARSClassifier)
    }

    def _bag(self, job: BaggingJob, training: Training) -> BaggingFit:
        n_classes, template = len(training.schema.target.classes), self._template
        decision, ridge = template.decision, template.ridge
        return bag_classification(job, training.classes, n_classes, decision, ridge)

    def predict_proba(self, X: Any) -> Floats:
        """Return one column for each of `classes_`; each row sums to 1."""
        return self._outputs(X)


class _Bagged(BaseEnsemble):
    def __init__(
        self,
        estimator: Any = None,
        n_estimators: int = 100,
        *,
        draw_weight: float = DRAW_WEIGHT,
        categorical_features: Any = None,
        weight_kind: str = "auto",
        random_state: Any = 0,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self._keep_parameters(locals())

    @property
    def oob_error_(self) -> float:
        """The out-of-bag mean squared error, or share misclassified; NaN if no row was left out."""
        found = self._record.out_of_bag
        if found is None:
            return math.nan
        return found.error if found.misclassified is None else found.misclassified

    @property
    def oob_score_(self) -> float:
        """The out-of-bag R², or accuracy."""
        found = self._record.out_of_bag
        if found is None or found.misclassified is not None:
            return 1.0 - self.oob_error_
        return explained(found.error, found.baseline)

    def summary(self) -> str:
        """Return the out-of-bag error, and the inputs and interactions that the members use."""
        return summarize_bag(self._record, self._schema)


class _Garrote(BaseEnsemble):
    def __init__(
        self,
        estimator: Any = None,
        n_estimators: int = 100,
        *,
        budget: float = 1.0,
        target: GarroteTarget = "response",
        max_members: int | None = None,
        draw_weight: float = DRAW_WEIGHT,
        categorical_features: Any = None,
        weight_kind: str = "auto",
        random_state: Any = 0,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self._keep_parameters(locals())

    @property
    def _garrote(self) -> GarroteSettings:
        return GarroteSettings(float(self.budget), self.target, self.max_members)

    @property
    def typical_(self) -> Any:
        """The heaviest member; None if every member makes the fit worse than a constant."""
        return next(iter(self._members), None)

    @property
    def intercept_(self) -> Any:
        """What is added to the weighted sum of the members' predictions."""
        return self._shaped(self._record.intercept.copy())[()]

    def summary(self) -> str:
        """Return the ranked members, what they use, and the typical model."""
        return summarize_garrote(self._record, self._schema, self.typical_, self.target)


class BaggedMARSRegressor(_Regressor, _Bagged):
    """The average of MARS models that are fitted to bootstrap samples.

    Parameters
    ----------
    estimator : MARSRegressor or None
        The members' settings. If its `penalty` is None, members use 1. They have no intervals.
    n_estimators : int
        The number of samples, and of members.
    draw_weight : float
        The rows that each draw counts for in a member's spans, stopping rule and GCV. With 1, a
        member is fitted as if its repeated rows were new ones, and so is larger.
    categorical_features, weight_kind
        As for MARSRegressor. Left at their defaults, they are those of `estimator`.
    random_state : int, generator or None
        Seeds the samples.
    n_jobs : int or None
        The members to fit at once, through joblib. The model does not depend on it.
    verbose : int
        Show a progress bar.
    """


class BaggedMARSClassifier(_Classifier, _Bagged):
    """The average of the probabilities of MARS classifiers that are fitted to bootstrap samples.

    The parameters are those of BaggedMARSRegressor, with a MARSClassifier as `estimator`.
    """


class GarroteMARSRegressor(_Regressor, _Garrote):
    """Bagged MARS cut to a few members by the non-negative garrote (Motogaito and Goto, 2010).

    Parameters
    ----------
    budget : float
        The most that the members' weights may add up to.
    target : {"response", "ensemble"}
        What the weights are fitted to: y, as published, or the bagged prediction, which is
        better on noisy data.
    max_members : int or None
        The most members to keep. None is no limit for "response", and 10 for "ensemble".

    The others are those of BaggedMARSRegressor, which draws the same members from the same seed.
    """


class GarroteMARSClassifier(_Classifier, _Garrote):
    """The garrote on bagged MARS classifiers, by the squared error of the probabilities.

    The parameters are those of GarroteMARSRegressor, with a MARSClassifier as `estimator`.
    """
