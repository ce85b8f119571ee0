"""The hot loops that a backend supplies, and their NumPy form."""

from typing import Protocol

from hingebox_reference.arrays import Floats, Ints, RowOrder, sort_columns
from hingebox_reference.prim.limits import Limit, Limits, first_box
from hingebox_reference.prim.pasting import paste
from hingebox_reference.prim.peeling import peel
from hingebox_reference.prim.problem import Path, PeelRules, Problem


class PrimKernels(Protocol):
    def sort_columns(self, values: Floats) -> RowOrder: ...

    def peel(self, problem: Problem, rules: PeelRules, followed: Ints) -> Path: ...

    def paste(
        self, problem: Problem, box: Limits, alpha: float, tolerance: float
    ) -> tuple[Limit, ...]: ...

    def first_box(self, boxes: tuple[Limits, ...], values: Floats) -> Ints: ...


class NumpyKernels:
    sort_columns = staticmethod(sort_columns)
    peel = staticmethod(peel)
    paste = staticmethod(paste)
    first_box = staticmethod(first_box)
