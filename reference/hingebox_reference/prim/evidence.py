"""How far a box and its limits can be trusted (spec/prim.md, P16 to P18)."""

import math
from collections.abc import Sequence
from itertools import count

import numpy as np

from hingebox_reference.arrays import Floats, Ints
from hingebox_reference.prim.limits import Limits, box_of, without
from hingebox_reference.prim.redundancy import Moments, moments
from hingebox_reference.prim.search import Search
from hingebox_reference.prim.validation import matching_steps


def measure(search: Search, box: Limits, origin: float = 0.0) -> Moments:
    """Return the moments of the response less an origin, over a box's open rows."""
    rows = np.flatnonzero(search.holds(box) & search.uncovered)
    return moments(search.response[rows] - origin, search.weights[rows])


def is_two_valued(search: Search) -> bool:
    z = search.response[search.weights > 0]
    return bool(((z == z.min()) | (z == z.max())).all())


def quasi_p(search: Search, box: Limits, column: int) -> float:
    """Return the chance of so high a mean in as many rows of the box with one limit removed."""
    wider_box = without(box, column)
    z = search.response[search.holds(wider_box) & (search.open_weights > 0)]
    if not z.size or not np.ptp(z):
        return 1.0
    inside, wider = measure(search, box, z.min()), measure(search, wider_box, z.min())
    if not inside.weight:
        return 1.0
    n_rows = inside.weight / search.settings.design_effect
    if not is_two_valued(search):
        error = math.sqrt(wider.squares / wider.weight / n_rows)
        return 0.5 * math.erfc((inside.mean - wider.mean) / error / math.sqrt(2.0))
    hits = n_rows * min(1.0, inside.mean / np.ptp(z))
    return incomplete_beta(wider.mean / np.ptp(z), hits, n_rows - hits + 1.0) if hits else 1.0


def incomplete_beta(x: float, a: float, b: float) -> float:
    """Return the regularised function, from its continued fraction by Lentz's method."""
    if not 0.0 < x < 1.0:
        return float(x > 0.0)
    is_mirrored = x > (a + 1.0) / (a + b + 2.0)
    if is_mirrored:
        x, a, b = 1.0 - x, b, a
    fraction, above, below = 1.0, 1.0, math.inf
    for index in count(1):
        m = index // 2
        factor = -(a + m) * (a + b + m) if index % 2 else m * (b - m)
        term = factor * x / ((a + (index - 1)) * (a + index))
        above, below = 1.0 + term / above or 1e-300, 1.0 + term / below or 1e-300
        fraction *= above / below
        if not abs(above / below - 1.0) > 1e-14:
            break
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    tail = min(1.0, math.exp(a * math.log(x) + b * math.log1p(-x) - log_beta) / (a * fraction))
    return float(1.0 - tail if is_mirrored else tail)


def standing(weights: Floats, means: Floats) -> Floats:
    """Return how far each box after the first stands out from the first."""
    inside = weights[1:]
    distances: Floats = (means[1:] - means[0]) * np.sqrt(inside / (weights[0] - inside))
    return distances


def permuted_standing(search: Search, rotated: tuple[int, ...], permutation: Ints) -> float:
    """Return the best standing of any box, once the open rows' responses are permuted."""
    rows, response = np.flatnonzero(search.open_weights), search.baseline().problem.response
    response[rows] = response[rows[permutation]]
    path = search._replace(response=response).rotated(rotated).peel()
    return float(standing(path.weights, path.means).max(initial=0.0))


def permutation_p(search: Search, box: Limits, by_chance: Sequence[float]) -> float:
    """Return the share of the permuted standings, and the box's own, that reach the box's."""
    lowest, _, tolerance = search.baseline()
    whole, inside = measure(search, (), lowest), measure(search, box, lowest)
    if not 0 < inside.weight < whole.weight:
        return 1.0
    bar = standing(*np.array([whole[:2], inside[:2]]).T)[0] - tolerance
    return (1 + int(np.count_nonzero(np.array(by_chance) >= bar))) / (1 + len(by_chance))


def resampled_box(search: Search, box: Limits, weights: Floats) -> Limits:
    """Peel under new weights to about a box's share of the open rows; drop redundant limits."""
    share = measure(search, box).weight / measure(search, ()).weight
    search = search._replace(weights=weights)
    path = search.peel()
    step = matching_steps(np.array([share]), path.weights)[0]
    return search.simplify(box_of(tuple(path.limits)[:step]), search.baseline())[0]
