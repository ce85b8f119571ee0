"""The backward pass, in NumPy (spec/mars.md, M12)."""

from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Floats
from hingebox_reference.ties import first_lowest, tie_tolerance


class DeletionPath(NamedTuple):
    deleted: list[int]
    """Term numbers in the order of their deletion. The constant, term 0, stays."""
    rss: list[float]
    """The RSS of the submodels of 1, 2, ... terms."""
    coef: Floats
    """The coefficients of those submodels, by submodel, term and response; 0 for a deleted term."""


def deletion_path(triangle: Floats, projected: Floats, rss: float, tss: float) -> DeletionPath:
    """Delete terms one at a time, always the one whose loss raises the RSS least."""
    n_terms = len(triangle)
    kept = list(range(n_terms))
    path = DeletionPath([], [rss], np.zeros((n_terms, *projected.shape)))
    while True:
        rotation, smaller = np.linalg.qr(triangle[:, kept])
        inverse = np.linalg.inv(smaller)
        coef = inverse @ (rotation.T @ projected)
        path.coef[len(kept) - 1, kept] = coef
        if len(kept) == 1:
            return path
        rises = np.sum(coef**2, axis=1) / np.sum(inverse**2, axis=1)
        newest_first = rises[:0:-1].tolist()
        choice = first_lowest(newest_first, tie_tolerance(path.rss[0], tss))
        path.deleted.append(kept.pop(-1 - choice))
        path.rss.insert(0, path.rss[0] + newest_first[choice])
