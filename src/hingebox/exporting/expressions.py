"""The small language in which each method states its prediction for one row.

Floats are expressions, and nodes combine with `+ - * /`, `< <= > >=`, and `& ~`. `building.py`
has the usual compounds, and `hingebox/mars/formula.py` is an example.

Gaps: a comparison with a gap is false, and so its negation is true. Arithmetic on a gap is not
defined, so put it under `IfGap`, or in a branch of `Cases` that a gap cannot reach.

A node that is used twice is written twice, unless it is `Named`.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

type Expression = Node | float
"""A number or a condition; `True` and `False` are conditions."""


class Node:
    def __add__(self, other: Expression) -> Node:
        return Sum((self, other))

    def __radd__(self, other: float) -> Node:
        return Sum((other, self))

    def __sub__(self, other: Expression) -> Node:
        return Difference(self, other)

    def __rsub__(self, other: float) -> Node:
        return Difference(other, self)

    def __mul__(self, other: Expression) -> Node:
        return Product((self, other))

    def __rmul__(self, other: float) -> Node:
        return Product((other, self))

    def __truediv__(self, other: Expression) -> Node:
        return Quotient(self, other)

    def __neg__(self) -> Node:
        return Product((-1.0, self))

    def __lt__(self, other: Expression) -> Node:
        return Comparison(self, "<", other)

    def __le__(self, other: Expression) -> Node:
        return Comparison(self, "<=", other)

    def __gt__(self, other: Expression) -> Node:
        return Comparison(self, ">", other)

    def __ge__(self, other: Expression) -> Node:
        return Comparison(self, ">=", other)

    def __and__(self, other: Expression) -> Node:
        return Junction("and", (self, other))

    def __invert__(self) -> Node:
        return Not(self)

    def __bool__(self) -> bool:
        raise TypeError(
            "An expression has no truth value yet; combine conditions with & and ~, or any_of."
        )

    # Makes NumPy's scalars defer to the reflected operators above.
    __array_ufunc__ = None


@dataclass(frozen=True, eq=False)
class Input(Node):
    """The encoded value of a column that is not a category."""

    column: int


@dataclass(frozen=True, eq=False)
class IsGap(Node):
    """Whether a cell is missing, or holds a level that the schema lacks."""

    column: int


@dataclass(frozen=True, eq=False)
class InLevels(Node):
    """Whether a category holds one of these level numbers; false at a gap."""

    column: int
    levels: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class IfGap(Node):
    column: int
    at_gap: float
    otherwise: Expression
    is_shown: bool = True
    """Whether an equation should mention the gap. Code always handles it."""


@dataclass(frozen=True, eq=False)
class Named(Node):
    """A number that is computed once, on every row. The name is free text, and may repeat."""

    name: str
    value: Expression


@dataclass(frozen=True, eq=False)
class Sum(Node):
    terms: tuple[Expression, ...]


@dataclass(frozen=True, eq=False)
class Difference(Node):
    left: Expression
    right: Expression


@dataclass(frozen=True, eq=False)
class Product(Node):
    factors: tuple[Expression, ...]


@dataclass(frozen=True, eq=False)
class Quotient(Node):
    left: Expression
    right: Expression


@dataclass(frozen=True, eq=False)
class Call(Node):
    function: Literal["exp", "floor", "max", "min"]
    arguments: tuple[Expression, ...]


@dataclass(frozen=True, eq=False)
class Comparison(Node):
    left: Expression
    sign: Literal["<", "<=", ">", ">="]
    right: Expression


@dataclass(frozen=True, eq=False)
class Junction(Node):
    word: Literal["and", "or"]
    conditions: tuple[Expression, ...]


@dataclass(frozen=True, eq=False)
class Not(Node):
    condition: Expression


@dataclass(frozen=True, eq=False)
class Cases(Node):
    """The value of the first branch whose condition holds. Values may be conditions too.

    Cases whose values are Cases form a tree. It may have any depth if it is the whole value of a
    `Named` or of an output; elsewhere, keep to three levels.
    """

    branches: tuple[tuple[Expression, Expression], ...]
    otherwise: Expression


@dataclass(frozen=True, eq=False)
class Lookup(Node):
    """The option at a position from 0, such as the mean of a leaf."""

    position: Named
    options: tuple[Expression, ...]


@dataclass(frozen=True)
class Formula:
    """What `formula(model)` returns, in the module `formula.py` of a method's package."""

    values: tuple[Expression, ...]
    """The prediction of each response, or the probability of each class."""
    choice: Expression | None = None
    """The number of the predicted class, if that is not simply the first most probable."""
    extras: Mapping[str, Expression] = field(default_factory=dict)
    """Further whole-number outputs, such as {"leaf": ...}."""


def parts_of(expression: Expression) -> Iterator[Node]:
    """Yield the nodes directly inside an expression."""
    pending = list(vars(expression).values())[::-1] if isinstance(expression, Node) else []
    while pending:
        part = pending.pop()
        if isinstance(part, Node):
            yield part
        elif isinstance(part, tuple):
            pending += part[::-1]
