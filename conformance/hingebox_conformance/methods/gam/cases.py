"""The committed cases on additive models, and the generator of random ones."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from hingebox_conformance.methods.gam.question import Inputs
from hingebox_conformance.suite import Case, Described, as_cases
from hingebox_conformance.tables import SIZES, pick, random_response, random_table, random_weights
from hingebox_reference.arrays import Floats, Table
from hingebox_reference.gam.settings import GamSettings, TermKind, TermRequest
from hingebox_reference.glm.families import FamilyName
from hingebox_reference.weights import as_counts


def _ask(
    X: Any,
    y: Any,
    df: float | None = 4.0,
    family: FamilyName = "gaussian",
    first: TermRequest | None = None,
    n_levels: int = 0,
) -> Inputs:
    """`first` and `n_levels` are for column 0. Ask also about rows outside, and one of gaps."""
    values = np.array(X, dtype=np.float64).reshape(len(X), -1)
    levels = (n_levels, *[0] * (values.shape[1] - 1))
    terms = [TermRequest("factor" if n else "spline", (at,), df) for at, n in enumerate(levels)]
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    outside = np.where(levels, 0.0, [1.5 * low - 0.5 * high, 4 * high - 3 * low])
    new_rows = np.vstack([values[:3], outside, np.full_like(low, np.nan)])
    settings = GamSettings((first or terms[0], *terms[1:]), family)
    response = np.array(y, dtype=np.float64).round(3)
    return Inputs(Table(values, levels), response, np.ones(len(values)), settings, new_rows)


def _with(inputs: Inputs, **settings: Any) -> Inputs:
    return inputs._replace(settings=inputs.settings._replace(**settings))


def _sample(n_rows: int, seed: int = 0) -> tuple[Floats, Floats]:
    """A wave, a line and an idle input."""
    random = np.random.default_rng(seed)
    X = random.random((n_rows, 3)).round(3)
    return X, np.sin(6 * X[:, 0]) + X[:, 1] + 0.3 * random.normal(size=n_rows)


def cases() -> Iterator[Case[Inputs]]:
    return as_cases(_smoothing(), _tables(), _families())


def _smoothing() -> Iterator[Described[Inputs]]:
    X, y = _sample(60)
    example = _ask(range(1, 9), [1, 3, 4, 4, 3, 3, 5, 8], 3.0)
    yield "worked example", "G4 G7 G13 G14", "a df that counts the constant", example
    yield "three splines", "G6 G8 G10 G15", "one sweep, or terms that are not centred", _ask(X, y)
    yield "fractional df", "G7", "a df rounded to a whole number", _ask(X, y, 2.5)
    yield "lines", "G1 G8", "a spline where df is 1", _ask(X, y, 1.0)
    for name, catches, request in [
        ("a line on request", "bends in an automatic line", TermRequest("line", (0,), None)),
        ("df 0", "keeping the term's line", TermRequest("spline", (0,), 0.0)),
    ]:
        yield name, "G1 G9", catches, _ask(X[:30], y[:30], None, first=request)
    yield "crowded", "G6", "the small ridge with more df than rows", _ask(X[:9], y[:9])
    yield "automatic", "G8 G9 G12", "an idle term that keeps its line", _ask(X, y, None)
    mixed = _ask(X, y, None, first=TermRequest("spline", (0,), 6.0))
    yield "fixed beside automatic", "G8 G9", "choosing a df that was given", mixed
    related = np.column_stack([X[:, 0], X[:, 0] + X[:, 1] / 4]).round(3)
    yield "related inputs", "G10", "stopping while sweeps still creep", _ask(related, y)
    close = np.column_stack([X[:, 0], X[:, 0] + X[:, 1] / 9]).round(3)
    yield "close inputs", "G10", "no leap over the core", _ask(close, y, None)
    heavy = _ask(related, y, 6.0, "gamma")._replace(y=np.exp(y).round(3), weights=np.full(60, 1e4))
    yield "related inputs, large N", "G10", "no leap over the history", heavy
    x, wave = _sample(260, 1)
    skewed = _ask(np.exp(6 * x[:, 0]).round(4), wave)
    yield "skewed input", "G2 G3", "knots evenly spaced in value or in rank", skewed
    for count in (49, 50, 51):
        ranked = _ask(np.arange(count) ** 3, y[:count])
        yield f"{count} values", "G2", "a wrong number of candidates", ranked
    for count in (900, 3300):
        ranked = _ask(range(count), np.arange(count) // 300 % 3, None)
        yield f"{count} values", "G2", "a wrong number of candidates", ranked
    for count in (2, 3, 5):
        few = _ask(np.arange(20) % count, y[:20])
        yield f"only {count} values", "G1 G7", "more df than the values allow", few
    outlier = _ask(np.append(X[:30, 0], 1e6), np.append(y[:30], 0.0))
    yield "outlier", "G3 G4", "no knots left for the bulk of the rows", outlier
    below = _ask(np.append(X[:30, 0], -1e9), np.append(y[:30], 0.0), 7.0)
    yield "outlier below", "G4", "mixing B-splines of very different sizes", below
    hours = np.floor(X[:, 0] * 72) - 24
    cyclic = _ask(hours, np.cos(hours / 3.82) + y / 5, first=TermRequest("cyclic", (0,), 4.0, 24.0))
    yield "cyclic", "G3 G4 G14", "ends that do not meet, or a line in the term", cyclic
    days = np.arange(48) * 7 / 6
    daily = _ask(days, np.sin(days * 2 * np.pi), first=TermRequest("cyclic", (0,), 3.0, 1.0))
    yield "rounded phases", "G2", "knots between values that only wrapping set apart", daily
    for df in (3.0, None):
        both = _ask(X[:, :2], y + 9 * (X[:, 0] - 0.5) * X[:, 1] ** 2, df)
        terms = (*both.settings.terms, TermRequest("surface", (0, 1), df))
        yield f"surface, df {df}", "G5", "products that are not centred", _with(both, terms=terms)
    for reach in (0.0, np.inf):
        clipped = _with(_ask(X[:30], y[:30]), extrapolation=reach)
        yield f"extrapolation {reach}", "G14", "a cubic past the last knot", clipped


def _tables() -> Iterator[Described[Inputs]]:
    X, y = _sample(60)
    random = np.random.default_rng(1)
    for n_rows in (1, 2, 7, 8, 9, 31, 33, 255, 257):
        x, wave = _sample(n_rows, n_rows)
        yield f"{n_rows} rows", "C1", "a vector loop's remainder", _ask(x[:, 0], wave, None)
    yield "constant y", "G11", "dividing by a spread of 0", _ask(X[:20], np.full(20, 0.1), None)
    yield "exact line", "C2 G8", "the lowest of tied penalties", _ask(range(99), range(99), None)
    empty = np.column_stack([np.ones(20), np.full(20, np.nan), X[:20, 0]])
    yield "constant and empty columns", "G1", "a term with nothing to fit", _ask(empty, y[:20])
    yield "copied column", "G6", "a singular joint fit", _ask(X[:, [0, 0]], y)
    yield "far origin", "C5", "float32 or uncentred sums", _ask(X * 1000 + 1e9, y + 1e6, None)
    yield "small units", "C5", "an absolute threshold", _ask(X * 2.0**-27, y, None)
    counts = _ask(X, y, None)._replace(weights=random.integers(4, size=60).astype(np.float64))
    yield "counts", "C3 G2 G3", "knots placed by rows, not by weight", counts
    shares = as_counts(random.integers(1, 9, size=60) / 4.0, "relative")
    yield "relative weights", "C3", "unweighted sums", _ask(X, y)._replace(weights=shares)
    gappy = np.where(random.random(X.shape) < 0.2, np.nan, X)
    gaps = _ask(gappy, np.where(np.isnan(gappy[:, 0]), 3.0, y))
    yield "gaps", "G1 G9 G14", "an effect for every gap, or for none", gaps
    flag = _ask(np.where(y[:20] > 0.5, np.nan, 1.0), y[:20])
    yield "one value and gaps", "G1", "dropping a column that only its gaps make useful", flag
    levels = np.where(X[:, 2] < 0.1, np.nan, random.integers(5, size=60))
    factor, effects = np.column_stack([levels, X[:, 0]]), np.nan_to_num(levels % 2, nan=2.0)
    for df in (4.0, None):
        asked = _ask(factor, y + effects, df, n_levels=6)
        yield f"factor, df {df}", "G1 G8 G13", "a baseline level, not the average", asked
    many = _ask(np.arange(80) // 2, np.repeat(y[:40], 2) + np.resize(y, 80), None, n_levels=40)
    yield "many levels", "G15", "a joint covariance for every level", many
    wide = _ask(np.column_stack([np.arange(80) % 70, np.arange(80) % 3]), np.resize(y, 80), None)
    asked = _with(wide, terms=tuple(TermRequest("factor", (at,)) for at in (0, 1)))
    asked = asked._replace(table=Table(wide.table.values, (70, 3)), new_rows=wide.new_rows[:3])
    yield "over 64 levels", "G8", "factors visited in the order of the terms", asked


def _families() -> Iterator[Described[Inputs]]:
    X, y = _sample(90)
    X, random = X[:, :2], np.random.default_rng(2)
    classes = y + random.logistic(size=90) / 2
    for df in (3.0, None):
        two = _ask(X, classes > 0.5, df, "multinomial")
        yield f"logistic, df {df}", "G6 G7 G11", "keeping the first step's penalties", two
        three = _ask(X, np.digitize(classes, [0.0, 1.0]), df, "multinomial")
        yield f"three classes, df {df}", "G10 G11", "classes fitted apart", three
    grouped = np.column_stack([np.floor(X[:, 1] * 4), np.where(y > 1.5, np.nan, X[:, 0])])
    mixed = _ask(grouped, classes > 0.5, None, "multinomial", n_levels=4)
    yield "logistic, levels and gaps", "G6 G7 G9", "a factor that keeps its first weights", mixed
    shifted = _ask(X[:30], y[:30] + 9 * X[:30, 1])._replace(offset=(9 * X[:30, 1]).round(3))
    yield "gaussian offset", "G11 G14", "limits that include the offset", shifted
    exposure = random.integers(1, 9, size=90)
    events = _ask(X, random.poisson(exposure * np.exp(y)), None, "poisson")
    with_offset = events._replace(offset=np.log(exposure).round(3))
    yield "poisson", "G11 G12", "ignoring the offset or the overdispersion", with_offset
    yield "gamma", "G11 G12", "observed, not expected, weights", _ask(X, np.exp(y), 4.0, "gamma")
    x = np.arange(50.0)
    yield "separated classes", "G6 G7", "no least penalty", _ask(x, x > 24, 4.0, "multinomial")
    spike = _ask(x, 1e6 * (x == 49), 1.0, "poisson")
    yield "spike", "G6 G11", "an exponential that overflows", spike
    leap = _ask(x, 1 + 1000.0 * (x == 49), 4.0, "poisson")
    yield "overshoot", "G11", "no step halving", leap
    for name, seed in [("three relapses", 0), ("a rise after a small step", 23)]:
        X, y = _sample(40, seed)
        chase = _ask(np.exp(6 * X[:, :2]).round(2), y > 0.5, 4.0, "multinomial")
        yield name, "G7", "matching df until step 25", chase
    yield "step limit", "G12", "claiming to have converged", _with(spike, max_steps=3)


def generate(random: np.random.Generator) -> Inputs:
    n_rows = pick(random, SIZES)
    table = random_table(random, n_rows, int(random.integers(1, 4)))
    terms, shared = [], pick(random, [None, None, 2.0, 4.0])
    for at, n_levels in enumerate(table.n_levels):
        kinds: list[TermKind] = ["line", "cyclic"]
        kind = "factor" if n_levels else pick(random, kinds) if random.random() < 0.25 else "spline"
        df = pick(random, [shared] * 6 + [None, 1.0, 1.5, 7.0])
        terms.append(TermRequest(kind, (at,), df, pick(random, [0.7, 5.0]) * (kind == "cyclic")))
    numeric = tuple(term.columns[0] for term in terms if term.kind == "spline")
    if len(numeric) > 1 and random.random() < 0.2:
        terms.append(TermRequest("surface", numeric[:2], shared))

    y, weights = random_response(random, table), random_weights(random, n_rows)
    families: list[FamilyName] = ["gaussian", "multinomial", "poisson", "gamma"]
    family = families[random.choice(4, p=[0.5, 0.3, 0.1, 0.1])]
    link = np.clip(y - np.median(y), -3.0, 3.0)
    if family == "multinomial":
        cuts = pick(random, [[0.0], [0.0], [0.0], [-0.7, 0.7]])
        y = np.digitize(link + random.logistic(size=n_rows), cuts).astype(np.float64)
        y[: len(cuts) + 1] = np.arange(len(cuts) + 1)[:n_rows]
        weights[: len(cuts) + 1] += weights[: len(cuts) + 1] == 0
    elif family != "gaussian":
        means = np.exp(link)
        y = np.array(
            random.poisson(means) if family == "poisson" else random.gamma(3, means), float
        )
    offset = random.random(n_rows) if family != "multinomial" and random.random() < 0.2 else None
    new_rows = np.vstack([table.values[weights > 0][:5], np.full(len(table.n_levels), np.nan)])
    return Inputs(table, y, weights, GamSettings(tuple(terms), family), new_rows, offset)
