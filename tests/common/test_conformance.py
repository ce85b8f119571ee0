import copy
import json
import re
from collections import defaultdict
from pathlib import Path
from types import SimpleNamespace
from typing import Literal, get_args, get_origin

import pytest
from jsonschema import Draft202012Validator

from hingebox_backends import Backend, load_backend
from hingebox_conformance import __main__ as command
from hingebox_conformance.__main__ import main
from hingebox_conformance.compare import first_difference
from hingebox_conformance.runner import failures, judge
from hingebox_conformance.suite import Tolerance, load_suite, method_names
from hingebox_conformance.vectors import (
    FOLDER,
    committed_vectors,
    generated_vectors,
    make_vector,
    vector_schema,
)
from hingebox_reference.gam.settings import TermRequest
from hingebox_reference.mars import forward
from hingebox_reference.mars.kernels import NumpyKernels
from hingebox_reference.records import field_types, from_data, to_data

each_method = pytest.mark.parametrize("method", method_names())


@each_method
def test_c_passes_the_vectors_on_each_instruction_set(method, instruction_set):
    assert failures(load_suite(method), committed_vectors(method), load_backend("c")) == []


@each_method
def test_c_agrees_with_the_reference_on_generated_cases(method):
    suite = load_suite(method)
    assert failures(suite, generated_vectors(suite, 100, seed=0), load_backend("c")) == []


@each_method
def test_the_vectors_are_not_stale(method):
    suite, committed = load_suite(method), committed_vectors(method)
    fresh = [make_vector(suite, case) for case in suite.cases()]
    assert [vector[:4] for vector in fresh] == [vector[:4] for vector in committed], "make vectors"
    for new, old in zip(fresh, committed, strict=True):
        assert first_difference(new.inputs, old.inputs, {}) is None, new.name
        assert first_difference(new.expected, old.expected, old.tolerances) is None, new.name


@each_method
def test_the_vectors_follow_their_committed_schema(method):
    schema = json.loads((FOLDER / f"{method}.schema.json").read_text())
    assert schema == vector_schema(load_suite(method)), "make vectors"
    validator, lines = Draft202012Validator(schema), (FOLDER / f"{method}.jsonl").read_text()
    vectors = [json.loads(line) for line in lines.splitlines()]
    for vector in vectors:
        validator.validate(vector)
    assert not validator.is_valid(vectors[0] | {"expected": {}})
    assert len(lines) < 500_000


def test_every_numbered_rule_has_a_case_and_every_cited_rule_exists():
    pages = "".join(page.read_text() for page in (Path(__file__).parents[2] / "spec").glob("*.md"))
    numbered = set(re.findall(r"^\*\*([A-Z]\d+)\.", pages, re.MULTILINE))
    vectors = [vector for method in method_names() for vector in committed_vectors(method)]
    assert all(vector.rules and vector.catches for vector in vectors)
    assert {rule for vector in vectors for rule in vector.rules} == numbered
    assert {rule for name in method_names() for rule in load_suite(name).rules.values()} <= numbered


def fields(value):
    """Yield the owner, name and value of each field, in a record and in those that it holds."""
    if hasattr(value, "_fields") or hasattr(value, "__dataclass_fields__"):
        for name in field_types(type(value)):
            yield type(value), name, getattr(value, name)
            yield from fields(getattr(value, name))
    elif isinstance(value, tuple):
        for item in value:
            yield from fields(item)


def test_every_input_varies_and_every_choice_has_a_vector():
    seen = defaultdict(set)
    for method in method_names():
        for vector in committed_vectors(method):
            inputs = from_data(load_suite(method).inputs_type, vector.inputs)
            for owner, name, value in fields(inputs):
                seen[owner, name].add(str(to_data(value)))
    for (owner, name), values in seen.items():
        kind = field_types(owner)[name]
        assert len(values) > 1, (owner, name)
        if get_origin(kind) is Literal:
            # A term can become `none`, but is not asked for as such.
            unasked = {"none"} if owner is TermRequest else set()
            assert values == set(get_args(kind)) - unasked, (owner, name)


def test_a_failure_names_the_first_step_that_differs():
    vector = copy.deepcopy(next(v for v in committed_vectors("mars") if v.name == "defaults"))
    vector.expected["steps"][1]["factors"][0]["knot"] = 123.0
    vector.expected["coef"][0][0] += 1.0
    failure = judge(load_suite("mars"), vector, load_backend("c")).failure
    assert failure.startswith("steps[1].factors[0].knot: expected 123.0, got ")
    assert failure.endswith("(rule M5)")


@pytest.mark.parametrize(
    "actual", [[1.0, 2.2], [1.0], [1.0, 2.0, 3.0], [1.0, "nan"], [True, 2.0], None]
)
def test_the_comparison_can_fail(actual):
    tolerances = {"x": Tolerance((0.0, 0.1))}
    assert first_difference({"x": [1.0, 2.0]}, {"x": [1, 2.05]}, tolerances) is None
    assert first_difference({"x": [1.0, 2.0]}, {"x": actual}, tolerances) is not None


def test_the_exit_status_is_0_or_1(monkeypatch, capsys):
    arguments = ["--method", "mars", "--cases", "0"]
    assert main(arguments) == 0
    monkeypatch.setattr(forward, "tie_tolerance", lambda current, total: 0.05 * total)
    assert main(arguments) == 1
    assert "steps[" in capsys.readouterr().out


def test_a_plug_in_is_judged_only_on_what_it_supplies(monkeypatch, capsys):
    plugin = Backend("mine", SimpleNamespace(mars=lambda n_threads: NumpyKernels()))
    monkeypatch.setattr(command, "load_backend", lambda name: plugin)
    assert main(["--cases", "0", "--method", "bagging", "prim"]) == 0
    printed = capsys.readouterr().out
    assert re.search(r"bagging on mine: [1-9]\d* passed", printed)
    assert printed.endswith("prim on mine: not supplied\n")
    assert main(["--cases", "0", "--method", "prim", "cart"]) == 1
    assert "supplies none" in capsys.readouterr().err
