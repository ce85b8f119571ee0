"""An ensemble's prediction, or a linear garrote's, as expressions for export."""

from hingebox.bagging.base import BaseEnsemble
from hingebox.bagging.linear import NonNegativeGarrote
from hingebox.exporting.building import cases, clip, named, product, shares, total
from hingebox.exporting.expressions import Expression, Formula, IfGap, InLevels, Input
from hingebox.mars.formula import means, probabilities
from hingebox_reference.bagging.linear import level_effects, spans
from hingebox_reference.bagging.model import LEAST_PROBABILITY, Member
from hingebox_reference.mars.classification import MarsClassification


def formula(model: BaseEnsemble | NonNegativeGarrote) -> Formula:
    if isinstance(model, NonNegativeGarrote):
        return Formula((_linear(model),))
    record, target = model._record, model._schema.target
    outputs = [
        _member_outputs(member.record_, member._sides, f"member {at} ")
        for at, member in enumerate(model.estimators_)
    ]
    weights, values = record.weights.tolist(), []
    limits = record.intercept.tolist(), record.floor.tolist(), record.ceiling.tolist()
    for k, (intercept, floor, ceiling) in enumerate(zip(*limits, strict=True)):
        parts = [product([c, output[k]]) for c, output in zip(weights, outputs, strict=True)]
        lowest = LEAST_PROBABILITY if target.classes else floor
        values.append(clip(total([intercept, *parts] if intercept else parts), lowest, ceiling))
    return Formula(shares(values) if target.classes else tuple(values))


def _member_outputs(member: Member, sides: list[str], prefix: str) -> tuple[Expression, ...]:
    names = [prefix + side for side in sides]
    if isinstance(member, MarsClassification):
        return probabilities(member, names, prefix)
    labels = [f"{prefix}mean of {side}" for side in sides] if len(sides) > 1 else [prefix.strip()]
    return tuple(map(named, labels, means(member, names), strict=True))


def _linear(model: NonNegativeGarrote) -> Expression:
    record, n_levels = model._record, model._n_levels
    parts: list[Expression] = [record.centre]
    for column, span in enumerate(spans(n_levels)):
        if not (factor := float(record.shrinkage[column])):
            continue
        if n_levels[column]:
            effects = enumerate((factor * level_effects(record, span)).tolist())
            parts.append(cases([(InLevels(column, (at,)), value) for at, value in effects], 0.0))
        else:
            slope, mean = factor * record.least_squares[span.start], record.means[span.start]
            line = float(slope) * (Input(column) - float(mean))
            parts.append(IfGap(column, 0.0, line, is_shown=False))
    return total(parts)
