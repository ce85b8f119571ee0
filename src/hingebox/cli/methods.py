"""The methods that the command line knows."""

from typing import NamedTuple


class Method(NamedTuple):
    """The names in `hingebox` of a method's two estimators, and a line for the help."""

    regressor: str
    classifier: str
    words: str


METHODS = {
    "mars": Method("MARSRegressor", "MARSClassifier", "A sum of hinges and their products."),
    "bagged-mars": Method(
        "BaggedMARSRegressor", "BaggedMARSClassifier", "The average of many MARS models."
    ),
    "garrote-mars": Method(
        "GarroteMARSRegressor", "GarroteMARSClassifier", "Bagged MARS, cut to a few members."
    ),
    "prim": Method("PRIMRegressor", "PRIMClassifier", "Boxes in which the target is high."),
    "cart": Method("CARTRegressor", "CARTClassifier", "A pruned decision tree."),
    "hme": Method("HMERegressor", "HMEClassifier", "A tree of soft gates over linear models."),
    "gam": Method("GAMRegressor", "GAMClassifier", "A sum of one smooth curve for each input."),
}
