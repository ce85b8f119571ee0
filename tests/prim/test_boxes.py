"""Choosing, printing, exporting and saving boxes."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

import hingebox
from exports import awkward, awkward_labels, check_exports, harder, run_sql
from hingebox import InputError, PRIMClassifier, PRIMRegressor, peel
from hingebox.plotting import figure_of
from samples import base, mixed


def test_select_gives_the_largest_box_or_the_best():
    X, y = base(400)
    trajectory = peel(X, y, threshold=0.6)
    table = trajectory.table
    assert trajectory.select(min_mean=0.8).rows == table["rows"][table["mean"] >= 0.8].max()
    validated = trajectory.select(min_mean=0.8, validated=True)
    assert validated.rows == table["rows"][table["cv_mean"] >= 0.8].max()
    best = table["mean"][(table["coverage"] >= 0.7) & (table["n_limits"] <= 2)].max()
    assert trajectory.select(min_coverage=0.7, max_limits=2).mean == pytest.approx(best)
    assert peel(X, y, direction="min").select(max_mean=0.3).mean == pytest.approx(0.3, abs=0.02)
    with pytest.raises(InputError, match="No box meets min_mean=2"):
        trajectory.select(min_mean=2)
    with pytest.raises(InputError, match="not cross-validated"):
        peel(X, y, cv=None).select()


def test_a_trajectory_does_not_change():
    X, y = base()
    X, weights = np.asfortranarray(X), np.ones(200)
    trajectory = peel(X, y, weights)
    before, table = repr(trajectory[9]), trajectory.table
    X[:], y[:], weights[:], table.iloc[:] = 0, 0, 0, 0
    assert repr(trajectory[9]) == before
    assert trajectory.table["rows"][0] == 200
    with pytest.raises(AttributeError):
        trajectory[9].limits = {}


@pytest.mark.parametrize("shift", [0.0, 1e9])
def test_the_printed_digits_select_the_same_rows(shift):
    X, y = base(3000)
    X = pd.DataFrame(X + shift, columns=list("abc"))
    for box in list(peel(X, y, cv=None))[1::4]:
        assert (X.eval(str(box)) == box.contains(X)).all()
        assert shift or not re.search(r"\d{9}", str(box))


def test_queries_select_the_rows_of_the_box():
    X, y = awkward(600)
    X.columns = [name.replace("\n", " ") for name in X.columns]
    rows = harder(PRIMRegressor().fit(X, y), X)
    rows["wait"] = pd.to_timedelta(rows["wait"])
    noise = np.random.default_rng(0).normal(size=(3, 600))
    boxes = [box for e in noise for box in list(peel(X, y + 3 * e, cv=None))[::9]]
    boxes += [peel(X, X[name].isna(), cv=None)[-1] for name in X.columns[[0, 2, 4]]]
    assert {name for box in boxes for name in box.limits} == set(X.columns) - {"constant"}
    for box in boxes:
        inside = box.contains(rows)
        assert rows.query(box.to_query()).index.tolist() == np.flatnonzero(inside).tolist()
        found = run_sql(f"SELECT rowid - 1 AS row FROM input WHERE {box.to_sql()}", rows)
        assert found["row"].tolist() == np.flatnonzero(inside).tolist()
        assert [x["column"] for x in json.loads(box.to_json())["limits"]] == list(box.limits)


def test_a_rotated_box_exports_in_the_original_columns():
    X, y = base(500)
    X = pd.DataFrame(X - 0.7, columns=["a b", "PC1", "c"])
    box = peel(X, y, rotate=["a b", "c"], cv=None)[25]
    assert "PC1'" in box.limits or "PC2" in box.limits
    assert len(X.query(box.to_query())) == box.rows == box.on(X, y).rows
    assert len(run_sql(f"SELECT 1 FROM input WHERE {box.to_sql()}", X)) == box.rows


def test_exported_models_equal_predict_and_apply():
    X, y = awkward(600)
    fits = [PRIMRegressor().fit(X, y), PRIMClassifier().fit(X, awkward_labels(y))]
    for model in [*fits, PRIMRegressor().fit(X, 0 * y)]:
        rows, *outputs = check_exports(model, X)
        assert all((output["box"] == model.apply(rows)).all() for output in outputs)


def test_a_models_boxes_have_the_figures_of_their_rows():
    X, y = mixed(800)
    model = PRIMRegressor().fit(X, y)
    assert len(model.boxes_) == len(model.trajectories_) > 2
    for number, box in enumerate(model.boxes_):
        rows = model.apply(X) == number
        for measured in (box, box.on(X, y)):
            assert (measured.support, measured.mean) == pytest.approx((rows.mean(), y[rows].mean()))
            assert measured.coverage == pytest.approx(
                (y - y.min())[rows].sum() / (y - y.min()).sum()
            )
    with pytest.raises(InputError, match=r"box\.on"):
        _ = model.boxes_[0].table


def test_each_class_but_the_baseline_gets_boxes():
    X, y = load_iris(return_X_y=True)
    labels = np.array([2, 4, 8])[y]
    for against in ("rest", "baseline"):
        model = PRIMClassifier(baseline=4, against=against).fit(X, labels)
        assert set(re.findall(r"high y = (\d)", model.summary())) == {"2", "8"}
        assert model.score(X, labels) > 0.9
    with pytest.raises(InputError, match="baseline is 3"):
        PRIMClassifier(baseline=3).fit(X, labels)


def test_a_threshold_marks_the_rows_of_interest():
    X, y = base()
    for direction, hits in [("max", y > 0.5), ("min", y < 0.5)]:
        assert peel(X, y, threshold=0.5, direction=direction).table.equals(peel(X, hits).table)


def test_long_names_are_not_clipped():
    X, y = mixed(400)
    X = X.add_suffix(" as measured at the second follow-up visit, in the usual units")
    box = peel(X, y, cv=None)[-1]
    for plot in (box.plot, box.plot_pairs, box.plot_sensitivity):
        figure = figure_of(plot())
        figure.canvas.draw()
        inked = figure.get_tightbbox().padded(-0.01)
        assert all(figure.bbox_inches.contains(*corner) for corner in inked.corners())


@pytest.mark.parametrize(
    ("path", "value"),
    [
        (["boxes", 0, 0, "column"], 99),
        (["boxes", 0, 0, "low"], "nan"),
        (["boxes", 0, 0, "levels"], [0]),
        (["outputs", 0, 0], "nan"),
        (["weights"], [1.0]),
        (["origins", 0, "chosen"], 999),
        (["origins", 0, "peeling", "held_out", "excess"], []),
    ],
)
def test_a_damaged_record_is_refused(path, value, tmp_path):
    PRIMRegressor(max_boxes=1).fit(*base()).save(tmp_path / "m.json")
    data = json.loads((tmp_path / "m.json").read_text())
    part = data["record"]
    for key in path[:-1]:
        part = part[key]
    part[path[-1]] = value
    (tmp_path / "m.json").write_text(json.dumps(data))
    with pytest.raises(InputError, match="cannot be loaded"):
        hingebox.load(tmp_path / "m.json")


def test_pasting_a_trajectory_gives_a_front_that_it_never_beats():
    X, y = base(150)
    hits = y + np.sin(1e4 * y) / 4 > 0.7
    plain = peel(X, hits, cv=None, peel_alpha=0.2)
    front, table = plain.paste(), plain.table
    gains = [front.select(min_mean=mean).coverage for mean in table["mean"]] - table["coverage"]
    assert gains.min() >= 0 < gains.max()
    np.testing.assert_allclose([hits[box.contains(X)].mean() for box in front], front.table["mean"])


def test_importances_are_shares_of_the_sum_of_squares():
    X = np.array([[a, b, c] for a in (0, 1) for b in (0, 1) for c in (0, 1)] * 30)
    model = PRIMRegressor(max_boxes=1, cv=None).fit(X, 3.0 * X[:, 0] + X[:, 1])
    # The first peel takes 9/4 for each row, and the second 1/4 for each of half of them.
    np.testing.assert_allclose(model.feature_importances_, [18 / 19, 1 / 19, 0])
    ring = next(line for line in model.plot_path().lines if line.get_label() == "chosen")
    assert ring.get_xydata().tolist() == [[0.5, 4.0]]
    assert not PRIMRegressor().fit(X, np.ones(240)).feature_importances_.any()
