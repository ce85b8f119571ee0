"""What a fit is given."""

from collections.abc import Sequence
from typing import NamedTuple

from hingebox_reference.arrays import Floats, Table
from hingebox_reference.folds import Fold, Mapper, in_turn
from hingebox_reference.impute.learners import Kernels
from hingebox_reference.impute.settings import ImputeSettings
from hingebox_reference.progress import Progress, silent

N_CLUSTERS = 16


class ImputeJob(NamedTuple):
    table: Table
    weights: Floats
    """Read as counts."""
    settings: ImputeSettings
    kernels: Kernels
    folds: Sequence[Fold] = ()
    """For "auto" and "cart". They need not cover the table."""
    draws: Sequence[Floats] = ()
    """For "auto": for each fold, one for each cluster, uniform from 0 up to 1."""
    mapper: Mapper = in_turn
    progress: Progress = silent
