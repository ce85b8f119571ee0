import inspect
import io
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyRegressor
from sklearn.metrics import log_loss, root_mean_squared_error
from sklearn.model_selection import cross_val_predict

import hingebox
from hingebox import MARSClassifier, MARSRegressor
from hingebox.cli.estimator_options import estimator_class
from hingebox.cli.methods import METHODS
from hingebox.validation import cross_validate, plan_trial
from saved_files import run

QUICK = {"bagged-mars": {"n_estimators": 5}, "garrote-mars": {"n_estimators": 5}}


def fit(method, file, *options, target="outcome", saved):
    result = run("fit", method, file, "--target", target, "--save", saved, "--folds", 0, *options)
    assert result.exit_code == 0, result.stderr
    return hingebox.load(saved), result


@pytest.mark.parametrize("target", ["outcome", "smoker"])
@pytest.mark.parametrize("method", METHODS)
def test_fit_show_and_predict_match_the_library(method, target, table, csv, saved):
    settings = QUICK.get(method, {})
    X, y = table.drop(columns=target), table[target]
    expected = estimator_class(method, target == "smoker")(**settings).fit(X, y)
    options = [f"--{name.replace('_', '-')}={value}" for name, value in settings.items()]
    _, result = fit(method, csv, *options, "--folds", 2, target=target.upper(), saved=saved)
    assert ("Classification" if target == "smoker" else "Regression") in result.stderr
    assert result.stdout.startswith(expected.summary())
    assert "2-fold cross-validation" in result.stdout
    assert run("show", saved).stdout == expected.summary() + "\n"
    output = pd.read_csv(io.StringIO(run("predict", saved, csv).stdout))
    np.testing.assert_allclose(output["prediction"], expected.predict(X), rtol=1e-14)


@pytest.mark.parametrize("method", METHODS)
def test_every_parameter_is_an_option_of_its_own(method):
    flags = re.findall(r"(?m)^  (--[\w-]+)", run("fit", method, "--help").stdout)
    assert len(set(flags)) == len(flags)
    for is_classification in (False, True):
        names = set(inspect.signature(estimator_class(method, is_classification)).parameters)
        names -= {"categorical_features", "verbose", "estimator"}
        assert {"--" + name.replace("_", "-") for name in names} <= set(flags)


@pytest.mark.parametrize(
    ("method", "options", "expected"),
    [
        (
            "mars",
            "--max-degree 1 --smooth --no-intervals --extrapolation inf --prune none "
            "--linear-features AGE,seen --forbidden-interactions age,city",
            {
                "max_degree": 1,
                "smooth": True,
                "intervals": False,
                "extrapolation": np.inf,
                "prune": "none",
                "linear_features": ["age", "seen"],
                "forbidden_interactions": [["age", "city"]],
            },
        ),
        (
            "garrote-mars",
            "--n-estimators 4 --garrote-target ensemble --max-terms 7",
            {"target": "ensemble", "estimator__max_terms": 7},
        ),
        (
            "gam",
            "--df AGE=3,seen=auto --cyclic-features seen=365 --interactions age,outcome "
            "--target smoker",
            {
                "df": {"age": 3, "seen": "auto"},
                "cyclic_features": {"seen": 365},
                "interactions": [["age", "outcome"]],
            },
        ),
        ("hme", "--branching 3 --n-init 1", {"branching": (3,)}),
        ("hme", "--branching 2;2,2 --n-init 1", {"branching": [(2,), (2, 2)]}),
        (
            "cart",
            "--threshold 5 --priors true=0.3,false=0.7 --loss [[0,1],[5,0]] --max-depth none "
            "--missing learn",
            {"priors": {True: 0.3, False: 0.7}, "loss": [[0, 1], [5, 0]], "max_depth": None},
        ),
    ],
)
def test_options_reach_the_estimator(method, options, expected, csv, saved):
    parameters = fit(method, csv, *options.split(), saved=saved)[0].get_params()
    assert {name: parameters[name] for name in expected} == expected


@pytest.mark.parametrize("method", ["gam", "cart"])
def test_the_seed_deals_the_folds_as_in_compare(method, table, csv, saved):
    table[["age", "outcome"]].to_csv(csv, index=False)
    options = "--folds", 2, "--random-state", 7
    model, seeded = fit(method, csv, *options, saved=saved)
    scores = re.search(r"(?m)^RMSE +(\S+) +(\S+) +(\S+)", seeded.stdout).groups()
    assert getattr(model, "random_state", 7) == 7
    assert scores[2] not in fit(method, csv, "--folds", 2, saved=saved)[1].stdout
    compared = run("compare", csv, "--target", "outcome", "--methods", method, *options)
    assert set(scores) <= set(compared.stdout.split())


