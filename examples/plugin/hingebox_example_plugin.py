"""A backend that supplies only MARS, and there only its own way to sum the terms."""

from hingebox_reference.arrays import Floats
from hingebox_reference.mars.kernels import MarsKernels, NumpyKernels
from hingebox_reference.mars.terms import Term


class MatrixKernels(NumpyKernels):
    def combine(self, terms: tuple[Term, ...], coef: Floats, values: Floats) -> Floats:  # type: ignore[override]
        sums: Floats = self.basis(terms, values) @ coef
        return sums


def mars(n_threads: int) -> MarsKernels:
    return MatrixKernels()
