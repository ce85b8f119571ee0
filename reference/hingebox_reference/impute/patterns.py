"""Grouping rows by which of their cells are gaps."""

import numpy as np

from hingebox_reference.arrays import Bools, Ints

# Up to this many columns, counting every possible pattern is quicker than sorting the rows.
MOST_COUNTED = 16


def find_patterns(gaps: Bools) -> tuple[Bools, Ints]:
    """Return the distinct rows of `gaps`, and for each row the number of its pattern."""
    n_columns = gaps.shape[1]
    if n_columns <= MOST_COUNTED:
        bits = 1 << np.arange(n_columns)
        codes = gaps @ bits
        occurs = np.bincount(codes) > 0
        return np.flatnonzero(occurs)[:, None] & bits > 0, (np.cumsum(occurs) - 1)[codes]
    packed = np.ascontiguousarray(np.packbits(gaps, axis=1))
    keys = packed.view(f"V{packed.shape[1]}").ravel()
    _, first, numbers = np.unique(keys, return_index=True, return_inverse=True)
    return gaps[first], numbers
