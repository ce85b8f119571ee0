"""A formula as a list of steps, each of which uses only the inputs and earlier steps."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from hingebox.exporting.building import first_highest, named
from hingebox.exporting.expressions import (
    Cases,
    Expression,
    Formula,
    IfGap,
    InLevels,
    Input,
    IsGap,
    Lookup,
    Named,
    Node,
    parts_of,
)
from hingebox.table.schema import Schema

LONGEST_IDENTIFIER = 40


class Step(NamedTuple):
    target: Named
    value: Expression
    uses: tuple[Named, ...]
    columns: frozenset[int]


class Outputs(NamedTuple):
    """Each output under the name that the caller sees."""

    values: dict[str, Named]
    choice: Named | None
    extras: dict[str, Named]

    @property
    def nodes(self) -> list[Named]:
        choices = [] if self.choice is None else [self.choice]
        return [*self.values.values(), *choices, *self.extras.values()]


def name_outputs(formula: Formula, schema: Schema) -> Outputs:
    target, choice = schema.target, None
    if target.classes:
        keys = target.probability_names
        names = [f"P({label})" for label in target.classes]
    else:
        keys = target.prediction_names
        names = list(target.names)
    values = [named(name, value) for name, value in zip(names, formula.values, strict=True)]
    if target.classes:
        chosen = formula.choice
        choice = named("class number", first_highest(values) if chosen is None else chosen)
    # The classes 1 and "1" read alike.
    keys = [key if key not in keys[:at] else f"{key}_{at}" for at, key in enumerate(keys)]
    extras = {key: named(key, value) for key, value in formula.extras.items()}
    return Outputs(dict(zip(keys, values, strict=True)), choice, extras)


def order_steps(outputs: Iterable[Named], max_depth: int) -> list[Step]:
    """List the named values in an order that works, with no tree deeper than `max_depth`."""
    steps: dict[Named, Step] = {}
    waiting: dict[Named, Step] = {}
    pending = list(outputs)[::-1]
    while pending:
        target = pending[-1]
        if target in steps:
            pending.pop()
        elif target in waiting:
            steps[target] = waiting.pop(target)
        else:
            step = waiting[target] = _step(target, _shallow(target, max_depth))
            pending += step.uses[::-1]
    return list(steps.values())


def used_columns(steps: Iterable[Step]) -> list[int]:
    return sorted({column for step in steps for column in step.columns})


class Identifiers:
    """Hands out distinct lower-case ASCII names, so that no text of a caller's becomes code."""

    def __init__(self, reserved: Iterable[str] = ()) -> None:
        self._taken = dict.fromkeys(reserved, 1)

    def new(self, text: str) -> str:
        stem = "_".join(re.findall("[a-z0-9]+", text.lower()))[:LONGEST_IDENTIFIER]
        name = stem = stem if stem[:1].isalpha() else f"x{stem}"
        while name in self._taken:
            self._taken[stem] += 1
            name = f"{stem}_{self._taken[stem]}"
        self._taken[name] = 1
        return name


def _step(target: Named, value: Expression) -> Step:
    nodes = list(_own_nodes(value))
    uses = dict.fromkeys(node for node in nodes if isinstance(node, Named))
    readers = (node for node in nodes if isinstance(node, Input | IsGap | InLevels | IfGap))
    return Step(target, value, tuple(uses), frozenset(node.column for node in readers))


def _own_nodes(value: Expression) -> Iterator[Node]:
    """Yield an expression's nodes, without entering those that are named."""
    pending = [value] if isinstance(value, Node) else []
    while pending:
        node = pending.pop()
        yield node
        if not isinstance(node, Named):
            pending += list(parts_of(node))[::-1]


def _shallow(target: Named, max_depth: int) -> Expression:
    """Cut a tree into layers. Each layer gives the number of the subtree that a row enters."""
    trees: list[Expression] = [target.value]
    route: Named | None = None
    while any(_is_deeper(tree, max_depth) for tree in trees):
        below: list[Expression] = []
        tops = tuple(_top(tree, max_depth, below) for tree in trees)
        route = Named(f"{target.name} route", tops[0] if route is None else Lookup(route, tops))
        trees = below
    return trees[0] if route is None else Lookup(route, tuple(trees))


def _is_deeper(tree: Expression, depth: int) -> bool:
    if not isinstance(tree, Cases):
        return False
    subtrees = [*(value for _, value in tree.branches), tree.otherwise]
    return depth == 0 or any(_is_deeper(subtree, depth - 1) for subtree in subtrees)


def _top(tree: Expression, depth: int, below: list[Expression]) -> Expression:
    if depth == 0 or not isinstance(tree, Cases):
        below.append(tree)
        return len(below) - 1
    branches = tuple((test, _top(value, depth - 1, below)) for test, value in tree.branches)
    return Cases(branches, _top(tree.otherwise, depth - 1, below))
