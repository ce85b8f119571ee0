"""The imputation kernel in C."""

import numpy as np

from hingebox_backends.c.binding import check, ffi, lib, pointer
from hingebox_reference.arrays import Floats
from hingebox_reference.impute.kernels import Mixture


class CKernels:
    def __init__(self, n_threads: int) -> None:
        """The kernel is serial; an imputer runs its members side by side."""

    def fill(self, mixture: Mixture, points: Floats) -> Floats:
        return _expect(mixture, points, ffi.NULL, ffi.NULL)

    def moments(self, mixture: Mixture, points: Floats, weights: Floats) -> tuple[Floats, Floats]:
        if weights.shape != points.shape[:1]:
            raise ValueError("The weights do not match the points")
        side = points.shape[1] + 1
        moments = np.zeros((len(mixture.scores), side, side))
        weights = np.ascontiguousarray(weights)
        return _expect(mixture, points, pointer(weights), pointer(moments)), moments


def _expect(mixture: Mixture, points: Floats, weights: object, moments: object) -> Floats:
    shape = len(mixture.scores), points.shape[1]
    if mixture.means.shape != shape or mixture.precisions.shape != (*shape, shape[1]):
        raise ValueError("The mixture does not match the points")
    parts = [pointer(np.ascontiguousarray(part)) for part in mixture]
    packed = ffi.new("hb_impute_mixture *", (*shape, *parts))
    rows, filled = pointer(np.ascontiguousarray(points)), np.empty(points.shape)
    check(lib.hb_impute_expect(packed, rows, len(points), weights, pointer(filled), moments))
    return filled
