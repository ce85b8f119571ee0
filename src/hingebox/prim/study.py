"""What boxes and trajectories remember: the question that was asked, and the rows if at hand."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple, Protocol, get_args

import numpy as np

from hingebox.parameters import CV, NONE, Allowed, number, one_of
from hingebox.prim.interest import DIRECTION, interest_name, passes
from hingebox.running import bootstrap_weights, random_generator, thread_count
from hingebox.table.frames import aligned
from hingebox.table.inputs import encode_table
from hingebox.table.schema import Column, Schema
from hingebox.table.target import known_classes, numeric_target, row_weights
from hingebox_backends import load_backend
from hingebox_reference.arrays import Floats, Table
from hingebox_reference.errors import InputError
from hingebox_reference.memory import check_memory
from hingebox_reference.prim.evidence import (
    is_two_valued,
    measure,
    permuted_standing,
    resampled_box,
)
from hingebox_reference.prim.kernels import NumpyKernels, PrimKernels
from hingebox_reference.prim.limits import Limits
from hingebox_reference.prim.placing import Ruler
from hingebox_reference.prim.redundancy import Moments
from hingebox_reference.prim.rotation import Rotation
from hingebox_reference.prim.search import Search
from hingebox_reference.prim.settings import Criterion, PrimSettings
from hingebox_reference.prim.trace import Totals
from hingebox_reference.prim.validation import totals_of

PEEL_PARAMETERS: dict[str, Allowed] = {
    "peel_alpha": number(0.001, 1.0),
    "paste_alpha": number(0.0, 1.0),
    "min_support": number(0.0, 1.0, "[]"),
    "criterion": one_of(*get_args(Criterion)),
    "direction": DIRECTION,
    "cv": NONE | CV,
}
BYTES_PER_ROW_AND_JOB = 120


def prim_kernels(n_jobs: int | None = None) -> PrimKernels:
    return load_backend().kernels("prim", NumpyKernels, thread_count(n_jobs))


def design_effect(weights: Floats, reading: str | None) -> float:
    """Return Kish's factor for relative weights; counts are so many independent rows."""
    return float((weights * weights).sum() / weights.sum()) if reading == "relative" else 1.0


def check_size(table: Table, n_jobs: int | None, copies_cells: bool = False) -> None:
    """Screening, rotation and bumping copy the cells, at most once for each job in progress."""
    n_rows, n_columns = table.values.shape
    per_job = 24 * copies_cells * n_columns + BYTES_PER_ROW_AND_JOB
    n_bytes = n_rows * (13 * n_columns + per_job * thread_count(n_jobs))
    check_memory(n_bytes, "Use fewer rows or columns, or a lower n_jobs.")


def draw_seeds(count: int, random_state: Any) -> list[int]:
    """Give each job a seed, so that its rows are drawn only when it runs."""
    seeds: list[int] = random_generator(random_state).integers(2**63, size=count).tolist()
    return seeds


class Region(Protocol):
    def contains(self, X: Any) -> Any: ...


