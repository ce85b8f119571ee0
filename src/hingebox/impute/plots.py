"""Pictures of a table's gaps, and of how well an imputer fills them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, PercentFormatter

from hingebox.plotting import ACCENT, COLOURS, MAIN, MUTED, drawn, label, panels, say_none
from hingebox.text import short_names
from hingebox_reference.impute.model import CANDIDATES

MOST_COLUMNS = 25
MOST_PATTERNS = 12
LONGEST_NAME = 56
# Room for this many bars keeps a single one thin, on axes of any height.
FEWEST_SLOTS = 4


def plot_gaps(columns: pd.DataFrame, patterns: pd.DataFrame, ax: Any) -> Any:
    gappy = columns[columns["missing"] > 0].sort_values("missing", ascending=False, kind="stable")
    if gappy.empty:
        (panel,) = panels(1, ax)
        say_none(panel, "No gaps")
        return panel
    shown = gappy.head(MOST_COLUMNS)
    shares, grid = panels(2, ax, (4.4, _height(len(shown))))
    names = list(shown.index)
    _bars(shares, names, shown["share"], np.where(shown["predictable"], ACCENT, MAIN).tolist())
    shares.set_title(_title("Gaps by column", len(shown), len(gappy)), fontsize=10)
    shares.set_xlabel("share of rows", fontsize=9)
    if shown["predictable"].any():
        key = Patch(color=ACCENT, label="predictable from other columns")
        shares.legend(handles=[key], loc="lower right", fontsize=8, frameon=False)
        shares.set_ylim(shares.get_ylim()[0] + max(0.4, 0.05 * len(names)), -0.5)

    common = patterns.head(MOST_PATTERNS)
    is_gap = np.array([[name in missing for missing in common["missing"]] for name in names])
    rows, places = np.mgrid[: len(names), : len(common)]
    grid.scatter(places[~is_gap], rows[~is_gap], s=12, color="#D9D9D9")
    grid.scatter(places[is_gap], rows[is_gap], s=70, color="black", marker="s")
    grid.set(xlim=(-0.5, len(common) - 0.5), ylim=shares.get_ylim(), yticks=[])
    counts = [f"{count:,}" for count in common["rows"]]
    grid.set_xticks(range(len(common)), counts, rotation=60 if len("".join(counts)) > 36 else 0)
    grid.set_title(_title("Patterns", len(common), len(patterns)), fontsize=10)
    grid.set_xlabel("rows with this pattern (■ is a gap)", fontsize=9)
    grid.spines["left"].set_visible(False)
    return drawn([shares, grid])


def plot_imputer(table: pd.DataFrame, ax: Any) -> Any:
    shown = table.sort_values("gap_share", ascending=False, kind="stable").head(MOST_COLUMNS)
    axes = panels(3 if "error" in table else 1, ax, (3.6, _height(len(shown))))
    _bars(axes[0], list(shown.index), shown["gap_share"], MAIN)
    axes[0].set_xlim(left=0.0)
    axes[0].set_title(_title("Gaps in training", len(shown), len(table)), fontsize=10)
    if "error" in table:
        _, errors, weights = axes
        _bars(errors, [""] * len(shown), shown["error"].fillna(0.0), MAIN)
        errors.axvline(1.0, color=MUTED, linewidth=1)
        errors.set_title("Held-out error over variance", fontsize=10)
        left = np.zeros(len(shown))
        for name, colour in zip(CANDIDATES, [MUTED, *COLOURS], strict=False):
            shares = shown[f"{name}_weight"].to_numpy()
            _bars(weights, [""] * len(shown), shares, colour, left=left, label=name)
            left = left + shares
        weights.set_title("Blend", fontsize=10)
        weights.legend(loc="upper left", bbox_to_anchor=(1.0, 1.0), fontsize=8, frameon=False)
    return drawn(axes)


def _bars(panel: Axes, names: Sequence[str], shares: Any, colours: Any, **more: Any) -> None:
    panel.barh(range(len(names)), shares, color=colours, height=0.7, **more)
    short = short_names(list(names), LONGEST_NAME)
    panel.set_yticks(range(len(names)), [label(name) for name in short])
    panel.set_ylim(max(len(names), FEWEST_SLOTS) - 0.5, -0.5)
    panel.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    panel.xaxis.set_major_formatter(PercentFormatter(1.0))


def _height(n_bars: int) -> float:
    return 1.0 + 0.3 * max(n_bars, FEWEST_SLOTS)


def _title(subject: str, n_shown: int, n_all: int) -> str:
    return subject if n_shown == n_all else f"{subject} (top {n_shown} of {n_all:,})"
