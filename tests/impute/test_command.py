"""`hingebox impute`."""

import re

import numpy as np
import pandas as pd
import pytest

from hingebox import Imputer, MARSRegressor
from samples import base
from saved_files import run


def lines(n_rows=40):
    """Cells whose spelling a reader of numbers would lose."""
    return [
        [
            f"{n + 1:04}",
            f"{n * 0.25:.3f}",
            f"{3 * n + 7}",
            '"a, b"' if n < 20 else "007",
            "",
            f"{n}e0",
        ]
        for n in range(n_rows)
    ]


def text_of(rows, separator=","):
    header = ["id", "dose", "count", "kind", "empty", "other"]
    return "".join(separator.join(row) + "\r\n" for row in [header, *rows])


@pytest.mark.parametrize("strategy", ["auto", "linear"])
def test_only_the_gaps_change(tmp_path, strategy):
    rows = lines()
    rows[5][1], rows[9][2], rows[30][3], rows[3][3] = "NA", "", "?", ""
    (tmp_path / "in.csv").write_bytes(text_of(rows).encode("utf-8-sig"))
    result = run("impute", tmp_path / "in.csv", "-o", tmp_path / "out.csv", "--strategy", strategy)
    assert "Filled 4 gaps in 3 columns" in result.stderr
    expected = re.escape(text_of(lines())).replace(r"0006,1\.250", r"0006,1\.2\d*")
    assert re.fullmatch("\ufeff" + expected, (tmp_path / "out.csv").read_bytes().decode())


def test_decimal_commas_and_standard_input():
    result = run(
        "impute", "-", "--strategy", "mean", "--add-indicator", stdin="a;b\n1,5;x\n;x\n2,0;y\n"
    )
    assert result.stdout == "a;b;a_missing\n1,5;x;0\n1,75;x;1\n2,0;y;0\n"


def test_a_saved_imputer_fills_a_new_file(tmp_path):
    saved = tmp_path / "imputer.json"
    assert run("impute", "-", "--save", saved, stdin=text_of(lines())).exit_code == 0
    result = run("impute", "-", "--model", saved, stdin=text_of([["1", "8.0", "", "", "", "32"]]))
    assert result.stdout.splitlines()[1] == "1,8.0,103,007,,32"


def test_the_report_of_gaps():
    assert (
        "1 gap in 3 rows and 2 columns"
        in run("impute", "-", "--gaps", stdin="a,b\n4,\n2,3\n7,5\n").stdout
    )


def test_mistakes_get_one_line_and_change_no_file(tmp_path):
    file, model = tmp_path / "in.csv", tmp_path / "mars.json"
    file.write_text("a,b\n4,\n2,3\n")
    MARSRegressor().fit(*base()).save(model)
    for arguments, cause in [(["-o", file], "would overwrite"), (["--model", model], "not an Imp")]:
        result = run("impute", file, *arguments)
        assert result.exit_code and cause in result.stderr
    assert file.read_text() == "a,b\n4,\n2,3\n"


def test_parquet_keeps_its_own_columns_and_cells(tmp_path):
    columns = {
        "=key": ["k1", None, "k,3"],
        "big": pd.array([2**60 + 1, 2**60 + 3, None], dtype="Int64"),
        "zip": ["00501", "00501", None],
        "text": ["=1+1", None, "=1+1"],
        "ok": [True, None, True],
        "dose": [0.1 + 0.2, np.nan, 0.7],
        "day": pd.to_datetime(["2024-01-01", None, "2024-01-03"]),
        "wait": pd.to_timedelta(["1h", "3h", "2.5s"]),
    }
    file = tmp_path / "in.parquet"
    pd.DataFrame(columns).to_parquet(file)
    result = run("impute", file, "--strategy", "mean", "--drop", "=key,big")
    assert result.stdout.splitlines() == [
        "'=key,big,zip,text,ok,dose,day,wait",
        f"k1,{2**60 + 1},00501,'=1+1,true,0.30000000000000004,2024-01-01,1:00:00",
        f",{2**60 + 3},00501,'=1+1,true,0.5,2024-01-02,3:00:00",
        '"k,3",,00501,\'=1+1,true,0.7,2024-01-03,0:00:02.5',
    ]
    assert "If '00501' is a code" in result.stderr
    flagged = run("impute", file, "--strategy", "mean", "--add-indicator").stdout.splitlines()
    assert [line.rpartition(",")[2] for line in flagged] == ["day_missing", "0", "1", "0"]
    assert flagged[1].startswith(f"k1,{2**60 + 1},")


@pytest.mark.parametrize("is_named", [True, False])
def test_a_saved_imputer_finds_its_columns_as_predict_does(tmp_path, is_named):
    frame = pd.DataFrame({"a": [1.5, 2.5, 3.5, 4.5], "code": ["007", "007", "7", "NA"]})
    Imputer("mean").fit(frame if is_named else frame.to_numpy()).save(tmp_path / "model.json")
    options = "--model", tmp_path / "model.json", "--drop", "key"
    result = run("impute", "-", *options, stdin="key,A,Code\nk,,7\nl,0.5,\nm,1.5,NA\n")
    assert result.stdout == "key,A,Code\nk,3,7\nl,0.5,007\nm,1.5,NA\n"


@pytest.mark.parametrize(
    "arguments",
    [
        "--model model.json --strategy auto",
        "--model model.json --add-indicator",
        "--gaps --save new.json",
    ],
)
def test_an_option_that_would_do_nothing_is_refused(tmp_path, monkeypatch, arguments):
    monkeypatch.chdir(tmp_path)
    Imputer("mean").fit(np.eye(2)).save("model.json")
    result = run("impute", "-", *arguments.split(), stdin="x0,x1\n4,\n2,3\n")
    assert result.exit_code == 2 and not result.stdout
    assert all(word in result.stderr for word in arguments.split() if word.startswith("--"))


def test_a_fill_among_single_precision_numbers_is_rounded(tmp_path):
    pd.DataFrame({"dose": np.float32([0.1, np.nan, 0.7])}).to_parquet(tmp_path / "in.parquet")
    result = run("impute", tmp_path / "in.parquet", "--strategy", "mean")
    assert result.stdout.split() == ["dose", "0.1", "0.4", "0.7"] and "Warning" not in result.stderr
