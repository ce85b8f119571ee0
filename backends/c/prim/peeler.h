/* The state of one peeling sequence.
 *
 * Each numeric column keeps its rows in sorted order. A row that leaves the box gets weight 0 and
 * stays in those lists until a walk from one end meets it, and the walk then closes the hole. So a
 * candidate costs about the rows that it would remove. */
#ifndef HB_PRIM_PEELER_H
#define HB_PRIM_PEELER_H

#include "prim/limits.h"

enum { HB_PRIM_MOST_CANDIDATES = 6 };

typedef struct {
    double response, weight;
} hb_prim_cell;

/* A weight, and the weighted sum of the response's excess over the lowest in the box. */
typedef struct {
    double weight, excess;
} hb_prim_sums;

typedef struct {
    int32_t *rows;
    int64_t count;
} hb_prim_list;

typedef enum {
    HB_PRIM_LOW,
    HB_PRIM_HIGH,
    HB_PRIM_GAPS,
    HB_PRIM_NUMBERS,
    HB_PRIM_LEVELS
} hb_prim_part;

typedef struct {
    hb_prim_part part;
    int64_t count; /* the rows removed from that end of the list, or the levels of lowest mean */
    double score;
} hb_prim_candidate;

typedef struct {
    const double *x;
    int32_t n_levels;
    hb_prim_list numbers, gaps;
    hb_prim_limit limit;
    bool is_limited;
    int n_candidates;
    hb_prim_candidate candidates[HB_PRIM_MOST_CANDIDATES];
} hb_prim_column;

typedef struct {
    hb_prim_cell *cells;
    hb_prim_list box;
    hb_prim_sums sums;
    double lowest, highest, quota, min_rows;
    int criterion;
    int32_t *spare_rows;
    /* Of the categorical column last ranked: sums by level, the levels in the box, their means,
     * and their places in that list by rising mean. */
    hb_prim_sums *level_sums;
    int32_t *levels, *rising;
    double *level_means;
    uint64_t *sort_scratch;
} hb_prim_peeler;

/* P3 to P5. List a column's allowed candidates in the order that breaks ties. */
void hb_prim_find_candidates(hb_prim_peeler *peeler, hb_prim_column *column);

/* Fill the peeler's level arrays for a column; return the number of levels in the box. */
int32_t hb_prim_rank_levels(hb_prim_peeler *peeler, const hb_prim_column *column);

#endif
