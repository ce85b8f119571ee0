"""The hot loops that a backend supplies, and their NumPy form."""

from functools import partial
from typing import Protocol

from hingebox_reference.arrays import Floats, Ints, RowOrder, Table, sort_columns
from hingebox_reference.prim.limits import Limit, Limits, first_box
from hingebox_reference.prim.pasting import paste
from hingebox_reference.prim.peeling import peel
from hingebox_reference.prim.problem import Peeler, Problem
from hingebox_reference.prim.redundancy import find_releases
from hingebox_reference.prim.trace import Release


class PrimKernels(Protocol):
    def sort_columns(self, values: Floats) -> RowOrder: ...

    def peeler(self, table: Table, order: RowOrder) -> Peeler:
        """A fit peels one table many times, so a backend may prepare it here."""

    def paste(
        self, problem: Problem, box: Limits, alpha: float, tolerance: float
    ) -> tuple[Limit, ...]: ...

    def find_releases(
        self, problem: Problem, box: Limits, required: float, tolerance: float
    ) -> tuple[Release, ...]: ...

    def first_box(self, boxes: tuple[Limits, ...], values: Floats) -> Ints: ...


class NumpyKernels:
    sort_columns = staticmethod(sort_columns)
    paste = staticmethod(paste)
    find_releases = staticmethod(find_releases)
    first_box = staticmethod(first_box)

    def peeler(self, table: Table, order: RowOrder) -> Peeler:
        return partial(peel, table)
