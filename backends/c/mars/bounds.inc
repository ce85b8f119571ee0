/* By edge, net of the knotless factors. */
#define edge_arrays HB_ISA(edge_arrays)
typedef struct {
    double *restrict on_gap, *restrict on_line, *restrict square, *restrict explained;
} edge_arrays;

HB_INLINE void HB_ISA(remove_knotless)(const hb_mars_search *search, const mars_slot *slot,
                                       int64_t n_edges, edge_arrays net) {
    const mars_knotless fit = slot->knotless;
    for (int64_t e = 0; e < n_edges; e++) {
        net.on_gap[e] = slot->net_with_gap[e] * fit.gap_scale;
        net.on_line[e] = (slot->net_with_line[e] - fit.line_on_gap * net.on_gap[e]) * fit.line_scale;
        net.square[e] = slot->net_square[e] - hb_square(net.on_gap[e]) - hb_square(net.on_line[e]);
        net.explained[e] = 0.0;
    }
    for (int32_t k = 0; k < search->problem.n_responses; k++) {
        const double *residual = slot->residual + k * n_edges;
        double gap = slot->gap_effect[k], line = slot->line_effect[k];
        for (int64_t e = 0; e < n_edges; e++)
            net.explained[e] += hb_square(residual[e] - net.on_gap[e] * gap - net.on_line[e] * line);
    }
}

static void HB_ISA(bound_bins)(const hb_mars_search *search, const mars_column *column,
                               mars_slot *slot, double *scratch) {
    int64_t n = column->n_bins;
    edge_arrays net = {scratch, scratch + n, scratch + 2 * n, scratch + 3 * n};
    HB_ISA(remove_knotless)(search, slot, n, net);
    const mars_knotless fit = slot->knotless;
    const double rounding = 4.0 * search->rounding, moved = sqrt(fit.gain + fit.gain_error);
    const double product_error = 4.0 * mars_product_error(search, &fit);
    const double *bin_residual = search->bin_residual + column->offset;
    double *restrict bound = slot->bound, *restrict promise = scratch + 4 * n;
    const int64_t first = slot->first_bin, last = slot->last_bin;
    const int64_t first_mixed = slot->first_downward, last_mixed = slot->last_upward;

    for (int64_t g = first; g <= last; g++) {
        double left = net.square[g], right = net.square[g + 1];
        double cross = slot->net_next[g] - net.on_gap[g] * net.on_gap[g + 1] -
                       net.on_line[g] * net.on_line[g + 1];
        double magnitude = hb_max(slot->magnitude[g], slot->magnitude[g + 1]) * (1.0 + fit.magnifier);
        double error = rounding * magnitude * magnitude;
        /* Only the edge itself is a knot in a bin with no other value. */
        bool spread = slot->bow[g] > 0.0;
        double fall = hb_max(left - cross + error, 0.0), rise = hb_max(right - cross + error, 0.0);
        double dip = hb_square(hb_min(fall, rise)) / (fall + rise + error);
        double shortest = (spread ? hb_min(left, right) - dip : left) - 3.0 * error;
        double explained = spread ? hb_max(net.explained[g], net.explained[g + 1]) : net.explained[g];
        /* Where the sides meet, the two hinges differ by whatever the knotless factors neglect. */
        double neglected = g >= first_mixed && g <= last_mixed ? fit.neglected : 0.0;
        double length = sqrt(hb_max(shortest, 0.0)) - slot->bow[g] - neglected;
        double product = sqrt(explained) + slot->bow[g] * (bin_residual[g] + moved) +
                         neglected * search->responses_norm + product_error * magnitude;
        double ratio = product / length;
        bound[g] = length > 0.0 ? ratio * ratio : INFINITY;
        promise[g] = length > 0.0 ? net.explained[g] : 0.0;
    }
    double highest = 0.0, best = 0.0;
    slot->promising_bin = (int32_t)first;
    for (int64_t g = first; g <= last; g++) {
        if (slot->weight_before[g] == slot->weight_before[g + 1]) bound[g] = 0.0;
        highest = hb_max(highest, bound[g]);
        if (promise[g] > best * hb_max(net.square[g], 0.0)) {
            best = promise[g] / net.square[g];
            slot->promising_bin = (int32_t)g;
        }
    }
    slot->highest_bound = highest;
    slot->promise = fit.gain + best;
}
