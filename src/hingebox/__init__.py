"""Readable models for tables. Each name loads its module on first use, so importing is quick."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hingebox.bagging.estimators import BaggedMARSClassifier as BaggedMARSClassifier
    from hingebox.bagging.estimators import BaggedMARSRegressor as BaggedMARSRegressor
    from hingebox.bagging.estimators import GarroteMARSClassifier as GarroteMARSClassifier
    from hingebox.bagging.estimators import GarroteMARSRegressor as GarroteMARSRegressor
    from hingebox.bagging.linear import NonNegativeGarrote as NonNegativeGarrote
    from hingebox.cart.estimators import CARTClassifier as CARTClassifier
    from hingebox.cart.estimators import CARTRegressor as CARTRegressor
    from hingebox.exporting.export import export as export
    from hingebox.gam.estimators import GAMClassifier as GAMClassifier
    from hingebox.gam.estimators import GAMRegressor as GAMRegressor
    from hingebox.hme.estimators import HMEClassifier as HMEClassifier
    from hingebox.hme.estimators import HMERegressor as HMERegressor
    from hingebox.impute.estimators import Imputer as Imputer
    from hingebox.impute.gaps import drop_incomplete as drop_incomplete
    from hingebox.impute.gaps import gap_report as gap_report
    from hingebox.mars.estimators import MARSClassifier as MARSClassifier
    from hingebox.mars.estimators import MARSRegressor as MARSRegressor
    from hingebox.model_file import load as load
    from hingebox.prim.box import Box as Box
    from hingebox.prim.bumping import bump as bump
    from hingebox.prim.estimators import PRIMClassifier as PRIMClassifier
    from hingebox.prim.estimators import PRIMRegressor as PRIMRegressor
    from hingebox.prim.trajectory import Trajectory as Trajectory
    from hingebox.prim.trajectory import peel as peel
    from hingebox_backends import active_backend as active_backend
    from hingebox_reference.errors import InputError as InputError

_NAMES_BY_MODULE = {
    "hingebox.bagging.estimators": [
        "BaggedMARSClassifier",
        "BaggedMARSRegressor",
        "GarroteMARSClassifier",
        "GarroteMARSRegressor",
    ],
    "hingebox.bagging.linear": ["NonNegativeGarrote"],
    "hingebox.cart.estimators": ["CARTClassifier", "CARTRegressor"],
    "hingebox.exporting.export": ["export"],
    "hingebox.gam.estimators": ["GAMClassifier", "GAMRegressor"],
    "hingebox.hme.estimators": ["HMEClassifier", "HMERegressor"],
    "hingebox.impute.estimators": ["Imputer"],
    "hingebox.impute.gaps": ["drop_incomplete", "gap_report"],
    "hingebox.mars.estimators": ["MARSClassifier", "MARSRegressor"],
    "hingebox.model_file": ["load"],
    "hingebox.prim.box": ["Box"],
    "hingebox.prim.bumping": ["bump"],
    "hingebox.prim.estimators": ["PRIMClassifier", "PRIMRegressor"],
    "hingebox.prim.trajectory": ["Trajectory", "peel"],
    "hingebox_backends": ["active_backend"],
    "hingebox_reference.errors": ["InputError"],
}
_MODULES = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        from importlib.metadata import version

        return version("hingebox")
    if name not in _MODULES:
        raise AttributeError(f"module 'hingebox' has no attribute {name!r}")
    return globals().setdefault(name, getattr(import_module(_MODULES[name]), name))


def __dir__() -> list[str]:
    return __all__
