"""What the three writers share: operators, and the brackets that they need."""

import math
from enum import IntEnum
from numbers import Integral
from typing import ClassVar

import numpy as np

from hingebox.exporting.expressions import (
    Comparison,
    Difference,
    Expression,
    Junction,
    Node,
    Product,
    Quotient,
    Sum,
)
from hingebox_reference.errors import InputError


class Binding(IntEnum):
    """How tightly a piece of text holds together."""

    CHOICE = 0
    JUNCTION = 1
    TEST = 2
    SUM = 3
    PRODUCT = 4
    ATOM = 5


Text = tuple[str, Binding]


class Notation:
    """Writes operators as most languages do. A language adds the other nodes in `special`."""

    words: ClassVar[dict[object, str]]
    """The language's own True, False, "and", "or" and any signs."""

    def special(self, node: Node) -> Text:
        raise NotImplementedError

    def number(self, value: float) -> str:
        return repr(value)

    def bracket(self, text: str) -> str:
        return f"({text})"

    def write(self, expression: Expression, at_least: Binding = Binding.CHOICE) -> str:
        text, binding = self.text(expression)
        return text if binding >= at_least else self.bracket(text)

    def text(self, expression: Expression) -> Text:
        match expression:
            case Sum(terms):
                return " ".join(self.signed_terms(terms)), Binding.SUM
            case Difference(left, right) if not isinstance(right, Node):
                return self.text(Sum((left, -right))) if right else self.text(left)
            case Difference(left, right):
                return self._infix(left, "-", right, Binding.SUM)
            case Product((float(sign), Node() as only)) if sign == -1.0:
                return f"-{self.write(only, Binding.ATOM)}", Binding.SUM
            case Product((first, *others)):
                lead = self.write(
                    first, Binding.PRODUCT if isinstance(first, Node) else Binding.SUM
                )
                factors = [lead, *(self.write(other, Binding.ATOM) for other in others)]
                binding = Binding.SUM if lead.startswith("-") else Binding.PRODUCT
                return self.words.get("*", " * ").join(factors), binding
            case Quotient(left, right):
                return self._infix(left, "/", right, Binding.PRODUCT)
            case Comparison(left, sign, right):
                sides = self.write(left, Binding.SUM), self.write(right, Binding.SUM)
                return f" {self.words.get(sign, sign)} ".join(sides), Binding.TEST
            case Junction(word, conditions):
                tests = (self.write(condition, Binding.TEST) for condition in conditions)
                return f" {self.words[word]} ".join(tests), Binding.JUNCTION
            case Node():
                return self.special(expression)
        return self._constant(expression)

    def signed_terms(self, terms: tuple[Expression, ...]) -> list[str]:
        """Write the terms of a sum, each but the first after its sign."""
        written = [self.write(terms[0], Binding.SUM)]
        for term in terms[1:]:
            lead, *others = term.factors if isinstance(term, Product) else (term,)
            if isinstance(lead, Node) or lead >= 0:
                written.append(f"+ {self.write(term, Binding.PRODUCT)}")
            else:
                size = Product((-lead, *others)) if others else -lead
                written.append(f"- {self.write(size, Binding.PRODUCT)}")
        return written

    def _infix(self, left: Expression, sign: str, right: Expression, binding: Binding) -> Text:
        return (
            f"{self.write(left, binding)} {sign} {self.write(right, Binding(binding + 1))}",
            binding,
        )

    def _constant(self, value: float) -> Text:
        if isinstance(value, bool | np.bool_):
            return self.words[bool(value)], Binding.ATOM
        if math.isnan(value):
            raise InputError("The model cannot be exported, as it holds a number that is NaN.")
        text = str(value) if isinstance(value, Integral) else self.number(float(value) + 0.0)
        return text, Binding.SUM if value < 0 else Binding.ATOM
