import json
import random

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import KFold

import hingebox
from fuzz_models import damages, faults, unsealed
from hingebox import InputError, MARSRegressor, model_file
from hingebox.files import replacing
from samples import base, mixed
from saved_models import answers, expected_file, model_files, new_rows, public_estimators

EACH_FILE = pytest.mark.parametrize("path", model_files(), ids=lambda path: path.name)


@pytest.fixture
def saved(tmp_path):
    path = tmp_path / "model.json"
    MARSRegressor().fit(*mixed()).save(path)
    return path


def first_factor(data):
    return data["record"]["fit"]["model"]["terms"][1][0]


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (lambda data: data.update(version=999), "format version is 999"),
        (lambda data: data.update(format="other"), "not a hingebox model"),
        (lambda data: data.update(estimator="load"), "unknown estimator"),
        (lambda data: data["parameters"].update(n_jobs="many"), "n_jobs must be"),
        (lambda data: data["record"].pop("fit"), "lacks"),
        (lambda data: data["record"]["fit"]["model"]["coef"].pop(), "coefficients"),
        (lambda data: first_factor(data).update(column=99), "column that it lacks"),
        (lambda data: first_factor(data).update(knot="soon"), "knot should be a number"),
        (lambda data: first_factor(data).update(knot=0.123), "changed since it was saved"),
        (lambda data: first_factor(data).pop("mean"), "changed since it was saved"),
        (lambda data: data["schema"]["columns"][2]["levels"].append("Oslo"), "bad levels"),
    ],
)
def test_a_damaged_file_is_refused_with_its_reason(saved, damage, reason):
    data = json.loads(saved.read_text())
    damage(data)
    saved.write_text(json.dumps(data))
    with pytest.raises(InputError, match=reason):
        hingebox.load(saved)


def test_a_file_that_is_cut_short_is_refused(saved):
    saved.write_text(saved.read_text()[:-40])
    with pytest.raises(InputError, match="cut short"):
        hingebox.load(saved)


def test_parameters_keep_their_types_and_splitters_are_left_out(tmp_path):
    kept = {"extrapolation": float("inf"), "forbidden_interactions": [("x0", 1)]}
    MARSRegressor(prune="cv", cv=KFold(3), **kept).fit(*base()).save(tmp_path / "model.json")
    loaded = hingebox.load(tmp_path / "model.json")
    assert loaded.get_params() == MARSRegressor(prune="cv", **kept).get_params()


@pytest.mark.parametrize(
    "estimator",
    [
        hingebox.GAMClassifier(df=pd.Series({"x2": 0, "x1": 2, "x0": 4})),
        hingebox.GAMClassifier(df=2, linear_features=pd.Series(["x1"])),
        hingebox.CARTClassifier(priors=pd.Series({True: 0.9, False: 0.1})),
        hingebox.CARTClassifier(loss=pd.DataFrame([[0, 9], [1, 0]], [True, False], [True, False])),
    ],
    ids=["df", "columns", "priors", "loss"],
)
def test_pandas_parameters_mean_the_same_after_loading(estimator, tmp_path):
    X, y = base()
    estimator.fit(X, y > 0.5).save(tmp_path / "model.json")
    refitted = hingebox.load(tmp_path / "model.json").fit(X, y > 0.5)
    assert refitted.summary() == estimator.summary()


def test_a_failed_write_leaves_the_old_file_and_no_draft(saved):
    before = saved.read_text()
    with pytest.raises(RuntimeError), replacing(saved) as draft:
        draft.write_text("half")
        raise RuntimeError
    assert saved.read_text() == before
    assert list(saved.parent.iterdir()) == [saved]


@pytest.mark.parametrize(
    ("contents", "reason"),
    [
        (b"", "it is empty"),
        (b"age,dose\n1,2\n", "not a hingebox model"),
        (b"[{}]", "not a hingebox model"),
        (b"{\xff\x00\x80", "not JSON"),
        (b'{"a":' * 100_000, "nested too deeply"),
        (b'{"version":' + b"9" * 100_000 + b"}", "not JSON"),
    ],
    ids=range(6),
)
def test_other_files_are_refused(tmp_path, contents, reason):
    (tmp_path / "other").write_bytes(contents)
    with pytest.raises(InputError, match=reason):
        hingebox.load(tmp_path / "other")


def test_the_size_limit_holds_for_loading_and_saving(saved, monkeypatch):
    model = hingebox.load(saved)
    monkeypatch.setattr(model_file, "MAX_BYTES", 1000)
    with pytest.raises(InputError, match="larger than 1,000 bytes"):
        hingebox.load(saved)
    with pytest.raises(InputError, match="the limit is 1,000"):
        model.save(saved)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_an_editor_has_laid_out_again_still_loads(saved, encoding):
    before = hingebox.load(saved).summary()
    text = json.dumps(json.loads(saved.read_text()), indent=2, sort_keys=True)
    saved.write_text(text.replace(".0,", ","), encoding=encoding, newline="\r\n")
    assert hingebox.load(saved).summary() == before


def test_no_changed_byte_gives_another_model(saved):
    contents, draw = saved.read_bytes(), random.Random(0)
    expected, n_refused = hingebox.load(saved).predict(new_rows()), 0
    for _ in range(300):
        changed = bytearray(contents)
        changed[draw.randrange(len(changed))] ^= 1 << draw.randrange(8)
        saved.write_bytes(changed)
        try:
            np.testing.assert_array_equal(hingebox.load(saved).predict(new_rows()), expected)
        except InputError:
            n_refused += 1
    assert n_refused > 280


def test_every_estimator_has_a_saved_model():
    saved = {json.loads(path.read_text())["estimator"] for path in model_files()}
    assert saved == {kind.__name__ for kind in public_estimators()}


@EACH_FILE
def test_a_saved_model_still_gives_its_answers(path, backend):
    model = hingebox.load(path)
    found = answers(model, new_rows())
    for name, expected in json.loads(expected_file(path).read_text()).items():
        if np.array(expected).dtype.kind == "f":
            np.testing.assert_allclose(found[name], expected, rtol=1e-9, atol=1e-12)
        else:
            assert found[name] == expected
    assert model.summary()


@EACH_FILE
def test_a_damaged_field_is_refused_or_harmless(path, tmp_path):
    data = unsealed(path)
    chosen = random.Random(0).sample(damages(data), 50)
    assert list(faults(data, chosen, tmp_path / "model.json")) == []


def test_the_fuzzer_finds_a_missing_check(saved, monkeypatch):
    monkeypatch.setattr(MARSRegressor, "_check_record", lambda self: None)
    monkeypatch.setenv("HINGEBOX_BACKEND", "reference")
    data = unsealed(saved)
    chosen = [damage for damage in damages(data) if "terms" in damage[0]]
    assert next(faults(data, chosen, saved), None)
