/* The slots of a new parent, with the sums that do not involve the model. */
#include "mars/search.h"

enum { ROWS_WORTH_BIN_PRODUCTS = 800 };
static const int64_t MOST_BYTES_KEPT = 256 << 20;

/* By edge, for the hinges on one side: the sums of b^2 times the hinge and times its square. */
typedef struct {
    double *first, *second;
} hinge_sums;

static void sum_above(const mars_column *column, const mars_moments *bins, hinge_sums sums) {
    int32_t last = column->n_bins - 1;
    double mass = bins[last].mass;
    sums.first[last] = sums.second[last] = 0.0;
    for (int32_t g = last - 1; g >= 0; mass += bins[g--].mass) {
        double width = column->edges[g + 1] - column->edges[g], first = sums.first[g + 1];
        sums.first[g] = first + width * mass + bins[g].first;
        sums.second[g] = sums.second[g + 1] + width * (2.0 * first + width * mass) + bins[g].second;
    }
}

/* With `offsets` 0, every row counts as lying on its bin's lower edge. That bounds the size of the
 * numbers whose differences make the true sums. */
static void sum_below(const mars_column *column, const mars_moments *bins, double offsets,
                      hinge_sums sums) {
    double mass = 0.0;
    sums.first[0] = sums.second[0] = 0.0;
    for (int32_t g = 0; g + 1 < column->n_bins; g++) {
        double width = column->edges[g + 1] - column->edges[g], first = sums.first[g];
        mass += bins[g].mass;
        sums.first[g + 1] = first + width * mass - offsets * bins[g].first;
        sums.second[g + 1] = sums.second[g] + width * (2.0 * first + width * mass) +
                             offsets * (bins[g].second - 2.0 * width * bins[g].first);
    }
}

void mars_set_weights(const mars_parent *parent, const mars_column *column, const double *bins,
                      mars_slot *slot) {
    int32_t n_bins = column->n_bins;
    if (column->n_levels) return;
    for (int32_t g = 0; g < n_bins; g++)
        slot->weight_before[g + 1] = slot->weight_before[g] + bins[g * HB_MARS_BIN];
    const double *before = slot->weight_before;
    int64_t least = hb_imax(parent->endspan, 1), total = hb_whole_rows(before[n_bins]);
    for (slot->first_bin = 0; slot->first_bin < n_bins; slot->first_bin++)
        if (hb_whole_rows(before[slot->first_bin + 1]) >= least) break;
    /* The last bin holds only the largest value, where no hinge is new. */
    for (slot->last_bin = n_bins - 2; slot->last_bin >= 0; slot->last_bin--)
        if (total - hb_whole_rows(before[slot->last_bin]) >= least) break;
}

static void fill_numeric(const hb_mars_search *search, const mars_column *column,
                         const mars_moments *bins, double *scratch, mars_slot *slot) {
    int32_t n = column->n_bins;
    hinge_sums above = {scratch, scratch + n}, below = {scratch + 2 * n, scratch + 3 * n};
    hinge_sums gross = {scratch + 4 * n, scratch + 5 * n};
    sum_above(column, bins, above);
    sum_below(column, bins, 1.0, below);
    sum_below(column, bins, 0.0, gross);
    slot->net_gap = slot->gap_square = bins[n].mass;
    slot->net_line = slot->line_square = above.second[0];

    double margin = 8.0 * search->problem.balance_tolerance + search->rounding;
    slot->first_downward = n - 1;
    for (int32_t e = 0; e < n; e++) {
        double excess = below.second[e] - above.second[e];
        double doubt = margin * (gross.second[e] + above.second[e]);
        if (excess < 0.0 && slot->crossing == e) slot->crossing++;
        if (excess <= doubt) slot->last_upward = e;
        if (excess >= -doubt) slot->first_downward = (int32_t)hb_imin(slot->first_downward, e - 1);
    }
    for (int32_t e = 0; e < n; e++) {
        bool is_below = e < slot->crossing;
        hinge_sums side = is_below ? below : above;
        double square = side.second[e], origin = column->edges[e] - column->edges[0];
        slot->net_square[e] = square;
        slot->net_with_line[e] = origin * side.first[e] + (is_below ? -square : square);
        slot->magnitude[e] = sqrt(is_below ? gross.second[e] : square);
        if (e + 1 == n) break;
        double width = column->edges[e + 1] - column->edges[e];
        int32_t shorter = is_below ? e : e + 1;
        if (e + 1 != slot->crossing)
            slot->net_next[e] = side.second[shorter] + width * side.first[shorter];
        /* A hinge differs from the chord by at most v (1 - v / width), and that squared is at most
         * v (width - v) / 4. */
        double reach = width * bins[e].first * (1.0 + search->rounding);
        slot->bow[e] = 0.5 * sqrt(hb_max(reach - bins[e].second, 0.0));
    }
}

