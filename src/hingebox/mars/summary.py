"""A MARS model in words."""

import math

from hingebox.mars.terms import NamedTerm
from hingebox.table.schema import Schema, format_number
from hingebox.text import count_of, explained, printable, text_table
from hingebox_reference.arrays import Floats
from hingebox_reference.mars.fit import MarsFit
from hingebox_reference.mars.terms import HINGES

_STOPS = {
    "max_terms": "it reached max_terms",
    "thresh": "the next step would add too little to R²",
    "noise": "further terms did not stand out from noise",
    "no_gain": "no term would help",
    "saturated": "it had as many parameters as rows",
}


def summarize(
    title: str, fit: MarsFit, terms: list[NamedTerm], sides: list[str], schema: Schema
) -> list[str]:
    """Return the lines of a summary; `sides` names what each column of coefficients predicts."""
    model, trace, _ = fit
    constant = trace.submodels[0]
    n_used = len({name for term in terms for name in term.variables})
    return [
        title,
        "",
        equations(sides, terms, model.coef),
        "",
        *legend(terms),
        f"Kept {len(terms)} of {count_of(len(trace.submodels), 'term')}, on {n_used} of "
        f"{count_of(len(schema.columns), 'input')}. Growth stopped because {_STOPS[trace.stop]}.",
        f"Least squares: GCV {model.gcv:.5g}, RSS {model.rss:.5g}, "
        f"R² {explained(model.rss, constant.rss):.4f}, "
        f"generalized R² {explained(model.gcv, constant.gcv):.4f}.",
    ]


def equations(sides: list[str], terms: list[NamedTerm], coef: Floats) -> str:
    """Write one equation, or for several responses a table with a column for each."""
    # The constant needs more digits if it dwarfs what the other terms add.
    scale = max(
        (abs(c[0]) * _typical(t) for t, c in zip(terms[1:], coef[1:], strict=True)), default=0
    )
    cells = [[format_number(value, scale) for value in coef[0]]]
    cells += [[format_number(value) for value in row] for row in coef[1:]]
    if len(sides) > 1:
        lines = text_table(sides, cells, left=0).splitlines()
        return "\n".join(
            f"{line}  {term}" for line, term in zip(lines, ["term", *terms], strict=True)
        )
    width = max(len(row[0].lstrip("-")) for row in cells)
    lines = [f"{printable(sides[0])} ="]
    for term, (text,) in zip(terms, cells, strict=True):
        sign = "-" if text[0] == "-" else "+" if term.factors else " "
        lines.append(
            f"  {sign} {text.lstrip('-'):>{width}}" + (f" * {term}" if term.factors else "")
        )
    return "\n".join(lines)


def legend(terms: list[NamedTerm]) -> list[str]:
    factors = [factor for term in terms for factor in term.factors]
    notes = []
    if hinges := [factor for factor in factors if factor.kind in HINGES]:
        smooth = hinges[0].blend is not None
        notes.append(
            "c(z) is max(0, z) with its corner rounded." if smooth else "h(z) is max(0, z)."
        )
    if any(factor.kind not in (*HINGES, "linear") for factor in factors):
        notes.append("A condition is 1 where it holds, else 0.")
    if any(factor.kind in ("missing", "present") for factor in factors):
        notes.append("Hinges and lines are 0 where their input is missing.")
    return [" ".join(notes)] if notes else []


def _typical(term: NamedTerm) -> float:
    return math.prod(factor.mean for factor in term.factors)
