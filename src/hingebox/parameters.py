"""What values an estimator's parameters may take."""

import math
from collections.abc import Callable, Iterable, Mapping
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from hingebox_reference.errors import InputError


class Allowed(NamedTuple):
    """A set of values, and its description for an error message. Join two with `|`."""

    accepts: Callable[[Any], bool]
    words: str

    def __or__(self, other: Allowed) -> Allowed:
        return Allowed(
            lambda value: self.accepts(value) or other.accepts(value),
            f"{self.words}, or {other.words}",
        )


def whole(low: int, high: int = 2**31 - 1) -> Allowed:
    limit = f"from {low} to {high}" if high < 2**31 - 1 else f"of {low} or more"
    return Allowed(lambda v: _is(v, int, Integral) and low <= v <= high, f"a whole number {limit}")


def number(low: float, high: float = math.inf, ends: str = "[)") -> Allowed:
    """Accept a number in an interval; in `ends`, a square bracket includes that end."""

    def accepts(value: Any) -> bool:
        if not _is(value, float, Real):
            return False
        above = low < value or (value == low and ends[0] == "[")
        return bool(above and (value < high or (value == high and ends[1] == "]")))

    return Allowed(accepts, f"a number in {ends[0]}{low:g}, {high:g}{ends[1]}")


def one_of(*choices: str) -> Allowed:
    return Allowed(lambda v: isinstance(v, str) and v in choices, " or ".join(map(repr, choices)))


def _is(value: Any, usual: type, general: type) -> bool:
    return type(value) is usual or (isinstance(value, general) and not isinstance(value, bool))


NONE = Allowed(lambda value: value is None, "None")
FLAG = Allowed(lambda value: isinstance(value, bool | np.bool_), "True or False")
COLUMNS = NONE | Allowed(lambda v: isinstance(v, Iterable | Integral), "a list of columns")
CHANCE = number(0.0, 1.0, "()")
EXTRAPOLATION = number(0.0, math.inf, "[]")
FAMILY = one_of("gaussian", "poisson", "gamma")
CV = whole(2) | Allowed(
    lambda cv: not isinstance(cv, str) and (hasattr(cv, "split") or isinstance(cv, Iterable)),
    "a scikit-learn splitter or a list of (train, test) rows",
)

# These mean the same in every estimator that has them.
COMMON = {
    "categorical_features": COLUMNS,
    "weight_kind": one_of("auto", "counts", "relative"),
    "n_jobs": NONE | Allowed(lambda v: _is(v, int, Integral) and v != 0, "a non-zero whole number"),
    "verbose": FLAG | whole(0),
    "random_state": NONE
    | whole(0, 2**32 - 1)
    | Allowed(lambda v: isinstance(v, np.random.RandomState | np.random.Generator), "a generator"),
}


def check_parameter(name: str, value: Any, allowed: Allowed) -> None:
    if not allowed.accepts(value):
        raise InputError(f"{name} must be {allowed.words}, not {value!r}.")


def check_parameters(values: Mapping[str, Any], rules: Mapping[str, Allowed]) -> None:
    for name, value in values.items():
        if allowed := rules.get(name) or COMMON.get(name):
            check_parameter(name, value, allowed)
