"""The report of a table's gaps: counts, patterns, and whether they can be predicted."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from hingebox.impute.evidence import Evidence, find_evidence
from hingebox.table.schema import Column
from hingebox.text import count_of, printable, text_table
from hingebox_reference.arrays import Bools, Floats
from hingebox_reference.impute.patterns import find_patterns
lazy from hingebox.impute.plots import plot_gaps

MOST_PATTERNS_SHOWN = 10

MOST_NAMES = 4

_UNTESTED = Evidence(np.nan, "", "")


@dataclass(frozen=True, repr=False, eq=False)
class GapReport:
    n_rows: int
    columns: pd.DataFrame
    """By name: `missing`, `share`, `predictable`, `p_value`, `predictor` and `evidence`."""
    patterns: pd.DataFrame
    """Commonest first: the names of the `missing` columns, and the pattern's `rows` and `share`."""

    @classmethod
    def of(cls, columns: Sequence[Column], values: Floats, alpha: float) -> Self:
        gaps, names = np.isnan(values), [column.name for column in columns]
        found = find_evidence(columns, values, gaps)
        evidence = [found.get(position, _UNTESTED) for position in range(len(names))]
        by_column = {
            "missing": gaps.sum(axis=0),
            "share": gaps.mean(axis=0),
            "predictable": [one.p_value <= alpha for one in evidence],
            "p_value": [one.p_value for one in evidence],
            "predictor": [one.predictor if one.p_value <= alpha else "" for one in evidence],
            "evidence": [one.words if one.p_value <= alpha else "" for one in evidence],
        }
        table = pd.DataFrame(by_column, pd.Index(names, name="column"))
        return cls(len(values), table, _pattern_table(names, gaps))

    @property
    def n_gaps(self) -> int:
        return int(self.columns["missing"].sum())

    @property
    def n_complete(self) -> int:
        """The number of rows with no gap."""
        return int(self.patterns["rows"][self.patterns["missing"].map(len) == 0].sum())

    def headline(self) -> str:
        size = f"{count_of(self.n_rows, 'row')} and {count_of(len(self.columns), 'column')}"
        if not self.n_gaps:
            return f"No gaps in {size}."
        return (
            f"{count_of(self.n_gaps, 'gap')} in {size} ({self.columns['share'].mean():.1%} of the "
            f"cells). Complete rows: {self.n_complete:,} ({self.n_complete / self.n_rows:.1%})."
        )

    def verdict(self) -> str:
        """Say what the tests show about "missing completely at random"; nothing, if no gaps."""
        if not self.n_gaps:
            return ""
        if self.columns["p_value"].isna().all():
            return "No column varies beside the gaps, so nothing could be tested."
        if count := int(self.columns["predictable"].sum()):
            return (
                f"The observed data predict the gaps of {count_of(count, 'column')}. That is "
                'evidence against "missing completely at random", so dropping incomplete rows or '
                "filling with means may bias a result."
            )
        return (
            'No observed column predicts the gaps. That fits "missing completely at random", but '
            "cannot show it: a gap may depend on the value that it hides."
        )

    def summary(self) -> str:
        if not self.n_gaps:
            return self.headline()
        gappy = self.columns[self.columns["missing"] > 0].to_dict("index")
        counts = [
            [str(name), f"{row['missing']:,}", f"{row['share']:.1%}", _finding(row)]
            for name, row in gappy.items()
        ]
        shown = self.patterns.head(MOST_PATTERNS_SHOWN).to_numpy().tolist()
        patterns = [[_listed(names), f"{rows:,}", f"{share:.1%}"] for names, rows, share in shown]
        if len(rest := self.patterns[MOST_PATTERNS_SHOWN:]):
            totals = f"{rest['rows'].sum():,}", f"{rest['share'].sum():.1%}"
            patterns.append([f"({count_of(len(rest), 'other pattern')})", *totals])
        reasons = [
            printable(f"{name} is {row['evidence']}.")
            for name, row in gappy.items()
            if row["predictable"]
        ]
        parts = [
            self.headline(),
            text_table(["column", "gaps", "share", "predictable"], counts),
            text_table(["missing together", "rows", "share"], patterns),
            "\n".join([textwrap.fill(self.verdict(), 100), *reasons]),
        ]
        return "\n\n".join(parts)

    def plot(self, ax: Any = None) -> Any:
        """Draw each column's share of gaps beside the commonest patterns, and return the axes."""
        return plot_gaps(self.columns, self.patterns, ax)

    def __repr__(self) -> str:
        return self.summary()


def _pattern_table(names: list[str], gaps: Bools) -> pd.DataFrame:
    patterns, numbers = find_patterns(gaps)
    rows, labels = np.bincount(numbers), np.array(names, dtype=object)
    order = np.lexsort((patterns.sum(axis=1), -rows))
    missing = [tuple(labels[pattern]) for pattern in patterns[order]]
    return pd.DataFrame({"missing": missing, "rows": rows[order], "share": rows[order] / len(gaps)})


def _finding(row: dict[Any, Any]) -> str:
    if np.isnan(row["p_value"]):
        return "not tested"
    p_value = f"p = {row['p_value']:.2g}" if row["p_value"] >= 1e-6 else "p < 1e-06"
    return f"yes ({p_value})" if row["predictable"] else "no"


def _listed(names: tuple[str, ...]) -> str:
    more = f" and {len(names) - MOST_NAMES} more" if len(names) > MOST_NAMES else ""
    return ", ".join(names[:MOST_NAMES]) + more if names else "(none)"
