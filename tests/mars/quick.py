"""The estimators that tests/common puts through the rules that all methods share."""

from hingebox import MARSClassifier, MARSRegressor

ESTIMATORS = [MARSRegressor(), MARSClassifier(), MARSClassifier(decision="optimal_scoring")]
