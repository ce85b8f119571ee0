import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from hingebox import MARSRegressor
from hingebox.cli.main import main
from samples import mixed


def run(*arguments):
    return CliRunner().invoke(
        main, [str(argument) for argument in arguments], catch_exceptions=False
    )


@pytest.fixture
def csv(tmp_path):
    X, y = mixed()
    X.drop(columns="seen").assign(outcome=y).to_csv(tmp_path / "data.csv", index=False)
    return tmp_path / "data.csv"


def test_fit_show_and_predict_match_the_library(csv, tmp_path):
    table, saved = pd.read_csv(csv), tmp_path / "model.json"
    model = MARSRegressor().fit(table.drop(columns="outcome"), table["outcome"])
    assert model.summary() in run("fit", "mars", csv, "--target", "outcome", "--save", saved).stdout
    assert model.summary() in run("show", saved).stdout
    predictions = pd.read_csv(io.StringIO(run("predict", saved, csv).stdout))
    np.testing.assert_allclose(predictions["prediction"], model.predict(table), rtol=1e-12)


def test_both_backends_print_the_same_model(data_folder, monkeypatch):
    arguments = "fit", "mars", data_folder / "la_ozone.csv", "--target", "O3"
    compiled = run(*arguments).stdout
    monkeypatch.setenv("HINGEBOX_BACKEND", "reference")
    assert "O3 =" in compiled
    assert run(*arguments).stdout == compiled


def test_a_mistake_gets_one_line(csv):
    result = run("fit", "mars", csv, "--target", "outcom")
    assert result.exit_code == 1
    assert result.stderr.count("\n") == 1
    assert "Did you mean 'outcome'?" in result.stderr


def test_the_demo_prints_a_model_and_saves_a_picture(tmp_path):
    assert "bmi" in run("demo", "--plot", tmp_path / "demo.png").stdout
    assert (tmp_path / "demo.png").read_bytes().startswith(b"\x89PNG")


def test_help_imports_nothing_heavy():
    code = "import sys, hingebox.cli.main; print({'numpy', 'pandas', 'sklearn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
