"""The hot loops that a backend supplies, and their NumPy form."""

from typing import Protocol

from hingebox_reference.arrays import Floats, RowOrder, sort_columns
from hingebox_reference.mars.candidates import Addition, Candidate, Prices, Problem
from hingebox_reference.mars.deletion import DeletionPath, deletion_path
from hingebox_reference.mars.search import NumpySearch
from hingebox_reference.mars.settings import Spans
from hingebox_reference.mars.terms import Factor, Term, basis, combine


class Search(Protocol):
    """A growing least-squares fit. Parent 0 is the constant; at first there are no terms."""

    def add_term(self, parent: int, factor: Factor | None) -> Addition:
        """Add a parent times a factor, or alone, to the model."""

    def add_parent(self, parent: int, factor: Factor) -> float:
        """Make a parent times a factor the next parent; return the weight of its support."""

    def open_parent(self, parent: int, uses: bytearray, spans: Spans) -> None:
        """Search under this parent from now on; `uses` says how, for each column."""

    def best_candidate(self, prices: Prices) -> Candidate | None:
        """Return the candidate of highest score, or None if none beats the tolerance."""

    def factorization(self) -> tuple[Floats, Floats]:
        """Return R and Q'y, where QR is the weighted basis and y the weighted responses."""

    def close(self) -> None:
        """Release memory and threads."""


class MarsKernels(Protocol):
    def sort_columns(self, values: Floats) -> RowOrder: ...

    def start_search(self, problem: Problem) -> Search: ...

    def deletion_path(
        self, triangle: Floats, projected: Floats, rss: float, tss: float
    ) -> DeletionPath: ...

    def basis(self, terms: tuple[Term, ...], values: Floats) -> Floats: ...

    def combine(self, terms: tuple[Term, ...], coef: Floats, values: Floats) -> Floats: ...


class NumpyKernels:
    sort_columns = staticmethod(sort_columns)
    deletion_path = staticmethod(deletion_path)
    basis = staticmethod(basis)
    combine = staticmethod(combine)

    def start_search(self, problem: Problem) -> Search:
        return NumpySearch(problem)
