"""Fit a MARS model: grow it, prune it, and keep the best size (spec/mars.md)."""

from typing import NamedTuple

from hingebox_reference.arrays import Floats, RowOrder, Table
from hingebox_reference.mars.kernels import MarsKernels
from hingebox_reference.mars.model import MarsModel
from hingebox_reference.mars.path import model_path
from hingebox_reference.mars.settings import MarsSettings
from hingebox_reference.mars.trace import MarsTrace
from hingebox_reference.progress import Progress, silent
from hingebox_reference.ties import first_lowest, tie_tolerance


class MarsFit(NamedTuple):
    model: MarsModel
    trace: MarsTrace


def fit_mars(
    table: Table,
    responses: Floats,
    weights: Floats,
    settings: MarsSettings,
    kernels: MarsKernels,
    *,
    order: RowOrder | None = None,
    progress: Progress = silent,
) -> MarsFit:
    """Fit rows-by-responses data, with weights read as counts.

    Several fits to one table, such as those of an ensemble, can share `order`, its sorted columns.
    """
    if order is None:
        order = kernels.sort_columns(table.values)
    path = model_path(table, order, responses, weights, settings, kernels, progress)
    size = path.trace.size
    if settings.prune == "gcv":
        size = choose_size([submodel.gcv for submodel in path.trace.submodels[:size]])
    return MarsFit(path.model(size), path.trace._replace(size=size))


def choose_size(errors: list[float]) -> int:
    """Return the size of lowest error, given those of 1, 2, ... terms; the smaller wins a tie."""
    return 1 + first_lowest(errors, tie_tolerance(min(errors), errors[0]))
