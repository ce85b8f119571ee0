"""The estimators that each method lists in its quick.py."""

import runpy
from pathlib import Path

_LISTS = [runpy.run_path(str(path)) for path in sorted(Path(__file__).parent.glob("*/quick.py"))]
ESTIMATORS = [estimator for listed in _LISTS for estimator in listed["ESTIMATORS"]]


def expected_failures(estimator):
    """Only an ensemble may fail a check, since shuffled rows give it other bootstrap samples."""
    if "n_estimators" not in estimator.get_params():
        return {}
    return {"check_sample_weight_equivalence_on_dense_data": "other bootstrap samples"}
