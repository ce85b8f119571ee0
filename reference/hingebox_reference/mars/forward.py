"""The forward pass: which terms a winning candidate adds, and when to stop (M9 and M10)."""

from typing import NamedTuple

from hingebox_reference.mars.candidates import Candidate, Opening, Prices, Use
from hingebox_reference.mars.columns import ColumnRanges
from hingebox_reference.mars.evidence import LEAST_THRESH, Evidence
from hingebox_reference.mars.gcv import Bill, gcv
from hingebox_reference.mars.kernels import Search
from hingebox_reference.mars.settings import MarsSettings
from hingebox_reference.mars.terms import HINGES, Factor, Term, reflection
from hingebox_reference.mars.trace import Step, StopReason
from hingebox_reference.progress import Progress
from hingebox_reference.ties import tie_tolerance


class Growth(NamedTuple):
    steps: tuple[Step, ...]
    stop: StopReason
    tss: float
    rss: float


class ForwardPass:
    def __init__(
        self, search: Search, ranges: ColumnRanges, n_rows: float, settings: MarsSettings
    ) -> None:
        self.search, self.ranges, self.n_rows, self.settings = search, ranges, n_rows, settings
        self.n_columns = len(ranges.lowest)
        self.uses = [Use.FREELY] * self.n_columns
        for column in settings.linear_columns:
            self.uses[column] = Use.LINEARLY
        self.discounts = [1.0 / (1.0 + settings.new_variable_penalty)] * self.n_columns
        self.steps: list[Step] = []
        self.parents: list[Term] = [()]
        self._open_newest_parent(n_rows)
        self.bill = Bill(settings.knot_penalty)
        self.bill.add((), 0)
        self.n_terms = 1
        self.tss = self.rss = search.add_term(0, None)

    def run(self, max_terms: int, n_responses: int, progress: Progress) -> Growth:
        evidence = Evidence(self.n_rows, n_responses, self.tss)
        while True:
            n_slots = len(self.parents) * self.n_columns
            if stop := self._step(max_terms):
                break
            progress(min(self.n_terms, max_terms), max_terms)
            if self.settings.thresh is None and not evidence.weigh(self.steps[-1], n_slots):
                break
        steps = self.steps if self.settings.thresh is not None else self.steps[: evidence.n_best]
        if stop is None or len(steps) < len(self.steps):
            stop = "noise"
        return Growth(tuple(steps), stop, self.tss, steps[-1].rss if steps else self.tss)

    def _step(self, max_terms: int) -> StopReason | None:
        """Add the best candidate, or say why the pass is over."""
        tolerance = tie_tolerance(self.rss, self.tss)
        if self.n_terms >= max_terms:
            return "max_terms"
        if gcv(1.0, self.bill.parameters, self.n_rows) == float("inf"):
            return "saturated"
        if self.rss <= tolerance:
            return "no_gain"
        best = self.search.best_candidate(Prices(self.discounts, self.rss / self.n_rows, tolerance))
        if best is None:
            return "no_gain"
        thresh = LEAST_THRESH if self.settings.thresh is None else self.settings.thresh
        if best.gain < thresh * self.tss - tolerance:
            return "thresh"
        self._add(best, self._factors(best, tolerance))
        return None

    def _factors(self, best: Candidate, tolerance: float) -> list[Factor]:
        column, split = best.column, best.split
        factors = [Factor(column, "missing", 0.0, 1.0)] if best.adds_gap else []
        if not best.adds_line:
            return factors if split is None else [*factors, split]
        if split is None or not self._knot_helps(best, tolerance):
            return [*factors, Factor(column, "linear", self.ranges.lowest[column])]
        return [*factors, Factor(column, "above", split.knot), Factor(column, "below", split.knot)]

    def _knot_helps(self, best: Candidate, tolerance: float) -> bool:
        """Say whether the knot brings most of the gain, or a lower GCV than the linear factor."""
        if 2.0 * best.knotless_gain < best.gain - tolerance:
            return True
        with_line = self.bill.parameters + 1.0 + best.adds_gap
        with_pair = with_line + 1.0 + self.settings.knot_penalty
        line = gcv(self.rss - best.knotless_gain, with_line, self.n_rows)
        return gcv(self.rss - best.gain + tolerance, with_pair, self.n_rows) < line

    def _add(self, best: Candidate, factors: list[Factor]) -> None:
        parent = self.parents[best.parent]
        factors = [self._with_mean(factor) for factor in factors]
        for factor in factors:
            self.rss = self.search.add_term(best.parent, factor)
            self.bill.add((*parent, factor), best.spare_levels)
            if len(parent) + 1 < self.settings.max_degree:
                self._add_parent(best.parent, factor)
                if factor.kind not in (*HINGES, "linear"):
                    self._add_parent(best.parent, reflection(factor))
        self.n_terms += len(factors)
        self.discounts[best.column] = 1.0
        self.steps.append(Step(parent, tuple(factors), best.spare_levels, self.rss))

    def _with_mean(self, factor: Factor) -> Factor:
        """Record a factor's mean: also its value at a gap, if training saw none (M15)."""
        column, kind, knot, at_gap, levels, _, _ = factor
        mean = self.search.mean(factor)
        at_gap = at_gap if self.ranges.has_gaps[column] else mean
        return Factor(column, kind, knot, at_gap, levels, None, mean)

    def _add_parent(self, parent: int, factor: Factor) -> None:
        self.parents.append((*self.parents[parent], factor))
        self._open_newest_parent(self.search.add_parent(parent, factor))

    def _open_newest_parent(self, support: float) -> None:
        term, uses = self.parents[-1], self.uses.copy()
        for factor in term:
            uses[factor.column] = Use.NEVER
            for pair in self.settings.forbidden_pairs:
                if factor.column in pair:
                    uses[pair[0]] = uses[pair[1]] = Use.NEVER
        if spans := self.settings.spans(support, self.n_columns, len(term)):
            self.search.open_parent(len(self.parents) - 1, Opening(uses, *spans))
