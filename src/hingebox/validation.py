"""Cross-validating any estimator, beside the trivial prediction."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone, is_classifier

from hingebox.running import make_folds
from hingebox.table.schema import format_number
from hingebox.text import text_table
from hingebox.training import Training, read_training
from hingebox_reference.arrays import Floats, Ints
from hingebox_reference.errors import InputError
from hingebox_reference.folds import Fold
from hingebox_reference.progress import Progress, silent

# Log loss counts a smaller probability as this one, so that one row cannot make it infinite.
LEAST_PROBABILITY = 1e-6


class Score(NamedTuple):
    name: str
    value: float
    standard_error: float
    baseline: float


class Validation(NamedTuple):
    n_folds: int
    baseline: str
    """What the baseline predicts, in words."""
    scores: tuple[Score, ...]
    """The first is the headline."""
    predictions: Floats
    """Each row's held-out prediction, or class probabilities."""
    weights: Floats
    choices: Ints
    """Each row's held-out class number, which losses or priors can move from the most probable."""

    def describe(self) -> str:
        header = [f"{self.n_folds}-fold cross-validation", "model", "standard error"]
        rows = [
            [s.name, figure(s.value), figure(s.standard_error, 2), figure(s.baseline)]
            for s in self.scores
        ]
        table = text_table([*header, f"baseline ({self.baseline})"], rows)
        return f"{table}\n{self.verdict()}"

    @property
    def beats_baseline(self) -> bool:
        return self._winning_score() is not None

    def verdict(self) -> str:
        if score := self._winning_score():
            gain = max(1, int(100 * (1 - score.value / score.baseline)))
            return f"On held-out rows, the {score.name} is {gain}% below the baseline's."
        return "On held-out rows, the model is not clearly better than the baseline."

    def _winning_score(self) -> Score | None:
        # A rare class can leave the error rate level while the probabilities do say something.
        scores = self.scores if self.predictions.ndim == 2 else self.scores[:1]
        return next((s for s in scores if s.value + s.standard_error < s.baseline), None)


class Trial(NamedTuple):
    """A table and its folds, on which any number of estimators can be tried."""

    X: pd.DataFrame
    y: pd.Series[Any]
    per_row: Mapping[str, Any]
    """Arguments of fit with a value for each row, such as sample_weight."""
    training: Training
    folds: Sequence[Fold]


def plan_trial(
    estimator: Any,
    X: pd.DataFrame,
    y: pd.Series[Any],
    per_row: Mapping[str, Any],
    n_folds: int,
    random_state: Any = 0,
) -> Trial:
    """Deal shuffled folds, stratified for a classifier."""
    training = read_training(
        X.iloc[:, :1],
        y,
        per_row.get("sample_weight"),
        "classes" if is_classifier(estimator) else "number",
        weight_kind=estimator.weight_kind,
    )
    folds = make_folds(n_folds, training, random_state)
    return Trial(X, y, per_row, training, folds)


def cross_validate(estimator: Any, trial: Trial, progress: Progress = silent) -> Validation:
    training = trial.training
    labels, weights = training.schema.target.classes, training.weights
    truth = np.eye(len(labels))[training.classes] if labels else training.responses[:, 0]
    if len(trial.folds) < 2:
        raise InputError("There is only one row, so none can be held out.")
    predictions, trivial = np.zeros_like(truth), np.zeros_like(truth)
    # A classifier with losses or priors may not predict its most probable class.
    choices = np.zeros(len(truth), dtype=np.int64)
    for done, fold in enumerate(trial.folds):
        progress(done, len(trial.folds))
        trivial[fold.test] = np.average(truth[fold.train], axis=0, weights=weights[fold.train])
        if labels and len(np.unique(training.classes[fold.train])) == 1:
            answers = trivial[fold.test], training.classes[fold.train[:1]]
        else:
            answers = _held_out(estimator, trial, fold)
        predictions[fold.test], choices[fold.test] = answers
    ours = _losses(truth, predictions, choices)
    theirs = _losses(truth, trivial, trivial.argmax(axis=-1))
    scores = tuple(_score(name, ours[name], theirs[name], weights) for name in ours)
    baseline = "the commonest class" if labels else "the mean"
    return Validation(len(trial.folds), baseline, scores, predictions, weights, choices)


def figure(value: float, digits: int = 4) -> str:
    return format_number(value, digits=digits)


def _held_out(estimator: Any, trial: Trial, fold: Fold) -> tuple[Any, Any]:
    model, schema = clone(estimator), trial.training.schema
    if schema.weight_kind:
        model.set_params(weight_kind=schema.weight_kind)
    per_row = {name: values[fold.train] for name, values in trial.per_row.items()}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the fit on all rows has given them once
        model.fit(trial.X.iloc[fold.train], trial.y.iloc[fold.train], **per_row)
    rows, labels = trial.X.iloc[fold.test], schema.target.classes
    if not labels:
        given = {
            k: values[fold.test] for k, values in trial.per_row.items() if k != "sample_weight"
        }
        return model.predict(rows, **given), 0
    probabilities = np.zeros((len(rows), len(labels)))
    places = [labels.index(label) for label in model.schema_.target.classes]
    probabilities[:, places] = model.predict_proba(rows)
    return probabilities, pd.Index(labels).get_indexer(model.predict(rows))


def _losses(truth: Floats, predicted: Floats, choices: Ints) -> dict[str, Floats]:
    if truth.ndim == 1:
        return {"RMSE": (truth - predicted) ** 2, "MAE": np.abs(truth - predicted)}
    wrong = choices != truth.argmax(axis=1)
    likelihood = np.maximum((truth * predicted).sum(axis=1), LEAST_PROBABILITY)
    return {"error rate": wrong.astype(np.float64), "log loss": -np.log(likelihood)}


def _score(name: str, losses: Floats, trivial: Floats, weights: Floats) -> Score:
    """Average the rows' losses. Rows are held out whole, so each is one draw whatever it weighs."""
    shares = weights / weights.sum()
    mean, baseline = float(shares @ losses), float(shares @ trivial)
    scale = float(losses[shares > 0].max()) or 1.0  # squared losses can overflow when squared again
    error = scale * float(np.linalg.norm(shares * (losses - mean) / scale))
    if name == "RMSE":
        return Score(name, mean**0.5, error / (2 * mean**0.5) if mean else 0.0, baseline**0.5)
    return Score(name, mean, error, baseline)
