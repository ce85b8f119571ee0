"""The PRIM estimators that tests/common checks."""

from hingebox import PRIMClassifier, PRIMRegressor

ESTIMATORS = [PRIMRegressor(), PRIMClassifier()]
