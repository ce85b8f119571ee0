"""The estimators that each method lists in its quick.py."""

import runpy
from pathlib import Path

_LISTS = [runpy.run_path(str(path)) for path in sorted(Path(__file__).parent.glob("*/quick.py"))]
ESTIMATORS = [estimator for listed in _LISTS for estimator in listed["ESTIMATORS"]]


def expected_failures(estimator):
    listed = next(one for one in _LISTS if type(estimator) in map(type, one["ESTIMATORS"]))
    return listed.get("EXPECTED_FAILURES", {})
