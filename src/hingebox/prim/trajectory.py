"""Peeling by hand: `peel`, and the trajectory from which a box is chosen (docs/prim.md)."""

import operator
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
lazy import pandas as pd

from hingebox.parameters import COLUMNS, FLAG, NONE, check_parameters, number, whole
from hingebox.prim.box import Box, Figures
from hingebox.prim.interest import THRESHOLD
from hingebox.prim.study import (
    PEEL_PARAMETERS,
    Sample,
    Study,
    as_regions,
    check_size,
    design_effect,
)
from hingebox.running import job_mapper, make_folds, progress_bar
from hingebox.table.inputs import column_positions
from hingebox.table.schema import format_number
from hingebox.training import Training, read_training
from hingebox_reference.arrays import Floats
from hingebox_reference.errors import InputError
from hingebox_reference.prim.bumping import Front, frontier
from hingebox_reference.prim.evidence import measure
from hingebox_reference.prim.limits import Limits, limit_counts
from hingebox_reference.prim.settings import Criterion, Direction, PrimSettings
from hingebox_reference.prim.trace import HeldOut, Peeling, Totals
from hingebox_reference.prim.validation import choose_step, trajectory
from hingebox_reference.ties import RELATIVE_TOLERANCE
lazy from hingebox.prim.trade_off import plot_trade_off

BY_HAND = PEEL_PARAMETERS | {"threshold": NONE | THRESHOLD, "rotate": FLAG | COLUMNS}
_SHARE = NONE | number(0.0, 1.0, "[]")
_DEMANDS = {
    "min_mean": NONE | THRESHOLD,
    "max_mean": NONE | THRESHOLD,
    "min_coverage": _SHARE,
    "min_support": _SHARE,
    "max_limits": NONE | whole(0),
    "validated": FLAG,
}


