"""Summaries, tables, plots, exports and model files of the ensembles."""

import json

import numpy as np
import pytest

import hingebox
from exports import awkward, awkward_labels, check_exports
from hingebox import (
    BaggedMARSClassifier,
    BaggedMARSRegressor,
    GarroteMARSClassifier,
    GarroteMARSRegressor,
    InputError,
    MARSClassifier,
    MARSRegressor,
    NonNegativeGarrote,
)
from hingebox.plotting import figure_of
from hingebox.text import short_names
from hingebox_reference.bagging.reading import term_tree
from hingebox_reference.mars.terms import Factor
from samples import base


@pytest.fixture(scope="module")
def garrote():
    return GarroteMARSRegressor(n_estimators=20).fit(*base())


def test_occurrences_count_the_members_terms(garrote):
    table, weights = garrote.occurrences(), garrote.weights_
    for name, row in table.iterrows():
        wanted = set(name.split(":"))
        has = [
            any(set(term.variables) >= wanted for term in member.terms_)
            for member in garrote.estimators_
        ]
        assert row["n_members"] == sum(has)
        assert row["share"] == pytest.approx(weights @ has / weights.sum())
    assert (set(table.index[:3]), table.index[3]) == ({"x0", "x1", "x2"}, "x1:x2")
    assert garrote.feature_importances_.sum() == pytest.approx(1)


def test_the_summary_ranks_the_members_and_shows_the_typical_one(garrote):
    summary = garrote.summary()
    assert f"Kept {len(garrote.weights_)} of 20 members" in summary
    places = [summary.index(f" {weight:.4f} ") for weight in garrote.weights_]
    assert places == sorted(places)
    assert all(f"* {term}" in summary for term in garrote.typical_.terms_[1:])


def test_a_tree_lists_children_under_their_parents_even_pruned_ones():
    a, b, c = (Factor(column, "above") for column in range(3))
    nodes = term_tree(((), (a,), (b, c), (a, c), (a, c, b)))
    assert nodes == [((), 0), ((a,), 1), ((a, c), 3), ((a, c, b), 4), ((b,), None), ((b, c), 2)]


def test_a_tree_as_text():
    X = np.array([(a, b) for a in range(5) for b in range(2)] * 20, dtype=float)
    model = BaggedMARSRegressor(n_estimators=1).fit(X, 1 + 4 * X[:, 0] + X[:, 0] * X[:, 1])
    assert model.member_tree().splitlines() == [
        "factor    y",
        "1         1",
        "└─ x0     4",
        "   └─ x1  1",
    ]
    with pytest.raises(InputError, match="position"):
        model.member_tree(1)


def test_a_drawn_tree_has_a_box_for_each_term(garrote):
    axes = garrote.plot_members(2)
    figure_of(axes).canvas.draw()
    for ax, member in zip(axes, garrote.estimators_, strict=False):
        solid = [text for text in ax.texts if text.get_bbox_patch().get_linestyle() == "-"]
        drawn = sorted(text.get_text().partition(":")[0] for text in solid)
        assert drawn == sorted(["constant", *(term.words[-1] for term in member.terms_[1:])])


def test_long_names_that_differ_only_in_the_middle_stay_distinct():
    names = [f"Laboratory measurement number {k} taken at the first admission" for k in range(30)]
    short = short_names([*names, "age"], 24)
    assert len(set(short)) == 31
    assert max(map(len, short)) <= 24
    assert short[-1] == "age"


def test_an_effect_is_the_partial_dependence_inside_the_members_band():
    X, y = base()
    model = BaggedMARSRegressor(n_estimators=20).fit(X, y)
    ax = model.plot_effects([0])
    x, effect = ax.lines[0].get_data()
    for at in (0, len(x) // 2, -1):
        moved = np.column_stack([np.full(len(X), x[at]), X[:, 1:]])
        assert effect[at] == pytest.approx(model.predict(moved).mean(), abs=0.02)
    band = ax.collections[0].get_paths()[0]
    assert band.contains_points(np.column_stack([x, effect])[1:-1]).mean() > 0.9


def test_every_plot_takes_awkward_names_classes_and_constant_models():
    X, y = awkward(150)
    classifier = GarroteMARSClassifier(n_estimators=3).fit(X, awkward_labels(y))
    constant = GarroteMARSRegressor(n_estimators=2).fit(X, 0 * y)
    for model in (classifier, constant):
        for plot in (model.plot_effects, model.plot_occurrences, model.plot_members):
            figure = figure_of(plot())
            figure.draw_without_rendering()
            assert any(ax.has_data() or ax.texts for ax in figure.axes)
    assert "member 0" in constant.summary()


@pytest.mark.parametrize(
    "model, n_classes",
    [
        (BaggedMARSRegressor(n_estimators=5), 0),
        (GarroteMARSRegressor(MARSRegressor(smooth=True), 8, budget=2.0), 0),
        (GarroteMARSRegressor(MARSRegressor(family="gamma"), 4), 0),
        (BaggedMARSClassifier(n_estimators=4), 2),
        (GarroteMARSClassifier(n_estimators=4), 3),
        (GarroteMARSClassifier(MARSClassifier(decision="indicators"), 4, budget=2.0), 3),
        (NonNegativeGarrote(), 0),
    ],
    ids=str,
)
def test_executed_exports_equal_predict(model, n_classes):
    X, y = awkward(150)
    check_exports(model.fit(X, awkward_labels(y, n_classes) if n_classes else y), X[:30])


@pytest.mark.parametrize(
    "field, value",
    [
        ("weights", [1.0]),
        ("numbers", [0] * 3),
        ("members", []),
        ("intercept", ["nan"]),
        ("floor", ["inf"]),
        ("ceiling", []),
        ("n_drawn", 0),
        ("out_of_bag", {"error": -1.0, "baseline": 1.0, "coverage": 1.0, "misclassified": None}),
    ],
)
def test_a_damaged_file_is_refused(garrote, field, value, tmp_path):
    path = tmp_path / "model.json"
    garrote.save(path)
    data = json.loads(path.read_text())
    data["record"][field] = value
    path.write_text(json.dumps(data))
    with pytest.raises(InputError, match="cannot be loaded"):
        hingebox.load(path)


def test_a_saved_ensemble_keeps_its_members_settings(tmp_path):
    X, y = base()
    model = GarroteMARSRegressor(MARSRegressor(1, max_terms=7), 5, budget=np.inf).fit(X, y)
    model.save(tmp_path / "model.json")
    model.typical_.save(tmp_path / "typical.json")
    loaded = hingebox.load(tmp_path / "model.json")
    assert repr(loaded) == repr(model)
    assert hingebox.load(tmp_path / "typical.json").summary() == loaded.typical_.summary()
