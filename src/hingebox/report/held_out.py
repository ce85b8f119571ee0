"""What a report shows of the predictions for held-out rows."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from hingebox.plotting import MAIN, MUTED, drawn, label, panels, plot_residuals
from hingebox.table.schema import Label
from hingebox.validation import Validation
from hingebox_reference.arrays import Floats, Ints

MOST_POINTS = 5000
MOST_CONFUSED_CLASSES = 12
CALIBRATION_BINS = 10


class ClassRow(NamedTuple):
    """The held-out rows of one class, by weight."""

    label: Label
    total: float
    recall: float
    precision: float
    predicted_as: list[float]
    """By class; empty if there are too many to show."""


def plot_predictions(observed: Floats, validation: Validation, target: str) -> Any:
    rows = np.flatnonzero(validation.weights)
    rows = np.random.default_rng(0).permutation(rows)[:MOST_POINTS]
    observed, predicted = observed[rows], validation.predictions[rows]
    against, residuals = panels(2, size=(4.6, 3.6))
    plot_residuals(predicted, observed - predicted, target, residuals)
    dots = residuals.lines[0]
    dots.set_rasterized(True)
    against.plot(predicted, observed, ".", color=MAIN, alpha=dots.get_alpha(), rasterized=True)
    against.axline((predicted[0], predicted[0]), slope=1.0, color=MUTED, linewidth=1)
    against.set_xlabel(label(f"predicted {target}", 44))
    against.set_ylabel(label(f"observed {target}", 36))
    residuals.set_xlabel(against.get_xlabel())
    return drawn([against, residuals])


def plot_calibration(observed: Ints, validation: Validation, classes: Sequence[Label]) -> Any:
    """Draw stated chances against frequencies: of the second class, or else of the likeliest."""
    probabilities, weights = validation.predictions, validation.weights
    is_binary = len(classes) == 2
    named = np.ones_like(observed) if is_binary else probabilities.argmax(axis=1)
    stated = probabilities[np.arange(len(named)), named]
    bins = np.minimum(stated * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
    totals = np.bincount(bins, weights)
    used = totals > 0
    x, y = (
        np.bincount(bins, weights * v)[used] / totals[used] for v in (stated, named == observed)
    )
    (panel,) = panels(1)
    panel.plot([0, 1], [0, 1], color=MUTED, linewidth=1)
    panel.scatter(x, y, s=8 + 250 * totals[used] / totals.max(), color=MAIN, alpha=0.8, zorder=3)
    subject = classes[1] if is_binary else "the likeliest class"
    panel.set(xlabel=label(f"probability given to {subject}", 56), ylabel="share that had it")
    return panel


def class_rows(observed: Ints, validation: Validation, classes: Sequence[Label]) -> list[ClassRow]:
    counts = np.zeros((len(classes), len(classes)))
    np.add.at(counts, (observed, validation.choices), validation.weights)
    with np.errstate(invalid="ignore"):
        recall, precision = (counts.diagonal() / counts.sum(axis=axis) for axis in (1, 0))
    n_shown = len(classes) if len(classes) <= MOST_CONFUSED_CLASSES else 0
    return [
        ClassRow(name, counts[at].sum(), recall[at], precision[at], counts[at, :n_shown].tolist())
        for at, name in enumerate(classes)
    ]
