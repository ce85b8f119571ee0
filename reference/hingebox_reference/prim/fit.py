"""The driver: covering, classes and the rule list (spec/prim.md, P12 to P14 and P21)."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from hingebox_reference.arrays import Floats, Ints, RowOrder, Table, emptied
from hingebox_reference.folds import Fold, Mapper, in_turn
from hingebox_reference.prim.kernels import PrimKernels
from hingebox_reference.prim.limits import box_of
from hingebox_reference.prim.model import Origin, PrimModel
from hingebox_reference.prim.placing import Ruler
from hingebox_reference.prim.screening import unpromising_columns
from hingebox_reference.prim.search import Search
from hingebox_reference.prim.settings import PrimSettings
from hingebox_reference.prim.trace import Attempt
from hingebox_reference.prim.validation import choose_step, trajectory
from hingebox_reference.progress import Progress, silent
from hingebox_reference.ties import RELATIVE_TOLERANCE, first_highest

Against = Literal["rest", "baseline"]


class PrimJob(NamedTuple):
    table: Table
    order: RowOrder
    weights: Floats
    settings: PrimSettings
    kernels: PrimKernels
    folds: Sequence[Fold] = ()
    """With none, the training rows stand in for test rows."""
    mapper: Mapper = in_turn
    progress: Progress = silent

    def search(self, y: Floats, weights: Floats) -> Search:
        response, uncovered = self.settings.sign * y, np.ones(len(y), dtype=bool)
        prepared = self.table, self.order, self.kernels.peeler(self.table, self.order)
        return Search(*prepared, response, weights, uncovered, self.settings, self.kernels)


class PrimFit(NamedTuple):
    model: PrimModel
    attempts: tuple[Attempt, ...]


def fit_regression(job: PrimJob, y: Floats) -> PrimFit:
    attempts = tuple(cover(job, job.search(y, job.weights), 0))
    found = [attempt for attempt in attempts if attempt.box]
    used = y[job.weights > 0]
    origin = float(np.clip(0.0, used.min(), used.max()))

    def means(groups: Ints, sizes: Floats) -> Floats:
        sums = np.bincount(groups, job.weights * (y - origin), len(sizes))
        return (origin + sums / sizes)[:, None]

    return _finished(_rule_list(job, found, means, not np.ptp(used)), attempts)


def fit_classification(
    job: PrimJob, classes: Ints, n_classes: int, baseline: int | None, against: Against
) -> PrimFit:
    """Cover each class but the baseline, and merge the runs' boxes into one list."""
    if baseline is None:
        baseline = default_baseline(np.bincount(classes, job.weights, n_classes).tolist())
    attempts: list[Attempt] = []
    for target in range(n_classes):
        compared = (classes == target) | (classes == baseline) | (against == "rest")
        weights = job.weights * compared
        if target != baseline and weights.any():
            attempts += cover(job, job.search(1.0 * (classes == target), weights), target)

    def shares(groups: Ints, sizes: Floats) -> Floats:
        counts = np.bincount(groups * n_classes + classes, job.weights, len(sizes) * n_classes)
        return counts.reshape(-1, n_classes) / sizes[:, None]

    merged = merge_runs(job, [attempt for attempt in attempts if attempt.box], classes)
    return _finished(_rule_list(job, merged, shares, False), tuple(attempts))


def default_baseline(class_weights: list[float]) -> int:
    """Return the first of two classes, or the heaviest of more."""
    if len(class_weights) == 2:
        return 0
    return first_highest(class_weights, RELATIVE_TOLERANCE * sum(class_weights))


def cover(job: PrimJob, search: Search, target: int) -> Iterator[Attempt]:
    """Find a box, set its rows aside, and repeat until an attempt finds none."""
    for n_found in range(job.settings.max_boxes):
        job.progress(n_found, job.settings.max_boxes)
        attempt = find_box(job, search, target)
        yield attempt
        if not attempt.box:
            return
        search = search._replace(uncovered=search.uncovered & ~search.holds(attempt.box))


def find_box(job: PrimJob, search: Search, target: int) -> Attempt:
    if left_out := unpromising_columns(search):
        search = search.on_table(*emptied(search.table, search.order, left_out))
    folds = job.folds or [Fold(*[np.arange(len(job.weights))] * 2)]
    peeling, baseline = trajectory(search, folds, job.mapper), search.baseline()
    chosen = choose_step(peeling.held_out, baseline.tolerance)
    if not chosen:
        return Attempt(target, peeling, 0, (), (), (), left_out)
    pastes = search.paste(peeling.box(chosen), baseline)
    pasted = box_of([*peeling.box(chosen), *pastes])
    box, releases = search.simplify(pasted, baseline)
    return Attempt(target, peeling, chosen, pastes, releases, box, left_out)


def merge_runs(job: PrimJob, found: list[Attempt], classes: Ints) -> list[Attempt]:
    """Take next, of each run's first waiting box, the one that is purest in its own class."""
    if len({attempt.target for attempt in found}) < 2:
        return found
    runs: dict[int, list[tuple[Attempt, Ints]]] = {}
    for attempt in found:
        rows = np.flatnonzero(job.kernels.first_box((attempt.box,), job.table.values) == 0)
        runs.setdefault(attempt.target, []).append((attempt, rows))
    merged, weights = list[Attempt](), job.weights.copy()
    while True:
        for run in runs.values():
            while run and not weights[run[0][1]].any():
                del run[0]
        waiting = [run for run in runs.values() if run]
        if not waiting:
            return merged
        purities = [
            job.settings.sign * np.average(classes[rows] == attempt.target, weights=weights[rows])
            for attempt, rows in (run[0] for run in waiting)
        ]
        attempt, rows = waiting[first_highest(purities, RELATIVE_TOLERANCE)].pop(0)
        merged.append(attempt)
        weights[rows] = 0.0


def _finished(model: PrimModel, attempts: tuple[Attempt, ...]) -> PrimFit:
    counts = Counter(column for attempt in attempts for column in attempt.left_out)
    always = tuple(column for column, count in counts.items() if count == len(attempts))
    return PrimFit(model._replace(left_out=always), attempts)


def _rule_list(
    job: PrimJob,
    found: list[Attempt],
    outputs_of: Callable[[Ints, Floats], Floats],
    is_constant: bool,
) -> PrimModel:
    """`outputs_of` is given each row's group and each group's weight."""
    ruler = Ruler(job.table.values, job.order, job.weights)
    boxes = tuple(ruler.place_box(attempt.box) for attempt in found)
    groups = job.kernels.first_box(boxes, job.table.values) % (len(boxes) + 1)
    sizes = np.bincount(groups, job.weights, len(boxes) + 1).astype(np.float64)
    outputs = outputs_of(groups, np.where(sizes > 0, sizes, 1.0))
    if not sizes[-1]:
        outputs[-1] = outputs_of(0 * groups, sizes.sum(keepdims=True))[0]
    origins = tuple(
        Origin(target, peeling._replace(peels=ruler.place_box(peeling.peels)), chosen)
        for target, peeling, chosen, *_ in found
    )
    spans = ruler.spans(limit for attempt in found for limit in attempt.peeling.peels)
    notes = job.settings.direction, bool(job.folds), is_constant
    return PrimModel(boxes, sizes, outputs, origins, spans, *notes)
