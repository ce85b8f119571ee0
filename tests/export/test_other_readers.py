"""Exports in PostgreSQL and in LaTeX itself. Each test skips where its program is missing."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pandas as pd
import pytest
from sklearn.base import clone, is_classifier

from exports import awkward, awkward_labels, check_outputs, harder
from hingebox import export
from listed import ESTIMATORS

EXPORTABLE = [
    e for e in ESTIMATORS if any(name in repr(e) for name in ("MARS", "PRIM", "CART", "GAM"))
]
EXPORTABLE = list({type(e): e for e in EXPORTABLE if hasattr(e, "predict")}.values())
TYPES = {"number": "float8", "boolean": "boolean", "date": "timestamp", "duration": "interval"}


@pytest.fixture(scope="module", params=EXPORTABLE, ids=lambda estimator: type(estimator).__name__)
def model(request):
    X, y = awkward()
    n_classes = 2 if "PRIM" in repr(request.param) else 3
    y = awkward_labels(y, n_classes) if is_classifier(request.param) else y
    return clone(request.param).fit(X, y)


@pytest.fixture(scope="module")
def postgresql():
    """Give a function that runs SQL in a new database, in single-user mode: with no server."""
    places = [*os.get_exec_path(), *map(str, Path("/usr/lib/postgresql").glob("*/bin"))]
    initdb, postgres = (
        shutil.which(x, path=os.pathsep.join(places)) for x in ("initdb", "postgres")
    )
    if not (initdb and postgres):
        pytest.skip("PostgreSQL is not installed")
    user = "nobody" if os.geteuid() == 0 else None  # it does not run as root
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(*command, text=""):
            options = {"user": user, "cwd": folder, "capture_output": True, "encoding": "utf-8"}
            done = subprocess.run(command, input=text, timeout=60, check=False, **options)
            assert done.returncode == 0 and "ERROR" not in done.stderr, done.stderr[:2000]

        def query(setup, select):
            result = Path(folder) / "result.csv"
            copy = f"COPY ({select.rstrip()[:-1]}) TO '{result}' CSV HEADER;"
            run(postgres, "--single", "-jF", "-D", "data", "postgres", text=setup + copy)
            return pd.read_csv(result)

        run(initdb, "--no-sync", "--no-locale", "-E", "UTF8", "data")
        yield query


def literal(cell):
    return "NULL" if pd.isna(cell) else "'" + str(cell).replace("'", "''") + "'"


def test_postgresql_equals_predict(model, postgresql):
    rows = harder(model, awkward(40)[0])
    columns = ", ".join(
        '"'
        + name.replace('"', '""')
        + '" '
        + TYPES.get(kind, "text" if levels and isinstance(levels[0], str) else "integer")
        for name, kind, levels, _ in model.schema_.columns
    )
    values = ", ".join(f"({', '.join(map(literal, row))})" for row in rows.itertuples(index=False))
    setup = f"CREATE TEMP TABLE input ({columns}); INSERT INTO input VALUES {values};"
    check_outputs(model, rows, postgresql(setup, export(model, "sql", dialect="postgresql")))


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="LaTeX is not installed")
def test_latex_compiles(model, tmp_path):
    start = r"\documentclass{article}\usepackage{amsmath}\begin{document}"
    page = f"{start}\n{export(model, 'latex')}\\end{{document}}"
    (tmp_path / "page.tex").write_text(page, encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-draftmode", "page.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=60, check=False)
    assert done.returncode == 0, done.stdout[-1500:]
