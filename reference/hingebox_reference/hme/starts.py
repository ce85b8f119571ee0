"""Starting values (spec/hme.md, H10). None depends on the order of the rows."""

from itertools import combinations, islice

import numpy as np

from hingebox_reference.arrays import Floats
from hingebox_reference.hme.objective import Objective
from hingebox_reference.hme.tree import Level, Parameters, levels, log_priors
from hingebox_reference.ties import first_highest

SHARPNESS = 4.0
MAX_TREE_FEATURES = 12
LEAST_SPREAD = 0.01


def start(objective: Objective, number: int, draws: Floats) -> Parameters:
    """Return start `number`, from a standard normal draw for each expert and feature."""
    neutral = objective.neutral()
    if not objective.shape or draws.shape[1] == 1:
        return _scattered(objective, draws) if objective.shape else neutral
    if number == 0:
        return _grown_like_a_tree(objective)
    if number == 1:
        return _split_along(objective, np.tile(objective.pooled.coef[0], (len(draws), 1)))
    if number % 4 == 2:
        return _scattered(objective, draws)
    if number % 4 == 3:
        largest = np.abs(draws[:, 1:]).argmax(axis=1)
        return _split_along(objective, np.eye(draws.shape[1])[1 + largest])
    return _split_along(objective, draws)


def from_responsibilities(objective: Objective, given: Floats) -> Parameters:
    return objective.at(objective.neutral(), given).proposal


def regroupings(objective: Objective, found: Parameters, most: int) -> list[Parameters]:
    """Return starts with even gates, in which two experts of different parents change places.

    EM often finds the right experts under the wrong gates, and cannot move them itself.
    """
    n_experts, siblings = len(found.experts), objective.shape[-1]
    # The first expert stays: among four, moving it only mirrors another swap.
    pairs = combinations(range(1, n_experts), 2)
    starts = []
    for a, b in islice(((a, b) for a, b in pairs if a // siblings != b // siblings), most):
        order = np.arange(n_experts)
        order[[a, b]] = b, a
        starts.append(Parameters(0.0 * found.gates, found.experts[order], found.variances[order]))
    return starts


def _scattered(objective: Objective, draws: Floats) -> Parameters:
    """Leave the gates even, and move the experts apart; this finds lines that cross."""
    gates, experts, variances = objective.neutral()
    spread = np.sqrt(variances)[:, :, None] if variances.size else 1.0
    offsets = draws[:, None] * spread / np.sqrt(draws.shape[1])
    return Parameters(gates, experts + offsets, variances)


def _split_along(objective: Objective, directions: Floats) -> Parameters:
    """Let each gate cut its own rows across the direction of its first score."""
    parameters = objective.neutral()
    for level in levels(objective.shape):
        shares, own = _shares(objective, parameters, level), level.of(directions)[:, 0]
        level.of(parameters.gates)[:] = _cuts(objective.sample.design, shares, own, level)
    return parameters


def _grown_like_a_tree(objective: Objective) -> Parameters:
    """Let each gate cut the one feature that most helps the experts below it."""
    parameters = objective.neutral()
    sizes = np.abs(objective.pooled.coef[:, 1:]).sum(axis=0).round(6)
    tried = 1 + np.sort(np.argsort(-sizes, kind="stable")[:MAX_TREE_FEATURES])
    for level in levels(objective.shape):
        shares, gates = _shares(objective, parameters, level), level.of(parameters.gates)
        kept = objective.at(parameters).matrices if objective.sample.is_classes else None
        cuts, gains = [], []
        for axis in np.eye(len(sizes) + 1)[tried]:
            gates[:] = cut = _cuts(objective.sample.design, shares, axis[None], level)
            cuts.append(cut)
            point = objective.at(parameters, kept=kept)
            gains.append(point.gains.reshape(level.n_gates, -1).sum(axis=1))
        for gate, scores in enumerate(np.transpose(gains).tolist()):
            gates[gate] = cuts[first_highest(scores, 1e-9 * objective.n_rows)][gate]
    return parameters


def _shares(objective: Objective, parameters: Parameters, level: Level) -> Floats:
    """Return gates by rows: each row's share of the weight that reaches the gate."""
    above = objective.shape[: levels(objective.shape).index(level)]
    design, _, weights, _ = objective.sample
    reaching = weights * np.exp(log_priors(above, parameters.gates[: level.n_gates - 1], design))
    shares: Floats = reaching / np.maximum(reaching.sum(axis=1, keepdims=True), 1e-300)
    return shares


def _cuts(design: Floats, shares: Floats, directions: Floats, level: Level) -> Floats:
    """Return gates that send each row toward the nearest of evenly spaced points on a line."""
    directions, n_children = directions[:, 1:], level.n_children
    places = directions @ design[1:]
    means = np.einsum("gi,gi->g", shares, places)
    squares = np.einsum("gi,gi,gi->g", shares, places, places)
    least = LEAST_SPREAD * (directions**2).sum(axis=1) + 1e-6
    scales = np.sqrt(np.maximum(squares - means**2, least))[:, None]
    standard = np.column_stack([-means[:, None] / scales, directions / scales])
    points = 3.0 * ((np.arange(n_children) + 0.5) / n_children - 0.5)
    slopes, offsets = points[1:] - points[0], (points[1:] ** 2 - points[0] ** 2) / 2.0
    gates = standard[:, None] * slopes[:, None]
    gates[:, :, 0] -= offsets
    cuts: Floats = gates * (SHARPNESS / slopes[0])
    return cuts
