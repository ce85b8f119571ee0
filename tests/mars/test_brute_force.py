"""Both backends against a refit of every candidate, written from the spec with no shared code."""

from itertools import combinations

import numpy as np
import pytest

from hingebox import MARSRegressor
from hingebox_reference.mars.terms import basis

pytestmark = pytest.mark.usefixtures("backend")


def rss(columns, y, weights):
    roots = np.sqrt(weights)[:, None]
    design, y = np.column_stack(columns) * roots, y.reshape(len(y), -1) * roots
    return np.sum((y - design @ np.linalg.lstsq(design, y, rcond=1e-11)[0]) ** 2)


def sample(seed, n_responses=1):
    random = np.random.default_rng(seed)
    X = np.round(random.random((40, 3)), 2 if seed % 2 else 1)
    if seed % 3 == 0:
        X[random.random(X.shape) < 0.1] = np.nan
    filled = np.nan_to_num(X, nan=0.9)
    mean = np.abs(filled[:, :1] - 0.5) + filled[:, 1:2] * filled[:, 2:]
    y = mean + 0.1 * random.normal(size=(40, n_responses))
    return X, y, random.integers(1, 4, 40).astype(float)


@pytest.mark.parametrize("degree", [1, 2, 3])
@pytest.mark.parametrize("seed", range(6))
def test_each_step_is_the_best_of_all_pairs(seed, degree):
    X, y, weights = sample(seed, n_responses=1 + seed % 2)
    model = MARSRegressor(degree, max_terms=10, minspan=1, endspan=0, thresh=0, penalty=0)
    terms, parents = [()], [()]
    for step in model.fit(X, y, weights).record_.fit.trace.steps:
        columns, best = list(basis(terms, X).T), {}
        for parent in parents:
            b = basis([parent], X)[:, 0]
            for j in set(range(3)) - {factor.column for factor in parent}:
                x, gap = np.nan_to_num(X[:, j]), np.isnan(X[:, j])
                line = [b * gap, b * x]
                pairs = [[b * gap, b * ~gap * np.maximum(x - t, 0), b * ~gap * np.maximum(t - x, 0)]
                         for t in np.unique(x[(b > 0) & ~gap])]  # fmt: skip
                errors = [rss(columns + new, y, weights) for new in [line, *pairs]]
                best[parent, j] = min(errors), errors[0]
        with_knot, with_line = best[step.parent, step.factors[0].column]
        assert with_knot == pytest.approx(min(best.values())[0], rel=1e-8)
        is_line = step.factors[-1].kind == "linear"
        assert step.rss == pytest.approx(with_line if is_line else with_knot, rel=1e-8)
        added = [(*step.parent, factor) for factor in step.factors]
        terms += added
        if step.factors[0].kind == "missing":
            sides = [added.pop(0), (*step.parent, reflected(step.factors[0]))]
            sizes = weights @ (basis(sides, X) > 0)
            added += [side for side, n in zip(sides, sizes, strict=True) if n <= 0.75 * sum(sizes)]
        parents += [term for term in added if len(term) < degree]
    assert len(terms) >= 10


def reflected(missing):
    return missing._replace(kind="present", at_gap=0.0, mean=1.0 - missing.mean)


@pytest.mark.parametrize("seed", range(6))
def test_each_deletion_costs_least_and_the_size_has_the_lowest_gcv(seed):
    X, y, weights = sample(seed, n_responses=1 + seed % 2)
    model = MARSRegressor(max_terms=13, minspan=1, endspan=1, thresh=0).fit(X, y, weights)
    trace, n = model.record_.fit.trace, weights.sum()
    terms, columns = trace.forward_terms, basis(trace.forward_terms, X).T
    kept, scores = list(range(len(terms))), {}
    while True:
        last = [terms[k][-1] for k in kept[1:]]
        n_knots = len({(f.column, f.knot) for f in last if f.kind in ("above", "below")})
        error = rss(columns[kept], y, weights)
        scores[tuple(kept)] = error / (n * (1 - (len(kept) + 3 * n_knots) / n) ** 2)
        assert trace.kept(len(kept)) == kept
        if len(kept) == 1:
            break
        kept.remove(
            min(kept[1:], key=lambda k: rss(columns[[i for i in kept if i != k]], y, weights))
        )
    best = min(scores, key=scores.get)
    assert trace.kept(trace.size) == list(best)
    assert model.gcv_ == pytest.approx(scores[best], rel=1e-9)
    roots = np.sqrt(weights)[:, None]
    expected = np.linalg.lstsq(columns[list(best)].T * roots, y * roots)[0]
    np.testing.assert_allclose(model.coef_, expected.T, rtol=1e-7)


@pytest.mark.parametrize("seed", range(5))
def test_the_first_subset_is_the_best_of_all_subsets(seed):
    random = np.random.default_rng(seed)
    levels, weights = random.integers(7, size=90), random.integers(1, 4, 90).astype(float)
    y = random.normal(size=7)[levels] + 0.3 * random.normal(size=90)
    model = MARSRegressor(categorical_features=[0]).fit(levels[:, None], y, weights)
    subsets = [subset for size in (1, 2, 3) for subset in combinations(range(7), size)]
    best = min(rss([np.ones(90), np.isin(levels, subset)], y, weights) for subset in subsets)
    assert model.forward_path()["rss"][1] == pytest.approx(best, rel=1e-9)
