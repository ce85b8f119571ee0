"""What a tree shows of itself is what it does: rules, paths, drawings, exports and files."""

import re
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from numpy.testing import assert_array_equal

import hingebox
from exports import awkward, awkward_labels, check_exports
from hingebox import CARTClassifier, CARTRegressor, InputError
from samples import base, mixed


def holds(condition, X):
    """Evaluate one condition of a rule from its text."""
    condition = condition.removeprefix("(").removesuffix(")")
    name = re.search(r"x\d|city", condition)[0]
    x, core = X[name], condition.removesuffix(" or missing")
    if core.endswith(("missing", "present")):
        found = x.isna() == core.endswith("missing")
    else:
        found = x.isin(re.findall(r"[A-Z]\w+", core)) if name == "city" else X.eval(core)
    return found | (x.isna() & (core != condition))


def test_the_rules_select_the_rows_of_their_leaves():
    numbers, y = base(500)
    X = pd.DataFrame(numbers).add_prefix("x").assign(city=mixed(500)[0]["city"])
    X = X.mask(np.random.default_rng(1).random(X.shape) < 0.15)
    y += X["city"].isin(["Lima", "Oslo"]) * 0.3 + X["x1"].isna() * 0.4
    model = CARTRegressor(missing="learn", ccp_alpha=0.0).fit(X, y)
    leaves = model.apply(X)
    for leaf, (rule, n_rows, prediction) in model.rules().iterrows():
        inside = np.all([holds(part, X) for part in rule.split(" and ")], axis=0)
        assert_array_equal(inside, leaves == leaf, rule)
        assert (n_rows, prediction) == (inside.sum(), pytest.approx(y[inside].mean()))


def test_a_rows_path_names_what_decided_each_step():
    X = pd.DataFrame({"age": np.arange(40.0), "height": 180.0 - np.arange(40)})
    model = CARTClassifier().fit(X, pd.Series(["young"] * 15 + ["old"] * 25, name="group"))
    rows = pd.DataFrame({"age": [3, None, None], "height": [150, 170, None]})
    assert [model.explain(rows, row).splitlines()[0] for row in range(3)] == [
        "node 1: age < 14.5  (age is 3)",
        "node 1: age < 14.5  (age is missing, but height is 170: surrogate height >= 165.5)",
        "node 2: age >= 14.5  (age is missing: with the majority)",
    ]
    assert model.explain(rows).endswith("group = young (100%), from 15 rows")
    assert model.decision_path(rows).toarray().tolist() == [[1, 1, 0], [1, 1, 0], [1, 0, 1]]


def test_a_long_summary_folds_its_lesser_splits():
    model = CARTRegressor(ccp_alpha=0.0).fit(*base(600))
    text = model.summary(max_leaves=5)
    folded = [int(count) for count in re.findall(r"\((\d+) leaves\)", text)]
    assert (len(folded) + text.count("  *"), sum(folded) + text.count("  *")) == (
        5,
        model.get_n_leaves(),
    )


@pytest.mark.parametrize("name", ["age", "The age of the respondent at the second interview, $US$"])
def test_no_labels_collide_at_30_leaves(name):
    X, y = mixed(700)
    X = X.rename(columns={"age": name})
    panel = CARTRegressor(ccp_alpha=0.0).fit(X, y).plot(X=X, max_leaves=30)
    panel.figure.draw_without_rendering()
    boxes = [text.get_window_extent() for text in panel.texts if text.get_text()]
    assert len(boxes) == 58 + 2 * 30 + 2
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert all(panel.figure.bbox.contains(box.x1, box.y1) for box in boxes)
    assert min(text.get_fontsize() for text in panel.texts) >= 8


def test_the_curve_shows_the_cross_validated_errors():
    model = CARTRegressor().fit(*base())
    curve = model.plot_path(pyplot.subplots()[1]).lines[1]
    assert_array_equal(curve.get_xydata(), model.pruning_path()[["n_leaves", "cv_error"]])


def test_a_tree_of_one_leaf_can_be_read():
    X, _ = base()
    model = CARTRegressor().fit(X, np.full(200, 0.3))
    assert model.rules().to_numpy().tolist() == [["always", 200.0, 0.3]]
    assert model.explain(X) == "y = 0.3, from 200 rows"
    assert model.splits().empty
    assert not model.feature_importances_.any()
    for panel in (model.plot(X=X), model.plot_path()):
        panel.figure.draw_without_rendering()
    check_exports(model, X)


@pytest.mark.parametrize("missing", ["surrogates", "learn"])
def test_exports_equal_predict(missing):
    X, y = awkward()
    loss = [[0, 1, 1], [1, 0, 1], [9, 9, 0]]
    for model in (
        CARTRegressor(missing=missing, ccp_alpha=0.0, min_samples_split=8).fit(X, y),
        CARTClassifier(missing=missing, ccp_alpha=0.0, loss=loss).fit(X, awkward_labels(y)),
    ):
        rows, *outputs = check_exports(model, X)
        for output in outputs:
            assert_array_equal(output["leaf"], model.apply(rows))
            if hasattr(model, "classes_"):
                assert_array_equal(output["prediction"], model.predict(rows))


@pytest.mark.parametrize(
    ("field", "damage"),
    [
        *[(name, value) for name in ("right", "first_split", "gap_sides") for value in (-1, 2)],
        *[(name, np.nan) for name in ("weights", "predictions", "counts", "cuts", "adjusted")],
        *[(name, 99) for name in ("columns", "levels", "first_level", "predictions")],
    ],
)
def test_a_damaged_tree_is_refused(field, damage, tmp_path):
    X, y = mixed()
    model = CARTClassifier(n_leaves=8).fit(X, y > y.median())
    tree = model.record_.tree
    getattr(tree if field in tree._fields else tree.splits, field)[0] = damage
    tree.right[1] += field == "right"
    model.save(tmp_path / "model.json")
    with pytest.raises(InputError, match="cannot be loaded"):
        hingebox.load(tmp_path / "model.json")
