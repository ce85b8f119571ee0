"""PCA-PRIM: turning the axes so that boxes can follow a slanted region (spec/prim.md, P19)."""

from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Floats
from hingebox_reference.ties import RELATIVE_TOLERANCE
from hingebox_reference.weights import weighted_mean

NEGLIGIBLE_LOADING = 1e-12


class Rotation(NamedTuple):
    """Component k takes the place of columns[k] in the table."""

    columns: tuple[int, ...]
    centres: Floats
    slopes: Floats
    """Components by columns, in the columns' own units."""

    def apply(self, values: Floats) -> Floats:
        """Add the terms one by one, as an exported rule does."""
        rotated = np.array(values, order="F")
        centred = values[:, self.columns] - self.centres
        for place, slopes in zip(self.columns, self.slopes, strict=True):
            rotated[:, place] = sum(slopes[k] * centred[:, k] for k in np.flatnonzero(slopes))
        return rotated


def find_rotation(
    values: Floats, columns: tuple[int, ...], response: Floats, weights: Floats
) -> Rotation:
    """Standardise, then take the principal axes of the rows whose response is above the mean."""
    x = values[:, columns]
    used = (weights > 0) & ~np.isnan(x).any(axis=1)
    if not used.any():
        return Rotation(columns, np.zeros(len(columns)), np.eye(len(columns)))
    x, response, weights = x[used], response[used], weights[used]
    centres = weighted_mean(x, weights)
    spreads = np.sqrt(weighted_mean((x - centres) ** 2, weights))
    spreads[np.ptp(x, axis=0) == 0] = 1.0
    excess = response - response.min()
    high = excess >= (1.0 - RELATIVE_TOLERANCE) * weighted_mean(excess, weights)
    standard, weights = (x[high] - centres) / spreads, weights[high]
    standard -= weighted_mean(standard, weights)
    axes = np.linalg.eigh(np.einsum("i,ij,ik->jk", weights, standard, standard))[1].T[::-1]
    axes[np.abs(axes) < NEGLIGIBLE_LOADING] = 0.0
    leading = np.abs(axes).round(9).argmax(axis=1)
    signs = np.sign(axes[np.arange(len(axes)), leading])
    return Rotation(columns, centres, signs[:, None] * axes / spreads)
