"""PRIMRegressor and PRIMClassifier (docs/prim.md)."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, ClassVar, Literal

import numpy as np

from hingebox.estimator import Classifier, Estimator, Regressor
from hingebox.parameters import NONE, Allowed, one_of, whole
from hingebox.prim.box import Box, Figures
from hingebox.prim.checks import check_model
from hingebox.prim.study import PEEL_PARAMETERS, Study, check_size, design_effect, prim_kernels
from hingebox.prim.summary import no_box_message, summarize
from hingebox.prim.trajectory import Trajectory
from hingebox.running import job_mapper, make_folds, progress_bar
from hingebox.table.schema import Schema
from hingebox.table.target import as_label
from hingebox.training import Training
from hingebox_backends import recycling_memory
from hingebox_reference.arrays import Floats, Ints
from hingebox_reference.errors import InputError
from hingebox_reference.prim.fit import Against, PrimJob, fit_classification, fit_regression
from hingebox_reference.prim.model import PrimModel, apply, importances, predict
from hingebox_reference.prim.settings import Criterion, Direction, PrimSettings
from hingebox_reference.prim.trace import Totals
lazy from hingebox.prim.limit_plots import plot_limits
lazy from hingebox.prim.trade_off import plot_choices

_SHARED_PARAMETERS = PEEL_PARAMETERS | {
    "peel_alpha": one_of("auto") | PEEL_PARAMETERS["peel_alpha"],
    "max_boxes": whole(1),
}
# The mean of fewer rows is too noisy to tell a real peel from the luckiest idle one.
AUTO_ROWS_PEELED, AUTO_ALPHA_LIMITS = 60, (0.05, 0.2)
_LABEL = Allowed(lambda value: isinstance(value, str | int | float | np.generic), "a class")


class BasePRIM(Estimator[PrimModel]):
    _record_type = PrimModel

    @property
    def boxes_(self) -> list[Box]:
        """The rule list. Each box's figures are those of the rows that it is the first to hold."""
        model, boxes = self._record, list[Box]()
        for number, limits in enumerate(model.boxes):
            study = self._study(number)._replace(excluded=tuple(boxes))
            boxes.append(Box(study, limits, None, self._figures(number)))
        return boxes

    @property
    def trajectories_(self) -> list[Trajectory]:
        """For each box, the trajectory from which it was chosen."""
        pairs = zip(self.boxes_, self._record.origins, strict=True)
        return [Trajectory(box._study, origin.peeling) for box, origin in pairs]

    @property
    def feature_importances_(self) -> Floats:
        """Each input's share of what the boxes' peels took from the sum of squares."""
        return importances(self._record)

    def apply(self, X: Any) -> Ints:
        """Return the number of the first box that holds each row, or -1."""
        return apply(self._record, self._encode(X), prim_kernels(self.n_jobs))

    def summary(self) -> str:
        """Return the rule list in the caller's column names."""
        return summarize(self._record, self._schema, self.boxes_)

    def plot(self, ax: Any = None) -> Any:
        """Draw each box's limits within the ranges of their columns."""
        titled = [(f"Box {number}", box) for number, box in enumerate(self.boxes_)]
        return plot_limits(titled, ax, no_box_message(self._record, self._schema))

    def plot_path(self, ax: Any = None) -> Any:
        """Draw each box's trade-off between coverage and mean, and mark the chosen step."""
        steps = [origin.chosen for origin in self._record.origins]
        choices = list(zip(self.trajectories_, steps, strict=True))
        return plot_choices(choices, ax, no_box_message(self._record, self._schema))

    def _check_record(self) -> None:
        check_model(self._record, self._schema)

    def _outputs(self, X: Any) -> Floats:
        return predict(self._record, self._encode(X), prim_kernels(self.n_jobs))

    def _settings(self, direction: Direction, schema: Schema, effect: float = 1.0) -> PrimSettings:
        alpha, (least, most) = self.peel_alpha, AUTO_ALPHA_LIMITS
        if alpha == "auto":
            alpha = min(max(AUTO_ROWS_PEELED / schema.effective_rows, least), most)
        peeling = alpha, self.paste_alpha, self.min_support, self.criterion
        return PrimSettings(*peeling, direction, self.max_boxes, effect)

    @contextmanager
    def _job(self, training: Training) -> Iterator[PrimJob]:
        schema, table, weights, _, _ = training
        check_size(table, self.n_jobs, any(table.n_levels))
        settings = self._settings(
            self.direction, schema, design_effect(weights, schema.weight_kind)
        )
        folds = [] if self.cv is None else make_folds(self.cv, training, self.random_state)
        kernels, mapper = prim_kernels(self.n_jobs), job_mapper(self.n_jobs)
        order = kernels.sort_columns(table.values)
        with progress_bar(self.verbose, "PRIM", "box") as progress, recycling_memory():
            yield PrimJob(table, order, weights, settings, kernels, folds, mapper, progress)

    def _study(self, number: int) -> Study:
        model, schema = self._record, self._schema
        target = model.origins[number].target if schema.target.classes else None
        return Study(schema, self._settings(model.direction, schema), model.spans, target)

    def _figures(self, number: int) -> Figures:
        model = self._record
        sign, (target, peeling, _) = self._study(number).settings.sign, model.origins[number]
        lowest = min(sign, 0.0) if self._schema.target.classes else peeling.totals.lowest
        excess = sign * model.outputs[:, target] - lowest
        totals = Totals(float(model.weights.sum()), lowest, float((model.weights * excess).sum()))
        figures = Figures.of(float(model.weights[number]), float(excess[number]), totals, sign)
        return figures._replace(mean=float(model.outputs[number, target]))


