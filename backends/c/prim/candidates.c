/* Scoring the peels of one column (P3 to P5). */
#include <string.h>

#include "common/sort.h"
#include "prim/peeler.h"

/* Past the size of the cache, a walk would otherwise wait for each row's cell. */
enum { LOOK_AHEAD = 48 };

static inline void add(hb_prim_sums *sums, hb_prim_cell cell, double lowest) {
    sums->weight += cell.weight;
    sums->excess += cell.weight * (cell.response - lowest);
}

/* `shortfall` is the removed weight times the amount by which its mean is below the box's. */
static void offer(const hb_prim_peeler *peeler, hb_prim_column *column, hb_prim_part part,
                  int64_t count, double removed, double kept, double shortfall) {
    if (!hb_prim_reaches(removed, 1.0) || !hb_prim_reaches(kept, peeler->min_rows)) return;
    double score = shortfall / removed;
    if (peeler->criterion == HB_PRIM_MEAN) score = shortfall / kept;
    if (peeler->criterion == HB_PRIM_GAIN_PER_ROW) score *= peeler->sums.weight / kept;
    column->candidates[column->n_candidates++] = (hb_prim_candidate){part, count, score};
}

static double shortfall_of(const hb_prim_peeler *peeler, hb_prim_sums sums) {
    return sums.weight * (peeler->sums.excess / peeler->sums.weight) - sums.excess;
}

static void offer_removal(const hb_prim_peeler *peeler, hb_prim_column *column, hb_prim_part part,
                          int64_t count, hb_prim_sums removed) {
    offer(peeler, column, part, count, removed.weight, peeler->sums.weight - removed.weight,
          shortfall_of(peeler, removed));
}

/* Add up `count` rows, `step` apart, and copy those in the box to `live`; return how many. */
static inline int64_t gather(const hb_prim_peeler *peeler, const int32_t *rows, int64_t step,
                             int64_t count, int32_t *live, hb_prim_sums *total) {
    const hb_prim_cell *cells = peeler->cells;
    double lowest = peeler->lowest;
    hb_prim_sums sums = *total;
    int64_t n_live = 0;
    for (int64_t i = 0; i < count; i++) {
        hb_prim_cell cell = cells[live[n_live] = rows[i * step]];
        n_live += cell.weight > 0;
        add(&sums, cell, lowest);
    }
    *total = sums;
    return n_live;
}

/* Walk in from the low end if `step` is 1, or from the high end if it is -1. */
static inline __attribute__((always_inline)) void offer_side(hb_prim_peeler *peeler,
                                                             hb_prim_column *column, int64_t step) {
    hb_prim_list *list = &column->numbers;
    if (!list->count) return;
    const hb_prim_cell *cells = peeler->cells;
    const double *x = column->x, lowest = peeler->lowest, quota = peeler->quota;
    int32_t *end = step > 0 ? list->rows : list->rows + list->count - 1, *live = peeler->spare_rows;
    int64_t count = list->count, n_seen = 0, n_live = 0, n_near = 0;
    hb_prim_sums far = {0}, near = {0};
    for (; n_seen < count && !hb_prim_reaches(far.weight, quota); n_seen++) {
        if (n_seen + LOOK_AHEAD < count)
            __builtin_prefetch(&cells[end[(n_seen + LOOK_AHEAD) * step]]);
        hb_prim_cell cell = cells[live[n_live] = end[n_seen * step]];
        n_live += cell.weight > 0;
        near = far;
        add(&far, cell, lowest);
    }
    bool meets_quota = hb_prim_reaches(far.weight, quota);
    if (meets_quota) {
        n_near = n_live - 1;
        double edge = x[live[n_near]];
        if (n_seen < count && x[end[n_seen * step]] == edge) {
            int64_t below = hb_prim_count_below(x, list->rows, count, edge, step > 0);
            int64_t more = hb_imax(0, (step > 0 ? below : count - below) - n_seen);
            n_live += gather(peeler, end + n_seen * step, step, more, live + n_live, &far);
            n_seen += more;
        }
        if (n_near && x[live[n_near - 1]] == edge) {
            near = (hb_prim_sums){0};
            for (n_near = 0; x[live[n_near]] != edge; n_near++)
                add(&near, cells[live[n_near]], lowest);
        }
        while (n_seen < count && !(cells[end[n_seen * step]].weight > 0)) n_seen++;
    }
    int64_t n_holes = n_seen - n_live;
    if (n_holes)
        for (int64_t i = 0; i < n_live; i++) end[(n_holes + i) * step] = live[i];
    list->count -= n_holes;
    if (step > 0) list->rows += n_holes;

    if (!meets_quota) return;
    hb_prim_part part = step > 0 ? HB_PRIM_LOW : HB_PRIM_HIGH;
    if (n_seen < count) offer_removal(peeler, column, part, n_live, far);
    if (hb_prim_reaches(far.weight, quota + 1)) offer_removal(peeler, column, part, n_near, near);
}

