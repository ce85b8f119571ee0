"""The default end of the forward pass: keep the steps that stand out from noise (M10)."""

import math

from hingebox_reference.ties import tie_tolerance

SEARCH_PRICE = 1.2
PATIENCE = 3
# What any model must show to replace the constant.
HURDLE = 5.0


class Evidence:
    """The running total of each term's likelihood ratio, less what searching noise would give."""

    def __init__(self, n_rows: float, n_responses: int, tss: float) -> None:
        self.n_rows, self.n_responses = n_rows, n_responses
        self.rss, self.least_rss = tss, tie_tolerance(0.0, tss)
        self.free_rows = n_rows - 1.0
        self.total, self.best = 0.0, HURDLE
        self.n_steps = self.n_best = 0

    def add_term(self, rss: float, local_variance: float) -> None:
        """Credit a term; less if it rests on rows of large residuals, such as a few outliers."""
        rss = max(rss, self.least_rss)
        excess = max(1.0, local_variance * self.n_rows / self.rss)
        self.total += self.free_rows * math.log(self.rss / rss) / math.sqrt(excess) - 1.0
        self.rss, self.free_rows = rss, self.free_rows - 1.0

    def end_step(self, n_slots: int) -> bool:
        """Charge for having chosen the step among n_slots; say whether to look further."""
        luck = math.log(n_slots) / self.n_responses
        self.total -= SEARCH_PRICE * (luck + math.sqrt(luck))
        self.n_steps += 1
        if self.total > self.best:
            self.best, self.n_best = self.total, self.n_steps
        return self.n_steps - self.n_best <= PATIENCE
