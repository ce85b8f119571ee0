"""Checking that a loaded ensemble or linear garrote fits itself and its schema."""

import math

import numpy as np

from hingebox.mars.checks import check_classification, check_regression
from hingebox.soundness import FINITE, holds, require
from hingebox.table.schema import Schema
from hingebox_reference.bagging.linear import N_BUDGETS, LinearGarrote, spans
from hingebox_reference.bagging.model import Ensemble
from hingebox_reference.mars.classification import MarsClassification

# No fit comes near this, and a product of two such numbers is still finite.
LARGEST = 1e150


def check_ensemble(record: Ensemble, schema: Schema) -> None:
    target, n_kept = schema.target, len(record.members)
    for member in record.members:
        is_right = isinstance(member, MarsClassification) == bool(target.classes)
        require(is_right, "a member is of the wrong kind")
        if isinstance(member, MarsClassification):
            check_classification(member, schema)
        else:
            check_regression(member, schema)
    numbers = set(record.numbers)
    is_drawn = record.n_drawn > 0 and all(0 <= number < record.n_drawn for number in numbers)
    require(is_drawn and len(numbers) == len(record.numbers) == n_kept, "its numbers are damaged")
    is_whole = holds(record.weights, (n_kept,), math.ulp(0.0), LARGEST)
    require(is_whole, "its weights do not match its members")
    width = len(target.classes or target.names)
    require(holds(record.intercept, (width,), -LARGEST, LARGEST), "its intercept is damaged")
    floor, ceiling = record.floor, record.ceiling
    require(floor.shape == ceiling.shape == (width,), "its limits do not match its responses")
    is_range = (floor <= ceiling) & (floor < math.inf) & (ceiling > -math.inf)
    is_share = not target.classes or bool(np.all((floor == 0) & (ceiling == 1)))
    require(bool(is_range.all()) and is_share, "its limits are damaged")
    if (found := record.out_of_bag) is not None:
        is_whole = (found.misclassified is not None) == bool(target.classes)
        is_valid = all(0 <= (value or 0) < math.inf for value in found)
        require(is_whole and is_valid, "its out-of-bag error is damaged")


def check_linear(record: LinearGarrote, schema: Schema) -> None:
    width = spans([len(column.levels) for column in schema.columns])[-1].stop
    is_whole = holds(record.means, (width,), -LARGEST, LARGEST)
    is_whole &= holds(record.least_squares, (width,), -FINITE, FINITE)
    require(is_whole and abs(record.centre) < LARGEST, "its coefficients do not match its columns")
    is_whole = holds(record.shrinkage, (len(schema.columns),), 0.0, LARGEST)
    require(is_whole, "its shrinkage does not match its columns")
    is_path = not record.cv_errors or holds(record.cv_errors, (N_BUDGETS,), -FINITE, FINITE)
    require(record.budget > 0 and is_path, "its budget is damaged")
    require(len(schema.target.names) == 1, "it has several responses")
