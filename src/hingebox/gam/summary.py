"""An additive model as a table, after table 9.2 of The Elements of Statistical Learning."""

import math
from typing import NamedTuple

from scipy.special import chdtrc, fdtrc
lazy import pandas as pd

from hingebox.table.schema import format_number
from hingebox.text import count_of, explained, paragraph, printable, text_table
from hingebox_reference.gam.model import Statistics, Term
lazy from hingebox.gam.base import BaseGAM

MOST_LEVELS_SHOWN = 8
# Longer names go last, so that they do not push the figures off the screen.
LONGEST_LEADING_NAME = 30
_METHODS = {
    "gaussian": "Additive",
    "poisson": "Additive Poisson",
    "gamma": "Additive gamma",
    "multinomial": "Additive logistic",
}


class Row(NamedTuple):
    """NaN stands where a figure does not apply."""

    term: str
    kind: str
    df: float
    coefficient: float
    std_error: float
    z: float
    p_value: float
    gap_effect: float


def rows_of(model: BaseGAM, predictor: int) -> list[Row]:
    residual_df = model._residual_df
    return [
        _row(name, term, term.statistics[predictor], residual_df)
        for name, term in zip(model.term_names_, model._record.terms, strict=True)
    ]


def _row(name: str, term: Term, own: Statistics, residual_df: float) -> Row:
    kind: str = term.kind
    if not own.test_df:
        kind = "line" if own.slope else "gap only" if own.gap_effect else "none"
    line = [math.nan] * 3
    if own.slope_error > 0 and kind in ("spline", "line"):
        line = [own.slope, own.slope_error, own.slope / own.slope_error]
    p_value = math.nan
    if own.test_df and math.isinf(residual_df):
        p_value = float(chdtrc(own.test_df, own.chi_square))
    elif own.test_df:
        p_value = float(fdtrc(own.test_df, residual_df, own.chi_square / own.test_df))
    return Row(name, kind, own.df, line[0], line[1], line[2], p_value, own.gap_effect or math.nan)


def term_table(model: BaseGAM) -> pd.DataFrame:
    tables = [pd.DataFrame(rows_of(model, k)).set_index("term") for k in range(len(model._sides))]
    if len(tables) == 1:
        return tables[0]
    return pd.concat(tables, keys=list(model._schema.target.classes), names=["class"])


def summarize(model: BaseGAM) -> str:
    record, schema = model._record, model._schema
    lines = [schema.title(_METHODS[record.family])]
    for k, side in enumerate(model._sides):
        offset = " + offset" if record.has_offset else ""
        constant = format_number(record.constants[k], math.sqrt(record.dispersion), 4)
        lines += ["", f"{printable(side)} = {constant}{offset} + the sum of these terms", ""]
        rows = rows_of(model, k)
        lines += [_table([row for row in rows if row.kind != "none"]), *_level_lines(model, k)]
        if idle := [row.term for row in rows if row.kind == "none"]:
            lines += ["", *paragraph(f"No effect: {', '.join(idle)}")]

    df = float(model._statistic("df").sum()) + len(record.constants)
    share = explained(model.deviance_, record.null_deviance)
    fit = f"Deviance {model.deviance_:.6g} with {df:.1f} df; {share:.1%} of it is explained."
    if record.family == "gaussian":
        fit += f" Residual standard error {math.sqrt(record.dispersion):.4g}."
    elif record.dispersion != 1.0:
        fit += f" Dispersion {record.dispersion:.4g}."
    lines += [
        "",
        "coefficient, std error and Z are for a term's straight part.",
        "p tests a spline for non-linearity, and other terms as a whole.",
        fit,
    ]
    if not record.converged:
        lines.append(f"The fit did not converge in {count_of(len(record.steps), 'step')}.")
    return "\n".join(lines)


def _table(rows: list[Row]) -> str:
    has_gaps = any(not math.isnan(row.gap_effect) for row in rows)
    header = ["term", "kind", "df", "coefficient", "std error", "Z", "p", "if missing"]
    styles = [".1f", ".4g", ".4g", ".2f", ".3f", "+.4g"][: 5 + has_gaps]
    cells = [[row.term, row.kind, *map(_cell, row[2:], styles, strict=False)] for row in rows]
    header = header[: 7 + has_gaps]
    if all(len(row.term) <= LONGEST_LEADING_NAME for row in rows):
        return text_table(header, cells, left=2)
    figures = text_table(header[1:], [line[1:] for line in cells]).split("\n")
    width, names = max(map(len, figures)), ["term", *(printable(row.term) for row in rows)]
    return "\n".join(f"{line:{width}}  {name}" for line, name in zip(figures, names, strict=True))


def _cell(value: float, style: str) -> str:
    if style == ".3f" and value < 0.001:
        return "<0.001"
    return "" if math.isnan(value) else format(value, style)


def _level_lines(model: BaseGAM, predictor: int) -> list[str]:
    """List each factor's effects; of many levels, the largest in size."""
    lines = []
    for term in model._record.terms:
        if term.kind != "factor" or not term.statistics[predictor].test_df:
            continue
        column, curve = model._schema.columns[term.columns[0]], term.effect.curves[0]
        effects = list(zip(map(str, column.levels), curve.controls[predictor], strict=True))
        effects += [("(missing)", curve.at_gap[predictor])] if term.rug[-1] else []
        n_hidden = len(effects) - MOST_LEVELS_SHOWN
        if n_hidden > 0:
            effects = sorted(effects, key=lambda pair: -abs(pair[1]))[:MOST_LEVELS_SHOWN]
        parts = [f"{name} {effect:+.4g}" for name, effect in effects]
        parts += [f"and {count_of(n_hidden, 'smaller effect')}"] if n_hidden > 0 else []
        lines += paragraph(f"{column.name}: {', '.join(parts)}")
    return ["", *lines] if lines else []
