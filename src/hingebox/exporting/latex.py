"""A formula as LaTeX equations, for the package amsmath."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import ClassVar

from hingebox.exporting.expressions import (
    Call,
    Cases,
    Comparison,
    Difference,
    Expression,
    IfGap,
    InLevels,
    Input,
    IsGap,
    Lookup,
    Named,
    Node,
    Not,
    Quotient,
    Sum,
)
from hingebox.exporting.notation import Binding, Notation, Text
from hingebox.exporting.program import Outputs, Step, order_steps
from hingebox.parameters import check_parameter, whole
from hingebox.table.schema import Schema, format_number
from hingebox.text import printable

MAX_DEPTH = 12
# TeX holds a whole display in memory.
ROWS_PER_DISPLAY = 40

_ESCAPES = {ord(char): f"\\{char}" for char in "#$%&_{}"} | {
    ord("\\"): r"\textbackslash{}",
    ord("^"): r"\textasciicircum{}",
    ord("~"): r"\textasciitilde{}",
    ord("<"): r"\textless{}",
    ord(">"): r"\textgreater{}",
    ord("|"): r"\textbar{}",
    ord("-"): "{-}",
    ord("`"): r"\textasciigrave{}",
    ord('"'): r"\texttt{\char34}",
}


def write_latex(title: str, outputs: Outputs, schema: Schema, digits: int = 4) -> str:
    check_parameter("digits", digits, whole(1, 17))
    steps = order_steps([*outputs.values.values(), *outputs.extras.values()], MAX_DEPTH)
    writer = _Latex(schema, steps, digits)
    rows = [row for step in steps for row in writer.equation(step)]
    displays = [
        "\\begin{align*}\n" + " \\\\\n".join(rows[at : at + ROWS_PER_DISPLAY]) + "\n\\end{align*}\n"
        for at in range(0, len(rows), ROWS_PER_DISPLAY)
    ]
    head = (
        f"% A {title}, exported by hingebox. It needs the package amsmath.\n"
        "% (u)_+ is max(u, 0), and [test] is 1 where the test holds and otherwise 0.\n"
    )
    return head + "\\begingroup\\allowdisplaybreaks\n" + "".join(displays) + "\\endgroup\n"


def _text(text: object) -> str:
    return rf"\text{{{printable(str(text)).translate(_ESCAPES)}}}"


class _Latex(Notation):
    words: ClassVar[dict[object, str]] = {
        True: r"\text{true}",
        False: r"\text{false}",
        "and": r"\text{ and }",
        "or": r"\text{ or }",
        "*": r" \cdot ",
        "<=": r"\le",
        ">=": r"\ge",
    }

    def __init__(self, schema: Schema, steps: list[Step], digits: int) -> None:
        self.columns, self.digits = schema.columns, digits
        self.names: dict[Named, str] = {}
        seen = Counter(schema.names)
        for step in steps:
            name = step.target.name
            seen[name] += 1
            self.names[step.target] = _text(name) + f"_{{{seen[name]}}}" * (seen[name] > 1)

    def equation(self, step: Step) -> Iterator[str]:
        first, *others = self.rows(step.value)
        yield rf"&{self.names[step.target]} = {first}"
        yield from (rf"&\qquad {row}" for row in others)

    def rows(self, value: Expression) -> list[str]:
        """Write a row for each term of a sum, and for each branch of a tree."""
        if isinstance(value, Sum) and len(value.terms) > 2:
            return [f"{{}}{term}" if at else term for at, term in enumerate(self.terms(value))]
        if not isinstance(value, Cases | Lookup) or _is_indicator(value):
            return [self.write(value)]
        rows = [""]
        for test, branch in self.branches(value):
            first, *others = self.rows(branch)
            rows += [rf"{test}\colon\ {first}", *(rf"\quad {row}" for row in others)]
        return rows

    def terms(self, value: Sum) -> list[str]:
        parts = (term.terms if isinstance(term, Sum) else (term,) for term in value.terms)
        return self.signed_terms(tuple(term for part in parts for term in part))

    def branches(self, node: Cases | Lookup) -> Iterator[tuple[str, Expression]]:
        if isinstance(node, Lookup):
            name = self.names[node.position]
            yield from ((rf"\text{{if }} {name} = {at}", x) for at, x in enumerate(node.options))
            return
        rest: Expression = node
        word = "if"
        while isinstance(rest, Cases):
            for test, value in rest.branches:
                yield rf"\text{{{word} }} {self.write(test)}", value
                word = "else if"
            rest = rest.otherwise
        yield r"\text{otherwise}", rest

    def number(self, value: float, scale: float = 0.0) -> str:
        if math.isinf(value):
            return "-" * (value < 0) + r"\infty"
        lead, _, power = format_number(value, scale, self.digits).partition("e")
        return rf"{lead} \times 10^{{{int(power)}}}" if power else lead

    def bracket(self, text: str) -> str:
        return rf"\left({text}\right)"

    def place(self, column: int, value: float) -> str:
        """Write a knot or a limit, which may be far from 0 beside the column's spread."""
        if self.columns[column].kind == "date" and math.isfinite(value):
            return rf"\langle{_text(self.columns[column].describe(value, 1.0))}\rangle"
        return self.number(value, 10.0)

    def text(self, expression: Expression) -> Text:
        match expression:
            case Difference(Input(column) as x, float(knot)) if knot:
                is_date = self.columns[column].kind == "date"
                sign, size = ("+", -knot) if knot < 0 and not is_date else ("-", knot)
                return f"{self.write(x)} {sign} {self.place(column, size)}", Binding.SUM
            case Difference(float(knot), Input(column) as x):
                return f"{self.place(column, knot)} - {self.write(x)}", Binding.SUM
            case Comparison(Input(column) as x, sign, float(limit)):
                sign_text = self.words.get(sign, sign)
                return f"{self.write(x)} {sign_text} {self.place(column, limit)}", Binding.TEST
            case Quotient(left, right):
                return rf"\frac{{{self.write(left)}}}{{{self.write(right)}}}", Binding.ATOM
        return super().text(expression)

    def special(self, node: Node) -> Text:
        match node:
            case Input(column):
                return _text(self.columns[column].name), Binding.ATOM
            case Named():
                return self.names[node], Binding.ATOM
            case IsGap(column):
                return rf"{self.write(Input(column))}\text{{ is missing}}", Binding.TEST
            case Not(IsGap(column)):
                return rf"{self.write(Input(column))}\text{{ is present}}", Binding.TEST
            case InLevels(column, levels) | Not(InLevels(column, levels)):
                labels = ", ".join(_text(self.columns[column].levels[at]) for at in levels)
                sign = r"\notin" if isinstance(node, Not) else r"\in"
                return rf"{self.write(Input(column))} {sign} \{{{labels}\}}", Binding.TEST
            case Not(condition):
                return rf"\text{{not }}{self.write(condition, Binding.ATOM)}", Binding.TEST
            case IfGap(_, _, otherwise, False):
                return self.text(otherwise)
            case IfGap(_, at_gap, otherwise):
                note = rf"{self.write(at_gap)}\text{{ if missing}}"
                return rf"\underbrace{{{self.write(otherwise)}}}_{{{note}}}", Binding.ATOM
            case Call("max", (value, float(floor))) if floor == 0.0:
                return f"{self.bracket(self.write(value))}_+", Binding.ATOM
            case Call("floor", (value,)):
                return rf"\left\lfloor {self.write(value)} \right\rfloor", Binding.ATOM
            case Call(function, arguments):
                listed = ", ".join(map(self.write, arguments))
                return f"\\{function}{self.bracket(listed)}", Binding.ATOM
            case Cases(((test, _),), _) if _is_indicator(node):
                return rf"\left[{self.write(test)}\right]", Binding.ATOM
            case Cases() | Lookup():
                rows = (f"{self.write(value)} & {test}" for test, value in self.branches(node))
                return r"\begin{cases} " + r" \\ ".join(rows) + r" \end{cases}", Binding.ATOM
        raise TypeError(f"{type(node).__name__} has no LaTeX form")


def _is_indicator(node: Node) -> bool:
    match node:
        case Cases(((_, float(inside)),), float(outside)):
            return (inside, outside) == (1.0, 0.0)
    return False
