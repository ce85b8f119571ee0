"""A formula as a Python module that needs only the standard library."""

import builtins
import keyword
from collections.abc import Iterator
from typing import ClassVar

from hingebox.exporting.building import LONGEST_CHAIN
from hingebox.exporting.expressions import (
    Call,
    Cases,
    Expression,
    IfGap,
    InLevels,
    Input,
    IsGap,
    Lookup,
    Named,
    Node,
    Not,
    Sum,
)
from hingebox.exporting.notation import Binding, Notation, Text
from hingebox.exporting.program import Identifiers, Outputs, Step, order_steps, used_columns
from hingebox.table.schema import Schema

MAX_DEPTH = 12
LINE_LENGTH = 100
INDENT = "    "

_RESERVED = [*keyword.kwlist, *dir(builtins), "row", "exp", "floor", "inf", "isnan", "nan"]

_HEAD = '''\
"""A {title}, exported by hingebox. It needs only Python's standard library.

A row is a dict by column name, or a list in the order of COLUMNS. None and NaN are gaps.
"""

{imports}from math import exp, floor, inf, isnan, nan
'''

_CELLS = '''
def _cell(row, name):
    """Return a row's cell, or None for a gap."""
    cell = row[name] if hasattr(row, "keys") else row[COLUMNS.index(name)]
    is_gap = not isinstance(cell, str) and str(cell) in ("None", "nan", "NaN", "NaT", "<NA>")
    return None if is_gap else cell
'''

_NUMBER = """
def _number(cell):
    return nan if cell is None or cell == "" else float(cell)
"""

_BOOLEAN = """
def _boolean(cell):
    return _number({"true": 1, "false": 0}.get(str(cell).lower(), cell))
"""

_DATE = '''
def _date(cell):
    """Return days since 1970. A time with no zone is in UTC."""
    if cell is None or cell == "":
        return nan
    moment = datetime.fromisoformat(str(cell).replace("Z", "+00:00"))
    moment = moment if moment.tzinfo else moment.replace(tzinfo=timezone.utc)
    return _duration(moment - datetime(1970, 1, 1, tzinfo=timezone.utc))
'''

_DURATION = '''
def _duration(cell):
    """Return a timedelta in days."""
    return nan if cell is None or cell == "" else cell // timedelta(microseconds=1) / 864e8
'''

_LEVEL = '''
def _level(cell, levels):
    """Return a known level, or else None. 1, 1.0 and "1" are the same level."""
    if cell is None or cell in levels:
        return cell
    return next((level for level in levels if _plain(level) == _plain(cell)), None)


def _plain(label):
    return str(int(label)) if isinstance(label, float) and label.is_integer() else str(label)
'''

_READERS = {
    "number": ("_number", [_NUMBER]),
    "boolean": ("_boolean", [_BOOLEAN, _NUMBER]),
    "date": ("_date", [_DATE, _DURATION]),
    "duration": ("_duration", [_DURATION]),
    "category": ("_level", [_LEVEL]),
}


def write_python(title: str, outputs: Outputs, schema: Schema) -> str:
    steps = order_steps(outputs.nodes, MAX_DEPTH)
    kinds = [schema.columns[column].kind for column in used_columns(steps)]
    helpers = dict.fromkeys(helper for kind in kinds for helper in _READERS[kind][1])
    imports = "from datetime import datetime, timedelta, timezone\n" * (_DURATION in helpers)
    constants = f"COLUMNS = {schema.names!r}\n"
    if schema.target.classes:
        constants += f"CLASSES = {list(schema.target.classes)!r}\n"
    body = "".join(f"{INDENT}{line}\n" for line in _Python(schema, steps).body(outputs))
    return "\n".join(
        [
            _HEAD.format(title=title, imports=imports),
            constants,
            *_entry_points(outputs, schema),
            f'\ndef evaluate(row):\n{INDENT}"""Return every output by name."""\n{body}',
            _CELLS,
            *helpers,
        ]
    )


def _entry_points(outputs: Outputs, schema: Schema) -> Iterator[str]:
    listed = (
        f"{INDENT}outputs = evaluate(row)\n"
        f"{INDENT}return [outputs[name] for name in {list(outputs.values)!r}]\n"
    )
    single = f'{INDENT}return evaluate(row)["prediction"]\n'
    is_list = not schema.target.classes and (schema.target.is_matrix or len(outputs.values) > 1)
    yield f"\ndef predict(row):\n{listed if is_list else single}"
    if schema.target.classes:
        purpose = f'{INDENT}"""Return the probability of each of CLASSES."""\n'
        yield f"\ndef predict_proba(row):\n{purpose}{listed}"


