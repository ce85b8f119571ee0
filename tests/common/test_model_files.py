import json

import pytest
from sklearn.model_selection import KFold

import hingebox
from hingebox import InputError, MARSRegressor
from hingebox.files import replacing
from samples import base, mixed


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


def test_a_failed_write_leaves_the_old_file_and_no_draft(saved):
    before = saved.read_text()
    with pytest.raises(RuntimeError), replacing(saved) as draft:
        draft.write_text("half")
        raise RuntimeError
    assert saved.read_text() == before
    assert list(saved.parent.iterdir()) == [saved]
