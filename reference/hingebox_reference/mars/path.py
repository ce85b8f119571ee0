"""Grow a large model and delete its terms again: a submodel of every size (M9 to M12)."""

import math
from contextlib import closing
from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Floats, RowOrder, Table
from hingebox_reference.mars.candidates import Problem
from hingebox_reference.mars.forward import ForwardPass
from hingebox_reference.mars.gcv import Bill, gcv
from hingebox_reference.mars.kernels import MarsKernels
from hingebox_reference.mars.model import MarsModel
from hingebox_reference.mars.scales import check_scales
from hingebox_reference.mars.settings import MarsSettings
from hingebox_reference.mars.trace import MarsTrace, Step, Submodel, terms_of
from hingebox_reference.memory import check_memory
from hingebox_reference.progress import Progress
from hingebox_reference.ranges import ColumnRanges, column_ranges, prediction_limits
from hingebox_reference.weights import weighted_mean

# A step adds at most a gap indicator and a pair, so it can pass max_terms by two.
OVERSHOOT = 2


class ModelPath(NamedTuple):
    trace: MarsTrace
    """Its size is the largest that the settings allow."""
    coef: Floats
    """By submodel, term and response."""
    limits: tuple[Floats, Floats]
    ranges: ColumnRanges

    def model(self, size: int) -> MarsModel:
        terms, kept = self.trace.forward_terms, self.trace.kept(size)
        _, rss, _, score = self.trace.submodels[size - 1]
        coef = self.coef[size - 1][kept]
        return MarsModel(tuple([terms[number] for number in kept]), coef, *self.limits, rss, score)


def model_path(
    table: Table,
    order: RowOrder,
    responses: Floats,
    weights: Floats,
    settings: MarsSettings,
    kernels: MarsKernels,
    progress: Progress,
) -> ModelPath:
    n_rows = float(weights.sum())
    ranges = column_ranges(table.values, weights)
    max_terms = settings.term_limit(n_rows, ranges.n_varying)
    check_scales(ranges, settings.max_degree)

    seen = responses if weights.all() else responses[weights > 0]
    lowest, highest = seen.min(axis=0), seen.max(axis=0)
    centre = np.minimum(np.maximum(weighted_mean(responses, weights), lowest), highest)
    # A power of two changes no digit, and keeps squares in range.
    unit = math.ldexp(1.0, math.frexp(max((highest - lowest).tolist()))[1])
    capacity = min(max_terms, len(seen)) + OVERSHOOT
    advice = "Lower max_terms or max_degree, or use fewer rows or columns."
    check_memory(_bytes_needed(table, responses.shape[1], capacity, settings.max_degree), advice)
    problem = Problem(table, order, (responses - centre) / unit, weights, capacity)

    with closing(kernels.start_search(problem)) as search:
        forward = ForwardPass(search, ranges, n_rows, settings)
        growth = forward.run(max_terms, responses.shape[1], progress)
        triangle, projected = search.factorization()
    size = 1 + sum(len(step.factors) for step in growth.steps)
    triangle, projected = triangle[:size, :size].copy(), projected[:size]
    deleted, rss, coef = kernels.deletion_path(triangle, projected, growth.rss, growth.tss)

    coef *= unit
    coef[:, 0] += centre
    square = unit * unit
    steps = tuple([Step(*step[:3], step.rss * square) for step in growth.steps])
    submodels = _submodels(steps, deleted, [value * square for value in rss], n_rows, settings)
    largest = min(len(submodels), max_terms, settings.max_final_terms or max_terms)
    limits = prediction_limits(np.array([lowest, highest]), settings.extrapolation)
    return ModelPath(MarsTrace(steps, growth.stop, submodels, largest), coef, limits, ranges)


def _bytes_needed(table: Table, n_responses: int, n_terms: int, max_degree: int) -> float:
    """Estimate the most that a search can hold: by row, by slot, and for the pruning path."""
    n_rows, n_columns = table.values.shape
    n_parents, n_lanes = 1 if max_degree == 1 else n_terms, n_terms + n_responses + 8
    by_row = 4 * n_columns + n_lanes + n_parents + 2 * n_responses
    n_bins = 20.0 + math.sqrt(n_rows)
    by_parent = n_columns * (n_bins * (12 + n_responses) + n_lanes) + sum(table.n_levels) * n_lanes
    return 8.0 * float(n_rows * by_row + n_parents * by_parent + n_terms**2 * n_responses)


def _submodels(
    steps: tuple[Step, ...],
    deleted: list[int],
    rss: list[float],
    n_rows: float,
    settings: MarsSettings,
) -> tuple[Submodel, ...]:
    terms = terms_of(steps)
    spare_levels = [0, *(step.spare_levels for step in steps for _ in step.factors)]
    bill = Bill(settings.knot_penalty)
    submodels = []
    for newest, error in zip([0, *reversed(deleted)], rss, strict=True):
        parameters = bill.add(terms[newest], spare_levels[newest])
        submodels.append(Submodel(newest, error, parameters, gcv(error, parameters, n_rows)))
    return tuple(submodels)
