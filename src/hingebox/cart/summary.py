"""A tree, and one row's way through it, as text."""

from hingebox.cart.words import Wording, condition, limit_of, value_text
from hingebox.text import count_of, paragraph, printable, text_table
from hingebox_reference.arrays import Floats
from hingebox_reference.cart.model import RIGHT, UNDECIDED, importances

MOST_IMPORTANCES_SHOWN = 10


def summarize(wording: Wording, max_leaves: int) -> str:
    (tree, trace, _, learns_gaps, left_out), schema = wording
    leaves = count_of(tree.n_leaves, "leaf", "leaves")
    parents, depths, rows, branches = tree.parents(), tree.depths(), [], ["condition (* a leaf)"]
    for node, n_leaves in wording.shown_nodes(max_leaves):
        branch = wording.branch(int(parents[node]), node) if node else "all rows"
        mark = "" if not n_leaves else "  *" if n_leaves == 1 else f"  ({n_leaves:,} leaves)"
        branches.append(printable("|  " * max(0, depths[node] - 1) + branch + mark))
        rows.append([str(node), wording.size(node), wording.outcome(node)])
    numbers = text_table(["node", "rows", wording.heading], rows, left=0).split("\n")
    lines = [
        schema.title("CART", leaves),
        "",
        *map("{}  {}".format, numbers, branches, strict=True),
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
        own, as_surrogate = importances(tree, len(schema.columns))
        lines += _ranked("Shares of the gain", own / (own.sum() or 1.0), schema.names)
        if as_surrogate.any():
            lines += _ranked("Importance, counting surrogates", own + as_surrogate, schema.names)
    if tree.n_leaves > 1 and not learns_gaps:
        has_surrogates = len(tree.splits.columns) >= tree.n_leaves
        route = "surrogate splits, then the majority" if has_surrogates else "the majority"
        lines.append(f"Gaps and new levels follow {route}.")
    if left_out:
        lines += schema.left_out_lines(left_out, "many rare levels that did not help in validation")
    return "\n".join(lines)


def _ranked(title: str, shares: Floats, names: list[str]) -> list[str]:
    top = (-shares).round(9).argsort(kind="stable")[:MOST_IMPORTANCES_SHOWN].tolist()
    listed = (f"{names[at]} {shares[at]:.0%}" for at in top if at == top[0] or shares[at] > 0.005)
    return paragraph(f"{title}: {', '.join(listed)}.")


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
