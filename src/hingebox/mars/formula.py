"""A MARS model's prediction as expressions, for export."""

from collections.abc import Sequence

from hingebox.exporting.building import (
    cases,
    clip,
    greatest,
    hinge,
    indicator,
    log_link_mean,
    polynomial,
    product,
    shares,
    softmax,
    total,
)
from hingebox.exporting.expressions import (
    Expression,
    Formula,
    IfGap,
    InLevels,
    Input,
    IsGap,
    Named,
)
from hingebox.mars.estimators import MARSClassifier, MARSRegressor
from hingebox_reference.mars.classification import MarsClassification
from hingebox_reference.mars.fit import MarsFit
from hingebox_reference.mars.regression import MarsRegression
from hingebox_reference.mars.terms import Factor


def formula(model: MARSRegressor | MARSClassifier) -> Formula:
    record = model._record
    if isinstance(record, MarsClassification):
        return Formula(probabilities(record, model._sides))
    return Formula(means(record, model._sides))


def means(record: MarsRegression, names: Sequence[str]) -> tuple[Expression, ...]:
    """Mirror `predict_mean`. `names` has a name for each response's sum of terms."""
    clipped = clipped_sums(record.fit, [f"unclipped {name}" for name in names])
    return clipped if record.family == "gaussian" else tuple(map(log_link_mean, clipped))


def probabilities(
    record: MarsClassification, names: Sequence[str], prefix: str = ""
) -> tuple[Expression, ...]:
    """Mirror `predict_probabilities`. `names` has a name for each column of coefficients."""
    scores: Sequence[Expression] = sums(record.fit, [f"score {name}" for name in names])
    if record.decision != "indicators":
        return softmax(scores, prefix)
    scores = [1.0 - scores[0], scores[0]] if len(scores) == 1 else scores
    return shares([greatest([score, 1e-300]) for score in scores], prefix)


def clipped_sums(fit: MarsFit, names: Sequence[str]) -> tuple[Expression, ...]:
    limits = fit.model.floor.tolist(), fit.model.ceiling.tolist()
    return tuple(map(clip, sums(fit, names), *limits, strict=True))


def sums(fit: MarsFit, names: Sequence[str]) -> tuple[Named, ...]:
    """Return the sum of the terms for each column of coefficients."""
    has_gaps = fit.ranges.has_gaps
    terms = [[_factor(part, has_gaps[part.column]) for part in term] for term in fit.model.terms]
    return tuple(
        Named(name, total(product([c, *term]) for c, term in zip(column, terms, strict=True)))
        for name, column in zip(names, fit.model.coef.T.tolist(), strict=True)
    )


def _factor(factor: Factor, had_gaps: bool) -> Expression:
    column = factor.column
    value: Expression
    match factor.kind:
        case "missing" | "present":
            return cases([(IsGap(column), factor.at_gap)], float(factor.kind == "present"))
        case "in" | "not_in":
            inside = InLevels(column, factor.levels)
            value = indicator(inside if factor.kind == "in" else ~inside)
        case "linear":
            value = Input(column) - factor.knot
        case "above" | "below":
            value = _hinge(factor)
    return IfGap(column, factor.at_gap, value, is_shown=had_gaps)


def _hinge(factor: Factor) -> Expression:
    x, knot = Input(factor.column), factor.knot
    past, sign = (x - knot, 1.0) if factor.kind == "above" else (knot - x, -1.0)
    if factor.blend is None:
        return hinge(past)
    start, end = sorted(sign * (side - knot) for side in factor.blend)
    cubic = polynomial((past - start) / (end - start), [0.0, 0.0, 2.0 * end + start, -end - start])
    return cases([((past > start) & (past < end), cubic)], hinge(past))
