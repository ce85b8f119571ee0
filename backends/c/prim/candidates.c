/* Scoring the peels of one column (P3 to P5). */
#include <string.h>

#include "common/sort.h"
#include "prim/peeler.h"

/* Some places in a list, from `first` up to `end`, and their rows in the box. */
typedef struct {
    int64_t first, end;
    hb_prim_tally removed;
} cut;

static bool reaches(const hb_prim_peeler *peeler, hb_prim_tally tally, double rows) {
    return hb_prim_reaches(hb_prim_weight(&peeler->box, tally), rows);
}

static void offer(hb_prim_peeler *peeler, hb_prim_part part, cut peel) {
    const hb_prim_contents *box = &peeler->box;
    hb_prim_tally left = box->total - peel.removed;
    if (!reaches(peeler, peel.removed, 1.0) || !reaches(peeler, left, peeler->min_rows)) return;
    double score = box->mean - hb_prim_mean(box, peel.removed), kept = hb_prim_weight(box, left);
    if (peeler->criterion == HB_PRIM_MEAN) score *= hb_prim_weight(box, peel.removed) / kept;
    if (peeler->criterion == HB_PRIM_GAIN_PER_ROW) score *= box->weight / kept;
    peeler->candidates[peeler->n_candidates++] =
        (hb_prim_candidate){part, peel.first, peel.end, score};
}

static bool leaves_only_highest(const hb_prim_contents *box, hb_prim_tally removed) {
    double mean = hb_prim_mean(box, box->total - removed);
    return mean - box->lowest >= (1 - HB_TIE_SHARE) * (box->highest - box->lowest);
}

/* `full` meets the quota, `near` stops one run short of it, and `all` is the whole list. */
static void offer_cuts(hb_prim_peeler *peeler, hb_prim_part part, cut near, cut full,
                       hb_prim_tally all) {
    bool takes_all = full.removed[HB_PRIM_WEIGHT] == all[HB_PRIM_WEIGHT];
    if (reaches(peeler, full.removed, peeler->quota + 1) &&
        (takes_all || leaves_only_highest(&peeler->box, near.removed)))
        offer(peeler, part, near);
    if (!takes_all) offer(peeler, part, full);
}

/* A walk through the sorted rows, in from the low end if `step` is 1 or the high end if it is -1. */
typedef struct {
    const hb_prim_contents *box;
    const hb_prim_sorted *sorted;
    int64_t step, place; /* it has passed the rows before that place */
    hb_prim_tally passed;
} walk;

static inline walk forward(walk at) {
    at.passed += hb_prim_tally_of(at.box, hb_prim_row(at.sorted, at.place));
    at.place += at.step;
    return at;
}

static inline walk back(walk at) {
    at.place -= at.step;
    at.passed -= hb_prim_tally_of(at.box, hb_prim_row(at.sorted, at.place));
    return at;
}

static inline cut cut_of(walk at) {
    return at.step > 0 ? (cut){0, at.place, at.passed}
                       : (cut){at.place + 1, at.sorted->n_rows, at.passed};
}

/* Move two walks, from the ends of a bin, to the ends of the run that meets the quota. */
static inline __attribute__((always_inline)) void close_in(const hb_prim_peeler *peeler, walk *near,
                                                           walk *full) {
    const int64_t from = near->place, stop = full->place, step = near->step;
    walk at;
    if (reaches(peeler, (near->passed + full->passed) / 2, peeler->quota)) {
        at = forward(*near);
        while (at.place != stop && !reaches(peeler, at.passed, peeler->quota)) at = forward(at);
    } else {
        at = back(*full);
        while (at.place != from && reaches(peeler, at.passed, peeler->quota)) at = back(at);
        at = forward(at);
    }
    double edge = hb_prim_value(at.sorted, at.place - step);
    for (*near = at; near->place != from && hb_prim_value(at.sorted, near->place - step) == edge;)
        *near = back(*near);
    for (*full = at; full->place != stop && hb_prim_value(at.sorted, full->place) == edge;)
        *full = forward(*full);
}

static inline __attribute__((always_inline)) void
offer_side(hb_prim_peeler *peeler, const hb_prim_column *column, int step, hb_prim_tally numbers) {
    const hb_prim_sorted *sorted = &column->sorted;
    const hb_prim_tally *by_bin = column->by_bin;
    int64_t bin = step > 0 ? column->first_bin : column->last_bin;
    int64_t last = step > 0 ? column->last_bin : column->first_bin;
    hb_prim_tally passed = {0};
    for (; bin != last && !reaches(peeler, passed + by_bin[bin], peeler->quota); bin += step)
        passed += by_bin[bin];
    int64_t low = column->starts[bin], high = column->starts[bin + 1] - 1;
    if (low > high) return;
    walk near = {&peeler->box, sorted, step, step > 0 ? low : high, passed};
    walk full = {&peeler->box, sorted, step, (step > 0 ? high : low) + step, passed + by_bin[bin]};
    if (hb_prim_value(sorted, low) != hb_prim_value(sorted, high)) close_in(peeler, &near, &full);
    offer_cuts(peeler, step > 0 ? HB_PRIM_LOW : HB_PRIM_HIGH, cut_of(near), cut_of(full), numbers);
}

