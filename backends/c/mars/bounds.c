/* From a numeric slot's kept sums: the gain of its knotless factors (M4), and for each bin a bound
 * on what any knot inside can add to that.
 *
 * A hinge inside a bin is a point on the chord between the hinges at its edges, plus a deviation d
 * that is zero outside the bin and no longer than `bow`. So its product with the residuals is at
 * most the larger of the edges' plus bow * |residuals in the bin|, and its new part is at least as
 * long as the chord's shortest, less bow. */
#include "mars/search.h"

#define HB_BODY "mars/bounds.inc"
#include "common/each_isa.h"

static void fit_knotless(const hb_mars_search *search, const mars_column *column, mars_slot *slot) {
    double share = search->problem.independent_share, rounding = search->rounding;
    double range = column->edges[column->n_bins - 1] - column->edges[0];
    mars_knotless fit = {.adds_gap = slot->net_gap > share * slot->gap_square};
    if (fit.adds_gap) {
        fit.gap_scale = 1.0 / sqrt(slot->net_gap);
        fit.line_on_gap = slot->net_gap_line * fit.gap_scale;
        fit.magnifier = sqrt(slot->gap_square) * fit.gap_scale;
    } else if (slot->gap_square > 0.0) {
        fit.neglected = range * sqrt(hb_max(slot->net_gap, 0.0) + rounding * slot->gap_square);
    }
    double net_line = slot->net_line - hb_square(fit.line_on_gap);
    double magnitude = sqrt(slot->line_square) + fabs(fit.line_on_gap) * fit.magnifier;
    fit.adds_line = slot->line_square > 0.0 && net_line > share * slot->line_square;
    if (fit.adds_line) {
        fit.line_scale = 1.0 / sqrt(net_line);
        fit.magnifier += magnitude * fit.line_scale;
    } else {
        fit.neglected += sqrt(hb_max(net_line, 0.0) + rounding * hb_square(magnitude));
    }
    for (int32_t k = 0; k < search->problem.n_responses; k++) {
        double gap = slot->gap_effect[k] = slot->gap_residual[k] * fit.gap_scale;
        slot->line_effect[k] = (slot->line_residual[k] - fit.line_on_gap * gap) * fit.line_scale;
        fit.gain += hb_square(gap) + hb_square(slot->line_effect[k]);
    }
    double error = fit.magnifier * mars_product_error(search, &fit);
    fit.gain_error = error * (2.0 * sqrt(fit.gain) + error);
    slot->knotless = fit;
}

void mars_bound_slot(hb_mars_search *search, int32_t parent, int32_t index, int worker) {
    const mars_column *column = &search->columns[index];
    mars_slot *slot = &search->parents[parent].slots[index];
    fit_knotless(search, column, slot);
    const mars_knotless *fit = &slot->knotless;
    if ((fit->adds_gap || fit->adds_line) &&
        fit->gain + fit->gain_error >= mars_gain_needed(search, index)) {
        mars_contender line = {parent, index, .gain = fit->gain, .knotless_gain = fit->gain};
        line.low = mars_score(search, &line, fit->gain - fit->gain_error);
        line.high = mars_score(search, &line, fit->gain + fit->gain_error);
        mars_enter(search, worker, line);
    }
    slot->highest_bound = slot->promise = 0.0;
    if (slot->use == HB_MARS_FREELY && slot->first_bin <= slot->last_bin)
        (*HB_PICK(bound_bins))(search, column, slot, search->workers[worker].scratch);
}
