import datetime
import sqlite3

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LinearRegression

from exports import run_python, run_sql
from hingebox import InputError, MARSClassifier, MARSRegressor, export
from hingebox.exporting.export import WRITERS
from hingebox.exporting.expressions import Formula, Input
from hingebox.exporting.program import name_outputs
from hingebox.table.schema import Column, Schema, Target
from samples import base, mixed


@pytest.fixture(scope="module")
def model():
    return MARSRegressor().fit(*mixed())


def test_sql_keeps_columns_and_reads_any_table(model):
    X = mixed(20)[0].assign(key=range(20))
    query = export(model, "sql", table="main.input", ids=["key", "age"])
    result = run_sql(query, X)
    pd.testing.assert_frame_equal(result[["key", "age"]], X[["key", "age"]], check_dtype=False)
    np.testing.assert_allclose(result["prediction"], model.predict(X))


def test_sql_fails_on_a_missing_column_and_does_not_read_its_name_as_text(model):
    with pytest.raises(sqlite3.OperationalError, match="no such column"):
        run_sql(export(model, "sql"), mixed(20)[0].drop(columns="age"))


def test_sqlite_takes_a_table_of_text_with_words_for_gaps(model):
    X = mixed(40)[0]
    text = X.astype(object).where(X.notna(), "NA").astype(str)
    assert (text["dose $1$"] == "NA").any()
    np.testing.assert_allclose(run_sql(export(model, "sql"), text)["prediction"], model.predict(X))


def test_python_takes_cells_as_people_have_them(model):
    X = mixed(20)[0]
    predict = run_python(model.export("python"), X)[1]["predict"]
    row = {
        "dose $1$": "",
        "age": "41",
        "city": pd.NA,
        "smoker": 1,
        "seen": "2021-03-04T01:00+01:00",
    }
    typed = {"dose $1$": None, "age": 41, "city": None, "smoker": True, "constant": 1.0}
    typed["seen"] = datetime.date(2021, 3, 4)
    assert predict(row) == predict(typed) == pytest.approx(model.predict(pd.DataFrame([typed]))[0])
    assert predict(X.iloc[3]) == pytest.approx(model.predict(X)[3])
    with pytest.raises(KeyError, match="age"):
        predict({"dose $1$": 1.0})


@pytest.mark.parametrize("name", ["row", "exp", "class", "_cell", "COLUMNS", "predict", "", "年齢"])
def test_no_column_name_disturbs_the_code(name):
    X, y = base(60)
    X = pd.DataFrame(X, columns=[name, f"{name} ", f"{name}_2"])
    model = MARSClassifier().fit(X, y > 0.5)
    for result in (run_python(export(model), X)[0], run_sql(export(model, "sql"), X)):
        np.testing.assert_allclose(result["probability_True"], model.predict_proba(X)[:, 1])


def test_sqlite_reads_every_limit_to_the_last_bit():
    random = np.random.default_rng(0)
    limits = (random.normal(size=6000) * 10.0 ** random.integers(-12, 12, 6000)).tolist()
    schema = Schema((Column("x"),), True, Target(), 1, 1.0, None)
    for start in range(0, len(limits), 300):
        part = limits[start : start + 300]
        names = Target(tuple(map(str, range(len(part)))), True)
        outputs = name_outputs(Formula(tuple(part)), schema._replace(target=names))
        result = run_sql(WRITERS["sql"]("test", outputs, schema), pd.DataFrame({"x": [0]}))
        assert result.iloc[0].tolist() == part


def test_sqlite_reads_times_to_the_microsecond():
    schema = Schema((Column("t", "date"),), True, Target(), 1, 1.0, None)
    query = WRITERS["sql"]("test", name_outputs(Formula((Input(0),)), schema), schema)
    texts = ["2020-02-29", "1969-12-31 23:59:59.999999", "2031-05-06T07:08:09.000501+02:00"]
    times = pd.to_datetime(texts, format="ISO8601", utc=True).as_unit("us")
    assert run_sql(query, pd.DataFrame({"t": texts}))["prediction"].tolist() == [
        microseconds / 864e8 for microseconds in times.asi8.tolist()
    ]


def test_latex_is_the_equation_that_a_person_would_write():
    x = np.arange(101.0)
    model = MARSRegressor(minspan=1).fit(pd.DataFrame({"a_1": x}), 3 - 2 * np.maximum(x - 50, 0))
    assert r"= 3 - 2 \cdot \left(\text{a\_1} - 50\right)_+" in export(model, "latex")


def test_mistakes_are_named(model):
    twins = MARSRegressor().fit(pd.DataFrame(base()[0], columns=["a", "A", "b"]), base()[1])
    for call, cause in [
        (lambda: export(model, "r"), "language must be one of python, sql, latex"),
        (lambda: export(model, "python", table="t"), "no option 'table'"),
        (lambda: export(model, "sql", dialect="oracle"), "dialect must be"),
        (lambda: export(model, "sql", table="a\0"), "SQL cannot write"),
        (lambda: export(model, "latex", digits=0), "digits must be"),
        (lambda: export(LinearRegression()), "LinearRegression cannot be exported"),
        (lambda: export(twins, "sql"), "cannot tell the columns"),
    ]:
        with pytest.raises(InputError, match=cause):
            call()
    with pytest.raises(NotFittedError):
        export(MARSRegressor())
