/* What all the PRIM kernels share. */
#ifndef HB_PRIM_LIMITS_H
#define HB_PRIM_LIMITS_H

#include <math.h>
#include <stdbool.h>

#include "common/numbers.h"
#include "hingebox.h"

/* Return a cell's level. A gap, or anything else that is not a level, is level n_levels. */
static inline int32_t hb_prim_level(double x, int32_t n_levels) {
    return x >= 0 && x < n_levels ? (int32_t)x : n_levels;
}

/* P1 */
static inline bool hb_prim_admits(const hb_prim_limit *limit, double x) {
    if (!limit->members) return ((x >= limit->low) & (x <= limit->high)) | (limit->gaps & (x != x));
    int32_t level = hb_prim_level(x, limit->n_members);
    return level < limit->n_members ? limit->members[level] : limit->gaps && x != x;
}

/* C3, for weights of any size. */
static inline bool hb_prim_reaches(double weight, double rows) { return weight + HB_HALF >= rows; }

/* P2 */
static inline double hb_prim_quota(double share, double weight) {
    return hb_max(1.0, ceil(share * floor(weight + HB_HALF) * (1.0 - 1e-12)));
}

static inline hb_prim_step hb_prim_step_of(const hb_prim_limit *limit, double weight, double mean) {
    return (hb_prim_step){(double)limit->column, limit->low, limit->high, limit->gaps, weight, mean};
}

/* A column, and its rows in sorted order. */
typedef struct {
    const double *x;
    const int32_t *rows;
    int64_t n_rows;
} hb_prim_sorted;

static inline hb_prim_sorted hb_prim_sorted_of(const hb_prim_problem *problem, int64_t column) {
    int64_t n = problem->n_rows;
    return (hb_prim_sorted){problem->table + column * n, problem->order + column * n, n};
}

/* Bounding each row as it is read costs less than checking the whole order in every call. */
static inline int64_t hb_prim_row(const hb_prim_sorted *column, int64_t place) {
    return hb_imin((uint32_t)column->rows[place], column->n_rows - 1);
}

static inline double hb_prim_value(const hb_prim_sorted *column, int64_t place) {
    return column->x[hb_prim_row(column, place)];
}

/* Count the values below the edge or, if `or_equal`, not above it. Gaps are never counted. */
int64_t hb_prim_count_below(const hb_prim_sorted *column, double edge, bool or_equal);

/* Check a problem's sizes; write where each column's levels start among all, and last their count.
 * Return the most levels in a column, or -1 if the problem is not valid. */
int32_t hb_prim_check(const hb_prim_problem *problem, int64_t *level_starts);

#endif
