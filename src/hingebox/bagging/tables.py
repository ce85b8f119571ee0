"""An ensemble's members, and what they use, as pandas tables."""

import pandas as pd

from hingebox.bagging.summary import group_name, ranked_occurrences, variables_of
from hingebox_reference.bagging.model import Ensemble


def member_table(ensemble: Ensemble, names: list[str]) -> pd.DataFrame:
    columns = {
        "sample": ensemble.numbers,
        "weight": ensemble.weights,
        "n_terms": [len(member.fit.model.terms) for member in ensemble.members],
        "variables": [variables_of(member, names) for member in ensemble.members],
    }
    return pd.DataFrame(columns).rename_axis("member")


def occurrence_table(ensemble: Ensemble, names: list[str]) -> pd.DataFrame:
    found = ranked_occurrences(ensemble, names)
    columns = {
        "degree": [len(item.columns) for item in found],
        "n_members": [item.n_members for item in found],
        "share": [item.share for item in found],
    }
    index = pd.Index([group_name(item, names) for item in found], name="variables")
    return pd.DataFrame(columns, index)
