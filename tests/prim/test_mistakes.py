"""The committed vectors catch what a port of PRIM is likely to get wrong."""

import numpy as np
import pytest

from hingebox_reference.prim import fit, pasting, peeling, placing, settings, validation
from mistakes import failing_vectors, last_of_the_tied, wrapped

MISTAKES = {
    "an unguarded ceiling": (settings, "CEILING_GUARD", 1.0),
    "a quota off by one": wrapped(peeling, "quota", lambda f, *a: f(*a) + 1),
    "only the far end of a run": wrapped(peeling, "cuts", lambda f, *a: f(*a)[:1]),
    "peel ties reversed": wrapped(peeling, "first_highest", last_of_the_tied),
    "no preference for limited columns": (peeling, "tie_order", lambda count, _: range(count)),
    "always the book's criterion": wrapped(peeling, "score", lambda f, _, *a: f("mean", *a)),
    "float32 sums": wrapped(peeling, "weighted_mean", lambda f, *a: np.float32(f(*a))),
    "folds matched by step": (
        validation,
        "matching_steps",
        lambda shares, weights: np.arange(len(shares)).clip(max=len(weights) - 1),
    ),
    "the highest held-out mean": (validation, "ALLOWED_ERRORS", 0.0),
    "two standard errors suffice": (validation, "REQUIRED_Z", 2.0),
    "paste ties reversed": wrapped(pasting, "first_highest", last_of_the_tied),
    "levels are never pasted": (pasting, "_more_levels", lambda *_: []),
    "only idle limits are redundant": (fit, "required_strength", lambda _: 0.0),
    "sides left on training values": (placing.Ruler, "place", lambda _, limit: limit),
    "classes listed in turn": (fit, "merge_runs", lambda job, found, classes: found),
    "the first class as the baseline": (fit, "default_baseline", lambda _: 0),
}


@pytest.mark.parametrize("name", MISTAKES)
def test_the_prim_vectors_catch(name, monkeypatch):
    monkeypatch.setattr(*MISTAKES[name])
    assert failing_vectors("prim")
