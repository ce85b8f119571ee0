"""Executing a model's exports. A method's own test can be as short as

X, y = awkward()
check_exports(CARTClassifier().fit(X, awkward_labels(y)), X)
"""

import re
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd

import hingebox
from samples import mixed

NAMES = {
    "dose $1$": 'dose "mg" $1$ {0} 100%\\',
    "age": "max",
    "city": "city'); DROP TABLE input; --\n<b>é</b>",
    "smoker": "2 prediction",
    "seen": '"""seen_on#^~&',
}
CITIES = {"Oslo": 'O\'slo\n  "x"', "Lima": "</script>\\", "Pune": "=1+1", "Kyiv": "nan"}


def awkward(n_rows=300, seed=0):
    """`mixed`, with numbered levels, times and durations, and text that could break code."""
    X, y = mixed(n_rows, seed)
    random = np.random.default_rng(seed + 1)
    grade, wait = random.integers(3, size=n_rows), random.integers(10**6, size=n_rows)
    X["city"] = X["city"].map(CITIES)
    X["seen"] += pd.to_timedelta(random.integers(864 * 10**8, size=n_rows), "us")
    X["grade"] = pd.Categorical(grade * 5)
    X["wait"] = pd.to_timedelta(wait, "s")
    X.loc[::17, "seen"] = pd.NaT
    return X.rename(columns=NAMES), (y + 1.5 * (grade == 1) + wait / 5e5).rename("y's \\ {end}")


def awkward_labels(y, n_classes=3):
    labels = ['it\'s "low"', "%mid_\\\n", "HIGH'); --", *map(str, range(3, n_classes))]
    return pd.qcut(y, n_classes, labels=labels[:n_classes]).astype(object)


def harder(model, X, seed=0):
    """Return X, then X with gaps, with new levels and far values, and a row of nothing but gaps."""
    random = np.random.default_rng(seed)
    X = pd.DataFrame(X).reset_index(drop=True)
    X = (
        X[model.schema_.names]
        if model.schema_.is_named
        else X.set_axis(model.schema_.names, axis=1)
    )
    columns = {}
    for name, kind, levels, _ in model.schema_.columns:
        cells = X[name].astype({"number": float, "date": X[name].dtype}.get(kind, object))
        chosen = random.random(len(X)) < 0.3
        if kind == "category":
            far = cells.mask(chosen, "unseen" if isinstance(levels[-1], str) else 987654)
        elif kind == "number":
            stretch = random.choice([-30.0, 2.0, 1000.0], len(X))
            far = cells.mask(chosen, cells.mean() + stretch * (cells - cells.mean()))
        elif kind == "date":
            far = cells.mask(chosen, cells + pd.Timedelta(days=4000))
        else:
            far = cells
        parts = [cells, cells.mask(random.random(len(X)) < 0.3), far, cells[:1].mask([True])]
        columns[name] = pd.concat(parts, ignore_index=True)
    return pd.DataFrame(columns)


def run_python(source, rows):
    """Return the outputs of an exported module on a frame's rows, and the module's names."""
    assert set(re.findall(r"^(?:from|import) (\w+)", source, re.MULTILINE)) <= {"math", "datetime"}
    module = {}
    exec(compile(source, "exported.py", "exec"), module)
    return pd.DataFrame([module["evaluate"](row) for row in rows.to_dict("records")]), module


def run_sql(query, rows):
    """Return the result of an exported query, on a frame stored in SQLite as `input`."""
    names = ", ".join('"' + name.replace('"', '""') + '"' for name in rows.columns)
    cells = [list(map(_stored, row)) for row in rows.itertuples(index=False)]
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"CREATE TABLE input ({names})")
        database.executemany(f"INSERT INTO input VALUES ({', '.join('?' * rows.shape[1])})", cells)
        cursor = database.execute(query)
        return pd.DataFrame(cursor.fetchall(), columns=[part[0] for part in cursor.description])


def _stored(cell):
    if pd.isna(cell):
        return None
    if isinstance(cell, pd.Timestamp):
        return cell.isoformat(" ")
    if isinstance(cell, pd.Timedelta):
        return cell // pd.Timedelta(microseconds=1) / 864e8
    return cell.item() if isinstance(cell, np.generic) else cell


def check_latex(source):
    """Check that groups are balanced, and that no special character is left bare."""
    body = re.sub(r"\\[^a-zA-Z]", "", re.sub(r"(?m)^%.*\n", "", source))
    depths = np.cumsum([{"{": 1, "}": -1}.get(char, 0) for char in body])
    assert depths.min() == depths[-1] == 0
    assert not set(body) & set("%$#~")
    assert len(re.findall(r"\\left\b", body)) == len(re.findall(r"\\right\b", body))


def check_outputs(model, rows, outputs):
    if not hasattr(model, "classes_"):
        expected = model.predict(rows).reshape(len(rows), -1)
        found = outputs.iloc[:, : expected.shape[1]].to_numpy(float)
        tolerance = 1e-11 * np.median(np.abs(expected))
        np.testing.assert_allclose(found, expected, rtol=1e-9, atol=tolerance, equal_nan=False)
        return
    expected = model.predict_proba(rows)
    found = outputs.iloc[:, 1 : 1 + expected.shape[1]].to_numpy(float)
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-9, equal_nan=False)
    # Rounding may settle a near tie either way, but an exact tie has a rule.
    second, first = np.sort(expected, axis=1)[:, -2:].T
    is_clear = (first - second > 1e-9) | (found == expected).all(axis=1)
    assert outputs["prediction"][is_clear].tolist() == model.predict(rows)[is_clear].tolist()


def check_exports(model, X):
    """Check all three exports on `harder` rows. Return those, and Python's and SQL's outputs."""
    rows = harder(model, X)
    from_python, module = run_python(hingebox.export(model, "python"), rows)
    from_sql = run_sql(hingebox.export(model, "sql"), rows)
    assert list(from_python.columns) == list(from_sql.columns)
    check_outputs(model, rows, from_python)
    check_outputs(model, rows, from_sql)
    assert np.shape(module["predict"](rows.iloc[0].tolist())) == model.predict(rows[:1]).shape[1:]
    check_latex(hingebox.export(model, "latex"))
    return rows, from_python, from_sql
