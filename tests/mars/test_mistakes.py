"""The committed vectors catch what a port is likely to get wrong."""

import numpy as np
import pytest

from hingebox_reference.mars import (
    deletion,
    evidence,
    fit,
    forward,
    gcv,
    intervals,
    knots,
    search,
    subsets,
)
from hingebox_reference.mars.projection import Projection
from hingebox_reference.mars.settings import MarsSettings
from hingebox_reference.ranges import ColumnRanges
from mistakes import failing_vectors, last_of_the_tied, wrapped

MISTAKES = {
    "idle columns counted": (ColumnRanges, "n_varying", property(lambda own: len(own.lowest))),
    "end span off by one": wrapped(
        knots, "eligible_knots", lambda f, w, span, end: f(w, span, end + 1)
    ),
    "no heavy values": wrapped(
        knots, "eligible_knots", lambda f, w, span, end: f(w, span, end) & (w < max(span, end))
    ),
    "spans count rows": wrapped(
        knots, "eligible_knots", lambda f, w, *spans: f(np.ones_like(w), *spans)
    ),
    "no limit on knots": wrapped(forward, "spans", lambda f, n, *a: f(min(n, 100_000), *a)),
    "candidate ties reversed": wrapped(search, "first_highest", last_of_the_tied),
    "deletion ties reversed": wrapped(deletion, "first_lowest", last_of_the_tied),
    "one charge for any degree": (MarsSettings, "knot_penalty", 3.0),
    "a charge for each hinge": wrapped(
        gcv.Bill, "add", lambda f, s, *a: s._paid.clear() or f(s, *a)
    ),
    "float32 sums": wrapped(
        Projection, "new_part", lambda f, *a: f(*a).astype(np.float32).astype(float)
    ),
    "always a pair": (forward.ForwardPass, "_knot_helps", lambda *_: True),
    "always the upper hinge": (knots, "BALANCE_TOLERANCE", 2.0),
    "levels are free": wrapped(
        search, "scan_subsets", lambda f, *a: f(*a)._replace(spare_levels=0)
    ),
    "one level at a time": wrapped(
        subsets, "subset_factor", lambda f, j, chosen, n: f(j, chosen[:1], n)
    ),
    "no price on the search": (evidence, "SEARCH_PRICE", 0.0),
    "outliers not discounted": wrapped(
        evidence.Evidence, "add_term", lambda f, own, rss, _: f(own, rss, 0.0)
    ),
    "near copies as parents": (
        forward.ForwardPass,
        "_open",
        lambda *a, right=forward.ForwardPass._open, **_: right(*a),
    ),
    "intervals from all rows": (intervals, "MOST_ROWS", 10**9),
    "no least share of the RSS": (forward, "LEAST_SHARE_OF_RSS", 0.0),
    "the largest size": (fit, "choose_size", len),
}


@pytest.mark.parametrize("name", MISTAKES)
def test_the_vectors_catch(name, monkeypatch):
    monkeypatch.setattr(*MISTAKES[name])
    assert failing_vectors("mars")
