"""The committed vectors catch what a port is likely to get wrong."""

import numpy as np
import pytest

from hingebox_reference.bagging import fit, linear, settings, solver, survey
from mistakes import failing_vectors, last_of_the_tied, wrapped

MISTAKES = {
    "ties reversed": wrapped(solver, "first_highest", last_of_the_tied),
    "a single model's penalty": (settings, "MEMBER_PENALTY", 3.0),
    "whole draws": wrapped(fit, "_draw", lambda f, *a: f(*a[:3], 1.0, a[4])),
    "in-bag error": wrapped(survey, "_errors", lambda f, outputs, out, *a: f(outputs, ~out, *a)),
    "uncentred members": wrapped(fit, "survey", lambda f, *a: f(*a[:-1], False)),
    "centred probabilities": wrapped(fit, "survey", lambda f, *a: f(*a[:-1], True)),
    "unweighted rows": wrapped(survey, "compress", lambda f, t, rows, w: f(t, rows, w > 0)),
    "float32 sums": wrapped(
        survey, "member_output", lambda f, *a: f(*a).astype(np.float32).astype(float)
    ),
    "no budget": wrapped(fit, "Garrote", lambda f, columns, y, _: f(columns, y, np.inf)),
    "a cut off by one": wrapped(solver.Garrote, "cut", lambda f, self, most: f(self, most + 1)),
    "mixed rows at full weight": (fit, "MIXED_SHARE", 1.0),
    "nine matching members": (fit, "MATCHING_MEMBERS", 9),
    "even budgets": (linear, "budgets", lambda count: list(np.linspace(0, count, 21)[1:])),
}


@pytest.mark.parametrize("name", MISTAKES)
def test_the_vectors_catch(name, monkeypatch):
    monkeypatch.setattr(*MISTAKES[name])
    assert failing_vectors("bagging")
