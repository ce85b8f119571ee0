"""Where the members run, and the command line."""

import numpy as np
import pytest
from click.testing import CliRunner

import hingebox
from hingebox import BaggedMARSClassifier, GarroteMARSRegressor
from hingebox.cli.main import main
from hingebox_backends import load_backend
from hingebox_conformance.methods.bagging import SUITE
from hingebox_conformance.runner import failures
from hingebox_conformance.suite import Case
from hingebox_conformance.vectors import make_vector
from hingebox_reference.arrays import Table
from hingebox_reference.bagging.settings import GarroteSettings
from hingebox_reference.mars.settings import MarsSettings
from hingebox_reference.records import to_data
from samples import base, mixed


def records(**options):
    X, y = mixed()
    garrote = GarroteMARSRegressor(n_estimators=12, **options).fit(X, y)
    bagged = BaggedMARSClassifier(n_estimators=6, **options).fit(X, y > y.median())
    return to_data([garrote.record_, bagged.record_])


def test_threads_give_the_same_bits_and_a_progress_bar(capsys):
    expected = records()
    assert capsys.readouterr().err == ""
    assert records(n_jobs=2, verbose=1) == expected
    assert "Bagging" in capsys.readouterr().err


def test_the_backends_agree_on_thousands_of_rows():
    X, y = base(3000)
    samples = tuple(np.random.default_rng(0).poisson(size=(5, 3000)).astype(float))
    data = Table.numeric(X), y[:, None], np.ones(3000)
    inputs = SUITE.inputs_type(
        "gaussian", *data, GarroteSettings(), X[:5], samples, MarsSettings(max_terms=11)
    )
    vector = make_vector(SUITE, Case("large", (), "", inputs))
    assert failures(SUITE, [vector], load_backend("c")) == []


@pytest.mark.parametrize("method, title", [("bagged-mars", "Bagged"), ("garrote-mars", "Garrote")])
def test_the_command_line_fits_and_saves(method, title, tmp_path):
    X, y = mixed(80)
    X[["age", "city"]].assign(outcome=y).to_csv(tmp_path / "data.csv", index=False)
    saved = tmp_path / "model.json"
    arguments = [method, str(tmp_path / "data.csv"), "--target", "outcome", "--save", str(saved)]
    result = CliRunner().invoke(main, ["fit", *arguments])
    assert result.exit_code == 0, result.output
    assert f"{title} MARS regression of outcome on 80 rows" in result.output
    assert hingebox.load(saved).score(X, y) > 0.4
