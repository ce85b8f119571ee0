/* The state of one peeling sequence.
 *
 * A candidate adds up whole bins, and looks at rows only in the bin where its quota is met. So a
 * peel costs about the rows that it removes. */
#ifndef HB_PRIM_PEELER_H
#define HB_PRIM_PEELER_H

#include "prim/contents.h"

enum { HB_PRIM_MOST_SINGLE_LEVELS = 64 }; /* P4; no column has more candidates */

typedef enum {
    HB_PRIM_LOW,
    HB_PRIM_HIGH,
    HB_PRIM_GAPS,
    HB_PRIM_NUMBERS,
    HB_PRIM_LEVELS
} hb_prim_part;

typedef struct {
    hb_prim_part part;
    int64_t first, end; /* the places that it removes, among the sorted rows or the listed levels */
    double score;
} hb_prim_candidate;

typedef struct {
    hb_prim_sorted sorted;
    const int32_t *starts;
    const hb_prim_tally *by_bin;
    int32_t n_levels;
    int64_t first, end, first_bin, last_bin; /* the box has no number outside these */
    hb_prim_limit limit;
    bool is_limited;
    double best_score;
} hb_prim_column;

typedef struct {
    hb_prim_contents box;
    double quota, min_rows;
    int criterion;
    /* Of the column last looked at: its candidates and, if it has levels, those in the box. */
    hb_prim_candidate candidates[HB_PRIM_MOST_SINGLE_LEVELS];
    int32_t n_candidates, *levels, n_levels;
    /* Scratch for levels. */
    hb_prim_tally *by_level;
    double *level_means;
    int32_t *rising;
    uint64_t *sort_scratch;
} hb_prim_peeler;

/* P3 to P5. List a column's allowed candidates in the order that breaks ties. */
void hb_prim_find_candidates(hb_prim_peeler *peeler, hb_prim_column *column);

#endif
