"""Finding the first place where an answer differs from the expected one."""

import json
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from hingebox_conformance.suite import Tolerance

Path = tuple[str | int, ...]

NOTHING = "(nothing)"
LONGEST_SHOWN = 200


class Difference(NamedTuple):
    path: Path
    expected: Any
    actual: Any

    def describe(self, rules: Mapping[str, str]) -> str:
        where = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in self.path)
        rule = next((rules[str(key)] for key in reversed(self.path) if key in rules), None)
        return (
            f"{where.lstrip('.') or 'the answer'}: expected {_brief(self.expected)}, "
            f"got {_brief(self.actual)}" + (f" (rule {rule})" if rule else "")
        )


class Gap(NamedTuple):
    share: float = 0.0
    """Of the tolerance."""
    field: str = ""
    size: float = 0.0
    expected: float = 0.0


def first_difference(
    expected: Any, actual: Any, tolerances: Mapping[str, Tolerance]
) -> Difference | None:
    """Compare JSON data in the order of `expected`. Extra fields in `actual` are ignored."""
    for leaf in _leaves(expected, actual, ()):
        if not _agrees(leaf, tolerances):
            return leaf
    return None


def largest_gap(expected: Any, actual: Any, tolerances: Mapping[str, Tolerance]) -> Gap:
    """Find the number that comes closest to failing, in an answer that passes."""
    gaps = [Gap()]
    for leaf in _leaves(expected, actual, ()):
        if leaf.expected != leaf.actual:
            field, margin = _margin(leaf, tolerances)
            gap = abs(leaf.actual - leaf.expected)
            gaps.append(Gap(gap / margin, field, gap, leaf.expected))
    return max(gaps)


def _leaves(expected: Any, actual: Any, path: Path) -> Iterator[Difference]:
    if isinstance(expected, dict) and isinstance(actual, dict):
        for key, value in expected.items():
            yield from _leaves(value, actual.get(key, NOTHING), (*path, key))
    elif isinstance(expected, list) and isinstance(actual, list):
        for at in range(max(len(expected), len(actual))):
            pair = (items[at] if at < len(items) else NOTHING for items in (expected, actual))
            yield from _leaves(next(pair), next(pair), (*path, at))
    else:
        yield Difference(path, expected, actual)


def _agrees(leaf: Difference, tolerances: Mapping[str, Tolerance]) -> bool:
    _, expected, actual = leaf
    if type(expected) is not float or type(actual) not in (float, int):
        return bool(expected == actual and isinstance(expected, bool) == isinstance(actual, bool))
    margin = _margin(leaf, tolerances)[1]
    return bool(expected - margin <= actual <= expected + margin)


def _margin(leaf: Difference, tolerances: Mapping[str, Tolerance]) -> tuple[str, float]:
    """Return the innermost field around a number that has a tolerance, and what that allows."""
    path = leaf.path
    for depth in reversed(range(len(path))):
        if (key := path[depth]) in tolerances:
            absolute, relative = tolerances[str(key)]
            bound = absolute[int(path[depth + 1])] if isinstance(absolute, tuple) else absolute
            return str(key), bound + relative * abs(leaf.expected)
    return "", 0.0


def _brief(value: Any) -> str:
    text = NOTHING if value is NOTHING else json.dumps(value)
    return text if len(text) <= LONGEST_SHOWN else text[:LONGEST_SHOWN] + "..."
