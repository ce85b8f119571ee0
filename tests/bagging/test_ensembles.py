"""The ensembles, against their definitions worked out from single MARS models."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import nnls
from sklearn.base import clone
from sklearn.model_selection import KFold, cross_val_predict

from hingebox import (
    BaggedMARSClassifier,
    BaggedMARSRegressor,
    GarroteMARSClassifier,
    GarroteMARSRegressor,
    InputError,
    MARSClassifier,
    MARSRegressor,
)
from hingebox.bagging.samples import Bootstrap
from hingebox.training import read_training
from hingebox_reference.bagging import model as prediction
from hingebox_reference.bagging import survey
from samples import base, mixed

each_regressor = pytest.mark.parametrize("kind", [BaggedMARSRegressor, GarroteMARSRegressor])
each_classifier = pytest.mark.parametrize("kind", [BaggedMARSClassifier, GarroteMARSClassifier])


def samples_of(X, y, count, weights=None):
    sample = Bootstrap.of(read_training(X, y, weights, "number"), 0)
    return np.array([sample(number) for number in range(count)])


def predictions_of(model, X):
    return np.column_stack([member.predict(X) for member in model.estimators_])


def friedman(n_rows, seed):
    random = np.random.default_rng(seed)
    X = random.random((n_rows, 10))
    mean = 10 * np.sin(np.pi * X[:, 0] * X[:, 1]) + 20 * (X[:, 2] - 0.5) ** 2 + X[:, 3:5] @ [10, 5]
    return X, mean + random.normal(size=n_rows), mean


def test_with_whole_draws_a_member_is_mars_on_resampled_rows():
    X, y = base()
    single = MARSRegressor(max_terms=11, penalty=3.0)
    model = BaggedMARSRegressor(single, 4, draw_weight=1.0).fit(X, y)
    for member, counts in zip(model.estimators_, samples_of(X, y, 4), strict=True):
        rows = np.repeat(np.arange(len(y)), counts.astype(int))
        assert len(rows) == len(y)
        np.testing.assert_allclose(
            member.predict(X), clone(single).fit(X[rows], y[rows]).predict(X)
        )
    np.testing.assert_allclose(model.predict(X), predictions_of(model, X).mean(axis=1))
    assert not hasattr(single, "record_")


@pytest.mark.parametrize("count", [2, 25])
def test_the_out_of_bag_error_uses_only_members_that_lack_the_row(count):
    X, y = base()
    weights = np.random.default_rng(0).exponential(size=len(y)) * (np.arange(len(y)) > 9)
    model = BaggedMARSRegressor(n_estimators=count).fit(X, y, weights)
    held_out = np.ma.array(predictions_of(model, X), mask=samples_of(X, y, count, weights).T > 0)
    expected = np.ma.average((held_out.mean(axis=1) - y) ** 2, weights=weights)
    assert model.oob_error_ == pytest.approx(expected)
    assert 0.7 < model.oob_score_ < model.score(X, y, weights)
    assert ("rows that some sample lacks" in model.summary()) == (count == 2)


def test_a_classifiers_out_of_bag_error_is_the_share_misclassified():
    X, y = base()
    classes = np.digitize(y, [0.35, 0.65])
    model = BaggedMARSClassifier(n_estimators=25).fit(X, classes)
    outputs = np.array([member.predict_proba(X) for member in model.estimators_])
    votes = np.einsum("eik,ei->ik", outputs, samples_of(X, y, 25) == 0)
    assert model.oob_error_ == pytest.approx(np.mean(votes.argmax(axis=1) != classes))
    assert model.oob_score_ == pytest.approx(1 - model.oob_error_)
    np.testing.assert_allclose(model.predict_proba(X), outputs.mean(axis=0), atol=1e-12)


def test_the_garrote_solves_its_problem_on_the_bagged_members():
    X, y = base()
    weights = np.arange(len(y)) % 4
    columns = predictions_of(BaggedMARSRegressor(n_estimators=30).fit(X, y, weights), X)
    model = GarroteMARSRegressor(n_estimators=30, budget=np.inf).fit(X, y, weights)
    centred, centre = columns - np.average(columns, 0, weights), np.average(y, weights=weights)
    expected = nnls(centred * np.sqrt(weights)[:, None], (y - centre) * np.sqrt(weights))[0]
    ranked = np.argsort(-expected)[: np.count_nonzero(expected)]
    assert model.member_table()["sample"].tolist() == ranked.tolist()
    np.testing.assert_allclose(model.weights_, expected[ranked], atol=1e-9)
    np.testing.assert_allclose(model.predict(X), centre + centred @ expected)
    np.testing.assert_allclose(
        model.predict(X), model.intercept_ + predictions_of(model, X) @ model.weights_
    )
    assert model.typical_ is model.estimators_[0]


def test_matching_with_every_member_gives_bagging_back():
    X, y = base()
    model = GarroteMARSRegressor(n_estimators=8, target="ensemble").fit(X, y)
    np.testing.assert_allclose(model.weights_, np.full(8, 1 / 8))
    bagged = BaggedMARSRegressor(n_estimators=8).fit(X, y)
    np.testing.assert_allclose(model.predict(X), bagged.predict(X))


def test_on_friedmans_function_the_ensembles_beat_one_model():
    member = MARSRegressor(max_terms=21)
    models = [
        member,
        BaggedMARSRegressor(member, 40),
        GarroteMARSRegressor(member, 40, max_members=10),
    ]
    errors = np.zeros(3)
    for seed in range(20):
        (X, y, _), (test, _, mean) = friedman(100, seed), friedman(500, 99 + seed)
        errors += [np.mean((m.fit(X, y).predict(test) - mean) ** 2) / mean.var() for m in models]
    single, bagged, garrote = errors / 20
    assert bagged < single
    assert garrote < min(0.05, 1.1 * bagged)
    assert len(models[2].estimators_) <= 10


@pytest.mark.parametrize("name, target", [("prostate", "lpsa"), ("la_ozone", "O3")])
def test_ten_matched_members_track_bagging_on_real_tables(real_data, name, target):
    X = real_data(name).drop(columns="train", errors="ignore")
    y, folds = X.pop(target), KFold(5, shuffle=True, random_state=0)
    models = BaggedMARSRegressor(), GarroteMARSRegressor(target="ensemble")
    bagged, matched = (np.mean((cross_val_predict(m, X, y, cv=folds) - y) ** 2) for m in models)
    assert matched < 1.05 * bagged


@pytest.mark.parametrize("target", ["response", "ensemble"])
@pytest.mark.parametrize(
    "scale, shift, y_scale, y_shift",
    [(1e-8, 0, 1, 0), (1, 1e9, 1, 0), (1, 0, 1e-7, 0), (1, 0, 1e90, 0), (1, 0, 1, 1e9)],
)
def test_units_and_origins_change_nothing(target, scale, shift, y_scale, y_shift):
    X, y = (np.round(values * 1024) for values in base())
    model = GarroteMARSRegressor(n_estimators=20, target=target).fit(X, y)
    moved = clone(model).fit(X * scale + shift, y * y_scale + y_shift)
    assert moved.record_.numbers == model.record_.numbers
    np.testing.assert_allclose(moved.weights_, model.weights_, atol=1e-6)
    back = (moved.predict(X * scale + shift) - y_shift) / y_scale
    np.testing.assert_allclose(back, model.predict(X), atol=1e-3)


@pytest.mark.parametrize("target", ["response", "ensemble"])
def test_whole_weights_equal_repeated_rows(target):
    X, y = base()
    counts = np.random.default_rng(0).integers(4, size=len(y))
    rows = np.repeat(np.arange(len(y)), counts)
    model = GarroteMARSRegressor(n_estimators=12, target=target, max_members=5)
    weighted = model.fit(X, np.where(counts, y, 1e6), counts)
    np.testing.assert_allclose(
        weighted.predict(X), clone(weighted).fit(X[rows], y[rows]).predict(X)
    )


def test_huge_counts_are_drawn_at_once_and_leave_no_row_out():
    X, y = base(40)
    counts = np.full(40, 10**9)
    assert samples_of(X, y, 2, counts).sum(axis=1).tolist() == [4e10, 4e10]
    model = BaggedMARSRegressor(MARSRegressor(max_terms=5), 3).fit(X, y, counts)
    assert np.isnan(model.oob_error_)
    assert "no out-of-bag error" in model.summary()


@each_regressor
def test_skewed_inputs_never_give_wild_predictions(kind):
    for seed in range(10):
        random = np.random.default_rng(seed)
        X = random.lognormal(size=(2100, 4))
        y = np.log(X[:100, 0]) + random.normal(size=100)
        model = kind(MARSRegressor(max_degree=3), 10).fit(X[:100], y)
        assert np.abs(model.predict(X)).max() <= 3 * np.abs(y).max()


@each_regressor
@pytest.mark.parametrize("n_rows", [1, 2, 50])
def test_a_constant_response_is_predicted_exactly(kind, n_rows):
    X, _ = base(n_rows)
    model = kind(n_estimators=5).fit(X, np.full(n_rows, 0.1))
    assert set(model.predict(X)) == {0.1}
    assert [str(term) for term in model.estimators_[0].terms_] == ["1"]
    assert not model.feature_importances_.any()


@each_regressor
def test_several_responses_and_log_links(kind):
    X, y = base()
    both = np.column_stack([y, 100 + X[:, 1]])
    assert kind(n_estimators=6).fit(X, both).score(X, both) > 0.9
    counts = np.random.default_rng(0).poisson(np.exp(6 * y - 4))
    model = kind(MARSRegressor(family="poisson"), 6).fit(X, counts)
    assert model.score(X, counts) > 0.6
    assert model.predict(3 * X - 1).min() > 0
    with pytest.raises(InputError, match="poisson"):
        model.fit(X, -counts)


@each_classifier
@pytest.mark.parametrize("decision", ["logistic", "indicators", "optimal_scoring"])
def test_labels_come_back_and_a_rare_class_is_no_trouble(kind, decision):
    X, y = base()
    labels = np.where(np.arange(len(y)) == 0, 2, np.where(y > 0.5, 4, 8))
    model = kind(MARSClassifier(decision=decision), 10).fit(X, labels)
    probabilities = model.predict_proba(np.vstack([X, 40 * X - 20]))
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    assert probabilities.min() > 0
    assert model.classes_.tolist() == [2, 4, 8]
    assert model.score(X, labels) > 0.9


def test_the_members_options_are_honoured():
    X, y = mixed()
    X["city"] = pd.factorize(X["city"])[0]
    member = MARSRegressor(1, categorical_features=["city"], weight_kind="relative", prune="cv")
    model = BaggedMARSRegressor(member, 3).fit(X, y, np.full(len(y), 50))
    assert "relative (N = 300)" in model.summary()
    assert model.occurrences()["degree"].max() == 1
    assert "[city in" in model.estimators_[0].summary()
    assert "cv_error" in model.estimators_[0].pruning_path()
    small = BaggedMARSRegressor(n_estimators=3).set_params(estimator__max_terms=3).fit(X, y)
    assert small.member_table()["n_terms"].max() == 3


def test_a_refit_replaces_the_members_and_a_seed_changes_them():
    X, y = base()
    model = BaggedMARSRegressor(n_estimators=3).fit(X, y)
    before = predictions_of(model, X)
    np.testing.assert_array_equal(predictions_of(model.fit(X, y), X), before)
    assert not np.allclose(predictions_of(model.set_params(random_state=1).fit(X, y), X), before)


def test_the_size_of_the_row_blocks_changes_nothing(monkeypatch):
    X, y = base(1203)
    model = GarroteMARSRegressor(n_estimators=6).fit(X, y)
    expected = model.predict(X)
    monkeypatch.setattr(survey, "CELLS_PER_BLOCK", 1)
    monkeypatch.setattr(prediction, "ROWS_PER_BLOCK", 100)
    blocked = clone(model).fit(X, y)
    np.testing.assert_allclose(blocked.predict(X), expected)
    assert blocked.record_.out_of_bag[:3] == pytest.approx(model.record_.out_of_bag[:3])


@pytest.mark.parametrize(
    "parameters, cause",
    [
        ({"estimator": MARSClassifier()}, "estimator must be None, or a MARSRegressor"),
        ({"estimator": MARSRegressor(max_terms=0)}, "max_terms"),
        ({"n_estimators": 0}, "n_estimators"),
        ({"budget": 0}, "budget"),
        ({"budget": np.nan}, "budget"),
        ({"target": "y"}, "target"),
        ({"max_members": 0}, "max_members"),
    ],
)
def test_bad_parameters_are_named(parameters, cause):
    with pytest.raises(InputError, match=cause):
        GarroteMARSRegressor(**parameters).fit(*base())
