import io

import numpy as np
import pandas as pd
import pytest

from hingebox import CARTClassifier, CARTRegressor, MARSClassifier, MARSRegressor
from hingebox.reading import sheet
from hingebox.reading.new_rows import read_new_rows
from hingebox.reading.settings import Reading
from saved_files import run


def predicted(saved, text, *options):
    result = run("predict", saved, "-", *options, stdin=text)
    assert result.exit_code == 0, result.stderr
    return pd.read_csv(io.StringIO(result.stdout), dtype={"id": str}, keep_default_na=False)


def exact_tree(saved, cells, y, kind=CARTRegressor):
    """Save a tree that gives back y for these cells."""
    kind(ccp_alpha=0.0).fit(pd.DataFrame({"v": list(cells) * 20}), list(y) * 20).save(saved)


@pytest.fixture
def model(table, saved):
    model = MARSRegressor().fit(table.drop(columns="outcome"), table["outcome"])
    model.save(saved)
    return model


def test_intervals_and_ids(model, table, saved):
    ids = [f"{n:020}" for n in range(150)]
    text = table.assign(id=ids).iloc[:, ::-1].rename(columns={"age": "AGE "}).to_csv(index=False)
    output = predicted(saved, text, "--interval", 0.8, "--id", "ID")
    assert list(output) == ["prediction", "lower", "upper", "id"]
    assert list(output["id"]) == ids
    np.testing.assert_allclose(output[["lower", "upper"]], model.predict_interval(table, 0.8))


def test_probabilities(table, saved):
    table = table.dropna()
    model = MARSClassifier().fit(table[["outcome", "age"]], table["city"])
    model.save(saved)
    output = predicted(saved, table.to_csv(), "--probabilities")
    assert list(output) == ["prediction", *(f"probability_{name}" for name in model.classes_)]
    np.testing.assert_allclose(output.iloc[:, 1:], model.predict_proba(table), atol=1e-14)


@pytest.mark.parametrize(
    ("levels", "written"),
    [
        (["007", "7", "A"], ["007", "7"]),
        (["1.0", "1", "A"], ["1.0", "1"]),
        (["NA", "EU", "true"], ["NA", "eu", "TRUE"]),
        (["hid", "hId", "had"], ["hid", "hId", "HAD"]),
        (["1", "2", "many"], ["1.0", "02"]),
        ([False, True], ["FALSE", "1"]),
        (pd.to_datetime(["2024-01-31", "2024-02-01"]), ["31/01/2024", "01/02/2024"]),
    ],
)
def test_cells_are_read_with_the_types_of_training(levels, written, saved):
    exact_tree(saved, levels, range(len(levels)))
    output = predicted(saved, "\n".join(["v", *written]))
    assert list(output["prediction"]) == list(range(len(written)))


def test_unnamed_inputs_go_by_position_and_responses_get_a_column_each(saved):
    X = np.random.default_rng(0).random((50, 2))
    MARSRegressor().fit(X, X * [1, 2]).save(saved)
    output = predicted(saved, "id,a,b\nk,0.5,0.75\n", "--id", "id")
    assert list(output) == ["prediction", "prediction_y1", "id"]
    np.testing.assert_allclose(output.iloc[0, :2].astype(float), [0.5, 1.5])


def test_a_row_of_gaps_keeps_its_place(model, table, saved):
    header, *lines = table.to_csv(index=False).splitlines()
    output = predicted(saved, "\n".join([header, lines[0], ",,,,,,", "", lines[1], ",,,,,,"]))
    np.testing.assert_allclose(output["prediction"][::2], model.predict(table[:2]))
    assert len(output) == 3


def test_new_levels_are_counted(model, table, saved):
    result = run("predict", saved, "-", stdin=table.replace("Oslo", "Bern").to_csv())
    assert f"{(table['city'] == 'Oslo').sum()} rows, such as 'Bern'" in result.stderr
    assert "nan" not in result.stdout


def test_no_cell_runs_as_a_formula(saved):
    labels = ["=1+1", "@SUM(A1)", "-2+3", "-5", 'a,"b"', "x;=1"]
    exact_tree(saved, range(6), labels, CARTClassifier)
    text = "v,=id\n" + "".join(f"{n},+cmd|{n}\n" for n in range(6))
    output = predicted(saved, text, "--id", "=id")
    assert list(output["prediction"]) == ["'=1+1", "'@SUM(A1)", "'-2+3", *labels[3:]]
    assert output["'=id"][0] == "'+cmd|0"


@pytest.mark.parametrize(
    ("change", "options", "cause"),
    [
        (lambda t: t.rename(columns={"age": "ages"}), [], "Did you mean 'ages'?"),
        (lambda t: t.assign(age=[*t["age"][:-1], "old"]), [], "row 151 has 'old'"),
        (lambda t: t.assign(seen=45_000), [], "row 2 has '45000'"),
        (lambda t: t.assign(smoker=2), [], "row 2 has '2'"),
        (lambda t: t.iloc[:0], [], "no rows"),
        (lambda t: t, ["--probabilities"], "needs a classifier"),
    ],
)
def test_a_failure_names_its_cause_and_leaves_the_old_output(
    change, options, cause, model, table, saved, tmp_path
):
    output = tmp_path / "out.csv"
    output.write_text("old")
    text = change(table).to_csv(index=False)
    result = run("predict", saved, "-", "--output", output, *options, stdin=text)
    assert result.exit_code == 1
    assert cause in result.stderr
    assert output.read_text() == "old"


def test_a_file_is_predicted_block_by_block(model, table, csv, saved, monkeypatch):
    whole = run("predict", saved, csv, "--id", "city").stdout
    for name, size in (("HEAD_BYTES", 1000), ("MAX_BLOCK_BYTES", 500), ("FOOTER_BYTES", 100)):
        monkeypatch.setattr(sheet, name, size)
    assert run("predict", saved, csv, "--id", "city").stdout == whole
    with csv.open("a") as file:
        file.write("1,2\n")
    # The first rows arrive before the reader has met the broken last one.
    blocks = read_new_rows(csv, Reading(), print, model.schema_)
    assert 0 < len(next(blocks).inputs) < 50
    blocks.close()


def test_parquet(model, table, csv, saved, tmp_path):
    pytest.importorskip("pyarrow")
    table.to_parquet(tmp_path / "data.parquet")
    output = run("predict", saved, tmp_path / "data.parquet", "--id", "age").stdout
    assert output == run("predict", saved, csv, "--id", "age").stdout != ""


@pytest.mark.parametrize("ending", ["csv", "parquet"])
@pytest.mark.parametrize("labels", [["01", "02"], ["10", "11", "09"]])
def test_class_labels_keep_their_zeros(labels, ending, saved, tmp_path):
    frame, file = pd.DataFrame({"y": np.repeat(labels, 110)}), tmp_path / f"data.{ending}"
    frame["x"] = frame["y"].astype(int) / 4
    getattr(frame, f"to_{ending}")(file, index=False)
    fit = "fit", "cart", file, "--target", "y", "--folds", 0, "--save", saved, "--task"
    run(*fit, "classification")
    assert run("predict", saved, file).stdout.split()[1:] == list(frame["y"])
    run(*fit, "regression")
    assert list(map(float, run("predict", saved, file).stdout.split()[1:])) == list(4 * frame["x"])
