"""Working through a tall table a block of rows at a time, to stay in cache and save memory."""

from collections.abc import Iterator

import numpy as np

from hingebox_reference.arrays import Floats

ROWS_PER_PRODUCT = 8192


def row_slices(n_rows: int, size: int) -> list[slice]:
    return [slice(first, first + size) for first in range(0, n_rows, size)]


def row_blocks(values: Floats, size: int) -> Iterator[tuple[slice, Floats]]:
    """Yield each block's rows, and its cells stored column after column."""
    for rows in row_slices(len(values), size):
        yield rows, np.asfortranarray(values[rows])


def weighted_products(columns: Floats, weights: Floats) -> Floats:
    """Return the weighted sums of products of columns, which are given by rows."""
    products = np.zeros((len(columns), len(columns)))
    for rows in row_slices(len(weights), ROWS_PER_PRODUCT):
        rooted = columns[:, rows] * np.sqrt(weights[rows])
        products += rooted @ rooted.T
    return products


def compress(triangle: Floats, rows: Floats, weights: Floats) -> Floats:
    """Add rows to a triangle that has the same weighted sums of products as all rows so far."""
    stacked = np.empty((len(triangle) + len(rows), rows.shape[1]), order="F")
    stacked[: len(triangle)] = triangle
    np.multiply(rows, np.sqrt(weights)[:, None], out=stacked[len(triangle) :])
    return np.asarray(np.linalg.qr(stacked, mode="r"))
