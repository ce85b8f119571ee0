"""The imputation kernels in C."""

from collections.abc import Sequence

import numpy as np

from hingebox_backends.c.binding import check, ffi, lib, pointer, table_pointer
from hingebox_reference.arrays import Floats
from hingebox_reference.impute.kernels import Mixture, NumpyKernels, Survey


class CKernels:
    def __init__(self, n_threads: int) -> None:
        """The kernels are serial; an imputer runs its folds and its columns side by side."""

    def survey(self, values: Floats, weights: Floats) -> list[Survey]:
        found = np.empty((values.shape[1], len(Survey._fields)))
        given = table_pointer(values), *values.shape, _one_for_each_row(weights, values)
        check(lib.hb_impute_survey(*given, ffi.from_buffer("hb_impute_column[]", found)))
        return list(map(Survey._make, found.tolist()))

    def invert(self, matrices: Floats) -> tuple[Floats, Floats]:
        count, size, n_columns = matrices.shape
        if size != n_columns or size > lib.HB_IMPUTE_MOST_INVERTED:
            # BLAS is quicker on a larger system.
            return NumpyKernels().invert(matrices)
        inverses, logs = np.empty(matrices.shape), np.empty(count)
        given = pointer(np.ascontiguousarray(matrices)), count, size
        check(lib.hb_impute_invert(*given, pointer(inverses), pointer(logs)))
        return inverses, logs

    def fill(self, mixtures: Sequence[Mixture], points: Floats) -> Floats:
        return _expect(mixtures, points, ffi.NULL, ffi.NULL)

    def moments(self, mixture: Mixture, points: Floats, weights: Floats) -> tuple[Floats, Floats]:
        side = points.shape[1] + 1
        moments = np.zeros((len(mixture.scores), side, side))
        return _expect(
            [mixture], points, _one_for_each_row(weights, points), pointer(moments)
        ), moments


def _one_for_each_row(weights: Floats, rows: Floats) -> object:
    if weights.shape != rows.shape[:1]:
        raise ValueError("The weights do not match the rows")
    return pointer(np.ascontiguousarray(weights))


def _expect(
    mixtures: Sequence[Mixture], points: Floats, weights: object, moments: object
) -> Floats:
    (n_rows, width), fields = points.shape, []
    for mixture in mixtures:
        shape = len(mixture.scores), width
        if mixture.means.shape != shape or mixture.precisions.shape != (*shape, width):
            raise ValueError("The mixture does not match the points")
        fields.append([shape[0], *[pointer(np.ascontiguousarray(part)) for part in mixture]])
    rows, filled = pointer(np.ascontiguousarray(points)), np.empty(points.shape)
    given = ffi.new("hb_impute_mixture[]", fields), len(fields), rows, n_rows, width, weights
    check(lib.hb_impute_expect(*given, pointer(filled), moments))
    return filled
