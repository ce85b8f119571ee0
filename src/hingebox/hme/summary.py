"""A mixture in words."""

from hingebox.hme.shapes import expert_names
from hingebox.hme.tables import (
    deviations,
    expert_coefficients,
    gate_scores,
    output_names,
    term_names,
)
from hingebox.table.schema import Schema, format_number
from hingebox.text import count_of, printable, text_table
from hingebox_reference.arrays import Floats
from hingebox_reference.hme.features import in_table_units
from hingebox_reference.hme.fit import HmeFit

NOT_CONVERGED = "EM was still rising after max_iter passes. Raise max_iter or tol."
COLUMNS_PER_TABLE = 8
EMPTY_ROWS = 0.9995


def summarize(fit: HmeFit, schema: Schema) -> str:
    model, trace = fit
    experts, terms = expert_names(model.shape), term_names(model.features, schema)
    passes = count_of(len(trace.objectives) - 1, "EM pass", "EM passes")
    lines = [
        schema.title("HME", f"{count_of(len(experts), 'expert')}, branching {model.shape}"),
        f"Log-likelihood {trace.log_likelihoods[-1]:,.2f}, BIC {trace.bic:,.1f}, after {passes}.",
    ]
    if trace.shapes:
        scores = [[str(shape), f"{score:,.1f}"] for shape, score in trace.shapes]
        lines += ["", text_table(["Branching", "Score"], scores)]
    if model.shape:
        gates = in_table_units(model.features, model.parameters.gates)
        header = [f"{child} vs {first}" for child, first in gate_scores(model)]
        lines += ["", "Gates: the log-odds of one branch against another"]
        lines += _tables(header, terms, list(map(_cells, gates)))

    coef, target = expert_coefficients(model), schema.target
    for at, output in enumerate(output_names(schema)):
        columns = [_cells(row) for row in coef[:, at]]
        footer = {"share of rows": [f"{share:.1%}" for share in trace.shares]}
        if model.is_classes:
            output = f"the log-odds of {target.names[0]} = {output} against {target.classes[0]}"
        else:
            footer["residual sd"] = _cells(deviations(model)[:, at])
        columns = [[*own, *more] for own, *more in zip(columns, *footer.values(), strict=True)]
        lines += ["", f"Experts: {printable(output)}"]
        lines += _tables(experts, [*terms, *footer], columns)
    rows = trace.shares * schema.effective_rows
    if empty := [name for name, held in zip(experts, rows, strict=True) if held < EMPTY_ROWS]:
        lines.append(f"Empty experts, with less than one row: {', '.join(empty)}.")
    return "\n".join(lines if trace.converged else [*lines, NOT_CONVERGED])


def _cells(numbers: Floats) -> list[str]:
    return [format_number(number, digits=4) for number in numbers.tolist()]


def _tables(header: list[str], names: list[str], columns: list[list[str]]) -> list[str]:
    parts = (slice(at, at + COLUMNS_PER_TABLE) for at in range(0, len(header), COLUMNS_PER_TABLE))
    return [
        text_table(["", *header[part]], list(zip(names, *columns[part], strict=True)))
        for part in parts
    ]
