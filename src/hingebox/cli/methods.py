"""The methods that the command line knows."""

from typing import NamedTuple


class Method(NamedTuple):
    """The names in `hingebox` of a method's two estimators."""

    regressor: str
    classifier: str


METHODS = {
    "mars": Method("MARSRegressor", "MARSClassifier"),
    "bagged-mars": Method("BaggedMARSRegressor", "BaggedMARSClassifier"),
    "garrote-mars": Method("GarroteMARSRegressor", "GarroteMARSClassifier"),
    "prim": Method("PRIMRegressor", "PRIMClassifier"),
    "cart": Method("CARTRegressor", "CARTClassifier"),
    "hme": Method("HMERegressor", "HMEClassifier"),
    "gam": Method("GAMRegressor", "GAMClassifier"),
}
