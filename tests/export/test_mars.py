import numpy as np
import pandas as pd
import pytest

from exports import awkward, awkward_labels, check_exports
from hingebox import MARSClassifier, MARSRegressor
from samples import base


@pytest.mark.parametrize(
    "parameters",
    [{}, {"smooth": True}, {"family": "gamma"}, {"extrapolation": np.inf, "max_degree": 3}],
    ids=str,
)
def test_regression_exports_equal_predict(parameters):
    X, y = awkward()
    check_exports(MARSRegressor(**parameters).fit(X, y), X)


@pytest.mark.parametrize("decision", ["logistic", "indicators", "optimal_scoring"])
@pytest.mark.parametrize("n_classes", [2, 3])
def test_classification_exports_equal_predict(decision, n_classes):
    X, y = awkward()
    check_exports(MARSClassifier(decision=decision).fit(X, awkward_labels(y, n_classes)), X)


def test_arrays_several_responses_and_other_labels():
    X, y = base(80)
    check_exports(MARSRegressor().fit(X, pd.DataFrame({"a": y, "b": X[:, 0]})), X)
    check_exports(MARSRegressor().fit(X, y[:, None]), X)
    check_exports(MARSClassifier().fit(X, y > 0.5), X)
    check_exports(MARSClassifier().fit(X, np.where(y > 0.5, -3, 7)), X)


def test_a_constant_model_reads_no_column():
    X, _ = base(30)
    check_exports(MARSRegressor().fit(X, np.full(30, 2.5)), X)
