"""Gathering what a report shows, and filling in its template."""

import copy
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

import hingebox
from hingebox.estimator import Estimator
from hingebox.report import held_out
from hingebox.report.inputs import input_rows
from hingebox.report.methods import guide_to
from hingebox.report.pictures import picture
from hingebox.table.schema import Target, format_number
from hingebox.table.target import known_classes
from hingebox.text import count_of
from hingebox.validation import Validation

# What the model's box shows without scrolling, and the length of a name that leaves room in it.
BOX_WIDTH = 120
NAME_WIDTH = 36


def render_report(
    model: Estimator[Any],
    X: pd.DataFrame,
    y: pd.Series[Any],
    validation: Validation | None = None,
    notes: Sequence[str] = (),
    source: str = "",
) -> str:
    """Return one HTML page, which loads nothing else, about a model and its training rows.

    `notes` say what was done to the table, and `source` names it.
    """
    guide, schema, gaps = guide_to(model), model.schema_, hingebox.gap_report(X)
    gappy = gaps.columns[gaps.columns["missing"] > 0]
    environment = Environment(
        loader=PackageLoader("hingebox.report", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"number": _number, "percent": _percent, "count_of": count_of}
    return environment.get_template("page.html.jinja").render(
        model=model,
        summaries=_summaries(model),
        box_width=BOX_WIDTH,
        schema=schema,
        guide=guide,
        source=source,
        notes=notes,
        version=hingebox.__version__,
        pictures=[picture(getattr(model, name), words) for name, words in guide.plots.items()],
        inputs=input_rows(model, X),
        validation=validation,
        gaps=gaps,
        gappy=list(gappy.sort_values("missing", ascending=False, kind="stable").itertuples()),
        gap_picture=picture(gaps.plot, "Where the gaps are.") if gaps.n_gaps else None,
        **(_held_out(validation, y, schema.target) if validation else {}),
    )


def _summaries(model: Estimator[Any]) -> list[str]:
    """Return the summary. If long names make it too wide, one with short names comes first."""
    full = model.summary()
    brief = copy.copy(model)._hold(model.schema_.with_short_names(NAME_WIDTH), model.record_)
    is_wide = max(map(len, full.splitlines())) > BOX_WIDTH
    return list(dict.fromkeys([brief.summary(), full])) if is_wide else [full]


def _held_out(validation: Validation, y: pd.Series[Any], target: Target) -> dict[str, Any]:
    rows = []
    if target.classes:
        # Only a row of no weight can have a class that the model lacks.
        observed = known_classes(y, len(y), target).clip(0)
        rows = held_out.class_rows(observed, validation, target.classes)
        shown = picture(
            lambda: held_out.plot_calibration(observed, validation, target.classes),
            "Where dots lie on the line, the probabilities are honest. Larger dots have more rows.",
        )
    else:
        n_rows = int(np.count_nonzero(validation.weights))
        sample = f" These are {held_out.MOST_POINTS:,} rows, drawn at random."
        shown = picture(
            lambda: held_out.plot_predictions(y.to_numpy(float), validation, target.names[0]),
            "Held-out predictions, which are exact on the grey lines."
            + sample * (n_rows > held_out.MOST_POINTS),
        )
    return {"class_rows": rows, "held_out_picture": shown}


def _number(value: float, digits: int = 4) -> str:
    if not math.isfinite(value):
        return "n/a"
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else format_number(value, digits=digits)


def _percent(share: float) -> str:
    if math.isnan(share):
        return "n/a"
    return "under 0.1%" if 0 < share < 0.0005 else f"{share:.1%}"
