"""Compound expressions, built so that any length stays within Python's and SQLite's limits."""

import math
from collections.abc import Callable, Iterable, Sequence

from hingebox.exporting.expressions import (
    Call,
    Cases,
    Comparison,
    Difference,
    Expression,
    Junction,
    Lookup,
    Named,
    Node,
    Product,
    Quotient,
    Sum,
)
from hingebox_reference.glm.families import MAX_LOG_MEAN

# SQLite takes 127 arguments in a call, and parsers read a chain of operators as a nest.
LONGEST_CHAIN = 100
PIECES_PER_CHOICE = 16
# Some databases refuse an exp() that underflows.
LOWEST_EXPONENT = -600.0


def total(terms: Iterable[Expression]) -> Expression:
    """Add any number of terms; do not use `sum`, which nests them."""
    return _chain(tuple(terms) or (0.0,), Sum)


def product(factors: Iterable[Expression]) -> Expression:
    return _chain(tuple(factors) or (1.0,), Product)


def all_of(conditions: Iterable[Expression]) -> Expression:
    return _chain(tuple(conditions) or (True,), lambda parts: Junction("and", parts))


def any_of(conditions: Iterable[Expression]) -> Expression:
    return _chain(tuple(conditions) or (False,), lambda parts: Junction("or", parts))


def greatest(values: Iterable[Expression]) -> Expression:
    return _chain(tuple(values), lambda parts: Call("max", parts))


def least(values: Iterable[Expression]) -> Expression:
    return _chain(tuple(values), lambda parts: Call("min", parts))


def clip(value: Expression, floor: float, ceiling: float) -> Expression:
    """Keep a value within limits, which may be infinite."""
    value = value if floor == -math.inf else greatest([value, floor])
    return value if ceiling == math.inf else least([value, ceiling])


def hinge(value: Expression) -> Expression:
    return greatest([value, 0.0])


def log_link_mean(predictor: Expression) -> Expression:
    """Return the mean of the Poisson or gamma family."""
    return Call("exp", (clip(predictor, -MAX_LOG_MEAN, MAX_LOG_MEAN),))


def indicator(condition: Expression) -> Expression:
    return cases([(condition, 1.0)], 0.0)


def cases(branches: Iterable[tuple[Expression, Expression]], otherwise: Expression) -> Expression:
    """Return the value paired with the first condition that holds."""
    listed = tuple(branches)
    for start in reversed(range(0, len(listed), LONGEST_CHAIN)):
        otherwise = Cases(listed[start : start + LONGEST_CHAIN], otherwise)
    return otherwise


def lookup(position: Named, options: Iterable[Expression]) -> Expression:
    return Lookup(position, tuple(options))


def polynomial(x: Expression, coefficients: Sequence[float]) -> Expression:
    """Evaluate by Horner's rule; the constant comes first."""
    value: Expression = coefficients[-1]
    for coefficient in reversed(coefficients[:-1]):
        if not isinstance(value, Node) and value == 0.0:
            value = coefficient
        else:
            value = Sum((coefficient, Product((x, value)))) if coefficient else Product((x, value))
    return value


def piecewise(x: Node, breaks: Sequence[float], pieces: Sequence[Expression]) -> Expression:
    """Return piece k where breaks[k - 1] <= x < breaks[k], of one more piece than breaks.

    A gap gets the last piece, so send it elsewhere first: `cases([(IsGap(c), v)], piecewise(...))`.
    """
    step = math.ceil(len(pieces) / PIECES_PER_CHOICE)
    if len(pieces) == 1:
        return pieces[0]
    starts = range(0, len(pieces), step)
    groups = [piecewise(x, breaks[at : at + step - 1], pieces[at : at + step]) for at in starts]
    tests = [x < breaks[at - 1] for at in starts[1:]]
    return cases(zip(tests, groups[:-1], strict=True), groups[-1])


def named(name: str, value: Expression) -> Named:
    """Name a value, unless it has a name already."""
    return value if isinstance(value, Named) else Named(name, value)


def shares(amounts: Sequence[Expression], prefix: str = "") -> tuple[Expression, ...]:
    """Divide each amount by their total. `prefix` starts the names of intermediate values."""
    parts = [named(f"{prefix}odds {at + 1}", amount) for at, amount in enumerate(amounts)]
    whole = Named(f"{prefix}total odds", total(parts))
    return tuple(part / whole for part in parts)


def softmax(scores: Sequence[Expression], prefix: str = "") -> tuple[Expression, ...]:
    """Turn a score for each class, or one log-odds for two classes, into probabilities."""
    listed = [named(f"{prefix}score {at + 1}", score) for at, score in enumerate(scores)]
    if len(listed) == 1:
        return tuple(
            Quotient(1.0, 1.0 + Call("exp", (clip(against, LOWEST_EXPONENT, -LOWEST_EXPONENT),)))
            for against in (listed[0], -listed[0])
        )
    top = Named(f"{prefix}top score", greatest(listed))
    exponents = [greatest([Difference(score, top), LOWEST_EXPONENT]) for score in listed]
    return shares([Call("exp", (exponent,)) for exponent in exponents], prefix)


def first_highest(values: Sequence[Expression]) -> Expression:
    """Return the position of the highest value, as `argmax` does."""
    listed = [named(f"value {at + 1}", value) for at, value in enumerate(values)]
    top = listed[1] if len(listed) == 2 else Named("highest", greatest(listed))
    tests = [(Comparison(value, ">=", top), at) for at, value in enumerate(listed[:-1])]
    return cases(tests, len(tests))


def _chain(
    parts: tuple[Expression, ...], join: Callable[[tuple[Expression, ...]], Node]
) -> Expression:
    if len(parts) <= LONGEST_CHAIN:
        return parts[0] if len(parts) == 1 else join(parts)
    starts = range(0, len(parts), LONGEST_CHAIN)
    return _chain(tuple(_chain(parts[at : at + LONGEST_CHAIN], join) for at in starts), join)
