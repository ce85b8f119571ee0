"""The hot loops that a backend supplies, and their NumPy form."""

from typing import Protocol

from hingebox_reference.arrays import Floats, Ints, RowOrder, sort_columns
from hingebox_reference.cart.growth import grow
from hingebox_reference.cart.model import Tree, find_leaves
from hingebox_reference.cart.pruning import held_out_losses, link_strengths
from hingebox_reference.cart.settings import Problem
from hingebox_reference.folds import Fold


class CartKernels(Protocol):
    def sort_columns(self, values: Floats) -> RowOrder: ...

    def grow(self, problem: Problem) -> tuple[Tree, Floats]:
        """Return the whole tree, and the strengths of its links."""

    def held_out_losses(self, problem: Problem, alphas: Floats, fold: Fold) -> Floats: ...

    def find_leaves(self, tree: Tree, values: Floats) -> Ints: ...


class NumpyKernels:
    sort_columns = staticmethod(sort_columns)
    held_out_losses = staticmethod(held_out_losses)
    find_leaves = staticmethod(find_leaves)

    def grow(self, problem: Problem) -> tuple[Tree, Floats]:
        tree = grow(problem)
        return tree, link_strengths(tree)
