"""One pass of all members over the training rows, in blocks, so that memory stays small."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hingebox_reference.arrays import Bools, Floats
from hingebox_reference.bagging.model import Member, OutOfBag, member_output
from hingebox_reference.blocks import compress, row_blocks
from hingebox_reference.mars.classification import MarsClassification
from hingebox_reference.mars.fit import MarsJob
from hingebox_reference.ties import first_highest_by_row
from hingebox_reference.weights import weighted_mean

CELLS_PER_BLOCK = 2**20
TIED_PROBABILITIES = 1e-9


class Drawn(NamedTuple):
    member: Member
    left_out: NDArray[np.uint8]
    """One bit for each row, set if the member's sample lacks it."""


class Survey(NamedTuple):
    out_of_bag: OutOfBag | None
    centre: Floats
    """The mean of each response, which is taken off everything below."""
    means: Floats
    """Members by responses."""
    triangle: Floats
    """Stands for the rows in least squares: a column for each member, then one for y."""


def survey(
    job: MarsJob, y: Floats, drawn: Sequence[Drawn], with_triangle: bool, recentres: bool
) -> Survey:
    """If it `recentres`, each column of the triangle is also centred on its own means (B5)."""
    n_members, n_responses = len(drawn), y.shape[1]
    centre = exact_mean(y, job.weights)
    # In a triangle that starts with constants, the later rows hold what those leave unexplained.
    n_constants = n_responses if recentres else 0
    triangle = np.empty((0, n_constants + n_members + 1))
    sums, errors = np.zeros((n_members, n_responses)), np.zeros(4)
    block_size = 8 * max(64, CELLS_PER_BLOCK // (8 * n_members * n_responses))
    for rows, block in row_blocks(job.table.values, block_size):
        weights, centred = job.weights[rows], y[rows] - centre
        cells = np.zeros((triangle.shape[1], *centred.shape))
        outputs = cells[n_constants:-1]
        for output, (member, _) in zip(outputs, drawn, strict=True):
            np.subtract(member_output(member, block, job.kernels), centre, out=output)
        bits = np.array([left_out[rows.start // 8 : rows.stop // 8] for _, left_out in drawn])
        is_left_out = np.unpackbits(bits, axis=1, count=len(block)).astype(bool) & (weights > 0)
        errors += _errors(outputs, is_left_out, centred, centre, weights)
        if with_triangle:
            cells[:n_constants], cells[-1] = np.eye(n_responses)[:n_constants, None], centred
            sums += np.einsum("eik,i->ek", outputs, weights)
            by_cell = np.repeat(weights, n_responses)
            triangle = compress(triangle, cells.reshape(len(cells), -1).T, by_cell)

    total = float(job.weights.sum())
    covered, error, baseline, wrong = errors.tolist()
    out_of_bag = None
    if covered:
        share_wrong = wrong / covered if isinstance(drawn[0].member, MarsClassification) else None
        out_of_bag = OutOfBag(error / covered, baseline / covered, covered / total, share_wrong)
    return Survey(out_of_bag, centre, sums / total, triangle[n_constants:, n_constants:])


def exact_mean(values: Floats, weights: Floats) -> Floats:
    """Return each column's mean, with no rounding error if the column is constant."""
    first = values[np.argmax(weights > 0)]
    means: Floats = first + weighted_mean(values - first, weights)
    return means


def _errors(
    outputs: Floats, is_left_out: Bools, y: Floats, centre: Floats, weights: Floats
) -> Floats:
    """Sum the weight, squared error, squared response and wrong classes of left-out rows (B4)."""
    n_voters = is_left_out.sum(axis=0)
    votes = np.where(is_left_out[:, :, None], outputs, 0.0).sum(axis=0)
    predicted = votes / np.maximum(n_voters, 1)[:, None]
    best = first_highest_by_row(predicted + centre, TIED_PROBABILITIES)
    by_row = [
        np.ones(len(y)),
        np.sum((y - predicted) ** 2, axis=1),
        np.sum(y**2, axis=1),
        best != np.argmax(y + centre, axis=1),
    ]
    sums: Floats = np.einsum("ji,i->j", np.array(by_row), weights * (n_voters > 0))
    return sums
