"""A PRIM rule list as expressions, for export."""

import math

from hingebox.exporting.building import all_of, any_of, cases, lookup
from hingebox.exporting.expressions import Expression, Formula, InLevels, Input, IsGap, Named
from hingebox.prim.estimators import BasePRIM
from hingebox_reference.prim.limits import Limit


def formula(model: BasePRIM) -> Formula:
    """The extra output `box` is what `apply` gives."""
    record = model._record
    branches = [(all_of(map(_admits, box)), at + 1) for at, box in enumerate(record.boxes)]
    group = Named("group", cases(branches, 0))
    outputs = record.outputs.T.tolist()
    values = tuple(lookup(group, [rest, *in_boxes]) for *in_boxes, rest in outputs)
    return Formula(values, extras={"box": group - 1})


def _admits(limit: Limit) -> Expression:
    column, low, high, levels, gaps, _ = limit
    if low > high or levels == ():
        return IsGap(column)
    tests: list[Expression] = [] if levels is None else [InLevels(column, levels)]
    tests += [Input(column) >= low] if math.isfinite(low) else []
    tests += [Input(column) <= high] if math.isfinite(high) else []
    present = all_of(tests or [~IsGap(column)])
    return any_of([present, IsGap(column)]) if gaps else present
