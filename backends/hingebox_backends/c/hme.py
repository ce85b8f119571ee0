"""The HME kernel of backends/c/hme, behind the reference's protocol."""

import math
from functools import lru_cache

import numpy as np

from hingebox_backends.c.binding import check, ffi, lib, pointer
from hingebox_reference.arrays import Floats, Ints
from hingebox_reference.hme.kernels import Sample, Sums
from hingebox_reference.hme.settings import Shape
from hingebox_reference.hme.tree import Parameters, layers


class CKernels:
    def __init__(self, n_threads: int) -> None:
        self.n_threads = n_threads

    def sweep(
        self, sample: Sample, shape: Shape, parameters: Parameters, given: Floats | None = None
    ) -> Sums:
        design, y, weights, is_classes = sample
        (n_features, n_rows), n_outputs, n_experts = design.shape, len(y), math.prod(shape)
        n_responses = 0 if is_classes else n_outputs
        expected = [
            (n_outputs, n_rows),
            (n_rows,),
            (n_experts - 1, n_features),
            (n_experts, n_outputs, n_features),
            (n_experts, n_responses),
        ]
        if [array.shape for array in (y, weights, *parameters)] != expected or (
            given is not None and given.shape != (n_experts, n_rows)
        ):
            raise ValueError("The parameters do not match the sample and the tree")
        batches, n_curvatures = _batches(shape, n_outputs if is_classes else 1)
        scalars = np.empty(1 + n_experts * (1 + n_responses))
        slopes = np.empty((n_experts - 1 + n_experts * n_outputs, n_features))
        curvatures = np.empty((n_curvatures, n_features, n_features))

        # These names keep the buffers alive during the call.
        rows = pointer(design), pointer(y), pointer(weights)
        tree = ffi.new("int32_t[]", shape), *(pointer(np.ascontiguousarray(p)) for p in parameters)
        status = lib.hb_hme_sweep(
            [(n_rows, n_features, n_outputs, is_classes, *rows)],
            [(len(shape), *tree)],
            ffi.NULL if given is None else pointer(given),
            self.n_threads,
            pointer(scalars),
            pointer(slopes),
            n_curvatures,
            pointer(curvatures),
        )
        check(status)
        *for_gates, for_experts = (_assembled(curvatures, batch) for batch in batches)
        return Sums(
            float(scalars[0]),
            scalars[1 : 1 + n_experts],
            scalars[1 + n_experts :].reshape(n_experts, n_responses),
            slopes[n_experts - 1 :].reshape(n_experts, n_outputs, n_features),
            for_experts,
            slopes[: n_experts - 1],
            tuple(for_gates),
        )


@lru_cache(maxsize=64)
def _batches(shape: Shape, expert_scores: int) -> tuple[list[Ints], int]:
    """Number C's matrices as networks by scores by scores, for each layer and for the experts."""
    sizes = [(layer.n_gates, layer.n_children - 1) for layer in layers(shape)]
    batches, count = [], 0
    for n_networks, n_scores in [*sizes, (math.prod(shape), expert_scores)]:
        low, high = np.sort(np.indices((n_scores, n_scores)), axis=0)
        each = n_scores * (n_scores + 1) // 2
        firsts = count + each * np.arange(n_networks)
        batches.append(firsts[:, None, None] + high * (high + 1) // 2 + low)
        count += each * n_networks
    return batches, count


def _assembled(curvatures: Floats, numbers: Ints) -> Floats:
    size = numbers.shape[1] * curvatures.shape[1]
    return curvatures.take(numbers, axis=0).swapaxes(2, 3).reshape(len(numbers), size, size)
