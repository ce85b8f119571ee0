/* The values of a factor (M1). Inline, so that each instruction set gets its own copy. */
#ifndef HB_MARS_FACTOR_H
#define HB_MARS_FACTOR_H

#include <stdbool.h>

#include "common/isa.h"
#include "common/numbers.h"

static inline bool hb_mars_factor_is_valid(const hb_mars_factor *factor, int32_t n_columns) {
    return factor->column >= 0 && factor->column < n_columns && factor->kind >= HB_MARS_ABOVE &&
           factor->kind <= HB_MARS_NOT_IN && (factor->n_members <= 0 || factor->members);
}

static inline double hb_mars_smooth_hinge(double past, double start, double end) {
    if (!(start < past && past < end)) return hb_max(past, 0.0);
    double share = (past - start) / (end - start);
    return share * share * ((2.0 * end + start) + -(end + start) * share);
}

/* out[i] = parent[i] * factor(x[i]); `out` may be `parent`. */
HB_INLINE void hb_mars_multiply(const hb_mars_factor *factor, const double *restrict x,
                                const double *parent, int64_t count, double *out) {
    const double knot = factor->knot, at_gap = factor->at_gap;
    const double sign = factor->kind == HB_MARS_BELOW ? -1.0 : 1.0;
#define EACH_ROW(expression)                                     \
    for (int64_t i = 0; i < count; i++) {                        \
        double value = (expression);                             \
        out[i] = parent[i] * (x[i] == x[i] ? value : at_gap);    \
    }
    if (factor->kind == HB_MARS_LINEAR) {
        EACH_ROW(x[i] - knot)
    } else if (factor->kind == HB_MARS_MISSING || factor->kind == HB_MARS_PRESENT) {
        const double present = factor->kind == HB_MARS_PRESENT;
        EACH_ROW(present)
    } else if (factor->kind == HB_MARS_IN || factor->kind == HB_MARS_NOT_IN) {
        const int inverted = factor->kind == HB_MARS_NOT_IN;
        const uint8_t *members = factor->members;
        const double n_members = factor->n_members;
        EACH_ROW((x[i] >= 0.0 && x[i] < n_members ? members[(int32_t)x[i]] : 0) ^ inverted)
    } else if (factor->blend_low < factor->blend_high) {
        const double a = sign * (factor->blend_low - knot), b = sign * (factor->blend_high - knot);
        EACH_ROW(hb_mars_smooth_hinge(sign * (x[i] - knot), hb_min(a, b), hb_max(a, b)))
    } else {
        EACH_ROW(hb_max(sign * (x[i] - knot), 0.0))
    }
#undef EACH_ROW
}

#endif
