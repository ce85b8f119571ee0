"""The methods that the command line knows."""

from typing import NamedTuple


class Method(NamedTuple):
    """The names in `hingebox` of a method's two estimators."""

    regressor: str
    classifier: str


METHODS = {
    "mars": Method("MARSRegressor", "MARSClassifier"),
}
