"""The estimators that tests/common puts through the rules that all methods share."""

from hingebox import HMEClassifier, HMERegressor

ESTIMATORS = [HMERegressor(n_init=3), HMEClassifier(n_init=3)]
