"""Inputs on which trees often go wrong."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import KFold, PredefinedSplit

from hingebox import CARTClassifier, CARTRegressor, InputError
from hingebox_reference import memory
from samples import base, mixed


@pytest.mark.parametrize("pair", [(0, 1e-7), (1.7e9, 1.7e9 + 1), (1, 1 + 2**-52), (0, 5e-324)])
def test_close_values_can_be_split_and_the_text_divides_them(pair, backend):
    X, y = np.repeat(pair, 20)[:, None], np.repeat([0.1, 0.7], 20)
    model = CARTRegressor().fit(X, y)
    assert_array_equal(model.predict(X), y)
    assert pair[0] < float(model.rules()["rule"][1].removeprefix("x0 < ")) <= pair[1]


def test_levels_that_are_not_neighbours_take_one_split(backend):
    X = pd.DataFrame({"letter": list("abc") * 20})
    rules = CARTClassifier().fit(X, [1, 0, 1] * 20).rules()
    assert rules["rule"].tolist() == ["letter in {a, c}", "letter = b"]


def test_92_levels_with_four_classes(backend):
    level = np.arange(920) % 92
    X = pd.DataFrame({"code": [f"c{number}" for number in level]})
    model = CARTClassifier(cv=2).fit(X, level % 4)
    assert (model.get_n_leaves(), model.get_depth(), model.score(X, level % 4)) == (4, 2, 1.0)


def test_small_equal_weights_give_the_unweighted_tree():
    X, y = base()
    weighted = CARTRegressor().fit(X, y, np.full(200, 0.01))
    assert_array_equal(weighted.predict(X), CARTRegressor().fit(X, y).predict(X))


@pytest.mark.parametrize("seed", range(10))
def test_counts_equal_repeated_rows(seed):
    X, y = mixed(120, seed)
    y, counts = y.round(), np.random.default_rng(seed).integers(4, size=120)
    rows, folds = np.arange(120).repeat(counts), np.arange(120) % 4
    for kind in (CARTRegressor, CARTClassifier):
        weighted = kind(cv=PredefinedSplit(folds)).fit(X, y, counts)
        repeated = kind(cv=PredefinedSplit(folds[rows])).fit(X.iloc[rows], y.iloc[rows])
        pd.testing.assert_frame_equal(weighted.splits(), repeated.splits())
        pd.testing.assert_frame_equal(weighted.pruning_path(), repeated.pruning_path())


@pytest.mark.parametrize(
    ("x_unit", "y_unit", "origin"), [(1e-8, 1e-90, 0), (2.54, 1e90, 0), (1, 1, 1e9)]
)
def test_units_origins_and_row_order_do_not_change_the_tree(x_unit, y_unit, origin):
    X, y = base()
    X, y, order = np.round(X * 40), np.round(y * 20), np.random.default_rng(0).permutation(200)
    X[::9, 1] = np.nan
    folds = np.arange(200) % 5
    plain = CARTRegressor(cv=PredefinedSplit(folds)).fit(X, y)
    X_moved, y_moved = X * x_unit + origin, y * y_unit + origin
    moved = CARTRegressor(cv=PredefinedSplit(folds[order])).fit(X_moved[order], y_moved[order])
    assert_array_equal(moved.apply(X_moved), plain.apply(X))
    assert_allclose(moved.pruning_path()["cv_error"] / y_unit**2, plain.pruning_path()["cv_error"])


def test_a_categorical_copy_is_a_perfect_surrogate(backend):
    X = pd.DataFrame({"letter": list("abc") * 20, "copy": list("zxy") * 20})
    model = CARTRegressor().fit(X, [1.0, 0.0, 1.0] * 20)
    assert model.splits().loc[1, ["goes_left", "agreement"]].tolist() == ["copy in {y, z}", 1.0]
    assert model.predict(X.assign(letter=[None, "new"] * 30)).tolist() == [1.0, 0.0, 1.0] * 20
    assert model.importances().to_numpy().tolist() == [[0.5, 0.5, 0.0], [0.5, 0.0, 0.5]]


def test_a_learned_side_finds_that_a_gap_is_the_signal(backend):
    X, _ = base()
    X[::4, 1] = np.nan
    model = CARTClassifier(missing="learn").fit(X, np.isnan(X[:, 1]))
    assert model.rules()["rule"].tolist() == ["x1 is present", "x1 is missing"]


def test_the_size_can_be_asked_for_in_leaves_or_by_alpha():
    X, y = base()
    model = CARTRegressor().fit(X, y)
    assert_array_equal(CARTRegressor(ccp_alpha=model.ccp_alpha_).fit(X, y).apply(X), model.apply(X))
    for step in model.pruning_path().itertuples():
        for settings in ({"n_leaves": step.n_leaves}, {"ccp_alpha": step.alpha}):
            pruned = CARTRegressor(**settings).fit(X, y)
            assert pruned.get_n_leaves() == step.n_leaves
            assert_allclose(np.mean((y - pruned.predict(X)) ** 2), step.error)


def test_noise_gives_the_constant():
    X, _ = base()
    noises = np.random.default_rng(5).normal(size=(10, 200))
    assert [CARTRegressor().fit(X, noise).get_n_leaves() for noise in noises].count(1) >= 9


def test_a_very_deep_tree_needs_no_recursion(tmp_path):
    X, y = np.arange(3000.0)[:, None], np.arange(3000) % 2
    settings = {"min_samples_split": 2, "min_samples_leaf": 1, "max_depth": None, "ccp_alpha": 0.0}
    model = CARTClassifier(**settings).fit(X, y)
    assert (model.get_depth(), model.score(X, y), len(model.rules())) == (2999, 1.0, 3000)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"priors": [1, 2, 3]}, "priors must be 2 numbers"),
        ({"priors": {"a": 1}}, "no share for the class 'b'"),
        ({"priors": [0, 1]}, "above zero"),
        ({"priors": [np.nan, 1]}, "Each number in priors"),
        ({"loss": [[0, 1], [1]]}, "loss must be 2 by 2 numbers"),
        ({"loss": [[1, 1], [1, 0]]}, "diagonal"),
        ({"loss": [[0, -1], [1, 0]]}, "Each number in loss"),
        ({"ccp_alpha": 0.1, "n_leaves": 3}, "not both"),
        ({"ccp_alpha": -1.0}, "ccp_alpha must be 'cv', or a number"),
        ({"cv": [(np.arange(200), np.arange(0))]}, "weight in both its parts"),
    ],
)
def test_bad_settings_name_their_cause(settings, cause):
    X, y = base()
    with pytest.raises(InputError, match=cause):
        CARTClassifier(**settings).fit(X, np.where(y > 0.5, "a", "b"))


def test_a_labelled_loss_matrix_is_read_by_label():
    X, y = base()
    labels = np.where(y + 0.3 * np.sin(999 * y) > 0.5, "a", "b")
    loss = pd.DataFrame([[0, 9], [1, 0]], index=["b", "a"], columns=["b", "a"])
    by_label, in_order = (CARTClassifier(loss=m).fit(X, labels) for m in (loss, [[0, 1], [9, 0]]))
    assert by_label.summary() == in_order.summary()
    assert "mean loss" in by_label.summary()


def test_folds_on_threads_give_the_same_bits():
    X, y = base(8000)
    one, two = (CARTRegressor(cv=KFold(4), n_jobs=n).fit(X, y).pruning_path() for n in (1, 2))
    pd.testing.assert_frame_equal(one, two, check_exact=True)


def test_a_job_that_cannot_fit_is_refused(monkeypatch):
    monkeypatch.setattr(memory, "memory_limit", lambda: 1000)
    with pytest.raises(MemoryError, match="raise min_samples_leaf"):
        CARTRegressor().fit(*base())


def test_a_column_of_many_rare_levels_stays_only_if_it_helps():
    X, y = base(400)
    codes = np.random.default_rng(1).integers(100, size=400)
    table = pd.DataFrame(X).add_prefix("x").assign(code=[f"c{code}" for code in codes])
    model = CARTRegressor().fit(table, y)
    assert_array_equal(model.predict(table), CARTRegressor().fit(X, y).predict(X))
    assert model.summary().endswith("in validation: code.")
    helped = CARTRegressor().fit(table, y + 9 * (codes % 2))
    assert helped.rules()["rule"].str.contains("code").all()
