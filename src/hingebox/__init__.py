"""Readable models for tables. Each name loads its module on first use, so importing is quick."""

lazy from hingebox.bagging.estimators import (
    BaggedMARSClassifier,
    BaggedMARSRegressor,
    GarroteMARSClassifier,
    GarroteMARSRegressor,
)
lazy from hingebox.bagging.linear import NonNegativeGarrote
lazy from hingebox.cart.estimators import CARTClassifier, CARTRegressor
lazy from hingebox.exporting.export import export
lazy from hingebox.gam.estimators import GAMClassifier, GAMRegressor
lazy from hingebox.hme.estimators import HMEClassifier, HMERegressor
lazy from hingebox.impute.estimators import Imputer
lazy from hingebox.impute.gaps import drop_incomplete, gap_report
lazy from hingebox.mars.estimators import MARSClassifier, MARSRegressor
lazy from hingebox.model_file import load
lazy from hingebox.prim.box import Box
lazy from hingebox.prim.bumping import bump
lazy from hingebox.prim.estimators import PRIMClassifier, PRIMRegressor
lazy from hingebox.prim.trajectory import Trajectory, peel
lazy from hingebox_backends import active_backend
lazy from hingebox_reference.errors import InputError

__version__ = "0.1.0"
__all__ = [
    "BaggedMARSClassifier",
    "BaggedMARSRegressor",
    "Box",
    "CARTClassifier",
    "CARTRegressor",
    "GAMClassifier",
    "GAMRegressor",
    "GarroteMARSClassifier",
    "GarroteMARSRegressor",
    "HMEClassifier",
    "HMERegressor",
    "Imputer",
    "InputError",
    "MARSClassifier",
    "MARSRegressor",
    "NonNegativeGarrote",
    "PRIMClassifier",
    "PRIMRegressor",
    "Trajectory",
    "active_backend",
    "bump",
    "drop_incomplete",
    "export",
    "gap_report",
    "load",
    "peel",
]
