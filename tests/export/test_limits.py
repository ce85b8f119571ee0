"""Formulas far larger than usual, against the same arithmetic in NumPy."""

import numpy as np
import pandas as pd
import pytest
from scipy.interpolate import CubicSpline
from scipy.special import softmax as expected_softmax

from exports import check_latex, run_python, run_sql
from hingebox import InputError
from hingebox.exporting import building
from hingebox.exporting.building import cases, lookup, softmax, total
from hingebox.exporting.export import WRITERS
from hingebox.exporting.expressions import Call, Formula, Input, IsGap, Named
from hingebox.exporting.program import name_outputs
from hingebox.table.schema import Column, Schema, Target

N_COLUMNS = 6
ROWS = pd.DataFrame(np.random.default_rng(0).random((200, N_COLUMNS)), columns=list("abcdef"))


def written(formula, language, classes=()):
    schema = Schema(tuple(map(Column, ROWS)), True, Target(classes=classes), 1, 1.0, None)
    return WRITERS[language]("test", name_outputs(formula, schema), schema)


def results(formula, rows=ROWS, classes=()):
    check_latex(written(formula, "latex", classes))
    yield run_python(written(formula, "python", classes), rows)[0]
    # A view takes some of the parser's stack.
    yield run_sql(f"SELECT * FROM ({written(formula, 'sql', classes).rstrip()[:-1]})", rows)


@pytest.mark.parametrize("depth", [5, 6, 7, 30, 120])
@pytest.mark.parametrize("leans_left", [True, False])
def test_a_deep_tree_with_surrogates(depth, leans_left):
    rows = ROWS.mask(np.random.default_rng(1).random(ROWS.shape) < 0.6)
    tree = 0
    for level in range(1, depth + 1):
        splits = [(~IsGap(at), Input(at) < level / depth) for at in range(N_COLUMNS)]
        is_low = cases(splits, False)
        tree = cases([(is_low, tree)], level) if leans_left else cases([(~is_low, level)], tree)
    leaf = Named("leaf", tree)
    formula = Formula((lookup(leaf, np.arange(depth + 1) / 8),), extras={"leaf": leaf})
    expected = np.floor(rows.bfill(axis=1)["a"].fillna(1.0) * depth)
    for found in results(formula, rows):
        assert found["leaf"].tolist() == expected.tolist()
        assert found["prediction"].tolist() == (expected / 8).tolist()


def test_a_tree_with_more_leaves_than_sqlite_has_columns():
    tree = building.piecewise(Input(0), np.arange(1, 5000) / 5000, range(5000))
    for found in results(Formula((tree,))):
        assert found["prediction"].tolist() == np.floor(ROWS["a"] * 5000).tolist()


def test_a_spline_of_many_knots():
    knots = np.linspace(0.1, 0.9, 400)
    spline, x = CubicSpline(knots, np.sin(9 * knots)), Input(0)
    pieces = [
        building.polynomial(x - at, c[::-1]) for at, c in zip(knots, spline.c.T, strict=False)
    ]
    curve = cases([(IsGap(0), 7.0)], building.piecewise(x, knots[1:-1], pieces))
    rows = ROWS.mask(ROWS > 0.97)
    for found in results(Formula((curve,)), rows):
        np.testing.assert_allclose(found["prediction"], np.nan_to_num(spline(rows["a"]), nan=7.0))


def test_brackets_signs_and_rounding():
    a, b = Input(0), Input(1)
    value = -(a - (b - -2.0)) / (a / (-3.0 * b)) - -(1.0 - a) * Call("floor", (9.0 * (a - b),))
    a, b = ROWS["a"], ROWS["b"]
    expected = -(a - (b - -2.0)) / (a / (-3.0 * b)) - -(1.0 - a) * np.floor(9.0 * (a - b))
    for found in results(Formula((value,))):
        assert found["prediction"].tolist() == expected.tolist()


def test_long_sums_and_rule_lists():
    steps = np.arange(3000) / 3000
    for found in results(Formula((total(step * Input(0) for step in steps),))):
        np.testing.assert_allclose(found["prediction"], steps.sum() * ROWS["a"])
    rules = cases([(Input(0) < step, at) for at, step in enumerate(steps)], 3000)
    for found in results(Formula((rules,))):
        assert found["prediction"].tolist() == np.ceil(ROWS["a"] * 3000).tolist()


def ensemble(slopes):
    members = [softmax([slope * Input(0) for slope in member]) for member in slopes]
    return Formula(tuple(total(parts) / len(slopes) for parts in zip(*members, strict=True)))


@pytest.mark.parametrize(("n_members", "n_classes"), [(100, 15), (1, 300)])
def test_many_members_and_classes(n_members, n_classes):
    slopes, rows = np.random.default_rng(2).normal(size=(n_members, n_classes)) * 500, ROWS[:5]
    expected = expected_softmax(rows[["a"]].to_numpy()[:, None] * slopes, axis=2).mean(axis=1)
    for found in results(ensemble(slopes), rows, tuple(range(n_classes))):
        np.testing.assert_allclose(found.iloc[:, 1:], expected, atol=1e-12)
        assert found["prediction"].tolist() == expected.argmax(axis=1).tolist()


def test_a_query_that_is_too_wide_is_refused():
    with pytest.raises(InputError, match="columns at once"):
        written(ensemble(np.ones((1, 2100))), "sql", tuple(range(2100)))
