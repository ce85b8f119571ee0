"""One additive predictor while it is being fitted (spec/gam.md, G6 to G9)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hingebox_reference.arrays import Bools, Floats
from hingebox_reference.blocks import weighted_products
from hingebox_reference.gam import smoothers
from hingebox_reference.gam.design import Design
from hingebox_reference.gam.kernels import GamKernels, Smoothers, Sweep
from hingebox_reference.gam.smoothers import Scales, Spectrum

BENT_DF = 0.26
TAIL = 2.0


class Predictor:
    """Holds the coefficients of the joint columns and of each batch's current directions.

    `coef` lists them all; `joint_coef` and `batch_coef` are views of it.
    """

    def __init__(self, design: Design, scales: Scales, constant: float, kernels: GamKernels):
        self.design, self.scales, self._kernels = design, scales, kernels
        self.goals = [smoothers.set_goals(batch, design, scales) for batch in design.batches]
        self.coef = np.zeros(
            len(design.joint) + sum(batch.squares.size for batch in design.batches)
        )
        self.joint_coef, *self.batch_coef = self._split(self.coef)
        self.coef[0] = constant
        start = max(scales.level * len(design.joint), scales.ridge)
        self.joint_penalties = np.where(design.charges > 0, start, scales.ridge)
        self.joint_penalties[0] = 0.0
        self.batch_penalties: list[Floats] = []
        self.spectra: list[Spectrum] = []
        self._dampers = [smoothers.Damper(len(goals.df)) for goals in self.goals]

    def reweigh(self, weights: Floats, rematch: bool, searching: bool, are_even: bool) -> None:
        """Rebuild the smoothers for new working weights. The function stays the same.

        `are_even` says that they are a multiple of the rows' own, for which the bases were made.
        """
        self.weights, self._ladders = weights, dict[int, Smoothers]()
        self.products = weighted_products(self.design.joint, weights)
        self._root = self._kernels.inverse_root(self.products, self.joint_penalties)
        old, self.spectra = self.spectra, []
        for at, batch in enumerate(self.design.batches):
            goals = self.goals[at]
            held = (goals.is_auto & (not searching)) | (not rematch)
            if are_even and batch.rows.dense is None:
                spectrum = smoothers.even_spectrum(batch, self.products[0, 0] / self.scales.n_rows)
            else:
                last = old[at] if old else None
                ridge = self.scales.ridge
                spectrum = smoothers.decompose(batch, weights, ridge, self._kernels, last, held)
            self.spectra.append(spectrum)
            if not old:
                self.batch_penalties.append(self._matched(at))
                continue
            self._turn(at, old[at], spectrum)
            if rematch and not goals.is_auto.all():
                penalties = self.batch_penalties[at]
                wanted = np.where(goals.is_auto, penalties, self._matched(at))
                self.batch_penalties[at] = self._dampers[at].approach(penalties, wanted)

    def begin_step(self, dispersion: float | None) -> None:
        """With a dispersion, the coming sweeps choose the penalties that are left to the data."""
        self._smoothers = [self._offer(at, dispersion) for at in range(len(self.goals))]
        self._line_price = dispersion if self.design.charges.any() else None

    def sweep(self, residuals: Floats, tie_tolerance: float) -> Floats:
        """Fit the joint columns and then each smoother; return the predictor's change by row."""
        joint, coef = self.design.joint, self.joint_coef
        sums = joint @ residuals
        if self._line_price is not None:
            self._choose_line_penalties(sums, self._line_price)
            self._line_price = None
        unused = np.isinf(self.joint_penalties)
        dropped, pull = coef * unused, np.where(unused, 0.0, self.joint_penalties) * coef
        step = self._root @ (sums + self.products @ dropped - pull) @ self._root - dropped
        coef += step
        change: Floats = step @ joint
        state = Sweep(self.weights, residuals - self.weights * change, change, tie_tolerance)
        for at, batch in enumerate(self.design.batches):
            own = self.batch_coef[at]
            self.batch_penalties[at] = self._kernels.sweep(
                batch.rows, self._smoothers[at], own, state
            )
            if batch.basis is None:
                seen = batch.squares > 0
                means = own.sum(axis=1) / seen.sum(axis=1)
                own -= means[:, None] * seen
                coef[0] += means.sum()
        return change

    def penalties(self) -> Floats:
        """Return the penalty on each item of `coef`."""
        spread = zip(self.batch_penalties, self.batch_coef, strict=True)
        return np.concatenate([self.joint_penalties, *(p.repeat(len(c.T)) for p, c in spread)])

    def information(self) -> Floats:
        """Return the weighted sum of squares of the function of each item of `coef`."""
        by_batch = (spectrum.information.ravel() for spectrum in self.spectra)
        return np.concatenate([self.products.diagonal(), *by_batch])

    def functions(self, chosen: Bools, rows: slice) -> Floats:
        """Return the functions of the chosen items of `coef`, on some rows."""
        joint, *by_batch = self._split(chosen)
        parts = [self.design.joint[joint, rows]]
        for batch, spectrum, own in zip(self.design.batches, self.spectra, by_batch, strict=True):
            terms, items = own.nonzero()
            if spectrum.directions is None:
                parts.append(batch.rows.cells[terms, rows] == items[:, None])
            else:
                directions = spectrum.directions[own]
                parts.append(self._kernels.expand(batch.rows.take(rows), terms, directions))
        return np.concatenate(parts)

    def joint_df(self) -> Floats:
        df: Floats = (self._root @ self.products * self._root).sum(axis=0)
        return df

    def joint_variances(self) -> Floats:
        """Return those of the joint coefficients if none is shrunk, for a dispersion of 1."""
        penalties = np.full(len(self.products), self.scales.ridge)
        penalties[0] = 0.0
        variances: Floats = (self._kernels.inverse_root(self.products, penalties) ** 2).sum(axis=0)
        return variances

    def batch_df(self, at: int) -> Floats:
        information, penalties = self.spectra[at].information, self.batch_penalties[at]
        df = smoothers.trace(information, penalties)
        if self.design.batches[at].basis is None:
            # The constant is fitted anyway, so its part of the trace does not count.
            kept = information / (information + penalties[:, None])
            df -= (kept * kept).sum(axis=1) / np.maximum(df, 1e-300)
        return df

    def df(self) -> float:
        by_batch = (self.batch_df(at).sum() for at in range(len(self.spectra)))
        return float(self.joint_df().sum() + sum(by_batch))

    def _offer(self, at: int, dispersion: float | None) -> Smoothers:
        spectrum, penalties, goals = self.spectra[at], self.batch_penalties[at], self.goals[at]
        if dispersion is None or not goals.is_auto.any():
            return smoothers.fixed_smoothers(spectrum, penalties)
        if at not in self._ladders:
            level = self.scales.level
            self._ladders[at] = smoothers.searching_smoothers(spectrum, penalties, goals, level)
        directions, information, ladders, costs = self._ladders[at]
        return Smoothers(directions, information, ladders, dispersion * costs)

    def _split(self, items: NDArray[Any]) -> list[NDArray[Any]]:
        """Return views of the joint columns' items, and of each batch's as terms by directions."""
        end = len(self.design.joint)
        views = [items[:end]]
        for batch in self.design.batches:
            start, end = end, end + batch.squares.size
            views.append(items[start:end].reshape(batch.squares.shape))
        return views

    def _choose_line_penalties(self, sums: Floats, dispersion: float) -> None:
        """A spline that bends keeps its whole line, or its bends would be paid to stand in."""
        ridge, caution, coef = self.scales.ridge, self.scales.caution, self.joint_coef
        prices, penalties = self.design.charges * dispersion, self.joint_penalties.copy()
        for at, goals in enumerate(self.goals):
            bent = goals.lines[(self.batch_df(at) > BENT_DF) & (goals.lines > 0)]
            prices[bent], penalties[bent] = 0.0, ridge
        # Caution fades for a steep line, as with a prior that has heavy tails.
        least = np.maximum(caution / (1 + caution * coef**2 / TAIL), ridge)
        partial = sums + self.products @ coef
        chosen = self._kernels.choose_penalties(self.products, partial, penalties, prices, least)
        self.joint_penalties, self._root = chosen

    def _matched(self, at: int) -> Floats:
        information, goals = self.spectra[at].information, self.goals[at]
        if self.design.batches[at].basis is not None:
            return smoothers.match_df(information, goals)
        return np.where(goals.is_auto, self.scales.level, goals.least_penalty)

    def _turn(self, at: int, old: Spectrum, new: Spectrum) -> None:
        if old.rotation is None or new.rotation is None:
            return
        assert old.straight is not None and new.straight is not None
        coef = self.batch_coef[at][..., None]
        turned = new.rotation.mT @ (old.rotation @ coef)
        shed = (new.straight @ turned - old.straight @ coef)[..., 0]
        coef[:] = turned
        self.joint_coef[self.goals[at].lines] += shed[:, 1]
        self.joint_coef[0] += shed[:, 0].sum()
