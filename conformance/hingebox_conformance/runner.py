"""Judging a backend's or a port's answers against vectors."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from hingebox_backends import Backend
from hingebox_conformance.compare import Gap, first_difference, largest_gap
from hingebox_conformance.port import PortError
from hingebox_conformance.suite import Suite
from hingebox_conformance.vectors import Vector
from hingebox_reference.records import from_data, to_data

Answerer = Callable[[Vector], Any]


class Verdict(NamedTuple):
    name: str
    failure: str | None
    catches: str = ""
    gap: Gap = Gap()
    vector: Vector | None = None
    """Kept only if it failed."""


def verdicts(suite: Suite[Any, Any], vectors: Iterable[Vector], ask: Answerer) -> Iterator[Verdict]:
    """Judge each vector, until a port stops answering."""
    for vector in vectors:
        try:
            answer = ask(vector)
        except PortError as error:
            yield Verdict(vector.name, f"{error}; the later cases were not sent", vector=vector)
            return
        yield _verdict(suite, vector, answer)


def backend_answerer(suite: Suite[Any, Any], backend: Backend) -> Answerer:
    def ask(vector: Vector) -> Any:
        try:
            return to_data(
                suite.run(from_data(suite.inputs_type, vector.inputs, "inputs"), backend)
            )
        except Exception as error:
            return {"error": f"{type(error).__name__}: {error}"}

    return ask


def judge(suite: Suite[Any, Any], vector: Vector, backend: Backend) -> Verdict:
    return _verdict(suite, vector, backend_answerer(suite, backend)(vector))


def failures(suite: Suite[Any, Any], vectors: Iterable[Vector], backend: Backend) -> list[Verdict]:
    judged = verdicts(suite, vectors, backend_answerer(suite, backend))
    return [verdict for verdict in judged if verdict.failure]


def _verdict(suite: Suite[Any, Any], vector: Vector, answer: Any) -> Verdict:
    if isinstance(answer, dict) and answer.keys() == {"error"}:
        return Verdict(vector.name, f"raised {str(answer['error'])[:500]!r}", vector=vector)
    if difference := first_difference(vector.expected, answer, vector.tolerances):
        return Verdict(vector.name, difference.describe(suite.rules), vector.catches, vector=vector)
    return Verdict(vector.name, None, gap=largest_gap(vector.expected, answer, vector.tolerances))
