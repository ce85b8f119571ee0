"""The record of an ensemble's decisions, beyond those in each member's own trace."""

from typing import NamedTuple

from hingebox_reference.bagging.model import Member
from hingebox_reference.bagging.solver import Move


class BaggingTrace(NamedTuple):
    drawn: tuple[Member, ...]
    """All members, kept or not, in the order of their samples."""
    moves: tuple[Move, ...] = ()
