/* The rows in a box that is being peeled, added up for each bin of each column.
 *
 * A row that leaves is subtracted from its bins. The sums are whole numbers of a tiny unit, so that
 * subtracting leaves no rounding error behind, and the same rows always give the same sum. */
#ifndef HB_PRIM_CONTENTS_H
#define HB_PRIM_CONTENTS_H

#include "common/arena.h"
#include "prim/limits.h"

/* A weight, and the weighted sum of the response above an origin. They add up as a pair. */
typedef int64_t hb_prim_tally __attribute__((vector_size(16)));
enum { HB_PRIM_WEIGHT, HB_PRIM_SUM };

/* A row in the box counts if it has weight, and is followed if its depth is wanted. */
enum { HB_PRIM_COUNTS = 1, HB_PRIM_IS_FOLLOWED = 2 };

typedef struct {
    const hb_prim_problem *problem;
    const hb_prim_bins *bins;
    hb_prim_tally total, *by_row, *by_bin;
    uint8_t *flags; /* small enough to stay in a cache, so that a row that has left costs little */
    int32_t *exits; /* for a followed row that has left, the step at which it was last in */
    int32_t step, *rows; /* those that count, and some that have since left */
    int32_t *low_rows;   /* likewise, but only up to some response: the next to be the lowest */
    int64_t n_listed, n_low, lowest_row, highest_row;
    double origin, weight_unit, sum_unit;
    double weight, mean, lowest, highest; /* the last three are measured from the origin */
} hb_prim_contents;

static inline bool hb_prim_counts(const hb_prim_contents *box, int64_t row) {
    return box->flags[row] & HB_PRIM_COUNTS;
}

/* Zeros stand before the first row. Reading them for a row that does not count needs no branch. */
static inline hb_prim_tally hb_prim_tally_of(const hb_prim_contents *box, int64_t row) {
    return box->by_row[row | (hb_prim_counts(box, row) - 1)];
}

static inline double hb_prim_weight(const hb_prim_contents *box, hb_prim_tally tally) {
    return (double)tally[HB_PRIM_WEIGHT] * box->weight_unit;
}

static inline double hb_prim_mean(const hb_prim_contents *box, hb_prim_tally tally) {
    return (double)tally[HB_PRIM_SUM] * box->sum_unit / hb_prim_weight(box, tally);
}

/* Start with the rows of positive weight; return a status. */
int hb_prim_fill(hb_prim_contents *box, const hb_prim_problem *problem, const hb_prim_bins *bins,
                 hb_arena *arena);

/* Take out the rows at some places of a sorted column, from `first` up to `end`. */
void hb_prim_remove(hb_prim_contents *box, const hb_prim_sorted *column, int64_t first, int64_t end);

/* Go on to the next step: bring the figures up to date, in a box that is not empty. */
void hb_prim_measure(hb_prim_contents *box);

#endif
