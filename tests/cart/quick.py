"""The estimators that tests/common puts through the rules that all methods share."""

from hingebox import CARTClassifier, CARTRegressor

ESTIMATORS = [CARTRegressor(), CARTClassifier(), CARTRegressor(missing="learn", ccp_alpha=0.0)]
