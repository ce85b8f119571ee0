"""What each method supplies to the conformance suite."""

import pkgutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

from hingebox_backends import Backend
from hingebox_conformance import methods


class Tolerance(NamedTuple):
    """A number passes if it is within absolute + relative * |expected| of the expected one."""

    absolute: float | tuple[float, ...] = 0.0
    """One bound, or one for each item of the quantity's outermost list."""
    relative: float = 0.0


@dataclass(frozen=True)
class Case[Inputs]:
    name: str
    rules: tuple[str, ...]
    """The numbered rules of the spec that it checks."""
    catches: str
    """The mistake that would make it fail."""
    inputs: Inputs


type Described[Inputs] = tuple[str, str, str, Inputs]
"""A case's fields, with its rules in one string."""


def as_cases[Inputs](*groups: Iterable[Described[Inputs]]) -> Iterator[Case[Inputs]]:
    for group in groups:
        for name, rules, catches, inputs in group:
            yield Case(name, tuple(rules.split()), catches, inputs)


@dataclass(frozen=True)
class Suite[Inputs, Answer]:
    """Inputs and answers are records (hingebox_reference.records), so they travel as JSON."""

    method: str
    inputs_type: type[Inputs]
    run: Callable[[Inputs, Backend], Answer]
    """An answer lists its decisions in the order they were made, and then its results."""
    tolerances: Callable[[Inputs, Answer], dict[str, Tolerance]]
    """By field name, given the reference's answer. Anything else must be equal."""
    rules: Mapping[str, str]
    """The rule of the spec that defines each field of an answer."""
    cases: Callable[[], Iterable[Case[Inputs]]]
    """The cases that become committed vectors."""
    generate: Callable[[np.random.Generator], Inputs]
    runs_on: str | None = None
    """The method whose kernels it uses, if it has none of its own."""


def method_names() -> list[str]:
    return sorted(module.name for module in pkgutil.iter_modules(methods.__path__))


def load_suite(method: str) -> Suite[Any, Any]:
    suite: Suite[Any, Any] = import_module(f"{methods.__name__}.{method}").SUITE
    return suite