static void offer_gaps(hb_prim_peeler *peeler, hb_prim_column *column) {
    hb_prim_list *gaps = &column->gaps;
    hb_prim_sums sums = {0};
    gaps->count = gather(peeler, gaps->rows, 1, gaps->count, gaps->rows, &sums);
    if (!gaps->count) return;
    offer_removal(peeler, column, HB_PRIM_GAPS, 0, sums);
    offer(peeler, column, HB_PRIM_NUMBERS, 0, peeler->sums.weight - sums.weight, sums.weight,
          -shortfall_of(peeler, sums));
}

int32_t hb_prim_rank_levels(hb_prim_peeler *peeler, const hb_prim_column *column) {
    hb_prim_sums *sums = peeler->level_sums;
    const int32_t *rows = peeler->box.rows, n_levels = column->n_levels;
    double lowest = peeler->lowest;
    memset(sums, 0, (size_t)(n_levels + 1) * sizeof *sums);
    for (int64_t i = 0; i < peeler->box.count; i++)
        add(&sums[hb_prim_level(column->x[rows[i]], n_levels)], peeler->cells[rows[i]], lowest);
    int32_t count = 0;
    for (int32_t level = 0; level <= n_levels; level++) {
        if (!(sums[level].weight > 0)) continue;
        peeler->levels[count] = level;
        peeler->level_means[count++] = sums[level].excess / sums[level].weight;
    }
    hb_argsort(peeler->level_means, count, peeler->rising, peeler->sort_scratch);
    return count;
}

static void offer_levels(hb_prim_peeler *peeler, hb_prim_column *column) {
    int32_t count = hb_prim_rank_levels(peeler, column), n_far = 0, n_near = 0;
    const int32_t *rising = peeler->rising;
    const double *means = peeler->level_means;
    double tolerance = 1e-10 * (peeler->sums.excess / peeler->sums.weight);
    hb_prim_sums far = {0}, near = {0};
    while (n_far < count && !hb_prim_reaches(far.weight, peeler->quota)) {
        near = far;
        n_near = n_far;
        do {
            hb_prim_sums level = peeler->level_sums[peeler->levels[rising[n_far++]]];
            far.weight += level.weight;
            far.excess += level.excess;
        } while (n_far < count && means[rising[n_far]] - means[rising[n_far - 1]] <= tolerance);
    }
    if (n_far < count) offer_removal(peeler, column, HB_PRIM_LEVELS, n_far, far);
    if (hb_prim_reaches(far.weight, peeler->quota + 1))
        offer_removal(peeler, column, HB_PRIM_LEVELS, n_near, near);
}

void hb_prim_find_candidates(hb_prim_peeler *peeler, hb_prim_column *column) {
    column->n_candidates = 0;
    if (column->n_levels) {
        offer_levels(peeler, column);
        return;
    }
    offer_side(peeler, column, 1);
    offer_side(peeler, column, -1);
    offer_gaps(peeler, column);
}
