"""Pictures of where each expert rules."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from hingebox.hme.shapes import expert_names
from hingebox.plotting import label, label_axis, label_levels, panels, series_colours
from hingebox.table.schema import Column, Schema
from hingebox_reference.arrays import Floats
from hingebox_reference.hme.features import GAP, VALUE, design
from hingebox_reference.hme.model import HmeModel
from hingebox_reference.hme.tree import log_priors

GRID_POINTS = 150
MOST_MARKED = 2000
MOST_IN_LEGEND = 16


def plot_gates(
    model: HmeModel, schema: Schema, columns: list[int], values: Floats | None, ax: Any = None
) -> Axes:
    columns = columns or _most_used(model, len(schema.columns))
    (panel,) = panels(1, ax, (6.0, 4.0))
    described = [schema.columns[at] for at in columns]
    grids = [_grid(model, schema.columns[at], at, values) for at in columns]
    priors, names = _priors(model, columns, grids), expert_names(model.shape)
    colours = series_colours(len(names))
    marked = np.empty((0, len(columns)))
    if values is not None:
        marked = values[:: len(values) // MOST_MARKED + 1, columns]
    if len(columns) == 2:
        _draw_regions(panel, grids, priors, np.array(colours), names)
        panel.plot(*marked.T, ".", color="black", markersize=2, alpha=0.5)
    else:
        if described[0].labels:
            for own, top, colour in zip(priors, priors.cumsum(axis=0), colours, strict=True):
                panel.bar(grids[0], own, bottom=top - own, color=colour)
        else:
            panel.stackplot(grids[0], priors, colors=colours)
            panel.plot(marked, np.full(len(marked), 0.015), "|", color="black", alpha=0.4)
        panel.set(xlim=_edges(grids[0]), ylim=(0.0, 1.0), ylabel="probability from the gates")
    for axis, column in zip((panel.xaxis, panel.yaxis), described, strict=False):
        label_axis(axis, column)
        if column.levels:
            label_levels(axis, [str(level) for level in column.levels])
    if len(names) <= MOST_IN_LEGEND:
        keys = [Patch(color=c, label=label(n)) for c, n in zip(colours, names, strict=True)]
        place: dict[str, Any] = {"loc": "center left", "bbox_to_anchor": (1.0, 0.5)}
        panel.legend(handles=keys, title="expert", frameon=False, fontsize=8, **place)
    return panel


def _draw_regions(
    panel: Axes, grids: list[Floats], priors: Floats, colours: Floats, names: list[str]
) -> None:
    """Colour each point by its leading expert, the paler the less sure the gates are."""
    leaders, points = priors.argmax(axis=0), _points(grids)
    image = 1.0 - (0.1 + 0.75 * priors.max(axis=0))[:, None] * (1.0 - colours[leaders])
    edges = (*_edges(grids[0]), *_edges(grids[1]))
    image = image.reshape(len(grids[1]), -1, 3)
    panel.imshow(image, extent=edges, origin="lower", aspect="auto", interpolation="nearest")
    for expert in np.flatnonzero(np.bincount(leaders) > 0.02 * len(leaders)):
        x, y = points[leaders == expert].mean(axis=0)
        box = {"boxstyle": "round", "facecolor": "white", "edgecolor": "none", "alpha": 0.8}
        panel.text(x, y, names[expert], ha="center", va="center", size=9, bbox=box)
    panel.set_title("The leading expert; paler where the gates are less sure", fontsize=8)


def _points(grids: list[Floats]) -> Floats:
    return np.column_stack([axis.ravel() for axis in np.meshgrid(*grids)])


def _most_used(model: HmeModel, n_columns: int) -> list[int]:
    squares = (model.parameters.gates[:, 1:] ** 2).sum(axis=0) * (model.features.levels != GAP)
    use = np.bincount(model.features.columns, squares, n_columns)
    ranked = np.argsort(-use, kind="stable").tolist()
    return [ranked[0], *(at for at in ranked[1:2] if use[at] > 0.0)]


def _grid(model: HmeModel, column: Column, at: int, values: Floats | None) -> Floats:
    """Span the given rows, or else two standard deviations on each side of the mean."""
    if column.labels:
        return np.arange(len(column.labels), dtype=np.float64)
    seen = np.empty(0) if values is None else values[~np.isnan(values[:, at]), at]
    if seen.size and seen.min() < seen.max():
        return np.linspace(seen.min(), seen.max(), GRID_POINTS)
    columns, levels, centres, scales = model.features
    own = np.flatnonzero((columns == at) & (levels == VALUE))
    centre, scale = (centres[own[0]], scales[own[0]]) if own.size else (0.0, 1.0)
    return np.asarray(centre + scale * np.linspace(-2.0, 2.0, GRID_POINTS))


def _edges(grid: Floats) -> tuple[float, float]:
    half = (grid[1] - grid[0]) / 2.0 if len(grid) > 1 else 0.5
    return float(grid[0] - half), float(grid[-1] + half)


def _priors(model: HmeModel, columns: list[int], grids: list[Floats]) -> Floats:
    """Return experts by points of the grid. A feature at its mean is 0, so it can be left out."""
    own = np.isin(model.features.columns, columns)
    features = model.features.take(own)
    features = features._replace(columns=(features.columns != columns[0]).astype(np.int64))
    gates = model.parameters.gates[:, np.append(True, own)]
    return np.exp(log_priors(model.shape, gates, design(features, _points(grids))))
