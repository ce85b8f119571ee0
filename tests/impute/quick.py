"""The estimators that tests/common puts through the rules that all methods share."""

from hingebox import Imputer

ESTIMATORS = [Imputer(cv=2), Imputer("median"), Imputer("linear")]
