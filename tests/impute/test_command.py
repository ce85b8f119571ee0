"""`hingebox impute`."""

import re

import pytest
from click.testing import CliRunner

from hingebox import MARSRegressor
from hingebox.cli.main import main
from samples import base


def run(*arguments, **options):
    return CliRunner().invoke(main, ["impute", *map(str, arguments)], **options)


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
    result = run(tmp_path / "in.csv", "-o", tmp_path / "out.csv", "--strategy", strategy)
    assert "Filled 4 gaps in 3 columns" in result.stderr
    expected = re.escape(text_of(lines())).replace(r"0006,1\.250", r"0006,1\.2\d*")
    assert re.fullmatch("\ufeff" + expected, (tmp_path / "out.csv").read_bytes().decode())


def test_decimal_commas_and_standard_input():
    result = run("-", "--strategy", "mean", "--add-indicator", input="a;b\n1,5;x\n;x\n2,0;y\n")
    assert result.stdout == "a;b;a_missing\n1,5;x;0\n1,75;x;1\n2,0;y;0\n"


def test_a_saved_imputer_fills_a_new_file(tmp_path):
    saved = tmp_path / "imputer.json"
    assert run("-", "--save", saved, input=text_of(lines())).exit_code == 0
    result = run("-", "--model", saved, input=text_of([["1", "8.0", "", "", "", "32"]]))
    assert result.stdout.splitlines()[1] == "1,8.0,103,007,,32"


def test_the_report_of_gaps():
    assert "1 gap in 3 rows and 2 columns" in run("-", "--gaps", input="a,b\n4,\n2,3\n7,5\n").stdout


def test_mistakes_get_one_line_and_change_no_file(tmp_path):
    file, model = tmp_path / "in.csv", tmp_path / "mars.json"
    file.write_text("a,b\n4,\n2,3\n")
    MARSRegressor().fit(*base()).save(model)
    for arguments, cause in [(["-o", file], "would overwrite"), (["--model", model], "not an Imp")]:
        result = run(file, *arguments)
        assert result.exit_code and cause in result.stderr
    assert file.read_text() == "a,b\n4,\n2,3\n"
