"""Plots as images that a page can hold."""

import base64
import io
import re
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

from matplotlib import pyplot

from hingebox.plotting import figure_of

PIXELS_PER_INCH = 96
# The text stays text, so that the browser finds a font for any script.
_STYLE: Any = {"svg.fonttype": "none", "svg.hashsalt": "hingebox"}
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Picture(NamedTuple):
    address: str
    """A data URL. An SVG that is shown as an image can run no script."""
    width: int
    caption: str


def picture(draw: Callable[[], Any], caption: str) -> Picture:
    """Call a function that draws a new figure and returns its axes."""
    drawing = io.StringIO()
    with pyplot.rc_context(_STYLE), pyplot.ioff(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = figure_of(draw())
        try:
            metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
            figure.savefig(drawing, format="svg", dpi=2 * PIXELS_PER_INCH, metadata=metadata)
        finally:
            pyplot.close(figure)
    encoded = base64.b64encode(_NOT_XML.sub("\ufffd", drawing.getvalue()).encode()).decode()
    width = round(figure.get_figwidth() * PIXELS_PER_INCH)
    return Picture(f"data:image/svg+xml;base64,{encoded}", width, caption)
