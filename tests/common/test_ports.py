"""`hingebox conformance --command`, plug-in backends, and the light way in."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from hingebox_conformance.__main__ import main
from hingebox_conformance.vectors import FOLDER, committed_vectors

ROOT = Path(__file__).parents[2]

GOOD_PORT = """
import json, sys
from hingebox_backends import load_backend
from hingebox_conformance.suite import load_suite
from hingebox_reference.records import from_data, to_data
for line in sys.stdin:
    case = json.loads(line)
    assert case.keys() == {"method", "inputs"}
    suite = load_suite(case["method"])
    answer = to_data(suite.run(from_data(suite.inputs_type, case["inputs"]), load_backend("c")))
    pass
    print(json.dumps(answer), flush=True)
"""


def check(code, *options):
    command = shlex.join([sys.executable, "-c", code])
    return main(["--command", command, "--method", "mars", "--cases", "2", *map(str, options)])


def test_a_right_port_passes(capsys):
    assert check(GOOD_PORT) == 0
    assert f"{len(committed_vectors('mars')) + 2} passed, 0 failed" in capsys.readouterr().out


def test_a_wrong_port_is_shown_both_values_and_the_rule(capsys, tmp_path):
    wrong = GOOD_PORT.replace("pass", "answer['stop'] = 'tired'")
    assert check(wrong, "--junit", tmp_path / "out.xml") == 1
    assert 'stop: expected "saturated", got "tired" (rule M10)' in capsys.readouterr().out
    suite = ElementTree.parse(tmp_path / "out.xml").find("testsuite")
    assert int(suite.get("failures")) == len(suite.findall("testcase/failure")) > 50


def test_the_failed_cases_are_written_as_vectors(tmp_path):
    wrong = GOOD_PORT.replace("pass", "answer['kept'] *= not case['inputs']['with_slopes']")
    assert check(wrong, "--failures", tmp_path / "failed.jsonl") == 1
    written = (tmp_path / "failed.jsonl").read_text().splitlines()
    shipped = (FOLDER / "mars.jsonl").read_text().splitlines()
    assert written == [line for line in shipped if json.loads(line)["inputs"]["with_slopes"]]


def test_a_port_sees_the_end_of_its_input_and_cannot_hang_there(tmp_path):
    ending = f"open({str(tmp_path / 'profile')!r}, 'w').close(); import time; time.sleep(600)"
    assert check(GOOD_PORT + ending) == 0
    assert (tmp_path / "profile").exists()


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("import time; time.sleep(60)", "no answer within"),
        ("raise SystemExit(3)", "ended with status 3"),
        ("pass", "ended with status 0"),
        ("import sys\nfor line in sys.stdin: print(line, end='', flush=True)", "got (nothing)"),
        ("while True: print('hello')", "not a JSON line"),
        ("import sys; sys.stdout.buffer.write(b'\\xff\\x00\\n')", "not a JSON line"),
        ("print('[' * 100000)", "not a JSON line"),
        ("import sys\nfor line in sys.stdin: print('{}', flush=True)", "got (nothing)"),
        ('import sys\nfor _ in sys.stdin: print(\'{"error": "no"}\', flush=True)', "raised 'no'"),
    ],
)
def test_a_broken_port_fails_cleanly(code, message, capsys, tmp_path):
    timeout = 0.5 if "sleep" in code else 20
    assert check(code, "--timeout", timeout, "--junit", tmp_path / "out.xml") == 1
    assert message in capsys.readouterr().out
    assert ElementTree.parse(tmp_path / "out.xml").find("testsuite/testcase/failure") is not None


def test_a_missing_program_fails_cleanly(capsys):
    assert main(["--command", "./no-such-port", "--method", "mars"]) == 1
    assert "cannot be started" in capsys.readouterr().out


def test_an_installed_plug_in_supplies_its_methods_and_borrows_the_rest(tmp_path):
    source, site = shutil.copytree(ROOT / "examples/plugin", tmp_path / "source"), tmp_path / "site"
    install = [
        "pip",
        "install",
        "-q",
        "--no-build-isolation",
        "--no-index",
        "--target",
        site,
        source,
    ]
    subprocess.run([sys.executable, "-m", *install], check=True, capture_output=True)

    def python(*arguments):
        environment = os.environ | {"PYTHONPATH": str(site), "HINGEBOX_BACKEND": "example"}
        command = [sys.executable, "-B", *arguments]
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    conformance = "-m", "hingebox_conformance", "--backend", "example", "--cases", "3", "--method"
    assert python("-c", "import hingebox; print(hingebox.active_backend())").stdout == "example\n"
    assert python(*conformance, "mars", "prim").returncode == 0
    module = site / "hingebox_example_plugin.py"
    module.write_text(module.read_text().replace("@ coef", "@ coef * 1.001"))
    broken = python(*conformance, "mars")
    assert broken.returncode == 1
    assert "predictions[0][0]" in broken.stdout


def test_the_suite_runs_with_only_numpy_and_cffi():
    code = """
import runpy, sys
class OnlyNumpyAndCffi:
    def find_spec(self, name, path, target=None):
        allowed = ("numpy", "cffi", "_cffi_backend", "hingebox_", "_sysconfigdata")
        if not name.startswith(allowed) and name.split(".")[0] not in sys.stdlib_module_names:
            raise ModuleNotFoundError(name)
sys.meta_path.insert(0, OnlyNumpyAndCffi())
runpy.run_module("hingebox_conformance", run_name="__main__")
"""
    done = subprocess.run(
        [sys.executable, "-c", code, "--cases", "1"], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "mars on c" in done.stdout


@pytest.mark.skipif(not shutil.which("node"), reason="Node.js is not installed")
def test_the_javascript_port_of_prim_passes():
    command = shlex.join(["node", str(ROOT / "examples/prim.js")])
    assert main(["--command", command, "--method", "prim", "--cases", "40"]) == 0
