"""Vectors: cases with the reference's answers, as JSON. Run this module to write them again."""

import json
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, get_type_hints
lazy import sys

import numpy as np

from hingebox_backends import load_backend
from hingebox_conformance.schema import json_schema
from hingebox_conformance.suite import Case, Suite, Tolerance, load_suite, method_names
from hingebox_reference.records import from_data, to_data

FOLDER = Path(__file__).parent / "data"


class Vector(NamedTuple):
    method: str
    name: str
    rules: tuple[str, ...]
    catches: str
    inputs: Any
    expected: Any
    tolerances: dict[str, Tolerance]


def make_vector(suite: Suite[Any, Any], case: Case[Any]) -> Vector:
    inputs = to_data(case.inputs)
    # The reference sees just what a reader of the vector will.
    record = from_data(suite.inputs_type, inputs, "inputs")
    answer = suite.run(record, load_backend("reference"))
    tolerances = suite.tolerances(record, answer)
    return Vector(
        suite.method, case.name, case.rules, case.catches, inputs, to_data(answer), tolerances
    )


def committed_vectors(method: str) -> list[Vector]:
    lines = (FOLDER / f"{method}.jsonl").read_text(encoding="utf-8").splitlines()
    return [from_data(Vector, json.loads(line), "vector") for line in lines]


def generated_vectors(suite: Suite[Any, Any], count: int, seed: int) -> Iterator[Vector]:
    """Case n comes from seed + n alone, so one that fails can be run by itself."""
    for case_seed in range(seed, seed + count):
        random = np.random.default_rng([zlib.crc32(suite.method.encode()), case_seed])
        yield make_vector(suite, Case(f"seed {case_seed}", (), "", suite.generate(random)))


def json_lines(vectors: Iterable[Vector]) -> str:
    return "".join(json.dumps(to_data(vector), separators=(",", ":")) + "\n" for vector in vectors)


def write_vectors(method: str) -> None:
    suite = load_suite(method)
    lines = json_lines(make_vector(suite, case) for case in suite.cases())
    (FOLDER / f"{method}.jsonl").write_text(lines, encoding="utf-8")
    schema = json.dumps(vector_schema(suite), indent=1) + "\n"
    (FOLDER / f"{method}.schema.json").write_text(schema, encoding="utf-8")


def vector_schema(suite: Suite[Any, Any]) -> dict[str, Any]:
    parts = {"inputs": suite.inputs_type, "expected": get_type_hints(suite.run)["return"]}
    return json_schema(Vector, parts)


if __name__ == "__main__":
    for name in sys.argv[1:] or method_names():
        write_vectors(name)