class PRIMRegressor(Regressor, BasePRIM):
    """The patient rule induction method: an ordered list of boxes in which y is high.

    Parameters
    ----------
    peel_alpha : float or "auto"
        The share of a box's rows that each peel removes. "auto" is 60 over the number of rows, but
        from 0.05 to 0.2.
    paste_alpha : float
        The largest share that one paste adds; 0 turns pasting off.
    min_support : float
        The smallest box, as a share of all rows.
    max_boxes : int
        Covering stops here, or earlier once a box no longer beats the rest on held-out rows.
    direction : {"max", "min"}
        Whether to seek high or low values.
    criterion : {"gain_per_row", "mean", "contrast"}
        What a peel maximises: the rise in the mean for each row removed; the mean that is left,
        as in the book; or how far the removed rows lie below the box.
    cv : int, splitter, list of splits or None
        The folds that choose each box. None judges by the training rows, and so finds boxes in
        noise too.
    categorical_features : list of columns or None
        Numeric inputs to read as categories. Text and categorical columns always are.
    weight_kind : {"auto", "counts", "relative"}
        How to read `sample_weight`; "auto" takes whole numbers as counts.
    random_state : int, generator or None
        Shuffles the rows into folds.
    n_jobs : int or None
        Threads; None is 1 and -1 is all cores. The model does not depend on it.
    verbose : int
        Show a progress bar.
    """

    _allowed: ClassVar[dict[str, Allowed]] = _SHARED_PARAMETERS

    def __init__(
        self,
        peel_alpha: float | Literal["auto"] = "auto",
        *,
        paste_alpha: float = 0.05,
        min_support: float = 0.05,
        max_boxes: int = 10,
        direction: Direction = "max",
        criterion: Criterion = "gain_per_row",
        cv: Any = 5,
        categorical_features: Any = None,
        weight_kind: str = "auto",
        random_state: Any = 0,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self._keep_parameters(locals())

    def _fit_record(self, training: Training) -> PrimModel:
        with self._job(training) as job:
            return fit_regression(job, np.ascontiguousarray(training.responses[:, 0])).model

    def predict(self, X: Any) -> Floats:
        """Return the training mean of each row's first box, or of the rows in no box."""
        return self._outputs(X)[:, 0]


class PRIMClassifier(Classifier, BasePRIM):
    """PRIM for classes: one run of boxes for each class but the baseline, merged into one list.

    Parameters
    ----------
    baseline : a class or None
        The class that gets no boxes. None is the first of two classes, or the commonest of more.
    against : {"rest", "baseline"}
        Whether a class's run uses all rows, or as in the book only its own and the baseline's.

    The others are those of PRIMRegressor. `max_boxes` holds for each class, and direction="min"
    seeks boxes in which a class is rare.
    """

    _allowed: ClassVar[dict[str, Allowed]] = _SHARED_PARAMETERS | {
        "baseline": NONE | _LABEL,
        "against": one_of("rest", "baseline"),
    }

    def __init__(
        self,
        peel_alpha: float | Literal["auto"] = "auto",
        *,
        paste_alpha: float = 0.05,
        min_support: float = 0.05,
        max_boxes: int = 10,
        direction: Direction = "max",
        criterion: Criterion = "gain_per_row",
        baseline: Any = None,
        against: Against = "rest",
        cv: Any = 5,
        categorical_features: Any = None,
        weight_kind: str = "auto",
        random_state: Any = 0,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self._keep_parameters(locals())

    def _fit_record(self, training: Training) -> PrimModel:
        classes, baseline = training.schema.target.classes, None
        if self.baseline is not None:
            if as_label(self.baseline) not in classes:
                raise InputError(f"baseline is {self.baseline!r}, but the classes are {classes}.")
            baseline = classes.index(as_label(self.baseline))
        with self._job(training) as job:
            fit = fit_classification(job, training.classes, len(classes), baseline, self.against)
        return fit.model

    def predict_proba(self, X: Any) -> Floats:
        """Return the classes' training shares in each row's first box, or in the rows in none."""
        return self._outputs(X)
