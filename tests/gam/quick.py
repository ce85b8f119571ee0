"""The estimators that tests/common puts through the rules that all methods share."""

from hingebox import GAMClassifier, GAMRegressor

ESTIMATORS = [GAMRegressor(), GAMRegressor(df=4), GAMClassifier()]
