"""Judging a backend against vectors."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from hingebox_backends import Backend
from hingebox_conformance.compare import first_difference
from hingebox_conformance.suite import Suite
from hingebox_conformance.vectors import Vector
from hingebox_reference.records import from_data, to_data


class Verdict(NamedTuple):
    name: str
    failure: str | None


def judge(suite: Suite[Any, Any], vector: Vector, backend: Backend) -> Verdict:
    try:
        answer = to_data(suite.run(from_data(suite.inputs_type, vector.inputs, "inputs"), backend))
    except Exception as error:
        return Verdict(vector.name, f"raised {type(error).__name__}: {error}")
    difference = first_difference(vector.expected, answer, vector.tolerances)
    return Verdict(vector.name, difference.describe(suite.rules) if difference else None)


def failures(suite: Suite[Any, Any], vectors: Iterable[Vector], backend: Backend) -> list[Verdict]:
    verdicts = (judge(suite, vector, backend) for vector in vectors)
    return [verdict for verdict in verdicts if verdict.failure]
