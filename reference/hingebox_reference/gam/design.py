"""From a table and the requested terms to what backfitting works on (spec/gam.md, G1 to G5)."""

import math
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Floats, Ints, Table
from hingebox_reference.gam.curves import Bundle, Curve, Shape, products
from hingebox_reference.gam.kernels import GamKernels, Rows
from hingebox_reference.gam.knots import Spread, place_knots, read_spread
from hingebox_reference.gam.settings import TermKind, TermRequest
from hingebox_reference.gam.splines import Spline

MARGIN_CELLS, MARGIN_BENDS = 12, 4
USUAL_DF = 4.0
# A bend with a smaller sum of squares only tells apart values that are nearly equal.
LEAST_SQUARES = 1e-3
# A line stays, and a gap has an effect of its own, once its squared Z score passes this.
LINE_CHARGE, GAP_CHARGE = 0.5, 4.0


class Plan(NamedTuple):
    """One term, as far as the table allows it."""

    kind: TermKind
    request: TermRequest
    spread: Spread | None = None
    line: int = 0
    """Its line's place among the joint columns, or 0 if it has none."""
    gap: int = 0


class Batch(NamedTuple):
    """Terms of one kind, padded to one size."""

    terms: list[int]
    rows: Rows
    basis: Floats | None
    """For each term, values in the cells by functions: the constant, the line, then bends."""
    squares: Floats
    """Terms by bends or levels: the sums of squares under the rows' own weights."""
    splines: list[Spline]
    margins: Shape | None = None

    def available(self) -> Ints:
        """Return how many of each term's bends or levels the rows can tell anything about."""
        counts: Ints = (self.squares > (0.0 if self.basis is None else LEAST_SQUARES)).sum(axis=1)
        return counts


class Design(NamedTuple):
    plans: list[Plan]
    joint: Floats
    """The constant, the lines and the gap indicators, by rows. They are fitted together."""
    charges: Floats
    """What each joint column's squared Z score must pass; 0 if it is never shrunk."""
    batches: list[Batch]
    is_crowded: bool
    """Whether the terms ask for more df than there are different rows."""

    @property
    def n_terms(self) -> int:
        return count_terms(self.plans)

    @property
    def is_auto(self) -> bool:
        return any(plan.request.df is None and plan.kind != "none" for plan in self.plans)


def count_terms(plans: list[Plan]) -> int:
    """Return p, in which a term with nothing to fit does not count."""
    return max(1, sum(plan.kind != "none" for plan in plans))


def build_design(
    table: Table, weights: Floats, requests: tuple[TermRequest, ...], kernels: GamKernels
) -> Design:
    values, n_rows = table.values, float(weights.sum())
    uneven = None if (weights == 1.0).all() else weights
    plans, charges = [], [0.0]
    drafts = [_plan(table, uneven, request) for request in requests]
    n_terms = count_terms(drafts)
    crowding = min(1 + 2 * n_terms / n_rows, max(1.0, 2 * math.log(n_terms)))
    joint = np.empty((1 + 2 * n_terms, len(values)))
    joint[0] = 1.0
    for request, plan in zip(requests, drafts, strict=True):
        x = values[:, request.columns[0]]
        if (spread := plan.spread) is not None:
            gaps = np.isnan(x)
            if plan.kind != "cyclic" and spread.n_distinct > 1:
                plan = plan._replace(line=len(charges))
                joint[plan.line] = spread.standardize(x)
                charges.append(LINE_CHARGE * crowding if request.df is None else 0.0)
            if gaps.any():
                if plan.line:
                    joint[plan.line, gaps] = 0.0
                plan = plan._replace(gap=len(charges))
                joint[plan.gap] = gaps - gap_share(spread, n_rows)
                charges.append(GAP_CHARGE)
        plans.append(plan)
    batches = [
        *_spline_batch(plans, values, weights, kernels),
        *_factor_batches(plans, table, weights),
        *_surface_batches(plans, values, weights, kernels),
    ]
    is_crowded = _has_fewer_rows(values, len(charges) + _asked_df(plans, batches))
    return Design(plans, joint[: len(charges)], np.array(charges), batches, is_crowded)


def _asked_df(plans: list[Plan], batches: list[Batch]) -> float:
    """Count the bends and levels of the terms whose df is given."""
    total = 0.0
    for batch in batches:
        for at, count in zip(batch.terms, batch.available().tolist(), strict=True):
            if (df := plans[at].request.df) is not None:
                total += count - 1 if batch.basis is None else min(df - bool(plans[at].line), count)
    return total


def _has_fewer_rows(values: Floats, count: float) -> bool:
    """Look no further than it takes to find `count` different rows."""
    size = math.ceil(count)
    while len({row.tobytes() for row in np.fmin(values[:size], np.inf) + 0.0}) < count:
        if size >= len(values):
            return True
        size *= 8
    return False


def gap_share(spread: Spread, n_rows: float) -> float:
    return 1.0 - spread.weight / n_rows


def _plan(table: Table, weights: Floats | None, request: TermRequest) -> Plan:
    kind, column = request.kind, request.columns[0]
    if request.df == 0:
        return Plan("none", request)
    if kind == "surface":
        spreads = [read_spread(table.values[:, at], weights) for at in request.columns]
        return Plan("none" if None in spreads else kind, request)
    if table.n_levels[column]:
        return Plan("factor", request)
    period = request.period if kind == "cyclic" else 0.0
    spread = read_spread(table.values[:, column], weights, period)
    if spread is None:
        return _flag_plan(table.values[:, column], weights, request)
    if kind == "spline" and (spread.n_distinct == 2 or request.df == 1):
        kind = "line"
    return Plan(kind, request, spread)


