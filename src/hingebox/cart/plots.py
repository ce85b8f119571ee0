"""The error of a tree against its size."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter, StrMethodFormatter

from hingebox.cart.words import Wording
from hingebox.plotting import ACCENT, MAIN, MUTED, panels
from hingebox.text import count_of

MOST_ON_A_LINEAR_AXIS = 30


def plot_path(wording: Wording, standard_errors: float, ax: Any) -> Axes:
    path, errors, spreads, chosen = wording.model.trace
    (panel,) = panels(1, ax)
    sizes = path.n_leaves
    style = ".-" if len(sizes) <= 60 else "-"
    panel.plot(sizes, path.risks, style, color=MUTED, label="training")
    if len(errors):
        panel.plot(sizes, errors, style, color=MAIN, label="cross-validated, ± 1 standard error")
        panel.fill_between(sizes, errors - spreads, errors + spreads, color=MAIN, alpha=0.15, lw=0)
        best = errors.argmin()
        limit = errors[best] + standard_errors * spreads[best]
        panel.axhline(limit, color=MAIN, linestyle=":", linewidth=1, label="highest error allowed")
    kept = count_of(int(sizes[chosen]), "leaf", "leaves")
    panel.axvline(sizes[chosen], color=ACCENT, linewidth=1, label=f"kept: {kept}")
    if sizes[0] > MOST_ON_A_LINEAR_AXIS:
        panel.set_xscale("log")
        panel.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if sizes[0] < 2000 else (1,)))
        panel.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        panel.xaxis.set_minor_formatter(NullFormatter())
    else:
        panel.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    panel.set(xlabel="leaves", ylabel=wording.error_name)
    panel.legend(frameon=False, fontsize=8)
    return panel
