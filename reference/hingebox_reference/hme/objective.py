"""The penalized log-likelihood of one shape of tree on one sample (spec/hme.md, H4)."""

import math
from typing import Any

import numpy as np

from hingebox_reference.arrays import Floats
from hingebox_reference.hme.kernels import HmeKernels, Point, Problem
from hingebox_reference.hme.sweep import Sample
from hingebox_reference.hme.tree import Parameters


class Objective:
    def __init__(self, problem: Problem, kernels: HmeKernels) -> None:
        self.problem, self.kernels = problem, kernels
        self.sample, self.shape, self.pooled = *problem[:2], problem.penalties.pooled
        self.n_rows = float(self.sample.weights.sum())

    def on(self, sample: Sample) -> Objective:
        """Return the same penalties and tree, for other rows."""
        return Objective(self.problem._replace(sample=sample), self.kernels)

    def neutral(self) -> Parameters:
        """Return even gates, and experts that all equal the pooled one."""
        n_experts, (coef, variances, _) = math.prod(self.shape), self.pooled
        gates = np.zeros((n_experts - 1, coef.shape[1]))
        return Parameters(gates, np.array([coef] * n_experts), np.array([variances] * n_experts))

    def at(self, parameters: Parameters, given: Floats | None = None, kept: Any = None) -> Point:
        return self.kernels.evaluate(self.problem, parameters, given, kept)
