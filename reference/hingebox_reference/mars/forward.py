"""The forward pass: which terms a winning candidate adds, and when to stop (M9 and M10)."""

from typing import NamedTuple

from hingebox_reference.mars.candidates import FREELY, LINEARLY, NEVER, Candidate, Prices
from hingebox_reference.mars.evidence import Evidence
from hingebox_reference.mars.gcv import Bill, gcv
from hingebox_reference.mars.kernels import Search
from hingebox_reference.mars.settings import MarsSettings, spans
from hingebox_reference.mars.terms import Factor, Term, reflection
from hingebox_reference.mars.trace import Step, StopReason
from hingebox_reference.progress import Progress
from hingebox_reference.ranges import ColumnRanges
from hingebox_reference.ties import tie_tolerance
from hingebox_reference.weights import HALF

# By default a step must gain this much. On a large table far smaller gains stand out from noise.
LEAST_SHARE_OF_TSS, LEAST_SHARE_OF_RSS = 1e-4, 1e-3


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
        self.n_varying = ranges.n_varying
        self.uses = bytearray([FREELY]) * len(ranges.lowest)
        for column in settings.linear_columns:
            self.uses[column] = LINEARLY
        self.discounts = [1.0 / (1.0 + settings.new_variable_penalty)] * len(self.uses)
        self.steps: list[Step] = []
        self.parents: list[Term] = []
        self._open((), n_rows)
        self.bill = Bill(settings.knot_penalty)
        self.bill.add((), 0)
        self.n_terms = 1
        self.evidence: Evidence | None = None
        self.tss = self.rss = search.add_term(0, None)[0]

    def run(self, max_terms: int, n_responses: int, progress: Progress) -> Growth:
        if self.settings.thresh is None:
            self.evidence = Evidence(self.n_rows, n_responses, self.tss)
        while True:
            n_slots = len(self.parents) * self.n_varying
            if stop := self._step(max_terms):
                break
            progress(min(self.n_terms, max_terms), max_terms)
            if self.evidence and not self.evidence.end_step(n_slots):
                break
        steps = self.steps[: self.evidence.n_best] if self.evidence else self.steps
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
        if best.gain < self._least_gain() - tolerance:
            return "thresh"
        self._add(best, self._factors(best, tolerance))
        return None

    def _least_gain(self) -> float:
        if self.settings.thresh is None:
            return max(LEAST_SHARE_OF_TSS * self.tss, LEAST_SHARE_OF_RSS * self.rss)
        return self.settings.thresh * self.tss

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
        search, number, parent = self.search, best.parent, self.parents[best.parent]
        can_grow = len(parent) + 1 < self.settings.max_degree
        has_gaps, added = self.ranges.has_gaps[best.column], []
        for bare in factors:
            column, kind, knot, at_gap, levels, _, _ = bare
            self.rss, mean, local_variance = search.add_term(number, bare)
            if self.evidence:
                self.evidence.add_term(self.rss, local_variance)
            # A gap that training never saw gets the factor's mean (M15).
            factor = Factor(column, kind, knot, at_gap if has_gaps else mean, levels, None, mean)
            added.append(factor)
            self.bill.add((*parent, factor), best.spare_levels)
            if can_grow:
                self._add_parents(number, factor)
        self.n_terms += len(added)
        self.discounts[best.column] = 1.0
        self.steps.append(Step(parent, tuple(added), best.spare_levels, self.rss))

    def _add_parents(self, number: int, factor: Factor) -> None:
        parent = self.parents[number]
        if factor.kind not in ("missing", "in"):
            self._open((*parent, factor), self.search.add_parent(number, factor))
            return
        sides = factor, reflection(factor)
        supports = [int(self.search.add_parent(number, side) + HALF) for side in sides]
        for side, support in zip(sides, supports, strict=True):
            # A near copy of its own parent would win by luck, and leave the other rows unfitted.
            self._open((*parent, side), support, is_closed=4 * support > 3 * sum(supports))

    def _open(self, term: Term, support: float, is_closed: bool = False) -> None:
        """Record the search's next parent, and say what may be tried under it (M3 and M5)."""
        settings, number = self.settings, len(self.parents)
        self.parents.append(term)
        n_rows = int(support + HALF)
        limits = spans(n_rows, self.n_varying, bool(term), settings.minspan, settings.endspan)
        if limits is None or is_closed:
            return
        uses = self.uses.copy()
        for factor in term:
            uses[factor.column] = NEVER
            for first, second in settings.forbidden_pairs:
                if factor.column in (first, second):
                    uses[first] = uses[second] = NEVER
        self.search.open_parent(number, uses, limits)
