"""The default end of the forward pass: keep the steps that stand out from noise (M10)."""

import math

from hingebox_reference.mars.trace import Step
from hingebox_reference.ties import tie_tolerance

LEAST_THRESH = 1e-4
SEARCH_PRICE = 1.5
PATIENCE = 2
# What any model must show to replace the constant.
HURDLE = 4.0


class Evidence:
    """The running total of each step's likelihood ratio, less what searching noise would give."""

    def __init__(self, n_rows: float, n_responses: int, tss: float) -> None:
        self.n_responses, self.tss = n_responses, tss
        self.rss, self.free_rows = tss, n_rows - 1.0
        self.total, self.best = 0.0, HURDLE
        self.n_steps = self.n_best = 0

    def weigh(self, step: Step, n_slots: int) -> bool:
        """Count a step that was chosen among n_slots; say whether to look further."""
        rss = max(step.rss, tie_tolerance(0.0, self.tss))
        luck = math.log(n_slots) / self.n_responses
        price = len(step.factors) + SEARCH_PRICE * (luck + math.sqrt(luck))
        self.total += self.free_rows * math.log(self.rss / rss) - price
        self.rss, self.free_rows = rss, self.free_rows - len(step.factors)
        self.n_steps += 1
        if self.total > self.best:
            self.best, self.n_best = self.total, self.n_steps
        return self.n_steps - self.n_best <= PATIENCE