@dataclass(frozen=True, eq=False, repr=False)
class Trajectory:
    """A sequence of boxes from the largest down. `trajectory[k]` is the box of step k."""

    _study: Study
    _peeling: Peeling
    _sample: Sample | None = None
    _unnested: tuple[Limits, ...] = ()
    """The boxes, where bumping or pasting has made them."""

    @classmethod
    def _of_front(cls, study: Study, sample: Sample, front: Front) -> Trajectory:
        peeling = Peeling((), front.weights, front.means, sample.totals, None)
        return cls(study, peeling, sample, front.boxes)

    @property
    def table(self) -> pd.DataFrame:
        """A new frame with a line for each step. Its cv_ columns are held-out figures."""
        return pd.DataFrame(self._columns(), pd.RangeIndex(len(self), name="step"), copy=False)

    def select(
        self,
        *,
        min_mean: float | None = None,
        max_mean: float | None = None,
        min_coverage: float | None = None,
        min_support: float | None = None,
        max_limits: int | None = None,
        validated: bool = False,
    ) -> Box:
        """Return the largest box that meets the demands; if none is on the mean, the best one.

        `validated` judges by the held-out figures. With no demands, cross-validation chooses.
        """
        demands = {name: value for name, value in locals().items() if name in _DEMANDS}
        check_parameters(demands, _DEMANDS)
        demands = {name: x for name, x in demands.items() if x is not None and name != "validated"}
        if not demands:
            return self[self._validated_step()]
        if validated:
            self._required_held_out()
        columns, prefix = self._columns(), "cv_" if validated else ""
        means = columns[f"{prefix}mean"]
        allowed = ~np.isnan(means)
        for name, bound in demands.items():
            figures = columns["n_limits" if name == "max_limits" else prefix + name[4:]]
            rounding = 4 * np.spacing(max(abs(bound), np.nanmax(np.abs(figures))))
            allowed &= (figures - bound if name[:3] == "min" else bound - figures) >= -rounding
        if not allowed.any():
            wanted = ", ".join(f"{name}={bound:g}" for name, bound in demands.items())
            raise InputError(f"No box meets {wanted}. {self._extent(means)}")
        on_mean = min_mean is not None or max_mean is not None
        merit = columns["rows"] if on_mean else self._study.settings.sign * means
        return self[int(np.where(allowed, merit, -np.inf).argmax())]

    def paste(self, paste_alpha: float = 0.05) -> Trajectory:
        """Paste every box, and return those that no other beats on both coverage and mean.

        They are not nested, and their figures are not cross-validated.
        """
        sample = self[0]._required_sample
        boxes = [box.paste(paste_alpha)._limits for box in self]
        search, lowest = sample.search, sample.search.baseline().lowest
        weights, excess, _ = np.array([measure(search, box, lowest) for box in boxes]).T
        kept = frontier(search, weights, excess, np.array([len(box) for box in boxes]))
        front = Front(tuple(boxes[at] for at in kept), weights[kept], lowest + excess[kept])
        return self._of_front(self._study, sample, front)

    def plot(self, ax: Any = None) -> Any:
        """Draw the trade-off between coverage and mean, with step numbers and held-out figures."""
        return plot_trade_off(self, ax)

    def __len__(self) -> int:
        return len(self._peeling.weights)

    def __iter__(self) -> Iterator[Box]:
        return (self[step] for step in range(len(self)))

    def __getitem__(self, step: int) -> Box:
        if not -len(self) <= operator.index(step) < len(self):
            raise IndexError(f"There is no step {step}: the steps are 0 to {len(self) - 1}.")
        step, peeling = int(step) % len(self), self._peeling
        limits = self._unnested[step] if self._unnested else peeling.box(step)
        if self._sample is not None:
            return Box(self._study, self._sample.ruler.place_box(limits), self._sample)
        excess = float(peeling.means[step]) - peeling.totals.lowest
        measured = float(peeling.weights[step]), excess, peeling.totals, self._study.settings.sign
        return Box(self._study, limits, None, Figures.of(*measured))

    def __repr__(self) -> str:
        return self.table.to_string(float_format=lambda value: format_number(value, digits=4))

    def _columns(self) -> dict[str, Any]:
        peels, weights, means, totals, held_out = self._peeling
        n_limits = [len(box) for box in self._unnested] or limit_counts(peels)
        columns = self._figures("", weights, means, means - totals.lowest, totals)
        columns |= {"n_limits": np.array(n_limits), "rows": weights.copy()}
        if held_out is not None:
            totals, weights, lowest, excess, variances, worth = held_out
            tested = np.where(weights > 0, weights, np.nan)
            means = np.where(weights > 0, lowest + excess, np.nan)
            columns |= self._figures("cv_", weights, means, lowest - totals.lowest + excess, totals)
            columns["cv_standard_error"] = np.sqrt(variances / (tested * worth))
        return columns

    def _figures(
        self, prefix: str, weights: Floats, means: Floats, excess: Floats, totals: Totals
    ) -> dict[str, Any]:
        return {
            f"{prefix}support": weights / totals.weight,
            f"{prefix}mean": self._study.settings.sign * means + 0.0,
            f"{prefix}coverage": totals.coverage(weights, excess),
        }

    def _required_held_out(self) -> HeldOut:
        if self._peeling.held_out is None:
            raise InputError(
                "These boxes were not cross-validated. Say what to select, such as min_mean=0.8."
            )
        return self._peeling.held_out

    def _validated_step(self) -> int:
        held_out = self._required_held_out()
        step = choose_step(held_out, RELATIVE_TOLERANCE * held_out.excess[0])
        if not step:
            extent = self._extent(self._columns()["cv_mean"])
            raise InputError(f"No box beats the other rows on held-out data. {extent}")
        return step

    def _extent(self, means: Floats) -> str:
        name, low, high = self._study.response_name, np.nanmin(means), np.nanmax(means)
        if not self._peeling.totals.excess:
            return f"The response, {name}, is {low:g} in every row."
        if len(self) == 1:
            return "Nothing could be peeled: the inputs are constant, or min_support is too high."
        return f"The boxes' means run from {low:.6g} to {high:.6g}."


