"""An additive model's prediction as expressions, for export."""

import numpy as np

from hingebox.exporting.building import (
    cases,
    clip,
    log_link_mean,
    piecewise,
    polynomial,
    softmax,
    total,
)
from hingebox.exporting.expressions import (
    Call,
    Expression,
    Formula,
    InLevels,
    Input,
    IsGap,
    Named,
    Node,
)
from hingebox.gam.base import BaseGAM
from hingebox_reference.gam.curves import Curve, Shape

# From a cell's Bézier values to the coefficients of the powers of the place.
_TO_POWERS = np.array([[1, 0, 0, 0], [-3, 3, 0, 0], [3, -6, 3, 0], [-1, 3, -3, 1]], dtype=float)


def formula(model: BaseGAM) -> Formula:
    """A model that was fitted with an offset is exported at an offset of 0."""
    record, sides, sums = model._record, model._sides, []
    for k, side in enumerate(sides):
        terms: list[Expression] = [float(record.constants[k])]
        for name, term in zip(model.term_names_, record.terms, strict=True):
            if term.statistics[k].deviation:
                title = f"f({name})" if len(sides) == 1 else f"f({name}) in {side}"
                is_line = not term.statistics[k].test_df
                terms.append(Named(title, _function(term.effect, k, title, is_line)))
        sums.append(Named(f"sum for {side}", total(terms)))
    if record.family == "multinomial":
        return Formula(softmax(sums))
    kept = clip(sums[0], record.floor, record.ceiling)
    return Formula((kept if record.family == "gaussian" else log_link_mean(kept),))


def _function(shape: Shape, k: int, title: str, is_line: bool) -> Expression:
    if shape.mix is None:
        return _curve(shape.curves[0], k, title, is_line)
    first, second = shape.curves
    mix = shape.mix[k].reshape(len(first.controls), -1)
    mixed = second._replace(controls=mix @ second.controls, at_gap=mix @ second.at_gap)
    return total(
        Named(f"{title}, left {at + 1}", _curve(first, at, title))
        * Named(f"{title}, right {at + 1}", _curve(mixed, at, title))
        for at in range(len(mix))
    )


def _curve(curve: Curve, k: int, title: str, is_line: bool = False) -> Expression:
    column, controls, at_gap = curve.column, curve.controls[k], float(curve.at_gap[k])
    if not curve.knots.size:
        effects = enumerate(controls.tolist())
        return cases([(InLevels(column, (level,)), effect) for level, effect in effects], at_gap)
    knots, x = curve.knots.tolist(), _wrapped(curve, title) if curve.is_cyclic else Input(column)
    widths, values = np.diff(knots).tolist(), controls.tolist()
    below = polynomial(x - knots[0], [values[0], 3 * (values[1] - values[0]) / widths[0]])
    above = polynomial(x - knots[-1], [values[-1], 3 * (values[-1] - values[-2]) / widths[-1]])
    if is_line:
        return cases([(IsGap(column), at_gap)], below)
    pieces = [
        polynomial((x - knot) / width, (_TO_POWERS @ controls[3 * at : 3 * at + 4]).tolist())
        for at, (knot, width) in enumerate(zip(knots, widths, strict=False))
    ]
    return cases([(IsGap(column), at_gap)], piecewise(x, knots, [below, *pieces, above]))


def _wrapped(curve: Curve, title: str) -> Node:
    low, period = float(curve.knots[0]), float(curve.knots[-1] - curve.knots[0])
    x = Input(curve.column)
    wrapped = x - period * Call("floor", ((x - low) / period,))
    return Named(f"input of {title}", cases([(IsGap(curve.column), low)], wrapped))
