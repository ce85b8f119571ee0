"""PRIM against plain loops, closed forms and published figures."""

import numpy as np
import pytest
from scipy import stats
from sklearn.model_selection import KFold

from hingebox import PRIMClassifier, PRIMRegressor, bump, peel
from hingebox_backends import load_backend
from hingebox_conformance.runner import failures
from hingebox_conformance.suite import Case, load_suite
from hingebox_conformance.tables import dealt_folds, random_response, random_table, random_weights
from hingebox_conformance.vectors import make_vector
from hingebox_reference.prim.evidence import incomplete_beta
from hingebox_reference.prim.settings import PrimSettings
from samples import base


def books_means(X, y):
    """ESL's algorithm 9.3 at alpha 0.1, on untied data."""
    rows, means = list(range(len(y))), [y.mean()]
    while len(rows) > 1:
        cut = -(-len(rows) // 10)
        orders = [sorted(rows, key=x.__getitem__) for x in X.T]
        options = [kept for order in orders for kept in (order[cut:], order[:-cut])]
        rows = max(options, key=lambda kept: y[kept].mean())
        means.append(y[rows].mean())
    return means


@pytest.mark.parametrize("criterion", ["mean", "gain_per_row", "contrast"])
def test_128_rows_take_the_books_29_peels(criterion, backend):
    X, y = base(128)
    table = peel(X, y, peel_alpha=0.1, min_support=0, cv=None, criterion=criterion).table
    assert len(table) == 30
    np.testing.assert_allclose(table["mean"], books_means(X, y))


def test_ties_leave_in_whole_runs_and_levels_one_at_a_time(backend):
    X, y = base(600)
    X, y = np.floor(X * [4, 30, 9]), y + np.sin(1e4 * y)
    inside = np.ones(600, dtype=bool)
    for box in list(peel(X, y, cv=None, min_support=0, categorical_features=[2]))[1:13]:
        x, z, options = X[inside], y[inside], []
        for values in (x[:, 0], -x[:, 0], x[:, 1], -x[:, 1]):
            edge = np.sort(values)[-(-len(z) // 20) - 1]
            options.append((values > edge) | (values == values.max()))
        options += [x[:, 2] != level for level in set(x[:, 2])]
        options = [kept for kept in options if 0 < kept.sum() < len(z)]
        inside[inside] = max(options, key=lambda kept: (z[kept].mean() - z.mean()) / sum(~kept))
        assert (box.contains(X) == inside).all()


def test_the_incomplete_beta_function_is_scipys():
    random = np.random.default_rng(0)
    for a, b in 10 ** random.uniform(-2, 6, (200, 2)):
        x = random.choice([random.random(), random.beta(a, b)])
        assert incomplete_beta(x, a, b) == pytest.approx(stats.beta.cdf(x, a, b), 1e-8, 1e-250)


def test_held_out_means_are_those_of_separate_fits():
    X, y = base(300)
    X, splits = X.round(2) * 100, list(KFold(3).split(X))
    table, pooled = peel(X, y, cv=splits, peel_alpha=0.2).table, []
    for train, test in splits:
        fold = peel(X[train], y[train], cv=None, peel_alpha=0.2)
        box = fold[int((fold.table["support"] - table["support"][4]).abs().argmin())]
        rows = X[train][box.contains(X[train])]
        assert len(rows) == box.rows
        pooled += list(y[test][box.contains(X[test])])
    # The folds' own sides lie on training values, so they may hold a row or two fewer.
    assert len(pooled) - 2 <= round(300 * table["cv_support"][4]) <= len(pooled)
    assert table["cv_mean"][4] == pytest.approx(np.mean(pooled), abs=0.01)


def test_quasi_p_is_the_binomial_or_the_normal_tail():
    X, y = base(300)
    for response in (y, y > 0.7):
        box = peel(X, response, cv=None)[15]
        inside = response[box.contains(X)]
        for name, found in box.table["quasi_p"].items():
            wider = response[box.drop(name).contains(X)]
            normal = stats.norm.sf(inside.mean(), wider.mean(), wider.std() / len(inside) ** 0.5)
            binomial = stats.binom.sf(inside.sum() - 1, len(inside), wider.mean())
            assert found == pytest.approx(normal if response is y else binomial, rel=1e-8, abs=0)


def test_the_permutation_p_value_allows_for_the_search():
    random = np.random.default_rng(0)
    X = random.random((200, 5))
    boxes = [peel(X, random.random(200) < 0.3, cv=None)[-1] for _ in range(20)]
    assert sum(box.table["quasi_p"].min() < 0.05 for box in boxes) >= 5
    assert sum(box.p_value(39) <= 0.05 for box in boxes) <= 3
    assert peel(X, X[:, 0] > 0.7, cv=None)[-1].p_value(39) == 1 / 40


def test_noise_seldom_gives_a_box_and_a_planted_box_is_found():
    random = np.random.default_rng(0)
    X = random.random((2000, 6))
    planted = (X[:, 0] > 0.6) & (X[:, 1] < 0.4)
    y = random.random(2000) < np.where(planted, 0.7, 0.15)
    box = PRIMClassifier().fit(X, y).boxes_[0]
    assert set(box.limits) >= {"x0", "x1"}
    assert (box.contains(X) & planted).sum() / (box.contains(X) | planted).sum() > 0.85
    for weights in (None, random.exponential(size=2000)):
        fits = (PRIMClassifier().fit(X, random.permutation(y), weights) for _ in range(30))
        assert sum(bool(model.boxes_) for model in fits) <= 3


def test_units_origin_and_row_order_do_not_matter():
    X, y = base(400)
    numbers, shuffled = np.arange(400) % 4, np.random.default_rng(0).permutation(400)

    def groups(X, y, numbers=numbers):
        cv = [(np.flatnonzero(numbers != k), np.flatnonzero(numbers == k)) for k in range(4)]
        return PRIMRegressor(cv=cv).fit(X, y).apply(X)

    expected = groups(X, y)
    assert expected.max() > 1
    for changed in [(X * 1e-8, y), (X + 1e9, y), (X, y * 1e-7), (X, y + 1e6)]:
        np.testing.assert_array_equal(groups(*changed), expected)
    assert (groups(X[shuffled], y[shuffled], numbers[shuffled]) == expected[shuffled]).all()


def test_counts_equal_repeated_rows():
    X, y = base(300)
    counts = np.random.default_rng(1).integers(4, size=300)
    weighted = PRIMRegressor(cv=None).fit(X, y, counts)
    repeated = PRIMRegressor(cv=None).fit(X.repeat(counts, axis=0), y.repeat(counts))
    assert list(map(str, weighted.boxes_)) == list(map(str, repeated.boxes_)) != []
    np.testing.assert_allclose(weighted.predict(X), repeated.predict(X))


def test_rotation_follows_a_slanted_band():
    X = np.random.default_rng(0).random((1500, 2)) * [1, 1000]
    y = np.abs(X[:, 0] - X[:, 1] / 1000) < 0.1
    box = peel(X, y, rotate=True).select(min_mean=0.95)
    assert box.coverage > 0.9 > 0.5 > peel(X, y).table.query("mean >= 0.5")["coverage"].max()
    assert box.contains(X).sum() == box.rows
    standard = (X - X.mean(axis=0)) / X.std(axis=0)
    axes = np.linalg.svd(standard[y] - standard[y].mean(axis=0), full_matrices=False)[2]
    np.testing.assert_allclose(np.abs(box._study.rotation.slopes * X.std(axis=0)), np.abs(axes))


def test_bumping_keeps_a_front_that_the_plain_trajectory_never_beats():
    X, y = base(300)
    hits = y + np.sin(1e4 * y) / 4 > 0.7
    front, plain = bump(X, hits, n_resamples=15), peel(X, hits, cv=None).table
    table = front.table
    assert (np.diff(table["coverage"]) < 0).all()
    assert (np.diff(table["mean"]) > 0).all()
    gains = [table["mean"][table["coverage"] >= c].max() for c in plain["coverage"]] - plain["mean"]
    assert gains.min() > -1e-12
    assert gains.max() > 0.01
    np.testing.assert_allclose([hits[box.contains(X)].mean() for box in front], table["mean"])
    assert table.equals(bump(X, hits, n_resamples=15, n_jobs=2).table)


def test_c_agrees_with_the_reference_on_thousands_of_rows():
    random, suite = np.random.default_rng(3), load_suite("prim")
    table = random_table(random, 4000, 6)
    inputs = suite.generate(random)._replace(
        table=table,
        y=random_response(random, table) + (table.values[:, 0] > np.nanmean(table.values[:, 0])),
        settings=PrimSettings(peel_alpha=0.15, max_boxes=2),
        weights=random_weights(random, 4000),
        folds=dealt_folds(4000, 2),
        new_rows=table.values[:1100],
        n_classes=0,
        by_hand=None,
    )
    vector = make_vector(suite, Case("large", (), "", inputs))
    assert vector.expected["boxes"]
    assert failures(suite, [vector], load_backend("c")) == []


def test_bryant_and_lempert(real_data):
    data = real_data("bryant_lempert_2010")
    X = data.loc[:, "Cellulosic cost":"Biomass backstop price"]
    box = peel(X, data["Greater than 90%"], peel_alpha=0.1).select(min_mean=0.75)
    assert (box.coverage, box.mean) == pytest.approx((0.753, 0.770), abs=5e-4)
    names = {"Demand elasticity", "Biomass backstop price", "Total biomass", "Cellulosic cost"}
    assert set(box.limits) == names


def test_spam(real_data):
    X = real_data("spam")
    y, is_test = X.pop("type"), X.pop("test").astype(bool)
    box = PRIMClassifier(max_boxes=1).fit(X[~is_test], y[~is_test]).boxes_[0]
    tested = box.on(X[is_test], y[is_test])
    assert tested.mean >= 0.95
    assert tested.support >= 0.13