def peel(
    X: Any,
    y: Any,
    sample_weight: Any = None,
    *,
    peel_alpha: float = 0.05,
    min_support: float = 0.05,
    criterion: Criterion = "gain_per_row",
    direction: Direction = "max",
    threshold: float | None = None,
    cv: Any = 5,
    exclude: Any = None,
    rotate: Any = False,
    categorical_features: Any = None,
    weight_kind: str = "auto",
    random_state: Any = 0,
    n_jobs: int | None = None,
    verbose: int = 0,
) -> Trajectory:
    """Peel one sequence of boxes, in which the mean of y rises, and cross-validate each step.

    y holds numbers or booleans. With a `threshold`, the response is y > threshold, or for
    direction="min" y < threshold. The rows of the boxes in `exclude` are left out. `rotate` is
    True or a list of numeric columns, and peels their principal components instead (PCA-PRIM).
    cv=None skips validation. The other parameters are those of PRIMRegressor.
    """
    arguments = dict(locals())
    check_parameters(arguments, BY_HAND)
    training, study, sample = start_study(arguments)
    if cv is not None and sample.is_binary:
        is_hit = sample.search.response > sample.totals.lowest
        training = training._replace(classes=is_hit.astype(np.int64))
    folds = [] if cv is None else make_folds(cv, training, random_state)
    with progress_bar(verbose, "PRIM", "fold") as progress:
        mapper = job_mapper(n_jobs, progress)
        peeling = trajectory(sample.unrotated, folds, mapper, study.rotated_columns)
    return Trajectory(study, peeling, sample)


def start_study(arguments: Mapping[str, Any]) -> tuple[Training, Study, Sample]:
    """Read the arguments that `peel` and `bump` share."""
    X, direction, threshold = arguments["X"], arguments["direction"], arguments["threshold"]
    options = arguments["categorical_features"], arguments["weight_kind"]
    training = read_training(X, arguments["y"], arguments["sample_weight"], "number", *options)
    schema, table, weights, responses, _ = training
    rotated = _rotated_columns(arguments["rotate"], training)
    check_size(table, arguments["n_jobs"], bool(rotated) or "n_resamples" in arguments)
    settings = PrimSettings(
        peel_alpha=arguments["peel_alpha"],
        min_support=arguments["min_support"],
        criterion=arguments["criterion"],
        direction=direction if threshold is None else "max",
        design_effect=design_effect(weights, schema.weight_kind),
    )
    interest = None if threshold is None else (float(threshold), direction)
    study = Study(schema, settings, threshold=interest, excluded=as_regions(arguments["exclude"]))
    # A trajectory outlives this call, so it must not share memory with the caller's arrays.
    if table.values is X or not table.values.flags.owndata:
        table = table._replace(values=table.values.copy(order="F"))
    search = study.search(X, table, responses[:, 0], weights.copy(), arguments["n_jobs"])
    study = study._replace(rotation=search.find_rotation(rotated)) if rotated else study
    return training, study, Sample(search, study.rotation, schema.weight_kind != "relative")


def _rotated_columns(rotate: Any, training: Training) -> tuple[int, ...]:
    if rotate is None or rotate is False or rotate is np.False_:
        return ()
    values, columns = training.table.values[training.weights > 0], training.schema.columns
    varies = np.ptp(values, axis=0) > 0
    usable = [at for at, column in enumerate(columns) if column.kind == "number" and varies[at]]
    is_all = rotate is True or rotate is np.True_
    chosen = set(usable if is_all else column_positions(training.schema.names, rotate, "rotate"))
    for place in sorted(chosen.difference(usable)):
        name = columns[place].name
        raise InputError(f"Column {name!r} cannot be rotated: it needs varied numbers and no gaps.")
    if len(chosen) < 2:
        raise InputError("Rotation needs two or more columns of varied numbers with no gaps.")
    return tuple(sorted(chosen))
