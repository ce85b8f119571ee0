"""A MARS model and its history as pandas tables."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from hingebox.mars.terms import NamedTerm
from hingebox.text import explained
from hingebox_reference.arrays import Floats
from hingebox_reference.mars.reading import importances
from hingebox_reference.mars.terms import Term
from hingebox_reference.mars.trace import MarsTrace

Namer = Callable[[Term], NamedTerm]


def term_table(terms: list[NamedTerm], coef: Floats, sides: list[str]) -> pd.DataFrame:
    names = ["coef"] if len(sides) == 1 else [f"coef {side}" for side in sides]
    described = {
        "term": [str(term) for term in terms],
        "degree": [term.degree for term in terms],
        "variables": [term.variables for term in terms],
        "knots": [term.knots for term in terms],
    }
    return pd.DataFrame(described | dict(zip(names, coef.T, strict=True)))


def forward_table(trace: MarsTrace, name: Namer) -> pd.DataFrame:
    tss = trace.submodels[0].rss
    rss = [tss, *(step.rss for step in trace.steps)]
    added: list[list[Term]] = [[()]]
    added += [[(*step.parent, factor) for factor in step.factors] for step in trace.steps]
    columns = {
        "added": [[str(name(term)) for term in terms] for terms in added],
        "n_terms": np.cumsum([len(terms) for terms in added]),
        "rss": rss,
        "r2": [explained(error, tss) for error in rss],
    }
    return pd.DataFrame(columns).rename_axis("step")


def pruning_table(trace: MarsTrace, name: Namer) -> pd.DataFrame:
    terms, submodels = trace.forward_terms, trace.submodels
    table = pd.DataFrame(
        {
            "n_terms": range(1, len(submodels) + 1),
            "deleted": [*(str(name(terms[larger.newest])) for larger in submodels[1:]), None],
            "rss": [submodel.rss for submodel in submodels],
            "parameters": [submodel.parameters for submodel in submodels],
            "gcv": [submodel.gcv for submodel in submodels],
        }
    )
    if trace.cv_errors:
        table["cv_error"] = pd.Series(trace.cv_errors)
    table["chosen"] = table["n_terms"] == trace.size
    return table.iloc[::-1].reset_index(drop=True).rename_axis("step")


def importance_table(trace: MarsTrace, names: list[str]) -> pd.DataFrame:
    table = pd.DataFrame(importances(trace, len(names))._asdict(), pd.Index(names, name="column"))
    return table.astype({"n_subsets": int}).sort_values("rss", ascending=False, kind="stable")
