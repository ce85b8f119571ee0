"""Breiman's non-negative garrote for linear regression (docs/bagging.md)."""

import math
from typing import Any, ClassVar

import numpy as np

from hingebox.bagging.checks import check_linear
from hingebox.estimator import Estimator, Regressor
from hingebox.parameters import CV, Allowed, number, one_of
from hingebox.running import job_mapper, make_folds, progress_bar
from hingebox.table.schema import format_number
from hingebox.text import count_of, short_names, text_table
from hingebox.training import Training
from hingebox_reference.arrays import Floats, Table
from hingebox_reference.bagging.linear import LinearGarrote, fit_linear, predict_linear, spans
lazy from hingebox.plotting import MAIN, MUTED, label, panels

MOST_BARS = 25


class NonNegativeGarrote(Regressor, Estimator[LinearGarrote]):
    """Least squares, with each input's effect then multiplied by a factor that may be zero.

    A categorical input has a coefficient for each level, and one factor. A gap, or a new level,
    has the input's average effect.

    Parameters
    ----------
    budget : float or "cv"
        The most that the factors may add up to. The number of inputs allows least squares.
    cv : int, splitter or list of (train, test) rows
        The folds that choose the budget; a number of folds uses `random_state`.

    The others are those of MARSRegressor.
    """

    _record_type = LinearGarrote
    _allowed: ClassVar[dict[str, Allowed]] = {
        "budget": number(0.0, math.inf, "(]") | one_of("cv"),
        "cv": CV,
    }

    def __init__(
        self,
        budget: float | str = "cv",
        *,
        cv: Any = 5,
        categorical_features: Any = None,
        weight_kind: str = "auto",
        random_state: Any = 0,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self._keep_parameters(locals())

    def _fit_record(self, training: Training) -> LinearGarrote:
        data = training.table, training.responses[:, 0], training.weights
        if self.budget != "cv":
            return fit_linear(*data, float(self.budget))
        folds = make_folds(self.cv, training, self.random_state)
        with progress_bar(self.verbose, "Garrote", "fold") as progress:
            return fit_linear(*data, None, folds, job_mapper(self.n_jobs, progress))

    def _check_record(self) -> None:
        check_linear(self._record, self._schema)

    @property
    def _n_levels(self) -> tuple[int, ...]:
        return tuple(len(column.levels) for column in self._schema.columns)

    @property
    def shrinkage_(self) -> Floats:
        """Each input's factor."""
        return self._record.shrinkage.copy()

    @property
    def budget_(self) -> float:
        return self._record.budget

    @property
    def coef_(self) -> Floats:
        """One coefficient for each numeric input, and one for each level of a categorical input."""
        widths = [span.stop - span.start for span in spans(self._n_levels)]
        coef: Floats = self._record.least_squares * np.repeat(self._record.shrinkage, widths) + 0.0
        return coef

    @property
    def coef_names_(self) -> list[str]:
        return [
            name
            for column in self._schema.columns
            for name in [f"{column.name} = {level}" for level in column.levels] or [column.name]
        ]

    @property
    def intercept_(self) -> float:
        return self._record.centre - float(np.sum(self.coef_ * self._record.means))

    def predict(self, X: Any) -> Floats:
        return predict_linear(self._record, Table(self._encode(X), self._n_levels))

    def summary(self) -> str:
        """Return the kept coefficients, beside those of least squares."""
        record, schema, names, coef = self._record, self._schema, self.coef_names_, self.coef_
        rows = [["(constant)", format_number(self.intercept_), "", ""]]
        for span, factor in zip(spans(self._n_levels), record.shrinkage, strict=True):
            for at in range(span.start, span.stop) if factor else ():
                numbers = map(format_number, (coef[at], record.least_squares[at]))
                rows.append([names[at], *numbers, f"{factor:.3f}"])
        lines = [
            schema.title("Non-negative garrote"),
            "",
            text_table(["input", schema.target.names[0], "least squares", "factor"], rows),
            "",
            f"Kept {np.count_nonzero(record.shrinkage)} of "
            f"{count_of(len(schema.columns), 'input')}, with a budget of {record.budget:.4g}.",
        ]
        if record.cv_errors:
            error = min(record.cv_errors)
            lines.append(f"Cross-validation chose it, with a mean squared error of {error:.5g}.")
        return "\n".join(lines)

    def plot(self, ax: Any = None) -> Any:
        """Draw the largest factors, and return the axes."""
        factors, names = self._record.shrinkage, short_names(self._schema.names, 36)
        shown = np.argsort(-factors, kind="stable")[:MOST_BARS]
        (panel,) = panels(1, ax, size=(5.5, 0.8 + 0.2 * len(shown)))
        panel.barh(range(len(shown)), factors[shown], color=MAIN)
        panel.axvline(1.0, color=MUTED, linestyle=":")
        panel.set_yticks(range(len(shown)), [label(names[at], 36) for at in shown])
        panel.set_ylim(len(shown) - 0.5, -0.5)
        panel.set_xlabel("factor on the least-squares effect", fontsize=9)
        return panel
