"""Every method's default fit on many kinds of table, on both backends and beside its peer."""

import os
import warnings
from collections.abc import Iterator
from functools import partial
from itertools import tee
from pathlib import Path
from unittest.mock import patch

lazy from matplotlib.figure import Figure

from benchmarks.support.contest import ENTRANTS, has_classes, peer_time, table
from benchmarks.support.measure import duration, print_table, seconds
from hingebox.plotting import MUTED, series_colours

TABLES = [
    ("tiny", 100, 10),
    ("small", 1000, 10),
    ("tall", 50_000, 10),
    ("wide", 1000, 100),
    ("tied", 100, 10),
    ("tied", 5000, 10),
    ("categorical", 5000, 10),
    ("gappy", 5000, 10),
    ("two classes", 5000, 10),
]
MOST_REFERENCE_CELLS = 10_000


def rows(method: str) -> Iterator[list[object]]:
    for kind, n_rows, n_columns in TABLES:
        X, y = table(kind, n_rows, n_columns, with_gaps=method.startswith("impute"))
        fit = partial(ENTRANTS[method].make(has_classes(y)).fit, X, y)
        ours, reference = seconds(fit, 0.3, 2), ""
        if n_rows * n_columns <= MOST_REFERENCE_CELLS:
            with patch.dict(os.environ, HINGEBOX_BACKEND="reference"):
                reference = duration(seconds(fit, 0.1, 1))
        theirs, name = peer_time(method, X, y) or (0.0, "")
        peer = (
            [f"{duration(theirs)} ({name})", f"{theirs / ours:.1f}"] if name else ["none ran", ""]
        )
        yield [method, f"{kind}, {n_rows:,} x {n_columns}", duration(ours), reference, *peer]


def draw(measured: list[list[object]]) -> None:
    """Redraw the README's chart."""
    figure, methods = Figure((8.0, 3.4), layout="constrained"), list(ENTRANTS)
    ax = figure.add_subplot()
    colours = series_colours(len(TABLES))
    for at, (kind, n_rows, n_columns) in enumerate(TABLES):
        points = [
            (float(str(row[-1])), str(row[0])) for row in measured[at :: len(TABLES)] if row[-1]
        ]
        heights = [methods.index(method) + 0.07 * (at - 4) for _, method in points]
        name = f"{kind}, {n_rows:,} x {n_columns}"
        ax.plot(
            [ratio for ratio, _ in points], heights, "os^Dv<>PX"[at], color=colours[at], label=name
        )
    beaten = sorted({(row[0], str(row[4]).partition("(")[2][:-1]) for row in measured if row[-1]})
    peers = {key: " or ".join(name for own, name in beaten if own == key) for key in methods}
    ax.axvline(1.0, color=MUTED)
    ax.set(xscale="log", xlabel="times as fast as the peer (defaults, one thread)")
    ax.set_yticks(range(len(methods)), [f"{method} / {peers[method]}" for method in methods])
    ax.xaxis.set_major_formatter("{x:g}")
    ax.invert_yaxis()
    ax.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside right center", frameon=False, fontsize=8)
    figure.savefig(Path(__file__).parents[1] / "docs/images/speed.png", dpi=110)


def main() -> None:
    warnings.simplefilter("ignore")
    shown, kept = tee(row for method in ENTRANTS for row in rows(method))
    print_table(["Method", "Table", "C", "Reference", "Fastest peer", "Ratio"], shown)
    draw(list(kept))
