/* Order a slot's levels by mean residual, and score every cut (M7). */
#include <string.h>

#include "common/sort.h"
#include "mars/search.h"

typedef struct {
    int32_t count;
    double total_square;
    int32_t *levels, *rising; /* the levels in the support, and their places by rising mean */
    double *means, *sums;
} ranking;

static ranking rank_levels(const hb_mars_search *search, const mars_slot *slot, int32_t n_levels,
                           int32_t response, double *scratch) {
    int64_t room = n_levels + 1;
    double *rest = scratch + search->max_lanes;
    ranking ranked = {.levels = (int32_t *)rest,
                      .rising = (int32_t *)(rest + room),
                      .means = rest + 2 * room,
                      .sums = scratch};
    for (int32_t level = 0; level <= n_levels; level++) {
        double square = slot->moments[level].mass;
        if (square <= 0.0) continue;
        ranked.total_square += square;
        ranked.levels[ranked.count] = level;
        ranked.means[ranked.count++] =
            slot->level_products[(int64_t)level * search->max_lanes + response] / square;
    }
    hb_argsort(ranked.means, ranked.count, ranked.rising, (uint64_t *)(rest + 3 * room));
    return ranked;
}

/* Add levels from one end for as long as they are the lighter side. */
static void scan_side(hb_mars_search *search, const mars_slot *slot, const ranking *ranked,
                      mars_contender contender, int worker) {
    const hb_mars_problem *problem = &search->problem;
    const mars_knotless none = {0};
    bool low = contender.kind == MARS_LOW_LEVELS;
    int32_t n_lanes = mars_n_lanes(search);
    double least_step =
        problem->balance_tolerance * search->responses_norm / sqrt(ranked->total_square);
    double half = 0.5 * (1.0 - problem->balance_tolerance) * ranked->total_square;
    double needed = mars_gain_needed(search, contender.column) +
                    search->per_level * contender.spare_levels;
    double square = 0.0, *restrict sums = ranked->sums, error = mars_product_error(search, &none);
    memset(sums, 0, (size_t)n_lanes * sizeof(double));
    for (int32_t taken = 1; taken < ranked->count; taken++) {
        int32_t cut = contender.cut = low ? taken : ranked->count - taken;
        int64_t level = ranked->levels[ranked->rising[low ? cut - 1 : cut]];
        square += slot->moments[level].mass;
        if (low ? square >= half : ranked->total_square - square < half) return;
        const double *products = slot->level_products + level * search->max_lanes;
        for (int32_t lane = 0; lane < n_lanes; lane++) sums[lane] += products[lane];
        if (ranked->means[ranked->rising[cut]] - ranked->means[ranked->rising[cut - 1]] <= least_step)
            continue;
        mars_estimate split = {square, square, 0.0, sqrt(square)};
        int32_t lane = 0;
        for (; lane < problem->n_responses; lane++) split.explained += hb_square(sums[lane]);
        for (; lane < n_lanes; lane++) split.new_square -= hb_square(sums[lane]);
        if (mars_highest_gain(search, split, error) >= needed)
            mars_enter_split(search, worker, contender, &none, split);
    }
}

void mars_scan_subsets(hb_mars_search *search, int32_t parent, int32_t column, int worker) {
    const mars_slot *slot = &search->parents[parent].slots[column];
    for (int32_t response = 0; response < search->problem.n_responses; response++) {
        ranking ranked = rank_levels(search, slot, search->columns[column].n_levels, response,
                                     search->workers[worker].scratch);
        mars_contender contender = {parent, column, MARS_LOW_LEVELS, response,
                                    .spare_levels = ranked.count - 2};
        scan_side(search, slot, &ranked, contender, worker);
        contender.kind = MARS_HIGH_LEVELS;
        scan_side(search, slot, &ranked, contender, worker);
    }
}

void mars_subset_members(hb_mars_search *search, const mars_contender *contender) {
    int32_t n_levels = search->columns[contender->column].n_levels;
    ranking ranked = rank_levels(search, &search->parents[contender->parent].slots[contender->column],
                                 n_levels, contender->response, search->workers[0].scratch);
    memset(search->members, 0, (size_t)n_levels + 1);
    for (int32_t place = 0; place < ranked.count; place++)
        search->members[ranked.levels[ranked.rising[place]]] =
            (place < contender->cut) == (contender->kind == MARS_LOW_LEVELS);
}
