"""The rules that every estimator obeys. Each method lists its own in tests/<method>/quick.py."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from matplotlib import pyplot
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GroupKFold, LeaveOneGroupOut, StratifiedGroupKFold
from sklearn.utils.estimator_checks import parametrize_with_checks

import hingebox
from hingebox.estimator import Estimator
from hingebox.plotting import figure_of
from listed import ESTIMATORS, expected_failures
from samples import base, mixed


@pytest.fixture(params=ESTIMATORS, ids=repr)
def estimator(request):
    return clone(request.param)


def fitted(estimator, X, y, **options):
    """Fit a copy, turning a numeric response into two classes where those are needed."""
    y = np.where(y > np.median(y), "high", "low") if is_classifier(estimator) else y
    return clone(estimator).fit(X, y, **options)


def output(model, X):
    if hasattr(model, "predict"):
        return model.predict_proba(X) if is_classifier(model) else model.predict(X)
    return pd.DataFrame(model.transform(X)).select_dtypes("number").to_numpy(dtype=float)


@parametrize_with_checks(ESTIMATORS, expected_failed_checks=expected_failures)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_every_public_estimator_is_listed():
    public = {getattr(hingebox, name) for name in hingebox.__all__}
    estimators = {kind for kind in public if isinstance(kind, type) and issubclass(kind, Estimator)}
    assert estimators == {type(estimator) for estimator in ESTIMATORS}


def test_saving_and_pickling_keep_every_bit(estimator, tmp_path):
    X, y = mixed()
    model = fitted(estimator, X, y)
    model.save(tmp_path / "model.json")
    for copy in (hingebox.load(tmp_path / "model.json"), pickle.loads(pickle.dumps(model))):
        np.testing.assert_array_equal(output(copy, X), output(model, X))
        assert copy.summary() == model.summary()
        assert repr(copy) == repr(model)


def test_polars_gives_the_model_of_pandas_and_neither_is_changed(estimator):
    X, y = mixed()
    before, frame = X.copy(), pl.from_pandas(X)
    model = fitted(estimator, X, y)
    assert fitted(estimator, frame, y).summary() == model.summary()
    pd.testing.assert_frame_equal(X, before)


def test_threads_and_backend_do_not_change_the_model(estimator, monkeypatch):
    X, y = mixed(150)
    expected = output(fitted(estimator, X, y), X)
    threaded = fitted(estimator.set_params(n_jobs=2), X, y)
    np.testing.assert_array_equal(output(threaded, X), expected)
    monkeypatch.setenv("HINGEBOX_BACKEND", "reference")
    np.testing.assert_allclose(output(fitted(estimator, X, y), X), expected, rtol=1e-5, atol=1e-5)


def test_columns_are_matched_by_name(estimator):
    X, y = mixed()
    model = fitted(estimator, X, y)
    np.testing.assert_array_equal(output(model, X[X.columns[::-1]]), output(model, X))
    with pytest.raises(ValueError, match="'age'"):
        output(model, X.drop(columns="age"))


def test_a_refit_forgets_the_old_columns(estimator):
    X, y = mixed()
    model = fitted(estimator, X, y)
    numbers, target = base()
    model.fit(numbers[:, :2], target > 0.5)
    assert model.n_features_in_ == 2
    assert not hasattr(model, "feature_names_in_")
    assert np.isfinite(output(model, numbers[:, :2])).all()


def test_new_gaps_and_levels_give_finite_answers(estimator):
    X, y = mixed()
    model = fitted(estimator, X, y)
    strange = X.head(3).assign(
        city="Atlantis", age=pd.array([None] * 3, dtype="Int64"), seen=pd.NaT
    )
    assert np.isfinite(output(model, strange.assign(smoker=None))).all()


def test_more_columns_than_rows(estimator):
    X = np.random.default_rng(0).random((12, 30))
    assert np.isfinite(output(fitted(estimator, X, X[:, 0]), X)).all()


def test_bad_input_names_its_cause_and_keeps_the_old_model(estimator):
    X, y = mixed()
    model = fitted(estimator, X, y)
    before, labels = model.summary(), y > y.median()
    with pytest.raises(ValueError, match="'age' contains infinity"):
        model.fit(X.assign(age=np.inf), labels)
    with pytest.raises(ValueError, match="no rows"):
        model.fit(X.head(0), labels.head(0))
    assert model.summary() == before


def test_an_unfitted_estimator_says_so(estimator, tmp_path):
    for call in (estimator.summary, estimator.plot, lambda: estimator.save(tmp_path / "m.json")):
        with pytest.raises(NotFittedError):
            call()


def test_plot_draws_on_a_new_figure_or_on_given_axes(estimator):
    model = fitted(estimator, *mixed())
    figure_of(model.plot()).canvas.draw()
    figure, ax = pyplot.subplots()
    assert figure_of(model.plot(ax=ax)) is figure
    figure.canvas.draw()
    assert any(panel.has_data() or panel.texts for panel in figure.axes)


def test_counts_may_add_up_to_far_more_rows_than_any_table_has(estimator):
    X, y = base(60)
    model = fitted(estimator, X, y, sample_weight=np.full(60, 1e13))
    assert np.isfinite(output(model, X)).all()


@pytest.mark.parametrize("gap", [np.nan, None, pd.NaT])
def test_a_column_that_was_empty_in_training_may_hold_anything(estimator, gap):
    X, y = mixed(120)
    model = fitted(estimator, X.assign(remark=gap), y)
    for cell in ("late", 3.5, True, pd.Timestamp("2024-01-31")):
        later = X.assign(remark=pd.Series([cell, None] * 60, X.index))
        if hasattr(model, "predict"):
            np.testing.assert_array_equal(model.predict(later), model.predict(X.assign(remark=gap)))
        else:
            remarks = model.transform(later)["remark"]
            assert (remarks[::2] == cell).all()
            assert cell == 3.5 or remarks[1::2].isna().all()


@pytest.mark.parametrize("estimator", [e for e in ESTIMATORS if is_regressor(e)], ids=repr)
def test_every_regressor_plots_its_residuals(estimator):
    X, y = mixed(120)
    model = clone(estimator).fit(X, y)
    fitted, residuals = model.plot_residuals(X, y).lines[0].get_data()
    np.testing.assert_allclose(fitted + residuals, y)
    np.testing.assert_array_equal(fitted, model.predict(X))


def test_score_matches_y_and_weights_by_index(estimator):
    if not hasattr(estimator, "score"):
        pytest.skip("it does not predict")
    X, y = mixed()
    y = y > y.median() if is_classifier(estimator) else y
    model, weights = estimator.fit(X, y), X["age"] ** 3.0
    errors = (model.predict(X) - y.astype(float)) ** 2
    spread = np.average((y - np.average(y, weights=weights)) ** 2, weights=weights)
    expected = 1 - np.average(errors, weights=weights) / (1 if is_classifier(model) else spread)
    assert model.score(X, y.sort_values(), weights.sort_values()) == pytest.approx(expected)
    with pytest.raises(hingebox.InputError, match="index of y"):
        model.score(X, y.set_axis(y.index + 1))


def test_score_matches_responses_by_name():
    X, y = mixed()
    responses = pd.DataFrame({"u": y, "v": -3 * X["age"]})
    model = hingebox.MARSRegressor().fit(X, responses)
    expected = 1 - ((responses - model.predict(X)).pow(2).mean() / responses.var(ddof=0)).mean()
    assert model.score(X, responses[["v", "u"]]) == pytest.approx(expected)


@pytest.mark.parametrize(
    "fit",
    [
        lambda X, y, cv: hingebox.NonNegativeGarrote(cv=cv).fit(X, y),
        lambda X, y, cv: hingebox.Imputer(cv=cv).fit(X),
        lambda X, y, cv: hingebox.PRIMRegressor(cv=cv).fit(X, y),
        lambda X, y, cv: hingebox.CARTRegressor(cv=cv).fit(X, y),
        lambda X, y, cv: hingebox.peel(X, y, cv=cv),
    ],
)
def test_a_cv_that_can_give_no_folds_is_refused(fit):
    with pytest.raises(hingebox.InputError, match="no folds"):
        fit(*base(), iter([]))
    for splitter in (GroupKFold(3), StratifiedGroupKFold(3), LeaveOneGroupOut()):
        with pytest.raises(hingebox.InputError, match=r"list\(cv.split\(X, y, groups\)\)"):
            fit(*base(), splitter)


def test_a_numpy_integer_names_a_column():
    model = hingebox.MARSRegressor(linear_features=np.int64(0)).fit(*base())
    assert not any("x0" in term.knots for term in model.terms_)
    assert model.plot_effects(np.int64(1)).get_xlabel() == "x1"


@pytest.mark.parametrize(
    "model", [hingebox.MARSClassifier(), hingebox.BaggedMARSClassifier(n_estimators=2)], ids=repr
)
def test_mars_and_its_ensembles_tell_that_they_converged(model):
    assert fitted(model, *base()).converged_ is True
