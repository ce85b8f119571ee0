"""A formula as one SQL query. Each layer of named values is a common table expression."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import ClassVar, NamedTuple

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
from hingebox.table.schema import Label, Schema
from hingebox.text import sql_quoted
from hingebox_reference.errors import InputError

# SQLite's parser has a stack of 100, and each CASE within a CASE takes six places.
MAX_DEPTH = 6
STEPS_PER_BATCH = 400
LINE_LENGTH = 100
INDENT = "  "
# Stands for a line break in a caller's text, which must not be indented. Text holds no NUL.
BREAK = "\0"


class Dialect(NamedTuple):
    functions: dict[str, str]
    """The functions that have other names."""
    readers: dict[str, str]
    """How to encode each kind of column."""
    infinity: str
    max_columns: int
    note: str


# julianday() keeps milliseconds only, so the fraction of a second is read from the text.
_FRACTION = "CASE WHEN substr({0}, 20, 1) = '.' THEN CAST(substr({0}, 20, 7) AS REAL) ELSE 0 END"
_SQLITE_DAYS = (
    f"(round((julianday({{0}}) - 2440587.5) * 86400 - {_FRACTION}) * 1e6"
    f" + round({_FRACTION} * 1e6)) / 864e8"
)
# Any column may hold text, such as NA, which a bare CAST would read as 0.
_SQLITE_NUMBER = "CASE WHEN {0} = CAST({0} AS NUMERIC) THEN CAST({0} AS REAL) END"
_SQLITE_BOOLEAN = (
    f"CASE lower({{0}}) WHEN 'true' THEN 1.0 WHEN 'false' THEN 0.0 ELSE {_SQLITE_NUMBER} END"
)
_POSTGRESQL_DAYS = "CAST(EXTRACT(EPOCH FROM {0}) * 1e6 AS DOUBLE PRECISION) / 864e8"

DIALECTS = {
    "sqlite": Dialect(
        {},
        {
            "number": _SQLITE_NUMBER,
            "boolean": _SQLITE_BOOLEAN,
            "date": _SQLITE_DAYS,
            "duration": _SQLITE_NUMBER,
        },
        "9e999",
        2000,
        "SQLite 3.35 or later. Dates are ISO 8601 text, and durations are days.",
    ),
    "postgresql": Dialect(
        {"max": "greatest", "min": "least"},
        {
            "number": "NULLIF(CAST({0} AS DOUBLE PRECISION), 'NaN')",
            "boolean": "CAST(CAST({0} AS INTEGER) AS DOUBLE PRECISION)",
            "date": _POSTGRESQL_DAYS,
            "duration": _POSTGRESQL_DAYS,
        },
        "CAST('Infinity' AS DOUBLE PRECISION)",
        1600,
        "PostgreSQL 14 or later. A timestamp with no zone is in UTC.",
    ),
}


def write_sql(
    title: str,
    outputs: Outputs,
    schema: Schema,
    table: str = "input",
    ids: Sequence[str] = (),
    dialect: str = "sqlite",
) -> str:
    if dialect not in DIALECTS:
        raise InputError(f"dialect must be one of {', '.join(DIALECTS)}, not {dialect!r}.")
    steps = order_steps(outputs.nodes, MAX_DEPTH)
    kept = [ids] if isinstance(ids, str) else list(ids)
    if dialect == "sqlite":
        _refuse_twins([schema.columns[at].name for at in used_columns(steps)])
    writer = _Sql(schema, steps, kept, DIALECTS[dialect])
    source = ".".join(map(_quoted, table.split("."))) + " AS source"
    tables = []
    for number, columns in enumerate(writer.layers(outputs)):
        if len(columns) > writer.dialect.max_columns:
            raise InputError(
                f"As SQL this model needs {len(columns):,} columns at once, and the limit is "
                f"{writer.dialect.max_columns:,}. Export it as Python, or fit a smaller one."
            )
        # Without MATERIALIZED, a planner copies each value into every place that uses it.
        query = _indented(_select(columns or ["0 AS unused"], source))
        source = f"hingebox_{number}"
        tables.append(f"{source} AS MATERIALIZED (\n{query}\n)")
    head = f"-- A {title}, exported by hingebox. NULL is a gap.\n-- For {writer.dialect.note}\n"
    final = _select(list(writer.results(outputs)), source)
    return (head + "WITH " + ",\n".join(tables) + f"\n{final};\n").replace(BREAK, "\n")


def _refuse_twins(names: list[str]) -> None:
    first_spelling: dict[bytes, str] = {}
    for name in names:
        other = first_spelling.setdefault(name.encode(errors="replace").lower(), name)
        if other != name:
            raise InputError(
                f"SQLite cannot tell the columns {other!r} and {name!r} apart. Rename one, and "
                "fit again."
            )


def _select(columns: list[str], source: str) -> str:
    return "SELECT\n" + _indented(",\n".join(columns)) + f"\nFROM {source}"


def _indented(text: str) -> str:
    return INDENT + text.replace("\n", "\n" + INDENT)


def _quoted(text: str, mark: str = '"') -> str:
    return sql_quoted(text, mark).replace("\n", BREAK)


class _Sql(Notation):
    words: ClassVar[dict[object, str]] = {True: "TRUE", False: "FALSE", "and": "AND", "or": "OR"}

    def __init__(self, schema: Schema, steps: list[Step], kept: list[str], dialect: Dialect):
        new = Identifiers().new
        self.schema, self.steps, self.dialect = schema, steps, dialect
        self.kept = {name: _quoted(new(f"kept {name}")) for name in kept}
        self.inputs = {at: _quoted(new(schema.columns[at].name)) for at in used_columns(steps)}
        self.names = {step.target: _quoted(new(step.target.name)) for step in steps}
        categories = (at for at in self.inputs if schema.columns[at].levels)
        self.known = {at: _quoted(new(f"known {schema.columns[at].name}")) for at in categories}

    def layers(self, outputs: Outputs) -> Iterator[list[str]]:
        """Yield each layer's columns: its new values, and the older ones that are still needed."""
        layers = _layered(self.steps)
        last_use = dict.fromkeys(self.kept.values(), len(layers))
        for number, layer in enumerate(layers):
            for step in layer:
                names = [self.names[node] for node in step.uses]
                names += [self.inputs[at] for at in step.columns]
                names += [self.known[at] for at in step.columns if at in self.known]
                last_use |= dict.fromkeys(names, number)
        last_use |= {self.names[node]: len(layers) for node in outputs.nodes}
        fresh = dict(self.readings())
        yield [f"{text} AS {name}" for name, text in fresh.items()]
        carried: list[str] = []
        for number, layer in enumerate(layers):
            carried = [name for name in [*carried, *fresh] if last_use[name] > number]
            fresh = {self.names[step.target]: self.block(step.value) for step in layer}
            yield [*carried, *(f"{text} AS {name}" for name, text in fresh.items())]

    def readings(self) -> Iterator[tuple[str, str]]:
        # SQLite reads an unknown "name" as text, but refuses an unknown source."name".
        for column_name, name in self.kept.items():
            yield name, f"source.{_quoted(column_name)}"
        for at, name in self.inputs.items():
            column = self.schema.columns[at]
            cell = f"source.{_quoted(column.name)}"
            yield name, self.dialect.readers.get(column.kind, "{0}").format(cell)
            if column.levels:
                yield self.known[at], f"({cell} IN ({self.labels(column.levels)})) IS TRUE"

    def results(self, outputs: Outputs) -> Iterator[str]:
        for column_name, name in self.kept.items():
            yield f"{name} AS {_quoted(column_name)}"
        if outputs.choice is not None:
            classes = enumerate(self.schema.target.classes)
            whens = " ".join(f"WHEN {at} THEN {self.labels([label])}" for at, label in classes)
            yield f'CASE {self.names[outputs.choice]} {whens} END AS "prediction"'
        for key, node in outputs.values.items():
            yield f"CAST({self.names[node]} AS DOUBLE PRECISION) AS {_quoted(key)}"
        for key, node in outputs.extras.items():
            yield f"CAST({self.names[node]} AS INTEGER) AS {_quoted(key)}"

    def labels(self, labels: Sequence[Label]) -> str:
        return ", ".join(_quoted(x, "'") if isinstance(x, str) else self.write(x) for x in labels)

    def block(self, value: Expression) -> str:
        """Write a value, with a line for each term or branch if it is long."""
        match value:
            case Sum(terms):
                lines = self.signed_terms(terms)
            case Cases() | Lookup():
                opening, *branches = self.case_lines(value, is_block=True)
                lines = [opening, *map(_indented, branches), "END"]
            case _:
                lines = [self.write(value)]
        is_short = sum(map(len, lines)) < LINE_LENGTH
        return " ".join(line.strip() for line in lines) if is_short else "\n".join(lines)

    def case_lines(self, node: Cases | Lookup, is_block: bool) -> Iterator[str]:
        write = self.block if is_block else self.write
        if isinstance(node, Lookup):
            yield f"CASE {self.names[node.position]}"
            yield from (f"WHEN {at} THEN {write(part)}" for at, part in enumerate(node.options))
            return
        yield "CASE"
        rest: Expression = node
        while isinstance(rest, Cases):
            yield from (f"WHEN {self.write(test)} THEN {write(x)}" for test, x in rest.branches)
            rest = rest.otherwise
        yield f"ELSE {write(rest)}"

    def number(self, value: float) -> str:
        if math.isinf(value):
            return "-" * (value < 0) + self.dialect.infinity
        # SQLite may misread a decimal that lies nearly halfway between two floats.
        error = abs(Fraction(repr(value)) - Fraction(value))
        return repr(value) if error < 0.45 * math.ulp(value) or not error else f"{value:.17e}"

    def special(self, node: Node) -> Text:
        match node:
            case Input(column):
                return self.inputs[column], Binding.ATOM
            case Named():
                return self.names[node], Binding.ATOM
            case IsGap(column) if column in self.known:
                return f"NOT {self.known[column]}", Binding.TEST
            case IsGap(column):
                return f"{self.inputs[column]} IS NULL", Binding.TEST
            case Not(IsGap(column)) if column in self.known:
                return self.known[column], Binding.ATOM
            case Not(IsGap(column)):
                return f"{self.inputs[column]} IS NOT NULL", Binding.TEST
            case Not(condition):
                return f"{self.write(condition, Binding.ATOM)} IS NOT TRUE", Binding.TEST
            case InLevels(_, ()):
                return self.text(False)
            case InLevels(column, levels):
                labels = self.labels([self.schema.columns[column].levels[at] for at in levels])
                return f"{self.inputs[column]} IN ({labels})", Binding.TEST
            case IfGap(column, at_gap, otherwise):
                return self.special(Cases(((IsGap(column), at_gap),), otherwise))
            case Call(function, arguments):
                listed = ", ".join(map(self.write, arguments))
                return f"{self.dialect.functions.get(function, function)}({listed})", Binding.ATOM
            case Cases() | Lookup():
                return " ".join([*self.case_lines(node, is_block=False), "END"]), Binding.ATOM
        raise TypeError(f"{type(node).__name__} has no SQL form")


def _layered(steps: list[Step]) -> list[list[Step]]:
    """Put each step in the first layer that can hold it, a batch at a time to limit the width."""
    layers: list[list[Step]] = []
    for start in range(0, len(steps), STEPS_PER_BATCH):
        first, numbers = len(layers), dict[Named, int]()
        for step in steps[start : start + STEPS_PER_BATCH]:
            number = max((numbers[x] + 1 for x in step.uses if x in numbers), default=first)
            numbers[step.target] = number
            if number == len(layers):
                layers.append([])
            layers[number].append(step)
    return layers
