"""Dropping incomplete rows, and the report of gaps."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.stats import fisher_exact

from hingebox import InputError, drop_incomplete, gap_report
from hingebox.plotting import figure_of
from samples import mixed


def test_dropping_equals_pandas_and_says_how_many():
    X, y = mixed()
    y[5] = np.nan
    expected = X.assign(y=y).dropna()
    result = drop_incomplete(X, y[::-1], np.arange(300))
    pd.testing.assert_frame_equal(result.X, expected.drop(columns="y"))
    np.testing.assert_array_equal(result.y, expected["y"])
    np.testing.assert_array_equal(result.sample_weight, expected.index)
    assert result.n_dropped == 300 - len(expected) == 50
    assert result.summary() == "Dropped 50 of 300 rows (16.7%) for gaps; 250 left."
    in_polars = drop_incomplete(pl.from_pandas(X), pl.from_pandas(y))
    assert (in_polars.X.height, in_polars.y.len()) == (250, 250)


def test_dropping_from_lists():
    result = drop_incomplete([[1, 2], [None, 3], [4, 5]], ["a", "b", None])
    assert (result.X.tolist(), result.y.tolist(), result.n_dropped) == ([[1, 2]], ["a"], 2)


def test_dropping_refuses_to_leave_nothing():
    with pytest.raises(InputError, match=r"Every row has a gap.*'b' has 2"):
        drop_incomplete(pd.DataFrame({"a": [1, None], "b": [None, None]}))
    with pytest.raises(InputError, match="X has 2 rows, but y has 1"):
        drop_incomplete([[1], [2]], [1])


@pytest.mark.parametrize("n_columns", [4, 20])
def test_counts_and_patterns_equal_pandas(n_columns):
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.random((200, n_columns))).add_prefix("c")
    X = X.mask(random.random(X.shape) < 0.08)
    report, expected = gap_report(X), X.isna().value_counts()
    assert report.columns["missing"].to_dict() == X.isna().sum().to_dict()
    assert (report.n_complete, report.n_gaps) == (len(X.dropna()), X.isna().sum().sum())
    found = dict(zip(report.patterns["missing"], report.patterns["rows"], strict=True))
    assert found == {tuple(X.columns[list(key)]): rows for key, rows in expected.items()}
    assert report.patterns["rows"].is_monotonic_decreasing


def test_gaps_that_are_random_but_come_together_seldom_raise_an_alarm():
    alarms = 0
    for seed in range(200):
        random = np.random.default_rng(seed)
        X = np.exp(random.normal(size=(150, 1)) + random.normal(size=(150, 4)))
        X[random.random((150, 1)) + 0.3 * random.random(X.shape) < 0.3] = np.nan
        alarms += gap_report(X).columns["predictable"].any()
    assert alarms <= 10


@pytest.mark.parametrize(
    ("chance", "predictor"),
    [
        (lambda X: 0.4 * (X["age"] - 20) / 60, "age"),
        (lambda X: 0.05 + 0.3 * X["age"].between(40, 55), "age"),
        (lambda X: 0.05 + 0.3 * (X["city"] == "Pune"), "city"),
        (lambda X: 0.05 + 0.3 * (X["seen"] > "2022"), "seen"),
    ],
)
def test_a_planted_cause_is_found(chance, predictor):
    X, y = mixed(600)
    report = gap_report(X.assign(y=y.mask(np.random.default_rng(3).random(600) < chance(X))))
    assert report.columns["predictable"].to_dict() == {**dict.fromkeys(X, False), "y": True}
    assert report.columns.loc["y", "predictor"] == predictor
    assert "evidence against" in report.summary()


def test_the_p_value_of_one_switch_is_fishers():
    X = pd.DataFrame({"on": [True] * 20 + [False] * 30, "x": [np.nan] * 9 + [1.0] * 40 + [np.nan]})
    found = gap_report(X).columns.loc["x"]
    assert found["p_value"] == pytest.approx(2 * fisher_exact([[9, 11], [1, 29]], "greater").pvalue)
    assert found["evidence"] == "missing in 3% of rows where on is False, and in 45% of the others"


@pytest.mark.parametrize(
    ("X", "words"),
    [
        ([[1.0, 2.0]], "No gaps in 1 row"),
        ([[np.nan], [1.0]], "nothing could be tested"),
        (mixed()[0].assign(empty=None), "cannot show it"),
    ],
)
def test_every_report_can_be_read_and_drawn(X, words):
    report = gap_report(X)
    assert words in " ".join(report.summary().split())
    figure_of(report.plot()).canvas.draw()


def test_one_weight_for_all_rows_stays_as_it_is():
    X, y = mixed()
    assert drop_incomplete(X, y, 2.0).sample_weight == 2.0
    with pytest.raises(InputError, match="one value for each row"):
        drop_incomplete(X, 2.0)