def _flag_plan(x: Floats, weights: Floats | None, request: TermRequest) -> Plan:
    """A column with one value can still tell something by its gaps."""
    present = ~np.isnan(x)
    if present.all() or not present.any():
        return Plan("none", request)
    value, weight = x[present].min(), float(present.sum() if weights is None else present @ weights)
    ends = np.array([value, value + max(1.0, abs(value))])
    return Plan("line", request, Spread(ends, np.array([1.0, 2.0]) * weight, 1, weight, 0.0, 1.0))


def _spline_batch(
    plans: list[Plan], values: Floats, weights: Floats, kernels: GamKernels
) -> list[Batch]:
    terms, splines = [], []
    for at, (kind, request, spread, _, _) in enumerate(plans):
        if spread is not None and kind in ("spline", "cyclic"):
            df, period = request.df, request.period if kind == "cyclic" else 0.0
            n_cells = int(10 * spread.weight**0.1 + 0.5) if df is None else 24 + int(8 * df)
            knots, stiffness = place_knots(spread, min(n_cells, 400), df or USUAL_DF, period)
            terms.append(at)
            splines.append(Spline(request.columns[0], knots, kind == "cyclic", spread, stiffness))
    return [Batch(terms, *_bases(splines, values, weights, kernels), splines)] if terms else []


def _bases(
    splines: list[Spline], values: Floats, weights: Floats, kernels: GamKernels
) -> tuple[Rows, Floats, Floats]:
    none = np.empty((0, 0))
    bare = [Shape((Curve(s.column, s.knots, none, none, s.is_cyclic),)) for s in splines]
    rows = kernels.locate(Bundle(bare), values, max(len(s.knots) for s in splines))
    return rows, *kernels.bases(splines, kernels.moments(rows, weights))


def _factor_batches(plans: list[Plan], table: Table, weights: Floats) -> list[Batch]:
    """Factors of like size share a batch. A gap is the level after the last."""
    by_size: dict[int, list[int]] = defaultdict(list)
    for at, plan in enumerate(plans):
        if plan.kind == "factor":
            by_size[table.n_levels[plan.request.columns[0]] > 64].append(at)
    batches = []
    for _, terms in sorted(by_size.items()):
        columns = [plans[at].request.columns[0] for at in terms]
        levels = [np.fmin(table.values[:, at], table.n_levels[at]) for at in columns]
        rows = Rows(1 + max(table.n_levels[at] for at in columns), np.array(levels, dtype=np.int32))
        batches.append(Batch(terms, rows, None, level_weights(rows, weights), []))
    return batches


def level_weights(rows: Rows, weights: Floats) -> Floats:
    return np.array(
        [np.bincount(cells, weights, rows.n_cells) for cells in rows.cells], dtype=float
    )


def _surface_batches(
    plans: list[Plan], values: Floats, weights: Floats, kernels: GamKernels
) -> list[Batch]:
    """A surface is made of centred products of two columns' lines and smoothest bends."""
    batches = []
    for at, plan in enumerate(plans):
        if plan.kind != "surface":
            continue
        (first, rough_first), (second, rough_second) = (
            _margin(column, values, weights, kernels) for column in plan.request.columns
        )
        functions = kernels.evaluate(Bundle([Shape((first,)), Shape((second,))]), values)
        dense = products(functions[: len(first.controls)], functions[len(first.controls) :])
        kept: Ints = np.arange(len(dense)).reshape(len(first.controls), -1)[1:, 1:].ravel()
        roughness = 0.1 + np.add.outer(rough_first, rough_second).ravel()
        mix = np.eye(len(dense))[kept]
        mix[:, 0] = -(dense[kept] @ weights) / max(float(dense[0] @ weights), 1e-300)
        mix *= np.sqrt(1e4 / weights.sum() / roughness)[:, None]
        dense = np.vstack([np.ones(len(values)), np.zeros(len(values)), mix @ dense])
        rows = Rows(0, np.empty((1, 0), dtype=np.int32), dense=dense)
        squares = np.sort(1e4 / roughness)[None, ::-1]
        batches.append(
            Batch([at], rows, np.eye(len(dense))[None], squares, [], Shape((first, second), mix))
        )
    return batches


def _margin(
    column: int, values: Floats, weights: Floats, kernels: GamKernels
) -> tuple[Curve, Floats]:
    """Return presence, the line and some bends of variance 1; and the roughness of the last two."""
    spread = read_spread(values[:, column], weights)
    assert spread is not None
    knots, stiffness = place_knots(spread, MARGIN_CELLS, USUAL_DF)
    spline = Spline(column, knots, False, spread, stiffness)
    _, (basis,), (squares,) = _bases([spline], values, weights, kernels)
    squares = squares[: min(MARGIN_BENDS, spread.n_distinct - 2)]
    squares = squares[squares > LEAST_SQUARES]
    functions = basis[:, : 2 + len(squares)].T.copy()
    functions[2:] *= np.sqrt(spread.weight / squares)[:, None]
    functions[0, -4:] = 0.0
    return spline.curve(functions), np.append(0.0, squares[:1] / squares)
