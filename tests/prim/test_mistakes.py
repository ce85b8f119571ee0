"""The committed vectors catch what a port of PRIM is likely to get wrong."""

import numpy as np
import pytest

from hingebox_reference.prim import (
    bumping,
    evidence,
    fit,
    pasting,
    peeling,
    placing,
    redundancy,
    screening,
    search,
    settings,
    validation,
)
from hingebox_reference.ranges import ColumnRanges
from mistakes import failing_vectors, last_of_the_tied, wrapped

MISTAKES = {
    "idle columns counted": (ColumnRanges, "n_varying", property(lambda own: len(own.lowest))),
    "an unguarded ceiling": (settings, "CEILING_GUARD", 1.0),
    "a quota off by one": wrapped(peeling, "quota", lambda f, *a: f(*a) + 1),
    "only the far end of a run": wrapped(peeling, "cuts", lambda f, *a: f(*a)[-1:]),
    "always both ends of a run": (peeling, "has_only_highest", lambda *_: True),
    "few levels peeled together": (peeling, "MOST_SINGLE_LEVELS", 0),
    "many levels peeled singly": (peeling, "MOST_SINGLE_LEVELS", 65),
    "levels of noise stay": (screening, "REQUIRED_DEVIATIONS", -9.0),
    "rare levels stay": (screening, "FEWEST_ROWS_PER_LEVEL", 0),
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
    "gaps are never pasted": wrapped(
        pasting,
        "_wider_sides",
        lambda f, limit, *a: [x for x in f(limit, *a) if x[0].gaps == limit.gaps],
    ),
    "sides are never released": wrapped(
        redundancy, "options", lambda f, box: [x for x in f(box) if x.part == "limit"]
    ),
    "only idle limits are redundant": (search, "required_strength", lambda *_: 0.0),
    "sides left on training values": (placing.Ruler, "place", lambda _, limit: limit),
    "classes listed in turn": (fit, "merge_runs", lambda job, found, classes: found),
    "the first class as the baseline": (fit, "default_baseline", lambda _: 0),
    "always a normal tail": (evidence, "is_two_valued", lambda _: False),
    "only the last permuted box": wrapped(evidence, "standing", lambda f, *a: f(*a)[-1:]),
    "the axes of all rows": wrapped(
        search, "find_rotation", lambda f, x, c, y, w: f(x, c, 0 * y, w)
    ),
    "no resampled boxes": wrapped(bumping, "frontier", lambda f, s, *a: f(s, *(x[:7] for x in a))),
}


@pytest.mark.parametrize("name", MISTAKES)
def test_the_prim_vectors_catch(name, monkeypatch):
    monkeypatch.setattr(*MISTAKES[name])
    assert failing_vectors("prim")
