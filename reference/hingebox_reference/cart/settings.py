"""What shapes a tree, and the problem that the kernels are given (spec/cart.md, T1)."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from hingebox_reference.arrays import Floats, RowOrder, Table

Criterion = Literal["squared_error", "gini", "entropy"]
GapRule = Literal["surrogates", "learn"]


@dataclass(frozen=True)
class CartSettings:
    criterion: Criterion = "squared_error"
    min_split: int = 20
    min_leaf: int = 7
    max_depth: int = 30
    gaps: GapRule = "surrogates"
    max_surrogates: int = 5
    alpha: float | None = None
    """The price of a leaf, for each unit of weight. 0 keeps the whole tree; None validates."""
    n_leaves: int | None = None
    """If given, this chooses the size, and alpha does not."""
    standard_errors: float = 1.0

    @property
    def needs_folds(self) -> bool:
        return self.alpha is None and self.n_leaves is None


class Problem(NamedTuple):
    table: Table
    order: RowOrder
    y: Floats
    """Responses, or class numbers."""
    weights: Floats
    costs: Floats
    """The cost of giving a row of class k the class j, at [k, j]; 0 by 0 for regression."""
    settings: CartSettings

    @property
    def n_classes(self) -> int:
        return len(self.costs)

    @property
    def class_scales(self) -> Floats:
        """Return what a row of each class counts for in impurities: its mean cost of a mistake."""
        scales: Floats = self.costs.sum(axis=1) / max(1, self.n_classes - 1)
        return scales
