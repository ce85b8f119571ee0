import csv
import subprocess
import sys

import numpy as np
import pytest

import hingebox
from hingebox import MARSRegressor
from samples import base, mixed
from saved_files import run

EXPORT = "export", "model.json"


@pytest.fixture
def model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    fitted = MARSRegressor().fit(*base())
    fitted.save("model.json")
    return fitted


def test_the_module_runs_with_no_packages_installed(model):
    assert run(*EXPORT, "--output", "scorer.py").exit_code == 0
    script = "import scorer; print(scorer.predict([0.1, 0.2, 0.3]))"
    printed = subprocess.check_output([sys.executable, "-S", "-E", "-c", script])
    assert float(printed) == pytest.approx(model.predict([[0.1, 0.2, 0.3]])[0])


def test_the_language_follows_the_option_or_the_ending(model, tmp_path):
    assert run(*EXPORT).stdout == model.export("python")
    query = run(
        *EXPORT, "--language", "SQL", "--table", "t", "--id", "id,x0", "--dialect", "postgresql"
    )
    assert query.stdout == model.export("sql", table="t", ids=["id", "x0"], dialect="postgresql")
    run(*EXPORT, "-o", "model.tex", "--digits", "2")
    assert (tmp_path / "model.tex").read_text() == model.export("latex", digits=2)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["-o", "old.py", "--table", "t"], "no option 'table'"), (["-o", "model.json"], "overwrite")],
)
def test_a_mistake_is_one_line_and_changes_no_file(model, tmp_path, arguments, cause):
    (tmp_path / "old.py").write_text("old")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    result = run(*EXPORT, *arguments)
    assert result.exit_code and cause in result.stderr and result.stderr.count("\n") == 1
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_the_python_module_takes_the_rows_of_a_csv_reader():
    X, y = mixed()
    model, module = hingebox.GAMRegressor().fit(X, y + 3 * X["smoker"]), {}
    exec(model.export("python"), module)
    rows = csv.DictReader(X.to_csv(index=False).splitlines())
    np.testing.assert_allclose(list(map(module["predict"], rows)), model.predict(X), rtol=1e-9)