static void offer_numbers(hb_prim_peeler *peeler, hb_prim_column *column) {
    const hb_prim_tally *by_bin = column->by_bin;
    while (column->first_bin < column->last_bin && !by_bin[column->first_bin][HB_PRIM_WEIGHT])
        column->first_bin++;
    while (column->first_bin < column->last_bin && !by_bin[column->last_bin][HB_PRIM_WEIGHT])
        column->last_bin--;
    int64_t gap = peeler->box.bins->count - 1;
    hb_prim_tally numbers = peeler->box.total - by_bin[gap];
    if (reaches(peeler, numbers, peeler->quota)) {
        offer_side(peeler, column, -1, numbers);
        offer_side(peeler, column, 1, numbers);
    }
    if (!by_bin[gap][HB_PRIM_WEIGHT]) return;
    offer(peeler, HB_PRIM_GAPS, (cut){.removed = by_bin[gap]});
    offer(peeler, HB_PRIM_NUMBERS, (cut){.removed = numbers});
}

/* Add up each level, the gaps last, and list those that the box has. */
static void list_levels(hb_prim_peeler *peeler, const hb_prim_column *column) {
    const hb_prim_contents *box = &peeler->box;
    hb_prim_tally *by_level = peeler->by_level;
    int32_t n_levels = column->n_levels;
    if (n_levels < box->bins->count) {
        memcpy(by_level, column->by_bin, (size_t)n_levels * sizeof *by_level);
        by_level[n_levels] = column->by_bin[box->bins->count - 1];
    } else {
        memset(by_level, 0, (size_t)(n_levels + 1) * sizeof *by_level);
        for (const int32_t *row = box->rows; row < box->rows + box->n_listed; row++)
            by_level[hb_prim_level(column->sorted.x[*row], n_levels)] += hb_prim_tally_of(box, *row);
    }
    peeler->n_levels = 0;
    for (int32_t level = 0; level <= n_levels; level++)
        if (by_level[level][HB_PRIM_WEIGHT]) peeler->levels[peeler->n_levels++] = level;
}

static void offer_lowest_levels(hb_prim_peeler *peeler) {
    const hb_prim_contents *box = &peeler->box;
    int32_t *levels = peeler->levels, *rising = peeler->rising, count = peeler->n_levels;
    double *means = peeler->level_means, tolerance = HB_TIE_SHARE * (box->mean - box->lowest);
    for (int32_t at = 0; at < count; at++)
        means[at] = hb_prim_mean(box, peeler->by_level[levels[at]]);
    hb_argsort(means, count, rising, peeler->sort_scratch);
    cut full = {0}, near = {0};
    while (full.end < count && !reaches(peeler, full.removed, peeler->quota)) {
        near = full;
        int64_t at = full.end;
        do full.removed += peeler->by_level[levels[rising[at++]]];
        while (at < count && means[rising[at]] - means[rising[at - 1]] <= tolerance);
        full.end = at;
    }
    offer_cuts(peeler, HB_PRIM_LEVELS, near, full, box->total);
    for (int32_t at = 0; at < count; at++) rising[at] = levels[rising[at]];
    memcpy(levels, rising, (size_t)count * sizeof *levels);
}

static void offer_levels(hb_prim_peeler *peeler, const hb_prim_column *column) {
    list_levels(peeler, column);
    if (peeler->n_levels > HB_PRIM_MOST_SINGLE_LEVELS)
        offer_lowest_levels(peeler);
    else
        for (int32_t at = 0; at < peeler->n_levels; at++)
            offer(peeler, HB_PRIM_LEVELS, (cut){at, at + 1, peeler->by_level[peeler->levels[at]]});
}

void hb_prim_find_candidates(hb_prim_peeler *peeler, hb_prim_column *column) {
    peeler->n_candidates = 0;
    if (column->n_levels)
        offer_levels(peeler, column);
    else
        offer_numbers(peeler, column);
    column->best_score = -INFINITY;
    for (int at = 0; at < peeler->n_candidates; at++)
        column->best_score = hb_max(peeler->candidates[at].score, column->best_score);
}
