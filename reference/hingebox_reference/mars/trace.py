"""The record of every decision in a fit."""

from typing import Literal, NamedTuple

from hingebox_reference.mars.terms import Factor, Term

StopReason = Literal["max_terms", "thresh", "noise", "no_gain", "saturated"]


class Step(NamedTuple):
    """One step of the forward pass: it added the parent times each factor."""

    parent: Term
    factors: tuple[Factor, ...]
    spare_levels: int
    rss: float


class Submodel(NamedTuple):
    """One model on the pruning path."""

    newest: int
    """The term that this submodel has and the next smaller one lacks."""
    rss: float
    parameters: float
    gcv: float


class MarsTrace(NamedTuple):
    steps: tuple[Step, ...]
    stop: StopReason
    submodels: tuple[Submodel, ...]
    """From the constant alone up to all terms, so the reverse of the order of deletion."""
    size: int
    cv_errors: tuple[float, ...] = ()
    """The cross-validated error of each submodel, where that chose the size."""

    @property
    def forward_terms(self) -> list[Term]:
        return terms_of(self.steps)

    def kept(self, size: int) -> list[int]:
        """Return the numbers of the terms in the submodel of a given size."""
        return sorted(submodel.newest for submodel in self.submodels[:size])


def terms_of(steps: tuple[Step, ...]) -> list[Term]:
    """Return the constant and the terms that the steps added, in order."""
    return [(), *((*step.parent, factor) for step in steps for factor in step.factors)]