void mars_set_moments(const hb_mars_search *search, const mars_column *column, const double *bins,
                      double *scratch, mars_slot *slot) {
    for (int32_t g = 0; g <= column->n_bins; g++, bins += HB_MARS_BIN)
        slot->moments[g] = (mars_moments){bins[0], bins[HB_LANES], bins[2 * HB_LANES]};
    if (!column->n_levels) fill_numeric(search, column, slot->moments, scratch, slot);
}

/* Give a slot its arrays from `memory`, if that is not NULL; return the doubles that they need. */
static int64_t lay_out(const hb_mars_search *search, const mars_column *column, double *memory,
                       mars_slot *slot) {
    int64_t used = 0, n = column->n_bins + 1, n_responses = search->problem.n_responses;
#define TAKE(field, count) (slot->field = memory ? memory + used : NULL, used += (count))
    if (column->n_levels) {
        TAKE(level_products, n * search->max_lanes);
    } else {
        bool has_gaps = column->starts[column->n_bins] < column->starts[column->n_bins + 1];
        TAKE(line_products, search->max_lanes);
        if (has_gaps) TAKE(gap_products, search->max_lanes);
        TAKE(gap_residual, n_responses), TAKE(line_residual, n_responses);
        TAKE(gap_effect, n_responses), TAKE(line_effect, n_responses);
        TAKE(net_square, n), TAKE(net_next, n), TAKE(net_with_gap, n), TAKE(net_with_line, n);
        TAKE(residual, n * n_responses);
        TAKE(weight_before, n), TAKE(magnitude, n), TAKE(bow, n), TAKE(bound, n);
    }
#undef TAKE
    slot->moments = memory ? (mars_moments *)(memory + used) : NULL;
    return hb_blocks(used + 3 * n, HB_LANES) * HB_LANES;
}

/* Lanes come first in this layout, so that memory for lanes that never come is never touched. */
static void keep_bin_products(hb_mars_search *search, mars_parent *parent, mars_slot *slots) {
    const mars_column *columns = search->columns;
    int32_t n_columns = search->problem.n_columns;
    for (int32_t j = 0; j < n_columns; j++)
        if (slots[j].use == HB_MARS_FREELY && !columns[j].n_levels)
            parent->lane_step += 2 * columns[j].n_bins;
    int64_t size = parent->lane_step * search->max_lanes, bytes = size * (int64_t)sizeof(double);
    if (search->problem.n_rows < ROWS_WORTH_BIN_PRODUCTS ||
        search->bytes_kept + bytes > MOST_BYTES_KEPT)
        return;
    search->bytes_kept += bytes;
    double *memory = HB_NEW(&search->arena, double, size);
    for (int32_t j = 0; memory && j < n_columns; j++) {
        if (slots[j].use != HB_MARS_FREELY || columns[j].n_levels) continue;
        slots[j].bin_products = memory;
        memory += 2 * columns[j].n_bins;
    }
}

int mars_make_slots(hb_mars_search *search, mars_parent *parent, const uint8_t *uses) {
    int32_t n_columns = search->problem.n_columns;
    mars_slot *slots = HB_ZEROS(&search->arena, mars_slot, n_columns);
    if (!slots) return HB_NO_MEMORY;
    int64_t size = 0;
    for (int32_t j = 0; j < n_columns; j++) {
        /* The constant's slots also gather the residuals' squares that all others need. */
        bool is_possible = parent == search->parents || search->parents->slots[j].use;
        slots[j].use = is_possible && search->columns[j].n_bins ? uses[j] : HB_MARS_NEVER;
        if (slots[j].use) size += lay_out(search, &search->columns[j], NULL, &slots[j]);
    }
    double *memory = HB_ZEROS(&search->arena, double, size);
    if (!memory) return HB_NO_MEMORY;
    for (int32_t j = 0; j < n_columns; j++)
        if (slots[j].use) memory += lay_out(search, &search->columns[j], memory, &slots[j]);
    keep_bin_products(search, parent, slots);
    parent->slots = slots;
    return search->arena.failed ? HB_NO_MEMORY : HB_OK;
}
