"""The HME kernel of backends/c/hme, behind the reference's protocol."""

import math
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from hingebox_backends.c.binding import check, ffi, lib, pointer
from hingebox_reference.arrays import Floats
from hingebox_reference.hme.kernels import Point, Problem
from hingebox_reference.hme.settings import Shape
from hingebox_reference.hme.tree import Parameters, levels


class _Layout(NamedTuple):
    inputs: list[tuple[int, ...]]
    """The shapes of the parameters, and of the pooled expert's."""
    parts: list[tuple[slice, tuple[int, ...]]]
    """The place and shape of each array among the results."""
    n_results: int
    n_factors: int


class CKernels:
    def __init__(self, n_threads: int) -> None:
        self.n_threads = n_threads

    def evaluate(
        self, problem: Problem, parameters: Parameters, given: Floats | None, kept: Floats | None
    ) -> Point:
        (design, y, weights, is_classes), shape, (pooled, *strengths) = problem
        (n_features, n_rows), n_outputs = design.shape, len(y)
        layout = _layout(shape, n_features, n_outputs, is_classes)
        inputs = *parameters, pooled.coef, pooled.variances
        if (
            [array.shape for array in inputs] != layout.inputs
            or (y.shape, weights.shape) != ((n_outputs, n_rows), (n_rows,))
            or (given is not None and given.shape != (math.prod(shape), n_rows))
        ):
            raise ValueError("The parameters do not match the sample and the tree")
        results = np.empty(layout.n_results)
        factors = np.empty(layout.n_factors) if kept is None else kept

        # These names keep the buffers alive during the call.
        rows = pointer(design), pointer(y), pointer(weights)
        held = [ffi.new("int32_t[]", shape), *[pointer(np.ascontiguousarray(a)) for a in inputs]]
        status = lib.hb_hme_evaluate(
            [(n_rows, n_features, n_outputs, is_classes, *rows)],
            [(len(shape), *held[:4])],
            [(*held[4:], *strengths)],
            ffi.NULL if given is None else pointer(given),
            self.n_threads,
            kept is not None,
            factors.size,
            pointer(factors),
            results.size,
            pointer(results),
        )
        check(status)
        masses, gains, *proposal, moments = [results[at].reshape(to) for at, to in layout.parts]
        totals = results.item(0), results.item(1)
        return Point(parameters, *totals, Parameters(*proposal), masses, gains, moments, factors)


@lru_cache(maxsize=64)
def _layout(shape: Shape, n_features: int, n_outputs: int, is_classes: bool) -> _Layout:
    n_experts, n_responses = math.prod(shape), 0 if is_classes else n_outputs
    tree: list[tuple[int, ...]] = [
        (n_experts - 1, n_features),
        (n_experts, n_outputs, n_features),
        (n_experts, n_responses),
    ]
    shapes = [(n_experts,), (n_experts,), *tree, (n_experts, 2, 0 if is_classes else n_features)]
    ends = list(accumulate(map(math.prod, shapes), initial=2))
    n_squares = sum(level.n_gates * (level.n_children - 1) ** 2 for level in levels(shape))
    return _Layout(
        [*tree, (n_outputs, n_features), (n_responses,)],
        [(slice(*place), to) for place, to in zip(pairwise(ends), shapes, strict=True)],
        ends[-1],
        (n_squares + is_classes * n_experts * n_outputs**2) * n_features**2,
    )
