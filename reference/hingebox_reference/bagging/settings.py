"""What a caller may choose, and how a member's defaults differ from a single model's (B2)."""

from dataclasses import replace
from typing import Literal, NamedTuple

from hingebox_reference.mars.settings import MarsSettings

GarroteTarget = Literal["response", "ensemble"]

# A repeated row is no new evidence: counted in full, the repeats let members fit noise.
DRAW_WEIGHT = 0.7
# Averaging removes the variance that a heavier charge for knots would guard against.
MEMBER_PENALTY = 1.0
MATCHING_MEMBERS = 10
# The weight of all mixed rows, as a share of that of the training rows.
MIXED_SHARE = 0.3


class GarroteSettings(NamedTuple):
    budget: float = 1.0
    target: GarroteTarget = "response"
    max_members: int | None = None


def member_settings(settings: MarsSettings) -> MarsSettings:
    return replace(settings, penalty=MEMBER_PENALTY) if settings.penalty is None else settings
