"""An ensemble in words."""

from typing import Any

import numpy as np

from hingebox.mars.summary import equations, legend
from hingebox.table.schema import Schema, format_number
from hingebox.text import count_of, explained, short_names, text_table
from hingebox_reference.bagging.model import Ensemble, Member
from hingebox_reference.bagging.reading import Node, Occurrence, importances, occurrences, term_tree

MOST_LETTERS = 64
MOST_LISTED = 12
MOST_MEMBERS_LISTED = 25


def summarize_bag(ensemble: Ensemble, schema: Schema) -> str:
    sizes = [len(member.fit.model.terms) for member in ensemble.members] or [0]
    lines = [
        schema.title("Bagged MARS"),
        "",
        f"The average of {count_of(len(sizes), 'member')}, with {min(sizes)} to {max(sizes)} "
        f"terms (mean {sum(sizes) / len(sizes):.1f}).",
        _out_of_bag(ensemble, "Out of bag"),
        *_usage(ensemble, schema.names),
        *_convergence(ensemble),
    ]
    return "\n".join(lines)


def summarize_garrote(ensemble: Ensemble, schema: Schema, typical: Any, target: str) -> str:
    aim = "the response" if target == "response" else "the bagged prediction"
    constant = ", ".join(format_number(value) for value in ensemble.intercept)
    is_shifted = np.abs(ensemble.intercept).max() > (1e-9 if schema.target.classes else 0.0)
    lines = [
        schema.title("Garrote MARS"),
        "",
        f"Kept {len(ensemble.members)} of {count_of(ensemble.n_drawn, 'member')}, weighted to "
        f"match {aim}. The weights add up to {ensemble.weights.sum():.4g}.",
        *([f"The prediction is their weighted sum plus {constant}."] if is_shifted else []),
        _out_of_bag(ensemble, "Out of bag, before the garrote"),
    ]
    if typical is not None:
        lines += [
            "",
            *_ranked_members(ensemble, short_names(schema.names, MOST_LETTERS // 3)),
            *_usage(ensemble, schema.names),
            "",
            "The typical model is member 0:",
            "",
            equations(typical._sides, typical.terms_, typical._fit.model.coef),
            "",
            *legend(typical.terms_),
        ]
    return "\n".join([*lines, *_convergence(ensemble)]).rstrip()


def tree_text(member: Any) -> str:
    """Write a fitted MARS estimator's terms as a tree, with each one's coefficients."""
    model = member._fit.model
    nodes = term_tree(model.terms)
    rows = []
    for at, node in enumerate(nodes):
        depth = len(node.term)
        stems = ["│  " if _has_later(nodes, at, level) else "   " for level in range(1, depth)]
        fork = "" if not depth else "├─ " if _has_later(nodes, at, depth) else "└─ "
        blank = [""] * model.coef.shape[1]
        cells = blank if node.number is None else map(format_number, model.coef[node.number])
        rows.append(["".join(stems) + fork + str(member._name(node.term[-1:])), *cells])
    return text_table(["factor", *member._sides], rows)


def ranked_occurrences(ensemble: Ensemble, names: list[str]) -> list[Occurrence]:
    """Return the inputs and then the interactions: the commonest first, then the most important."""
    strengths = importances(ensemble, len(names)).tolist()

    def rank(item: Occurrence) -> tuple[bool, float, float]:
        strength = sum(strengths[column] for column in item.columns)
        return len(item.columns) > 1, -round(item.share, 9), -round(strength, 9)

    return sorted(occurrences(ensemble), key=rank)


def group_name(item: Occurrence, names: list[str]) -> str:
    return ":".join(names[column] for column in item.columns)


def variables_of(member: Member, names: list[str]) -> tuple[str, ...]:
    used = {factor.column for term in member.fit.model.terms for factor in term}
    return tuple(names[column] for column in sorted(used))


def _has_later(nodes: list[Node], at: int, depth: int) -> bool:
    """Say whether a node's ancestor at some depth has a sibling further down the list."""
    later = (len(node.term) for node in nodes[at + 1 :] if len(node.term) <= depth)
    return next(later, 0) == depth


def _out_of_bag(ensemble: Ensemble, title: str) -> str:
    found = ensemble.out_of_bag
    if found is None:
        return "Every sample holds every row, so there is no out-of-bag error."
    figures = (
        f"mean squared error {found.error:.5g}, R² {explained(found.error, found.baseline):.4f}"
        if found.misclassified is None
        else f"{found.misclassified:.1%} misclassified, Brier score {found.error:.4f}"
    )
    partial = f", on the {found.coverage:.1%} of rows that some sample lacks"
    return f"{title}: {figures}{partial if found.coverage < 0.9995 else ''}."


def _ranked_members(ensemble: Ensemble, names: list[str]) -> list[str]:
    shown = list(zip(ensemble.members, ensemble.weights, strict=True))[:MOST_MEMBERS_LISTED]
    rows = [
        [str(at), f"{weight:.4f}", str(len(member.fit.model.terms)), _listed(member, names)]
        for at, (member, weight) in enumerate(shown)
    ]
    table = text_table(["member", "weight", "terms", "variables"], rows, left=4)
    return [table, *_rest(len(ensemble.members) - len(shown), "member_table()")]


def _listed(member: Member, names: list[str]) -> str:
    used = variables_of(member, names)
    ends = np.cumsum([len(name) + 2 for name in used])
    count = max(1, int(np.sum(ends <= MOST_LETTERS)))
    return ", ".join(used[:count]) + (f" and {len(used) - count} more" if used[count:] else "")


def _usage(ensemble: Ensemble, names: list[str]) -> list[str]:
    found, lines = ranked_occurrences(ensemble, names), []
    for title, is_product in [("variable", False), ("interaction", True)]:
        items = [item for item in found if (len(item.columns) > 1) == is_product]
        rows = [
            [f"{item.n_members:7}", f"{item.share:6.0%}", group_name(item, names)]
            for item in items[:MOST_LISTED]
        ]
        if rows:
            table = text_table(["members", "weight", title], rows, left=3)
            lines += ["", table, *_rest(len(items) - len(rows), "occurrences()")]
    return lines


def _rest(count: int, method: str) -> list[str]:
    return [f"... and {count:,} more; see {method}."] if count else []


def _convergence(ensemble: Ensemble) -> list[str]:
    failed = sum(not member.converged for member in ensemble.members)
    return [f"The coefficients of {count_of(failed, 'member')} did not converge."] if failed else []
