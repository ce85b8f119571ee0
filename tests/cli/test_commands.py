import subprocess
import sys

import pytest

from saved_files import run


@pytest.mark.parametrize("name", ["demo.png", "demo"])
def test_the_demo_prints_a_model_and_saves_a_picture(tmp_path, name):
    assert "bmi" in run("demo", "--plot", tmp_path / name).stdout
    assert (tmp_path / name).read_bytes().startswith(b"\x89PNG")
    assert list(tmp_path.iterdir()) == [tmp_path / name]


def test_a_terminal_gets_progress_bars_and_a_pipe_does_not(csv, monkeypatch):
    arguments = "fit", "mars", csv, "--target", "outcome", "--folds", 2
    assert "Cross-validation" not in run(*arguments).stderr
    monkeypatch.setattr("hingebox.cli.fitting.shows_progress", lambda: True)
    assert "Cross-validation" in run(*arguments).stderr


def test_help_imports_nothing_heavy():
    code = """
import sys
from hingebox.cli.main import main
for command in ([], ["fit"], ["predict"], ["compare"]):
    main([*command, "--help"], standalone_mode=False)
print({"numpy", "pandas", "sklearn"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).endswith("set()\n")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("fot", "No such command"),
        ("demo --plot picture.doc", "png"),
        ("fit marz FILE --target outcome", "marz"),
        ("fit mars FILE", "--target"),
        ("fit mars absent.csv --target outcome", "absent.csv"),
        ("fit mars FILE --target outcom", "Did you mean 'outcome'?"),
        ("fit mars FILE --target outcome --drop agee", "Did you mean 'age'?"),
        ("fit mars FILE --target out", "Did you mean 'outcome'?"),
        ("fit mars FILE --target outcome --max-term 3", "--max-terms"),
        ("fit mars FILE --target outcome --max-terms many", "--max-terms must be"),
        ("fit mars FILE --target outcome --ridge 1", "for classification"),
        ("fit mars FILE --target outcome --weights city", "row 2 has"),
        ("fit mars FILE --target outcome --weights outcome", "different columns"),
        ("fit mars FILE --target outcome --threshold 1e9", "No row has outcome > 1000000000"),
        ("fit mars FILE --target outcome --threshold high", "--threshold must be"),
        ("fit mars FILE --target outcome --encoding klingon", "klingon"),
        ("fit mars FILE --target outcome --save FILE", "would overwrite"),
        ("fit mars FILE --target outcome --save no/folder.json", "no/folder.json"),
        ("fit mars FILE --target city --task regression", "needs numbers"),
        ("fit mars FILE --target seen", "dates"),
        ("compare FILE --target outcome --methods mars,forest", "'forest'"),
        ("predict FILE FILE", "data.csv cannot be loaded"),
        ("show FILE", "data.csv cannot be loaded"),
    ],
)
def test_a_mistake_gets_one_line(csv, arguments, cause):
    result = run(*(csv if word == "FILE" else word for word in arguments.split()))
    errors = [
        line for line in result.stderr.splitlines() if not line.startswith(("Re", "Cl", "Dr"))
    ]
    assert result.exit_code != 0
    assert not result.stdout
    assert len(errors) == 1
    assert cause in errors[0]
