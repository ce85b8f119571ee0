"""Inputs on which other PRIM tools go wrong."""

import numpy as np
import pandas as pd
import pytest

from hingebox import InputError, PRIMClassifier, PRIMRegressor, peel
from hingebox.plotting import figure_of


def uniform(n_rows, n_columns, seed=0):
    random = np.random.default_rng(seed)
    return pd.DataFrame(random.random((n_rows, n_columns)), columns=list("abcdefghij"[:n_columns]))


@pytest.mark.parametrize("dtype", ["int8", "int16", "int32", "int64", "uint8", "Int64"])
def test_a_whole_number_column_gets_a_whole_limit(dtype):
    X = uniform(1000, 2).drop(columns="a").assign(k=pd.array(np.arange(1000) % 10, dtype=dtype))
    y = ((X["k"] >= 6) & (X["b"] > 0.5)).to_numpy(bool)
    (box,) = PRIMClassifier().fit(X, y).boxes_
    assert (box.contains(X) == y).all()
    assert str(box.limits["k"]) == "k >= 6"
    assert type(box.limits["k"].low) is int


def test_a_rare_value_is_peeled_alone(backend):
    x = np.repeat([0, 1, 2], [4, 96, 100])[:, None]
    for box in (
        peel(x, x[:, 0] > 0).select(min_mean=1),
        *PRIMRegressor().fit(x, x[:, 0] > 0).boxes_,
    ):
        assert (box.coverage, box.mean) == (1.0, 1.0)


def test_a_box_can_be_the_gaps(backend):
    X = uniform(200, 2)
    X.loc[::3, "a"] = np.nan
    assert list(map(str, PRIMClassifier().fit(X, X["a"].isna()).boxes_)) == ["a is missing"]


def test_gaps_lose_no_rows_in_an_unused_or_dropped_column():
    X = uniform(600, 3)
    y = (X["a"] > 0.6) & (X["b"] > 0.5)
    X.loc[X["c"] < 0.3, "c"] = np.nan
    box = peel(X, y).select(min_mean=0.99).paste()
    assert box.contains(X)[y & X["c"].isna()].mean() > 0.9
    wider = box.drop("b")
    assert (wider.contains(X) == (X["a"] >= wider.limits["a"].low)).all()
    assert wider.drop("a").support == 1.0
    assert set(box.limits) == {"a", "b"}


@pytest.mark.parametrize(("scale", "shift"), [(10, 0), (1, -5)])
def test_a_minimum_is_the_low_corner(scale, shift):
    X = uniform(1000, 3)
    y = scale * X["a"] * X["b"] + shift
    for box in (
        peel(X, y, direction="min")[-1],
        PRIMRegressor(direction="min").fit(X, y).boxes_[0],
    ):
        assert box.mean == pytest.approx(y[box.contains(X)].mean())
        assert box.mean < y.quantile(0.1)


def test_no_positive_rows_give_no_box_and_a_plain_message():
    X, y = uniform(100, 2), np.zeros(100)
    assert "No box was found: y is 0 in every row." in PRIMRegressor().fit(X, y).summary()
    with pytest.raises(InputError, match="is 0 in every row"):
        peel(X, y).select(min_mean=0.5)


def test_where_every_row_is_of_interest_the_first_box_covers_them_all():
    assert peel(uniform(50, 2), np.ones(50)).select(min_mean=0.8).coverage == 1.0


def test_a_constant_column_ends_at_once():
    with pytest.raises(InputError, match="inputs are constant"):
        peel(np.ones((50, 1)), np.arange(50) % 2).select(min_mean=0.8)


def test_counts_are_exact():
    x = np.arange(98.0)[:, None]
    y = (x[:, 0] < 48) | (x[:, 0] == 97)
    box = peel(x, y, cv=None, direction="min", peel_alpha=0.5)[1].on(x, y)
    assert (box.rows, box.coverage) == (49, 48 / 49)
    assert peel(x, ~y, cv=None, direction="min", peel_alpha=0.5)[1].coverage == 48 / 49


def test_text_and_boolean_limits_work_in_every_table_and_plot():
    X = uniform(400, 1).assign(city=list("wxyz") * 100, flag=np.arange(400) % 7 < 4)
    y = X["city"].isin(["x", "z"]) & X["flag"]
    trajectory = peel(X, y)
    box = trajectory.select()
    assert str(box) == "city in {x, z} and flag = True"
    assert (box.table["quasi_p"] < 1e-10).all()
    assert box.stability(5)["share"].to_dict() == {"city": 1.0, "flag": 1.0}
    for plot in (trajectory.plot, box.plot, box.plot_pairs, box.plot_sensitivity):
        figure_of(plot()).canvas.draw()


def test_a_second_box_is_scored_and_drawn_without_the_rows_of_the_first():
    X = uniform(2000, 3)
    y = ((X["a"] > 0.6) & (X["b"] > 0.5)) | ((X["a"] < 0.8) & (X["c"] < 0.12))
    first = peel(X, y).select(min_mean=0.99).paste()
    second = peel(X, y, exclude=[first]).select(min_mean=0.95)
    rows = second.contains(X) & ~first.contains(X)
    assert second.rows == rows.sum() < second.contains(X).sum()
    assert second.mean == pytest.approx(y[rows].mean())
    assert second.coverage == y[rows].sum() / y.sum()
    panel = second.plot_pairs(["a", "c"])
    assert sum(len(dots.get_offsets()) for dots in panel.collections) == (~first.contains(X)).sum()


@pytest.mark.parametrize("n_levels", [30, 200, 100_000])
def test_a_text_column_of_noise_does_not_hide_the_box(n_levels):
    X, random = uniform(600, 3), np.random.default_rng(1)
    y = (X["a"] > 0.6) * (X["b"] < 0.4) + 0.3 * random.normal(size=600)
    model = PRIMRegressor().fit(X.assign(code=[f"c{n}" for n in random.choice(n_levels, 600)]), y)
    assert set(model.boxes_[0].limits) == {"a", "b"}
    assert str(model.boxes_[0]) == str(PRIMRegressor().fit(X, y).boxes_[0])
    assert model.summary().endswith("too few rows: code.")


def test_the_default_peels_find_boxes_among_many_columns_of_few_rows():
    def finds(seed, **options):
        random = np.random.default_rng(seed)
        X = random.normal(size=(400, 50))
        inside = (X[:, 0] > 0.3) & (X[:, 1] < 0)
        found = PRIMRegressor(**options).fit(X, 2 * inside + random.normal(size=400)).apply(X) == 0
        return (found & inside).sum() > 0.7 * (found | inside).sum()

    assert sum(finds(seed, peel_alpha=0.05) for seed in range(20)) < 10 < sum(map(finds, range(20)))
