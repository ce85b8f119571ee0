"""The estimators that tests/common puts through the rules that all methods share."""

from hingebox import (
    BaggedMARSClassifier,
    BaggedMARSRegressor,
    GarroteMARSClassifier,
    GarroteMARSRegressor,
    NonNegativeGarrote,
)

ESTIMATORS = [
    BaggedMARSRegressor(n_estimators=4),
    BaggedMARSClassifier(n_estimators=4),
    GarroteMARSRegressor(n_estimators=5),
    GarroteMARSClassifier(n_estimators=5, target="ensemble", max_members=3),
    NonNegativeGarrote(cv=3),
]
