"""Functions of one or two columns, in the form that a fitted model keeps (spec/gam.md, G14)."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Floats, Ints
from hingebox_reference.blocks import row_slices

# Past this many cell widths a curve stays level, so that no product overflows.
FARTHEST = 1e30
VALUES_PER_CHUNK = 50_000


class Curve(NamedTuple):
    """Several piecewise cubics of one column, on the same knots; or several tables of levels."""

    column: int
    knots: Floats
    """Rising; empty for levels."""
    controls: Floats
    """A row for each function: 3 Bézier values for each cell and a last one, or one by level."""
    at_gap: Floats
    is_cyclic: bool = False


class Shape(NamedTuple):
    """The functions of one curve, or mixtures of the products of two curves' functions."""

    curves: tuple[Curve, ...]
    mix: Floats | None = None

    @property
    def size(self) -> int:
        return len(self.curves[0].controls if self.mix is None else self.mix)


class Bundle:
    """Shapes laid end to end, so that one kernel call evaluates them all. Surfaces come last."""

    def __init__(self, shapes: Sequence[Shape]) -> None:
        self.curves = [curve for shape in shapes for curve in shape.curves]
        sizes = [(c.column, len(c.knots), *c.controls.shape, c.is_cyclic) for c in self.curves]
        self.layout: Ints = np.array(sizes, dtype=np.int64).reshape(-1, 5)
        parts = [part.ravel() for c in self.curves for part in (c.knots, c.controls, c.at_gap)]
        self.numbers: Floats = np.concatenate(parts or [np.empty(0)])
        self.n_functions = sum(len(curve.controls) for curve in self.curves)
        self.starts = [0, *accumulate(shape.size for shape in shapes)]
        self._surfaces = [(curves, mix) for curves, mix in shapes if mix is not None]

    def chunks(
        self, values: Floats, evaluate: Callable[[Bundle, Floats], Floats]
    ) -> Iterator[tuple[slice, Floats]]:
        """Yield a few rows at a time, and every shape's functions on them."""
        step = max(256, VALUES_PER_CHUNK // max(self.n_functions, 1))
        for rows in row_slices(len(values), step):
            functions = evaluate(self, values[rows])
            yield rows, self._mixed(functions) if self._surfaces else functions

    def _mixed(self, functions: Floats) -> Floats:
        at = self.starts[-1 - len(self._surfaces)]
        results = [functions[:at]]
        for curves, mix in self._surfaces:
            middle, end = at + np.cumsum([len(curve.controls) for curve in curves])
            results.append(mix @ products(functions[at:middle], functions[middle:end]))
            at = end
        return np.concatenate(results)


def products(first: Floats, second: Floats) -> Floats:
    return (first[:, None] * second).reshape(-1, first.shape[1])


def wrap(x: Floats, low: float, period: float) -> Floats:
    """Move each value by whole periods to lie from `low` to one period above it."""
    wrapped: Floats = x - period * np.floor((x - low) / period)
    return np.clip(wrapped, low, low + period)


def locate(x: Floats, knots: Floats, is_cyclic: bool) -> tuple[Ints, Floats]:
    """Return each value's cell, and its place there: 0 at the left knot and 1 at the right."""
    if is_cyclic:
        x = wrap(x, knots[0], knots[-1] - knots[0])
    cells = np.searchsorted(knots[1:-1], x, side="right")
    with np.errstate(over="ignore"):
        places = (x - knots[cells]) / (knots[cells + 1] - knots[cells])
    return cells, np.clip(places, -FARTHEST, FARTHEST)


def bernstein(places: Floats) -> Floats:
    """Return the weights of a cell's four Bézier values."""
    t, u = places, 1.0 - places
    return np.array([u * u * u, 3 * u * u * t, 3 * u * t * t, t * t * t])


def curve_values(curve: Curve, x: Floats) -> Floats:
    """Return functions by rows. Outside the knots, each goes on along its tangent."""
    gaps = np.isnan(x)
    if not curve.knots.size:
        values = curve.controls[:, np.where(gaps, 0, x).astype(np.int64)]
    else:
        cells, places = locate(np.where(gaps, curve.knots[0], x), curve.knots, curve.is_cyclic)
        a, b, c, d = controls = np.array([curve.controls[:, 3 * cells + k] for k in range(4)])
        values = np.einsum("kn,kfn->fn", bernstein(np.clip(places, 0.0, 1.0)), controls)
        values += 3 * (b - a) * np.minimum(places, 0.0) + 3 * (d - c) * np.maximum(places - 1, 0.0)
    return np.where(gaps, curve.at_gap[:, None], values)
