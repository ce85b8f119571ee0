"""Fitting an additive model, from the table to the record (spec/gam.md)."""

import math

import numpy as np

from hingebox_reference.arrays import Floats, Table
from hingebox_reference.gam.curves import Bundle, Shape
from hingebox_reference.gam.design import Design, build_design
from hingebox_reference.gam.kernels import GamKernels
from hingebox_reference.gam.model import GamModel, Term, Uncertainty
from hingebox_reference.gam.predictor import Predictor
from hingebox_reference.gam.response import Response
from hingebox_reference.gam.scoring import local_scoring
from hingebox_reference.gam.settings import GamSettings
from hingebox_reference.gam.terms import JOINT_BUDGET, Reading, read_terms
from hingebox_reference.memory import check_memory
from hingebox_reference.progress import Progress, silent
from hingebox_reference.ranges import prediction_limits


def fit_gam(
    table: Table,
    y: Floats,
    weights: Floats,
    settings: GamSettings,
    kernels: GamKernels,
    offset: Floats | None = None,
    progress: Progress = silent,
) -> GamModel:
    """For the multinomial family, y holds class numbers."""
    if not weights.all():
        used = weights > 0
        table, y, weights = table.take(used), y[used], weights[used]
        offset = None if offset is None else offset[used]
    _check_size(len(y), settings, int(y.max()) + 1 if settings.family == "multinomial" else 1)
    design = build_design(table, weights, settings.terms, kernels)
    response = Response(y, weights, offset, settings.family)
    predictors, steps, converged, dispersion = local_scoring(
        design, response, settings.max_steps, kernels, progress
    )
    if len(predictors) > 1:
        _centre_classes(predictors)

    unit, budget = response.unit, JOINT_BUDGET // len(predictors)
    readings = [read_terms(own, table, dispersion, unit, budget) for own in predictors]
    uncertainties = []
    for predictor, own in zip(predictors, readings, strict=True):
        root, deviations = _summarize_rows(own, table.values, predictor.weights, weights, kernels)
        shapes = tuple(_scaled(reading.functions, slice(1, None), -1, unit) for reading in own)
        uncertainties.append(Uncertainty(shapes, root * math.sqrt(dispersion) * unit))
        own[:] = [
            reading._replace(statistics=reading.statistics._replace(deviation=deviation * unit))
            for reading, deviation in zip(own, deviations, strict=True)
        ]
    constants = [
        p.coef[0] + sum(r.mean for r in own) for p, own in zip(predictors, readings, strict=True)
    ]
    return GamModel(
        settings.family,
        response.origin + unit * np.array(constants),
        _terms(design, readings, table, unit),
        *_limits(y, offset, settings),
        offset is not None,
        dispersion * unit**2,
        response.null_deviance * unit**2,
        steps,
        converged,
        tuple(uncertainties),
    )


def _check_size(n_rows: int, settings: GamSettings, n_classes: int) -> None:
    n_terms, n_predictors = len(settings.terms), n_classes if n_classes > 2 else 1
    n_surfaces = sum(term.kind == "surface" for term in settings.terms)
    by_row = 3.5 * n_terms + 100 * n_surfaces + 20 * n_predictors
    n_cells = max([32.0, *(min(8 * (term.df or 0), 220) for term in settings.terms)])
    by_predictor = 8 * n_terms**2 + 12 * n_terms * n_cells**2
    advice = "Use fewer rows, columns, classes or interactions, or a lower df."
    check_memory(8 * (n_rows * by_row + n_predictors * by_predictor), advice)


def _centre_classes(predictors: list[Predictor]) -> None:
    """A line that all classes share changes no probability, so take it out where it is free."""
    free = predictors[0].design.charges == 0
    shared = np.mean([predictor.joint_coef for predictor in predictors], axis=0) * free
    for predictor in predictors:
        predictor.joint_coef -= shared


def _summarize_rows(
    readings: list[Reading], values: Floats, working: Floats, weights: Floats, kernels: GamKernels
) -> tuple[Floats, list[float]]:
    """Return the root of the joint covariance for a dispersion of 1, and each term's deviation."""
    bundle = Bundle([_scaled(reading.functions, slice(-1)) for reading in readings])
    effects = bundle.starts[:-1]
    is_joint = np.ones(bundle.starts[-1], dtype=bool)
    is_joint[effects] = False
    penalties = np.array([0.0, *(penalty for own in readings for penalty in own.penalties)])
    # Only the lower triangle is filled in, and only that is read.
    products, squares = np.zeros((len(penalties), len(penalties))), np.zeros(len(readings))
    products[0, 0] = working.sum()
    for rows, functions in bundle.chunks(values, kernels.evaluate):
        squares += functions[effects] ** 2 @ weights[rows]
        joint, roots = functions[is_joint], np.sqrt(working[rows])
        joint *= roots
        products[1:, 1:] += joint @ joint.T
        products[1:, 0] += joint @ roots
    root = kernels.inverse_root(products, penalties)
    return root[np.tri(len(root), dtype=bool)], np.sqrt(squares / weights.sum()).tolist()


def _scaled(shape: Shape, chosen: slice, function: int | None = None, unit: float = 1.0) -> Shape:
    """Return some of a shape's functions, with one of them multiplied by the unit."""
    curve = shape.curves[0]
    arrays = [curve.controls, curve.at_gap] if shape.mix is None else [shape.mix]
    arrays = [array[chosen].copy() for array in arrays]
    if function is not None:
        for array in arrays:
            array[function] *= unit
    if shape.mix is not None:
        return Shape(shape.curves, arrays[0])
    return Shape((curve._replace(controls=arrays[0], at_gap=arrays[1]),))


def _terms(
    design: Design, readings: list[list[Reading]], table: Table, unit: float
) -> tuple[Term, ...]:
    level_weights = {
        term: batch.squares[at] for batch in design.batches for at, term in enumerate(batch.terms)
    }
    terms = []
    for at, (plan, *own) in enumerate(zip(design.plans, *readings, strict=True)):
        shape = own[0].functions
        if shape.mix is None:
            curves = [reading.functions.curves[0] for reading in own]
            controls = unit * np.array([curve.controls[0] for curve in curves])
            at_gap = unit * np.array([curve.at_gap[0] for curve in curves])
            effect = Shape((curves[0]._replace(controls=controls, at_gap=at_gap),))
        else:
            mixes = [reading.functions.mix for reading in own]
            effect = Shape(shape.curves, unit * np.array(mixes)[:, 0])
        rug = plan.spread.rug() if plan.spread else np.empty(0)
        if plan.kind == "factor":
            rug = level_weights[at][: table.n_levels[plan.request.columns[0]] + 1].copy()
        statistics = tuple(reading.statistics for reading in own)
        terms.append(Term(plan.kind, plan.request.columns, effect, statistics, rug))
    return tuple(terms)


def _limits(y: Floats, offset: Floats | None, settings: GamSettings) -> tuple[float, float]:
    """Keep the mean within the training range, widened on each side (G14)."""
    if settings.family == "multinomial" or math.isinf(settings.extrapolation):
        return -math.inf, math.inf
    if offset is not None:
        y = y - offset if settings.family == "gaussian" else y * np.exp(np.clip(-offset, -300, 300))
    low, high = map(float, prediction_limits(y, settings.extrapolation))
    if settings.family == "gaussian":
        return low, high
    return math.log(low) if low > 0.0 else -math.inf, math.log(max(high, 1e-130))
