"""Checks on a loaded additive model, so that a damaged file cannot crash or give NaN."""

from typing import Any

import numpy as np

from hingebox.soundness import holds, require
from hingebox.table.schema import Schema
from hingebox_reference.arrays import MAX_MAGNITUDE
from hingebox_reference.gam.curves import Curve, Shape
from hingebox_reference.gam.model import GamModel, Term

# No product that a prediction or a band forms of such numbers overflows.
LARGEST, LARGEST_IN_MARGIN = 1e150, 1e30


def check_model(model: GamModel, schema: Schema) -> None:
    n_classes = len(schema.target.classes)
    size = n_classes if n_classes > 2 else 1
    require(
        (model.family == "multinomial") == (n_classes > 0), "its family does not fit its target"
    )
    require(not schema.target.is_matrix, "it has several responses")
    require(model.constants.shape == (size,) and _is_within(model.constants), "bad constants")
    require(model.floor <= model.ceiling, "its limits are not in order")
    require(model.floor < np.inf and model.ceiling > -np.inf, "its limits are not valid")
    require(len(model.steps) > 0, "it has no steps")
    figures = [model.dispersion, model.null_deviance, *(step.deviance for step in model.steps)]
    require(_is_within(figures, 1e300) and model.dispersion >= 0, "its deviances are not valid")

    n_columns = len(schema.columns)
    own = [term.columns for term in model.terms[:n_columns]]
    require(own == [(at,) for at in range(n_columns)], "it lacks a term for each column")
    is_surface = [term.effect.mix is not None for term in model.terms]
    require(not any(is_surface[:n_columns]), "a column's own term is a surface")
    for term in model.terms:
        _check_term(term, schema, size)
    require(len(model.uncertainties) == size, "its bands do not match its classes")
    for shapes, root in model.uncertainties:
        require([shape.mix is not None for shape in shapes] == is_surface, "its bands lack a term")
        for shape in shapes:
            _check_shape(shape, schema)
        n_joint = 1 + sum(shape.size - 1 for shape in shapes)
        require(root.shape == (n_joint * (n_joint + 1) // 2,), "its covariance has the wrong size")
        require(_is_within(root), "its covariance is not finite")


def _check_term(term: Term, schema: Schema, size: int) -> None:
    _check_shape(term.effect, schema)
    curves = term.effect.curves
    require(term.effect.size == size == len(term.statistics), "a term does not match the classes")
    require(term.columns == tuple(curve.column for curve in curves), "a term's columns differ")
    require((term.kind == "surface") == (len(curves) == 2), "a term has the wrong kind")
    require(_is_within(term.statistics, 1e300), "a term's figures are not finite")
    require(
        all(min(s.df, s.test_df, s.chi_square) >= 0 for s in term.statistics), "a df is negative"
    )
    require(term.rug.ndim == 1 and _is_within(term.rug), "a rug is not valid")
    n_levels = len(schema.columns[term.columns[0]].levels)
    if term.kind != "none":
        require((term.kind == "factor") == (n_levels > 0), "a term does not fit its column")
    require(term.kind != "factor" or len(term.rug) == n_levels + 1, "a factor lacks its weights")


def _check_shape(shape: Shape, schema: Schema) -> None:
    require(len(shape.curves) == (1 if shape.mix is None else 2), "a term has the wrong curves")
    for curve in shape.curves:
        _check_curve(curve, schema, LARGEST if shape.mix is None else LARGEST_IN_MARGIN)
    if shape.mix is not None:
        first, second = (len(curve.controls) for curve in shape.curves)
        fits = shape.mix.ndim == 2 and len(shape.mix) > 0 and shape.mix.shape[1] == first * second
        require(fits and _is_within(shape.mix), "a surface is not valid")
        require(all(curve.knots.size for curve in shape.curves), "a surface is over categories")


def _check_curve(curve: Curve, schema: Schema, largest: float) -> None:
    column, knots, controls, at_gap, _ = curve
    require(0 <= column < len(schema.columns), "a term names a column that the model lacks")
    n_levels = len(schema.columns[column].levels)
    require(
        knots.ndim == 1 and _is_within(knots, 2 * MAX_MAGNITUDE), "a term's knots are not valid"
    )
    require(len(knots) == 0 if n_levels else len(knots) > 1, "a term has too few or too many knots")
    require(bool((np.diff(knots) > 0).all()), "a term's knots do not rise")
    require(not curve.is_cyclic or (len(knots) > 1 and float(np.ptp(knots)) > 1e-101), "bad period")
    shape = (at_gap.size, n_levels or 3 * len(knots) - 2)
    require(
        at_gap.ndim == 1 and at_gap.size > 0 and controls.shape == shape, "a curve is cut short"
    )
    require(_is_within(controls, largest) and _is_within(at_gap, largest), "a curve is not finite")


def _is_within(values: Any, limit: float = LARGEST) -> bool:
    return holds(values, None, -limit, limit)
