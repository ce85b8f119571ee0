"""A mixture's coefficients in the caller's names and units."""

import numpy as np
lazy import pandas as pd

from hingebox.hme.shapes import expert_names, node_names
from hingebox.table.schema import Schema
from hingebox_reference.arrays import Floats
from hingebox_reference.hme.features import GAP, VALUE, Features, in_table_units
from hingebox_reference.hme.model import HmeModel
from hingebox_reference.hme.tree import levels


def term_names(features: Features, schema: Schema) -> list[str]:
    """Name the constant and each feature."""
    names = ["(constant)"]
    for position, level in zip(features.columns, features.levels, strict=True):
        column = schema.columns[position]
        if level in (VALUE, GAP):
            names.append(column.name if level == VALUE else f"{column.name} is missing")
        else:
            names.append(f"{column.name} = {column.levels[level]}")
    return names


def output_names(schema: Schema) -> list[str]:
    target = schema.target
    return [str(label) for label in target.classes[1:]] or list(target.names)


def expert_coefficients(model: HmeModel) -> Floats:
    """Return experts by outputs by terms."""
    coef = in_table_units(model.features, model.parameters.experts)
    if not model.is_classes:
        coef *= model.responses.scales[:, None]
        coef[:, :, 0] += model.responses.centres
    return coef


def deviations(model: HmeModel) -> Floats:
    scaled: Floats = np.sqrt(model.parameters.variances) * model.responses.scales
    return scaled


def gate_scores(model: HmeModel) -> list[tuple[str, str]]:
    """For each score, name its child and the first child, which it is the log-odds against."""
    pairs = []
    for depth, level in enumerate(levels(model.shape)):
        children = node_names(model.shape, depth + 1)
        firsts = [children[at - at % level.n_children] for at in range(len(children))]
        pairs += [pair for pair in zip(children, firsts, strict=True) if pair[0] != pair[1]]
    return pairs


def expert_table(model: HmeModel, schema: Schema) -> pd.DataFrame:
    experts, outputs = expert_names(model.shape), output_names(schema)
    index = pd.Index(experts, name="expert")
    if len(outputs) > 1:
        index = pd.MultiIndex.from_product([experts, outputs], names=["expert", "output"])
    coef = expert_coefficients(model).reshape(len(index), -1)
    return pd.DataFrame(coef, index, term_names(model.features, schema))


def gate_table(model: HmeModel, schema: Schema) -> pd.DataFrame:
    index = pd.Index([f"{child} vs {first}" for child, first in gate_scores(model)], name="gate")
    coef = in_table_units(model.features, model.parameters.gates)
    return pd.DataFrame(coef, index, term_names(model.features, schema))
