"""A tree's rules, splits, pruning path and row paths as tables."""

from typing import Any

import numpy as np
import pandas as pd
lazy from scipy.sparse import csr_array

from hingebox.cart.words import Limit, Wording, condition, limit_of
from hingebox_reference.arrays import Ints
from hingebox_reference.cart.fit import probabilities
from hingebox_reference.cart.model import LEFT, Tree, importances
from hingebox_reference.cart.trace import CartTrace


def rule_table(wording: Wording) -> pd.DataFrame:
    tree, classes, rules = wording.model.tree, wording.schema.target.classes, []
    waiting: list[tuple[int, dict[int, Limit]]] = [(0, {})]
    while waiting:
        node, limits = waiting.pop()
        if not tree.right[node]:
            rules.append(wording.rule(limits))
            continue
        for child in (int(tree.right[node]), node + 1):
            column, limit = wording.limit(node, child)
            joined = limits[column].narrowed(limit) if column in limits else limit
            waiting.append((child, limits | {column: joined}))
    leaves = np.flatnonzero(tree.right == 0)
    table = {"rule": rules, "rows": tree.weights[leaves], "prediction": tree.predictions[leaves]}
    if classes:
        table["prediction"] = [classes[int(number)] for number in tree.predictions[leaves]]
        shares = probabilities(wording.model, leaves).T
        table |= {f"P({label})": share for label, share in zip(classes, shares, strict=True)}
    return pd.DataFrame(table, index=pd.Index(leaves, name="leaf"))


def split_table(wording: Wording) -> pd.DataFrame:
    tree, rows = wording.model.tree, []
    for node in np.flatnonzero(tree.right).tolist():
        gap_side = "left" if tree.gap_sides[node] == LEFT else "right"
        for rank, split in enumerate(tree.splits_at(node)):
            column = wording.schema.columns[split.column]
            left = condition(column, limit_of(split, LEFT), np.inf)
            cut, credit = np.nan if split.levels else split.cut, tree.gains[node] * split.adjusted
            figures = cut, split.agreement, split.adjusted, credit
            rows.append((node, rank, column.name, left, *figures, gap_side))
    names = ["node", "rank", "column", "goes_left", "cut", "agreement", "adjusted", "gain"]
    return pd.DataFrame(rows, columns=[*names, "otherwise"])


def importance_table(wording: Wording) -> pd.DataFrame:
    names = pd.Index(wording.schema.names, name="column")
    own, as_surrogate = importances(wording.model.tree, len(names))
    parts = {"importance": own + as_surrogate, "own_splits": own, "as_surrogate": as_surrogate}
    return pd.DataFrame(parts, names).sort_values("importance", ascending=False, kind="stable")


def pruning_table(trace: CartTrace) -> pd.DataFrame:
    path = trace.path
    table = pd.DataFrame({"alpha": path.alphas, "n_leaves": path.n_leaves, "error": path.risks})
    if len(trace.cv_errors):
        table = table.assign(cv_error=trace.cv_errors, cv_standard_error=trace.cv_standard_errors)
    return table.assign(chosen=table.index == trace.chosen)


def path_matrix(tree: Tree, leaves: Ints) -> Any:
    parents, rows, nodes = tree.parents(), [np.arange(len(leaves))], [leaves]
    while (is_below_root := nodes[-1] > 0).any():
        rows.append(rows[-1][is_below_root])
        nodes.append(parents[nodes[-1][is_below_root]])
    cells = np.concatenate(rows), np.concatenate(nodes)
    return csr_array((np.ones_like(cells[0]), cells), shape=(len(leaves), len(parents)))