def test_weights_categories_and_dropped_columns(table, csv, saved):
    table = table.assign(count=np.arange(150) % 3, age=table["age"] // 5)
    table.to_csv(csv, index=False)
    options = "--weights", "count", "--categorical", "age", "--drop", "seen,dose $1$"
    X = table[["age", "city", "smoker", "constant"]]
    expected = MARSRegressor(categorical_features=["age"]).fit(X, table["outcome"], table["count"])
    model, _ = fit("mars", csv, *options, saved=saved)
    assert (model.schema_, model.summary()) == (expected.schema_, expected.summary())


def test_an_offset_is_used_in_fitting_and_asked_for_in_prediction(table, csv, saved):
    table = table[["age", "outcome"]].assign(exposure=np.arange(150) % 4 / 2)
    table.to_csv(csv, index=False)
    X, offset = table[["age"]], table["exposure"]
    expected = hingebox.GAMRegressor(family="poisson").fit(X, table["outcome"], offset=offset)
    fit("gam", csv, "--family", "poisson", "--offset", "exposure", "--folds", 2, saved=saved)
    assert "--offset" in run("predict", saved, csv).stderr
    output = run("predict", saved, csv, "--offset", "exposure").stdout.split()[1:]
    np.testing.assert_allclose(list(map(float, output)), expected.predict(X, offset))


def test_rows_are_dropped_with_a_line_that_counts_them(table, csv, saved):
    table.loc[[1, 2], "outcome"] = np.nan
    table.to_csv(csv)
    model, result = fit("mars", csv, saved=saved)
    assert "Dropped 2 rows with no 'outcome'." in result.stderr
    assert "Set aside 'column 1', which numbers the rows." in result.stderr
    assert model.schema_.n_rows == 148
    model, result = fit("mars", csv, "--drop-incomplete", saved=saved)
    assert f"Dropped {148 - len(table.dropna())} incomplete rows." in result.stderr
    assert model.schema_.n_rows == len(table.dropna())


@pytest.mark.parametrize(
    ("options", "rule"),
    [
        ("--threshold 50", "age > 50"),
        ("--threshold >=50", "age >= 50"),
        ("--threshold 50 --direction min", "age < 50"),
    ],
)
def test_a_threshold_marks_the_rows_of_interest(options, rule, table, csv, saved):
    table.assign(copy=table["age"]).to_csv(csv, index=False)
    model, _ = fit("prim", csv, *options.split(), target="age", saved=saved)
    assert model.schema_.target.names == (rule,)
    assert np.mean(model.predict(table.assign(copy=table["age"])) == table.eval(rule)) > 0.95


def test_standard_input_and_a_european_file_give_the_same_model(table, csv):
    text = "Trial\r\n\r\n" + table.to_csv(sep=";", decimal=",", na_rep="?", lineterminator="\r\n")
    piped = run("fit", "mars", "-", "--target", "Outcome", stdin=text.encode("utf-8-sig"))
    assert piped.stdout == run("fit", "mars", csv, "--target", "outcome").stdout != ""


def test_a_class_typed_in_two_cases_is_one_unless_declared(table, csv, saved):
    labels = ["Yes", "No", "Yes", "No", "yes", "NO"] * 25
    table.assign(outcome=labels, zip=["02134", "94110"] * 75).to_csv(csv, index=False)
    model, result = fit("cart", csv, saved=saved)
    assert list(model.classes_) == ["No", "Yes"]
    assert "If '02134' is a code" in result.stderr
    model, result = fit("cart", csv, "--categorical", "outcome,zip", saved=saved)
    assert len(model.classes_) == 4


def test_a_failed_run_leaves_the_old_files(csv, saved, tmp_path):
    saved.write_text("old")
    assert run("fit", "mars", csv, "--target", "nothing", "--save", saved).exit_code == 1
    assert saved.read_text() == "old"
    assert sorted(tmp_path.iterdir()) == [csv, saved]


def test_scores_equal_scikit_learn_s(table):
    X, y = table.drop(columns=["outcome", "smoker"]), table["outcome"]
    trial = plan_trial(MARSRegressor(), X, y, {}, 4)
    score = cross_validate(MARSRegressor(), trial).scores[0]
    for value, model in ((score.value, MARSRegressor()), (score.baseline, DummyRegressor())):
        held_out = cross_val_predict(model, X, y, cv=trial.folds)
        assert value == pytest.approx(root_mean_squared_error(y, held_out))

    y = y > y.median()
    trial = plan_trial(MARSClassifier(ridge=1.0), X, y, {}, 4)
    rate, loss = cross_validate(MARSClassifier(ridge=1.0), trial).scores
    held_out = cross_val_predict(
        MARSClassifier(ridge=1.0), X, y, cv=trial.folds, method="predict_proba"
    )
    assert rate.value == pytest.approx(np.mean(held_out.argmax(axis=1) != y))
    assert rate.standard_error == pytest.approx(np.sqrt(rate.value * (1 - rate.value) / 150))
    assert loss.value == pytest.approx(log_loss(y, held_out))


def test_noise_is_not_said_to_beat_the_baseline(table, csv):
    table.assign(outcome=np.random.default_rng(1).normal(size=150)).to_csv(csv, index=False)
    assert "not clearly better" in run("fit", "mars", csv, "--target", "outcome").stdout


@pytest.mark.parametrize("labels", [["rare"] + ["a"] * 149, ["rare"] + ["a"] * 74 + ["b"] * 75])
def test_a_class_of_one_row_can_be_validated(labels, table, csv):
    table.assign(outcome=labels).to_csv(csv, index=False)
    assert "log loss" in run("fit", "mars", csv, "--target", "outcome").stdout


def test_compare_scores_each_method_as_fit_does(table, csv):
    table[["age", "city", "outcome"]].to_csv(csv, index=False)
    lines = run("compare", csv, "--target", "outcome", "--folds", 2).stdout.splitlines()
    rows = {row[0]: row for row in (re.split(r"  +", line) for line in lines[1:9])}
    assert set(rows) == {*METHODS, "baseline"}
    for method in ("mars", "cart"):
        alone = run("fit", method, csv, "--target", "outcome", "--folds", 2).stdout
        scores = re.search(r"(?m)^RMSE +(\S+) +(\S+) +(\S+)", alone).groups()
        assert scores == (*rows[method][2:4], rows["baseline"][2])


@pytest.mark.parametrize(
    ("name", "target", "kind"),
    [
        ("la_ozone", "O3", MARSRegressor),
        ("airquality", "Ozone", MARSRegressor),
        ("mcycle", "accel", MARSRegressor),
        ("etitanic", "survived", MARSClassifier),
        ("kyphosis", "Kyphosis", MARSClassifier),
        ("vowel_train", "vowel", MARSClassifier),
    ],
)
def test_real_files_give_the_library_s_model(name, target, kind, real_data, data_folder, saved):
    frame = real_data(name).dropna(subset=target)
    expected = kind().fit(frame.drop(columns=target), frame[target])
    model, _ = fit("mars", data_folder / f"{name}.csv", target=target, saved=saved)
    assert (model.schema_.names, model.summary()) == (expected.schema_.names, expected.summary())


def test_both_backends_print_the_same_model(csv, monkeypatch):
    arguments = "fit", "mars", csv, "--target", "outcome", "--folds", 0
    compiled = run(*arguments).stdout
    monkeypatch.setenv("HINGEBOX_BACKEND", "reference")
    assert "outcome =" in compiled
    assert run(*arguments).stdout == compiled


def test_na_among_codes_is_noted_and_can_be_a_level(table, csv, saved):
    table.assign(region=["NA", "EU", "APAC"] * 50).to_csv(csv, index=False, na_rep="NA")
    assert "In 'region', read 'NA' as a gap" in fit("cart", csv, saved=saved)[1].stderr
    assert "In 'region', read 'NA' as a gap" in run("impute", csv).stderr
    model, result = fit("cart", csv, "--not-na", "NA", saved=saved)
    assert model.schema_.columns[-1].levels == ("APAC", "EU", "NA")
    assert model.schema_.columns[0].kind == "number" and "'NA'" not in result.stderr


def test_a_target_of_times_is_predicted_in_minutes(table, csv, saved):
    table.assign(outcome=["1:30:00", "0:20:30", "0:45:00"] * 50).to_csv(csv, index=False)
    model, _ = fit("cart", csv, saved=saved)
    assert model.schema_.target.names == ("outcome in minutes",)
    assert model.predict(table.drop(columns="outcome")).mean() == pytest.approx(155.5 / 3)


def test_a_forgotten_method_and_a_dash_for_a_file_are_explained(csv):
    assert "before the file: mars, " in run("fit", csv, "--target", "outcome").stderr
    assert "name of a file" in run("fit", "mars", csv, "--target", "outcome", "--save", "-").stderr


def test_compare_says_how_it_read_weights_and_that_noise_is_noise(table, csv):
    noise = np.random.default_rng(0).normal(size=len(table))
    table.assign(outcome=noise, w=2).to_csv(csv, index=False)
    result = run("compare", csv, "--target", "outcome", "--weights", "w", "--methods", "cart")
    assert "weights read as counts (N = 300)" in result.stderr
    assert "No method is clearly better" in result.stdout


def test_predict_points_out_an_input_with_no_values(table, csv, saved):
    fit("cart", csv, saved=saved)
    assert "only gaps" not in run("predict", saved, csv).stderr
    table.assign(age=None, city=None).to_csv(csv, index=False)
    assert "only gaps in 'age' and 1 more input." in run("predict", saved, csv).stderr
