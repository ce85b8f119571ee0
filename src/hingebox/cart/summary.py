"""A tree, and one row's way through it, as text."""

from hingebox.cart.words import Wording, condition, limit_of, value_text
from hingebox.text import count_of, printable, text_table
from hingebox_reference.arrays import Floats
from hingebox_reference.cart.model import RIGHT, UNDECIDED, importances

MOST_IMPORTANCES_SHOWN = 10


def summarize(wording: Wording, max_leaves: int) -> str:
    (tree, trace, _, learns_gaps), schema = wording
    kind, target = (
        "classification" if schema.target.classes else "regression",
        schema.target.names[0],
    )
    leaves = count_of(tree.n_leaves, "leaf", "leaves")
    parents, depths, rows = tree.parents(), tree.depths(), []
    for node, n_leaves in wording.shown_nodes(max_leaves):
        branch = wording.branch(int(parents[node]), node) if node else "all rows"
        mark = "" if not n_leaves else "*" if n_leaves == 1 else f"({n_leaves:,} leaves)"
        indented = "|  " * max(0, depths[node] - 1) + branch
        rows.append([str(node), indented, wording.size(node), wording.outcome(node), mark])
    lines = [
        printable(f"CART {kind} of {target}: {leaves}, from {schema.describe_rows()}"),
        "",
        text_table(["node", "condition", "rows", target, "leaf"], rows, left=2),
        "",
    ]
    figures = f"Training {wording.error_name} {max(0.0, trace.path.risks[trace.chosen]):.4g}"
    if len(trace.cv_errors):
        error, spread = trace.cv_errors[trace.chosen], trace.cv_standard_errors[trace.chosen]
        figures += f"; cross-validated {error:.4g} (standard error {spread:.2g})"
    lines.append(figures + ".")
    if trace.chosen:
        alpha = trace.path.alphas[trace.chosen]
        lines.append(f"Pruned from {trace.path.n_leaves[0]:,} leaves, at alpha {alpha:.4g}.")
    if tree.n_leaves > 1:
        shares = importances(tree, len(schema.columns))
        top = (-shares).round(9).argsort(kind="stable")[:MOST_IMPORTANCES_SHOWN]
        listed = (
            f"{schema.columns[at].name} {shares[at]:.0%}" for at in top if shares[at] >= 0.005
        )
        lines.append(printable(f"Importance: {', '.join(listed)}."))
    if tree.n_leaves > 1 and not learns_gaps:
        has_surrogates = len(tree.splits.columns) >= tree.n_leaves
        route = "surrogate splits, then the majority" if has_surrogates else "the majority"
        lines.append(f"Gaps and new levels follow {route}.")
    return "\n".join(lines)


def explain(wording: Wording, row: Floats) -> str:
    """Follow a table of one row."""
    tree, columns, node, lines = wording.model.tree, wording.schema.columns, 0, []
    while tree.right[node]:
        splits = tree.splits_at(node)
        asked = columns[splits[0].column]
        reason = f"{asked.name} is {value_text(asked, row[0, splits[0].column])}"
        for rank, split in enumerate(splits):
            column, x = columns[split.column], row[:, split.column]
            if (side := int(split.sides(x)[0])) == UNDECIDED:
                continue
            if rank:
                stand_in = condition(column, limit_of(split, side))
                reason += f", but {column.name} is {value_text(column, x[0])}: surrogate {stand_in}"
            break
        else:
            side = int(tree.gap_sides[node])
            reason += "" if wording.model.learns_gaps else ": with the majority"
        child = int(tree.right[node]) if side == RIGHT else node + 1
        lines.append(f"node {child}: {wording.branch(node, child)}  ({reason})")
        node = child
    target = wording.schema.target.names[0]
    lines.append(f"{target} = {wording.outcome(node)}, from {wording.size(node)} rows")
    return "\n".join(map(printable, lines))