class _Python(Notation):
    words: ClassVar[dict[object, str]] = {True: "True", False: "False", "and": "and", "or": "or"}

    def __init__(self, schema: Schema, steps: list[Step]) -> None:
        identifiers = Identifiers(_RESERVED)
        self.columns, self.steps = schema.columns, steps
        self.inputs = {at: identifiers.new(self.columns[at].name) for at in used_columns(steps)}
        self.names = {step.target: identifiers.new(step.target.name) for step in steps}

    def body(self, outputs: Outputs) -> Iterator[str]:
        for at, name in self.inputs.items():
            column = self.columns[at]
            levels = f", {column.levels!r}" if column.levels else ""
            yield f"{name} = {_READERS[column.kind][0]}(_cell(row, {column.name!r}){levels})"
        for step in self.steps:
            yield from self.assign(self.names[step.target], step.value)
        yield "return {"
        if outputs.choice is not None:
            yield f"{INDENT}'prediction': CLASSES[int({self.names[outputs.choice]})],"
        for key, node in outputs.values.items():
            yield f"{INDENT}{key!r}: {self.names[node]},"
        for key, node in outputs.extras.items():
            yield f"{INDENT}{key!r}: int({self.names[node]}),"
        yield "}"

    def assign(self, name: str, value: Expression) -> Iterator[str]:
        if isinstance(value, Lookup) and any(isinstance(part, Node) for part in value.options):
            value = _by_halving(value, 0, len(value.options))
        if not isinstance(value, Cases):
            line = f"{name} = {self.write(value)}"
            if isinstance(value, Sum) and len(line) > LINE_LENGTH:
                terms = (INDENT + term for term in self.signed_terms(value.terms))
                yield from (f"{name} = (", *terms, ")")
            else:
                yield line
            return
        branches, otherwise = list(value.branches), value.otherwise
        while isinstance(otherwise, Cases) and len(branches) < LONGEST_CHAIN:
            branches, otherwise = [*branches, *otherwise.branches], otherwise.otherwise
        for at, (test, branch) in enumerate(branches):
            yield f"{'elif' if at else 'if'} {self.write(test)}:"
            yield from (INDENT + line for line in self.assign(name, branch))
        yield "else:"
        yield from (INDENT + line for line in self.assign(name, otherwise))

    def special(self, node: Node) -> Text:
        match node:
            case Input(column):
                return self.inputs[column], Binding.ATOM
            case Named():
                return self.names[node], Binding.ATOM
            case IsGap(column) if self.columns[column].levels:
                return f"{self.inputs[column]} is None", Binding.TEST
            case IsGap(column):
                return f"isnan({self.inputs[column]})", Binding.ATOM
            case InLevels(column, levels):
                labels = tuple(self.columns[column].levels[level] for level in levels)
                return f"{self.inputs[column]} in {labels!r}", Binding.TEST
            case IfGap(column, at_gap, otherwise):
                return self.special(Cases(((IsGap(column), at_gap),), otherwise))
            case Not(condition):
                return f"not {self.write(condition, Binding.SUM)}", Binding.TEST
            case Call(function, arguments):
                return f"{function}({', '.join(map(self.write, arguments))})", Binding.ATOM
            case Cases(branches, otherwise):
                choices = [
                    f"{self.write(value, Binding.TEST)} if {self.write(test, Binding.JUNCTION)}"
                    for test, value in branches
                ]
                return " else ".join([*choices, self.write(otherwise)]), Binding.CHOICE
            case Lookup(position, options) if not any(isinstance(part, Node) for part in options):
                listed = ", ".join(map(self.write, options))
                return f"({listed},)[int({self.names[position]})]", Binding.ATOM
            case Lookup(_, options):
                return self.text(_by_halving(node, 0, len(options)))
        raise TypeError(f"{type(node).__name__} has no Python form")


def _by_halving(lookup: Lookup, start: int, end: int) -> Expression:
    if end - start == 1:
        return lookup.options[start]
    middle = (start + end) // 2
    below = lookup.position < middle, _by_halving(lookup, start, middle)
    return Cases((below,), _by_halving(lookup, middle, end))
