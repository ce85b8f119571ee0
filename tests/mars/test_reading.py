"""The controls, and the ways to read a fitted model."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import KFold

from hingebox import InputError, MARSClassifier, MARSRegressor
from hingebox.plotting import figure_of
from samples import base, mixed


def evaluate(term, columns):
    return eval(str(term), {"h": lambda z: np.maximum(z, 0)}, columns) * np.ones(200)


def test_terms_read_as_formulas_that_give_the_basis():
    X, y = base()
    X = pd.DataFrame(np.round(100 * X - [0, 80, 0]), columns=["age", "dose", "mass"])
    model = MARSRegressor().fit(X, y)
    written = np.column_stack([evaluate(term, dict(X.items())) for term in model.terms_])
    np.testing.assert_array_equal(written, model.transform(X))
    np.testing.assert_allclose(written @ model.coef_, model.predict(X))
    assert all(str(term) in model.summary() for term in model.terms_)


def test_linear_features_get_no_knots():
    model = MARSRegressor(linear_features=[0], thresh=0, prune="none").fit(*base())
    assert {f.kind for term in model.terms_ for f in term.factors if f.column == 0} == {"linear"}


def test_forbidden_interactions_never_form():
    def pairs(**options):
        return {frozenset(term.variables) for term in MARSRegressor(**options).fit(*base()).terms_}

    assert {"x1", "x2"} in pairs()
    assert {"x1", "x2"} not in pairs(forbidden_interactions=[("x1", "x2")])


def test_a_new_variable_penalty_keeps_near_copies_out():
    random = np.random.default_rng(0)
    X = random.random((2000, 1)) + 0.001 * random.normal(size=(2000, 4))
    y = np.sin(12 * X.mean(axis=1)) + 0.1 * random.normal(size=2000)
    used = [
        np.count_nonzero(
            MARSRegressor(1, new_variable_penalty=penalty).fit(X, y).feature_importances_
        )
        for penalty in (0.0, 1.0)
    ]
    assert used[0] > used[1] == 1


def test_the_final_size_can_be_capped_without_shortening_the_forward_pass():
    free, capped = (MARSRegressor(max_final_terms=cap).fit(*base()) for cap in (None, 3))
    assert len(capped.terms_) == 3 < len(free.terms_)
    assert len(capped.forward_path()) == len(free.forward_path())


@pytest.mark.parametrize("n_jobs", [None, 2])
def test_cross_validated_errors_are_those_of_separate_fits(n_jobs):
    X, y = base()
    options, splits = {"max_terms": 9, "thresh": 0}, list(KFold(4).split(X))
    model = MARSRegressor(prune="cv", cv=splits, n_jobs=n_jobs, **options).fit(X, y)
    path = model.pruning_path().set_index("n_terms")
    for size in (1, 4, 9):
        one = MARSRegressor(prune="none", max_final_terms=size, **options)
        errors = [one.fit(X[train], y[train]).predict(X[test]) - y[test] for train, test in splits]
        assert path["cv_error"][size] == pytest.approx(np.mean(np.square(errors)))
    assert len(model.terms_) == path["cv_error"].idxmin()


def test_many_idle_levels_do_not_win():
    for seed in range(10):
        X, y = base(1500, seed)
        X = np.column_stack(
            [X, np.random.default_rng(seed).integers(300, size=1500), np.arange(1500)]
        )
        model = MARSRegressor(categorical_features=[3, 4]).fit(X, y + 0.3 * np.sin(1e4 * y))
        assert not model.feature_importances_[3:].any()


def test_many_levels_that_matter_are_found():
    random = np.random.default_rng(0)
    levels, effects = random.integers(300, size=6000), random.integers(2, size=300)
    y = effects[levels] + 0.3 * random.normal(size=6000)
    model = MARSRegressor(categorical_features=[0]).fit(levels[:, None], y)
    np.testing.assert_array_equal(np.round(model.predict(np.arange(300)[:, None])), effects)


def test_where_an_input_is_missing_another_can_stand_in():
    X, _ = base(1000)
    gaps = np.arange(1000) % 3 == 0
    y = np.where(gaps, 3 * X[:, 1], np.abs(X[:, 0] - 0.5))
    X[gaps, 0] = np.nan
    model = MARSRegressor().fit(X, y)
    assert any("missing(x0)*" in str(term) or "*missing(x0)" in str(term) for term in model.terms_)
    assert model.score(X, y) > 0.999


def test_a_few_gaps_in_one_input_do_not_switch_off_another():
    for seed in range(5):
        random = np.random.default_rng(seed)
        X = random.random((300, 5))
        y = np.sin(6 * X).sum(axis=1) + 0.3 * random.normal(size=300)
        model = MARSRegressor().fit(np.where(random.random(X.shape) < 0.03, np.nan, X), y)
        assert "present" not in str(model.terms_)


def test_contributions_add_up_to_the_unclipped_prediction():
    X, y = mixed()
    model, far = MARSRegressor().fit(X, y), X.assign(age=X["age"] * 100.0)
    parts = model.contributions(far)
    np.testing.assert_allclose(parts.sum(axis=1), model.transform(far) @ model.coef_)
    assert parts.sum(axis=1).max() > model.predict(far).max()
    assert {"(constant)", "age", "city"} <= set(parts.columns)


def test_contributions_of_several_classes_add_up_to_their_scores():
    X, y = base()
    model = MARSClassifier().fit(X, np.array(["a", "b", "c"])[np.digitize(y, [0.35, 0.65])])
    np.testing.assert_allclose(
        model.contributions(X)["b"].sum(axis=1), model.decision_function(X)[:, 1]
    )


@pytest.mark.parametrize("smooth", [False, True])
def test_derivatives_are_the_limits_of_differences(backend, smooth):
    model, rows = MARSRegressor(smooth=smooth).fit(*base()), base(seed=5)[0]
    steps = 1e-7 * np.eye(3)
    differences = [
        (model.predict(rows + step) - model.predict(rows - step)) / 2e-7 for step in steps
    ]
    np.testing.assert_allclose(model.derivatives(rows), np.transpose(differences), atol=1e-6)


def test_smoothing_makes_the_derivative_continuous_and_fits_a_smooth_truth_better():
    x = np.linspace(0, 3, 3000)[:, None]
    sharp, smooth = (
        MARSRegressor(max_terms=6, smooth=choice).fit(x, np.sin(2 * x[:, 0]))
        for choice in (False, True)
    )
    assert np.abs(np.diff(smooth.derivatives(x)[:, 0])).max() < 0.05
    assert np.abs(np.diff(sharp.derivatives(x)[:, 0])).max() > 0.5
    assert smooth.rss_ < sharp.rss_


def test_the_tables_tell_one_story():
    X, y = base(600)
    X = np.column_stack([X, np.random.default_rng(1).random(600)])
    model = MARSRegressor().fit(X, y + 3 * X[:, 0])
    forward, pruning, ranked = model.forward_path(), model.pruning_path(), model.importances()
    assert forward["rss"].is_monotonic_decreasing and pruning["rss"].is_monotonic_increasing
    assert forward["n_terms"].iloc[-1] == pruning["n_terms"].iloc[0]
    grown = {term for added in forward["added"] for term in added}
    deleted = set(pruning["deleted"][pruning["n_terms"] >= len(model.terms_)].dropna())
    assert grown - deleted == set(model.term_table()["term"])
    assert ranked.index[0] == "x0" and ranked.loc["x3"].tolist() == [0, 0, 0]
    assert ranked[["gcv", "rss"]].sum().tolist() == pytest.approx([1, 1])
    assert ranked.loc["x0", "n_subsets"] == len(model.terms_) - 1


def test_each_plot_draws():
    X, y = mixed()
    model = MARSRegressor(prune="cv").fit(X, y)
    surfaces = model.plot_surfaces([("age", "city"), ("seen", "dose $1$")])
    for drawn in (model.plot_effects(), surfaces, model.plot_path(), model.plot_residuals(X, y)):
        assert all(panel.has_data() for panel in np.ravel(drawn))
        figure_of(drawn).canvas.draw()


def test_the_effect_plot_is_the_partial_dependence():
    X, y = base()
    model = MARSRegressor().fit(X, y)
    grid, drawn = model.plot_effects(["x1"]).lines[0].get_data()
    dependence = [model.predict(np.where([0, 1, 0], value, X)).mean() for value in grid]
    np.testing.assert_allclose(drawn - drawn[0], np.subtract(dependence, dependence[0]), atol=1e-10)


def test_a_surface_of_a_response_that_the_model_lacks_is_refused():
    with pytest.raises(InputError, match="response must be"):
        MARSRegressor().fit(*base()).plot_surfaces(response=1)
