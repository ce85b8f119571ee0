"""Terms in the caller's names."""

from dataclasses import dataclass

from hingebox.table.schema import Column, Schema, format_number
from hingebox.text import printable
from hingebox_reference.mars.terms import HINGES, Factor, Term
from hingebox_reference.ranges import ColumnRanges


@dataclass(frozen=True, repr=False)
class NamedTerm:
    """A product of factors. As text it reads `h(age-50)*h(3.2-dose)`, or `1` for the constant."""

    factors: Term
    words: tuple[str, ...]
    """Each factor as text."""
    variables: tuple[str, ...]

    @property
    def degree(self) -> int:
        return len(self.factors)

    @property
    def knots(self) -> dict[str, float]:
        pairs = zip(self.variables, self.factors, strict=True)
        return {name: factor.knot for name, factor in pairs if factor.kind in HINGES}

    def __repr__(self) -> str:
        return "*".join(self.words) or "1"


def name_term(term: Term, schema: Schema, ranges: ColumnRanges) -> NamedTerm:
    columns = [schema.columns[factor.column] for factor in term]
    words = (printable(_words(f, column, ranges)) for f, column in zip(term, columns, strict=True))
    return NamedTerm(term, tuple(words), tuple(column.name for column in columns))


def _words(factor: Factor, column: Column, ranges: ColumnRanges) -> str:
    name = column.name
    if factor.kind in ("missing", "present"):
        return f"{factor.kind}({name})"
    if factor.kind in ("in", "not_in"):
        return _subset_words(factor, column, ranges.has_gaps[factor.column])
    span = ranges.highest[factor.column] - ranges.lowest[factor.column]
    is_date = column.kind == "date"
    knot = (
        f"[{column.describe(factor.knot, span)}]" if is_date else format_number(factor.knot, span)
    )
    excess = name if knot == "0" else f"{name}+{knot[1:]}" if knot[0] == "-" else f"{name}-{knot}"
    if factor.kind == "linear":
        return name if knot == "0" else f"({excess})"
    hinge = "h" if factor.blend is None else "c"
    return f"{hinge}({excess})" if factor.kind == "above" else f"{hinge}({knot}-{name})"


def _subset_words(factor: Factor, column: Column, has_gaps: bool) -> str:
    inside = factor.kind == "in"
    members = [column.describe(level) for level in factor.levels]
    members = [repr(text) if "," in text or text in ("", "missing") else text for text in members]
    if has_gaps and factor.at_gap == inside:
        members.append("missing")
    if len(members) == 1:
        return f"[{column.name} {'=' if inside else '!='} {members[0]}]"
    return f"[{column.name} {'in' if inside else 'not in'} {{{', '.join(members)}}}]"
