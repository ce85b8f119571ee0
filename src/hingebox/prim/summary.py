"""A rule list in words."""

import numpy as np

from hingebox.prim.box import Box
from hingebox.table.schema import Schema, format_number
from hingebox.text import count_of, printable, text_table
from hingebox_reference.prim.model import Origin, PrimModel


def no_box_message(model: PrimModel, schema: Schema) -> str:
    if model.is_constant:
        value = format_number(model.outputs[-1, 0])
        return f"No box was found: {printable(schema.target.names[0])} is {value} in every row."
    where = "on held-out data" if model.is_validated else "by more than chance"
    return f"No box was found that beats the other rows {where}."


def summarize(model: PrimModel, schema: Schema, boxes: list[Box]) -> str:
    aim = "high" if model.direction == "max" else "low"
    lines = [schema.title("PRIM", count_of(len(boxes), "box", "boxes")), ""]
    if not boxes:
        lines.append(no_box_message(model, schema))
    for number, box in enumerate(boxes):
        lines.append(f"Box {number} ({aim} {printable(box._study.response_name)}):")
        lines += [f"  {limit}" for limit in box.limits.values()]
    lines += ["", _figures(model, schema, boxes)]
    if boxes:
        lines += ["", "A row belongs to the first box that holds it."]
        lines.append(
            "Held out is the cross-validated mean of the chosen step, before pasting."
            if model.is_validated
            else "With cv=None, nothing was checked on held-out rows."
        )
    if model.left_out and not model.is_constant:
        reason = "levels that differ only by chance, or have too few rows"
        lines += schema.left_out_lines(model.left_out, reason)
    return "\n".join(lines)


def _figures(model: PrimModel, schema: Schema, boxes: list[Box]) -> str:
    classes, scale = schema.target.classes, float(np.ptp(model.outputs))
    outputs = [f"P({label})" for label in classes] or ["mean"]
    header = ["box", "rows", "support", *outputs, "coverage", "held out"]
    lines = []
    for number, (weight, means) in enumerate(zip(model.weights, model.outputs, strict=True)):
        shown = [f"{x:.3f}" if classes else format_number(x, scale, 4) for x in means.tolist()]
        cells = [f"{weight:,.0f}", f"{weight / model.weights.sum():.3f}", *shown]
        if number < len(boxes):
            held_out = _held_out(model, model.origins[number], scale, bool(classes))
            lines.append([str(number), *cells, f"{boxes[number].coverage:.3f}", held_out])
        else:
            lines.append(["rest", *cells, "", ""])
    width = len(header) - (2 if not boxes else 0 if model.is_validated else 1)
    return text_table(header[:width], [line[:width] for line in lines])


def _held_out(model: PrimModel, origin: Origin, scale: float, is_share: bool) -> str:
    held_out = origin.peeling.held_out
    if held_out is None:
        return ""
    mean = held_out.lowest + float(held_out.excess[origin.chosen])
    mean = (mean if model.direction == "max" else -mean) + 0.0
    return f"{mean:.3f}" if is_share else format_number(mean, scale, 4)
