"""EM passes, plain or accelerated, whose objective never falls (spec/hme.md, H7 and H8)."""

import math
from typing import Any, NamedTuple

import numpy as np

from hingebox_reference.arrays import Floats
from hingebox_reference.hme.kernels import Point
from hingebox_reference.hme.maximize import MIN_VARIANCE
from hingebox_reference.hme.objective import Objective
from hingebox_reference.hme.settings import HmeSettings
from hingebox_reference.hme.tree import Parameters
from hingebox_reference.progress import Progress, silent

ROUNDING = 1e-11
"""For each row: a change of the objective that is too small to trust."""
MAX_HALVINGS = 30
MAX_VARIANCE = 1e12
CAP_FACTOR = 4.0
CYCLES_PER_RENEWAL = 3
"""For classes, new matrices cost far more than the rest of a pass, and old ones serve as well."""


class Run(NamedTuple):
    point: Point
    objectives: tuple[float, ...]
    """At the start, and after each pass."""
    log_likelihoods: tuple[float, ...]
    converged: bool = False
    cap: float = CAP_FACTOR
    """The longest leap that acceleration may try next."""
    age: int = 0
    """The cycles since the point's matrices were new."""

    @classmethod
    def beginning(cls, point: Point) -> Run:
        return cls(point, (point.objective,), (point.log_likelihood,))

    @property
    def n_passes(self) -> int:
        return len(self.objectives) - 1

    def after(self, point: Point) -> Run:
        objectives = *self.objectives, point.objective
        log_likelihoods = *self.log_likelihoods, point.log_likelihood
        return Run(point, objectives, log_likelihoods, False, self.cap, self.age)


def advance(
    objective: Objective, settings: HmeSettings, n_passes: int, run: Run, report: Progress = silent
) -> Run:
    """Go on until the run has converged, or has made `n_passes` passes in all."""
    reuses = settings.accelerate and objective.sample.is_classes
    while not run.converged and run.n_passes < n_passes:
        if run.age == CYCLES_PER_RENEWAL:
            run = run._replace(point=objective.at(run.point.parameters), age=0)
        leaps = settings.accelerate and run.n_passes + 3 <= n_passes
        before, kept = run.point.objective, run.point.matrices if reuses else None
        run = (_accelerated_cycle if leaps else _plain_pass)(objective, run, kept)
        if run.converged or run.point.objective - before <= settings.tol * objective.n_rows:
            # Old matrices may be the cause, so only new ones can end the run.
            run = run._replace(converged=not run.age, age=CYCLES_PER_RENEWAL)
        elif reuses:
            run = run._replace(age=run.age + 1)
        report(run.n_passes, n_passes)
    return run


def _plain_pass(objective: Objective, run: Run, kept: Any) -> Run:
    """Halve the steps of the softmax networks until the objective does not fall."""
    old, noise = run.point.parameters, ROUNDING * objective.n_rows
    new = run.point.proposal
    for _ in range(MAX_HALVINGS):
        point = objective.at(new, kept=kept)
        gain = point.objective - run.point.objective
        if gain > noise:
            return run.after(point)
        if gain >= -noise:
            break
        experts = new.experts if new.variances.size else (old.experts + new.experts) / 2.0
        new = Parameters((old.gates + new.gates) / 2.0, experts, new.variances)
    return run._replace(converged=True)


def _accelerated_cycle(objective: Objective, run: Run, kept: Any) -> Run:
    """SQUAREM (Varadhan and Roland 2008): two passes, a leap along their curve, and a third."""
    path = [_flat(run.point.parameters)]
    for _ in range(2):
        run = _plain_pass(objective, run, kept)
        if run.converged:
            return run
        path.append(_flat(run.point.parameters))
    velocity, bend = path[1] - path[0], path[2] - 2.0 * path[1] + path[0]
    ratio = math.sqrt(float(velocity @ velocity) / max(float(bend @ bend), 1e-300))
    # On a coarse scale, so that rounding errors cannot steer the run.
    length = min(2.0 ** (round(2.0 * math.log2(max(ratio, 1.0))) / 2.0), run.cap)
    if length == 1.0:
        return run
    leap = _unflat(path[0] + 2.0 * length * velocity + length**2 * bend, run.point.parameters)
    landed = objective.at(objective.at(leap, kept=kept).proposal, kept=kept)
    if landed.objective > run.point.objective + ROUNDING * objective.n_rows:
        cap = run.cap * CAP_FACTOR if length == run.cap else run.cap
        return run.after(landed)._replace(cap=cap)
    return run._replace(cap=max(length / CAP_FACTOR, 2.0))


def _flat(parameters: Parameters) -> Floats:
    gates, experts, variances = parameters
    return np.concatenate([gates.ravel(), experts.ravel(), np.log(variances).ravel()])


def _unflat(flat: Floats, like: Parameters) -> Parameters:
    first, second = like.gates.size, like.gates.size + like.experts.size
    logs = flat[second:].clip(math.log(MIN_VARIANCE), math.log(MAX_VARIANCE))
    return Parameters(
        flat[:first].reshape(like.gates.shape),
        flat[first:second].reshape(like.experts.shape),
        np.exp(logs).reshape(like.variances.shape),
    )