class Study(NamedTuple):
    schema: Schema
    settings: PrimSettings
    spans: Floats | None = None
    """The columns' training ranges, where the rows themselves are not kept."""
    target_class: int | None = None
    threshold: tuple[float, str] | None = None
    excluded: tuple[Region, ...] = ()
    rotation: Rotation | None = None

    @property
    def rotated_columns(self) -> tuple[int, ...]:
        return () if self.rotation is None else self.rotation.columns

    @property
    def columns(self) -> list[Column]:
        """The columns that limits refer to: each rotated one has given way to a component."""
        columns, taken = list(self.schema.columns), set(self.schema.names)
        for rank, place in enumerate(self.rotated_columns, start=1):
            name = f"PC{rank}"
            while name in taken:
                name += "'"
            columns[place] = Column(name)
        return columns

    @property
    def response_name(self) -> str:
        target = self.schema.target
        if self.target_class is not None:
            label = target.classes[self.target_class]
            return target.names[0] if label is True else f"{target.names[0]} = {label}"
        name = target.names[0]
        return name if self.threshold is None else interest_name(name, *self.threshold)

    def encode(self, X: Any) -> Floats:
        values = encode_table(self.schema, X, "The box")
        return values if self.rotation is None else self.rotation.apply(values)

    def search(self, X: Any, table: Table, y: Floats, weights: Floats, n_jobs: Any) -> Search:
        """Set up the search on rows that are not yet rotated."""
        uncovered = np.ones(len(y), dtype=bool)
        for box in self.excluded:
            uncovered &= ~box.contains(X)
        if self.excluded and not weights[uncovered].any():
            raise InputError("The excluded boxes cover every row, so none is left to search.")
        response = y if self.threshold is None else 1.0 * passes(y, *self.threshold)
        kernels, settings = prim_kernels(n_jobs), self.settings
        order = kernels.sort_columns(table.values)
        prepared = table, order, kernels.peeler(table, order)
        return Search(*prepared, settings.sign * response, weights, uncovered, settings, kernels)

    def read(self, X: Any, y: Any, sample_weight: Any, weight_kind: str) -> Sample:
        """Read further rows as the training rows were read."""
        values = np.array(encode_table(self.schema, X, "The box"), order="F")
        if not len(values):
            raise InputError("X has no rows.")
        given = aligned(sample_weight, X, "sample_weight")
        weights, reading = row_weights(given, len(values), weight_kind)
        response = self._response(aligned(y, X, "y"), len(values))
        table = Table(values, tuple(len(column.levels) for column in self.schema.columns))
        settings = replace(self.settings, design_effect=design_effect(weights, reading))
        search = self._replace(settings=settings).search(X, table, response, weights.copy(), None)
        return Sample(search, self.rotation, reading != "relative")

    def _response(self, y: Any, n_rows: int) -> Floats:
        if self.target_class is None:
            return numeric_target(y, n_rows, allow_several=False)[1][:, 0]
        target = self.schema.target
        numbers = known_classes(y, n_rows, target)
        if (numbers < 0).all():
            raise InputError(f"y holds none of the model's classes, such as {target.classes[0]!r}.")
        return np.where(numbers == self.target_class, 1.0, 0.0)


class Sample:
    """The rows on which boxes are measured."""

    def __init__(self, unrotated: Search, rotation: Rotation | None, has_counts: bool) -> None:
        self.unrotated, self.has_counts = unrotated, has_counts
        self.search = unrotated if rotation is None else unrotated.turned(rotation)

    @cached_property
    def ruler(self) -> Ruler:
        return Ruler(self.search.table.values, self.search.order, self.search.weights)

    @cached_property
    def totals(self) -> Totals:
        return totals_of(self.search.response, self.search.weights)

    @cached_property
    def is_binary(self) -> bool:
        """Whether the response has just two values, such as 0 and 1."""
        return is_two_valued(self.search)

    def measure(self, box: Limits) -> Moments:
        """Return the moments of a box's open rows, measured from the lowest response of all."""
        return measure(self.search, box, self.totals.lowest)

    def permuted_standing(self, rotated: tuple[int, ...], seed: int) -> float:
        n_open = int(np.count_nonzero(self.search.open_weights))
        permutation = np.random.default_rng(seed).permutation(n_open)
        return permuted_standing(self.unrotated, rotated, permutation)

    def resampled_box(self, box: Limits, seed: int) -> Limits:
        return resampled_box(self.search, box, self.resample(seed))

    def resample(self, seed: int) -> Floats:
        """Draw bootstrap weights for the open rows; covered rows keep theirs."""
        open_weights = self.search.open_weights
        drawn = bootstrap_weights(np.random.default_rng(seed), open_weights, self.has_counts)
        return np.where(open_weights > 0, drawn, self.search.weights)


def as_regions(exclude: Any) -> tuple[Region, ...]:
    if exclude is None:
        return ()
    regions = tuple(exclude) if isinstance(exclude, Iterable) else (exclude,)
    if not all(hasattr(region, "contains") for region in regions):
        raise InputError("exclude must be a box or a list of boxes.")
    return regions
