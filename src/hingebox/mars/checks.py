"""Checking that a loaded MARS record fits itself and its schema."""

import math

import numpy as np

from hingebox.soundness import FINITE, holds, require
from hingebox.table.schema import Schema
from hingebox_reference.mars.classification import MarsClassification
from hingebox_reference.mars.fit import MarsFit
from hingebox_reference.mars.intervals import NORMAL_SCORES
from hingebox_reference.mars.model import MarsModel
from hingebox_reference.mars.regression import MarsRegression
from hingebox_reference.mars.terms import Term


def check_regression(record: MarsRegression, schema: Schema) -> None:
    n_responses = len(schema.target.names)
    _check_fit(record.fit, schema, n_responses)
    require(len(record.spreads) in (0, n_responses), "its spread models do not match its responses")
    for root, quantiles in record.spreads:
        check_model(root, schema, 1)
        is_whole = holds(quantiles, NORMAL_SCORES.shape, -FINITE, FINITE)
        require(is_whole, "its residual quantiles are damaged")


def check_classification(record: MarsClassification, schema: Schema) -> None:
    n_classes, axes = len(schema.target.classes), record.discriminants
    _check_fit(record.fit, schema, 1 if n_classes == 2 else n_classes)
    if axes is not None:
        is_whole = holds(axes, (record.fit.trace.size, axes.shape[-1]), -FINITE, FINITE)
        require(is_whole, "its discriminants do not match its terms")


def _check_fit(fit: MarsFit, schema: Schema, n_responses: int) -> None:
    model, trace, ranges = fit
    check_model(model, schema, n_responses)
    terms = trace.forward_terms
    for term in terms:
        _check_term(term, schema)
    numbers = [submodel.newest for submodel in trace.submodels]
    is_order = numbers[:1] == [0] and sorted(numbers) == list(range(len(terms)))
    require(is_order and len(trace.cv_errors) <= len(terms), "its pruning path is damaged")
    require(trace.size == len(model.terms) <= len(terms), "its size does not match its terms")
    require({len(part) for part in ranges} == {len(schema.columns)}, "its ranges are damaged")


def check_model(model: MarsModel, schema: Schema, n_responses: int) -> None:
    require(model.terms[:1] == ((),), "its first term is not the constant")
    for term in model.terms:
        _check_term(term, schema)
    is_whole = holds(model.coef, (len(model.terms), n_responses), -FINITE, FINITE)
    require(is_whole, "its coefficients do not match its terms")
    has_limits = model.floor.shape == model.ceiling.shape == (n_responses,)
    require(has_limits and bool(np.all(model.floor <= model.ceiling)), "its limits are damaged")


def _check_term(term: Term, schema: Schema) -> None:
    for factor in term:
        require(0 <= factor.column < len(schema.columns), "a term uses a column that it lacks")
        n_levels = len(schema.columns[factor.column].levels)
        require(all(0 <= level < n_levels for level in factor.levels), "a term has unknown levels")
        is_subset = factor.kind in ("in", "not_in")
        fits = factor.kind in ("missing", "present") or is_subset == (n_levels > 0)
        require(fits and is_subset == bool(factor.levels), "a term does not suit its column")
        numbers = factor.knot, factor.at_gap, factor.mean, *(factor.blend or ())
        require(all(map(math.isfinite, numbers)), "a term holds a number that is not finite")
        require(factor.blend is None or factor.blend[0] < factor.blend[1], "a blend is empty")
