"""A fitted mixture, and what it says about new rows (spec/hme.md, H13)."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Floats
from hingebox_reference.blocks import row_slices
from hingebox_reference.hme.features import MAX_FEATURE, Features, design
from hingebox_reference.hme.reach import Reach
from hingebox_reference.hme.settings import Shape
from hingebox_reference.hme.tree import Parameters, log_joint, log_priors, log_softmax, log_sum_exp

CELLS_PER_BLOCK = 2**15


class Responses(NamedTuple):
    """One entry for each response; none for classes."""

    centres: Floats
    scales: Floats
    floors: Floats
    ceilings: Floats


class HmeModel(NamedTuple):
    features: Features
    responses: Responses
    shape: Shape
    parameters: Parameters
    """For standardized features and responses."""
    reach: Reach | None = None
    """None trusts every expert everywhere."""

    @property
    def is_classes(self) -> bool:
        return not self.responses.centres.size


def standardized(responses: Responses, y: Floats, n_outputs: int) -> Floats:
    """Turn rows by responses, or one column of class numbers, into outputs by rows."""
    if not responses.centres.size:
        return np.equal(y.T, np.arange(1, n_outputs + 1)[:, None]).astype(np.float64, order="C")
    scaled = ((y - responses.centres) / responses.scales).clip(-MAX_FEATURE, MAX_FEATURE)
    return np.ascontiguousarray(scaled.T)


def predict(model: HmeModel, values: Floats) -> Floats:
    """Return rows by responses, or rows by the probabilities of the classes."""

    def block(features: Floats, _: slice) -> Floats:
        priors, outputs = _priors_and_outputs(model, features)
        if model.reach is not None:
            outputs = model.reach.tempered(outputs, features)
        return np.asarray(np.einsum("ki,kri->ri", priors, outputs))

    mixed = _in_blocks(model, values, block)
    if model.is_classes:
        return mixed.clip(max=1.0)
    centres, scales, floors, ceilings = model.responses
    means: Floats = np.minimum(np.maximum(centres + scales * mixed, floors), ceilings)
    return means


def expert_priors(model: HmeModel, values: Floats) -> Floats:
    """Return rows by experts: the product of the gates on each path."""
    shape, gates = model.shape, model.parameters.gates
    return _in_blocks(model, values, lambda features, _: np.exp(log_priors(shape, gates, features)))


def expert_outputs(model: HmeModel, values: Floats) -> Floats:
    """Return rows by experts by responses or classes: what each expert alone predicts."""
    outputs = _in_blocks(model, values, lambda features, _: _priors_and_outputs(model, features)[1])
    centres, scales, _, _ = model.responses
    return outputs if model.is_classes else centres + scales * outputs


def expert_leverages(model: HmeModel, values: Floats) -> Floats:
    """Return rows by experts by responses: how far each row is from each expert's own."""
    if (reach := model.reach) is None:
        return np.zeros((len(values), *model.parameters.variances.shape))
    return _in_blocks(model, values, lambda features, _: reach.leverages(features))


def explain(model: HmeModel, values: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Return each row's log-density of y in y's own units, and its responsibilities."""
    outputs = standardized(model.responses, y, model.parameters.experts.shape[1])

    def block(features: Floats, rows: slice) -> Floats:
        return log_joint(model.shape, model.parameters, features, outputs[:, rows])

    joint = _in_blocks(model, values, block)
    odds = np.exp(joint - joint.max(axis=1, keepdims=True))
    log_density = log_sum_exp(joint, axis=1)[:, 0] - np.log(model.responses.scales).sum()
    return log_density, odds / odds.sum(axis=1, keepdims=True)


def _priors_and_outputs(model: HmeModel, features: Floats) -> tuple[Floats, Floats]:
    gates, experts, _ = model.parameters
    outputs = experts @ features
    priors = np.exp(log_priors(model.shape, gates, features))
    return priors, np.exp(log_softmax(outputs)) if model.is_classes else outputs


def _in_blocks(model: HmeModel, values: Floats, job: Callable[[Floats, slice], Floats]) -> Floats:
    """Work on as many rows at a time as stay in cache; return the results with rows first."""
    step = max(256, CELLS_PER_BLOCK // max(model.parameters.experts.shape))
    blocks = row_slices(len(values) or 1, step)
    results = [job(design(model.features, values[rows]), rows) for rows in blocks]
    joined = results[0] if len(results) == 1 else np.concatenate(results, axis=-1)
    return joined.transpose(-1, *range(joined.ndim - 1))
