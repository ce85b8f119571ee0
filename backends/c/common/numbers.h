/* Small numerical rules that the kernels share with the reference (spec/common.md). */
#ifndef HB_NUMBERS_H
#define HB_NUMBERS_H

#include <stdint.h>

/* Unlike fmin and fmax, these compile to one instruction. */
static inline double hb_min(double a, double b) { return a < b ? a : b; }
static inline double hb_max(double a, double b) { return a > b ? a : b; }
static inline int64_t hb_imin(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t hb_imax(int64_t a, int64_t b) { return a > b ? a : b; }
static inline double hb_square(double a) { return a * a; }
static inline int64_t hb_blocks(int64_t count, int64_t size) { return (count + size - 1) / size; }

/* C1: the most levels in a column. */
enum { HB_MAX_LEVELS = 30000 };

/* C2 */
#define HB_TIE_SHARE 1e-10
static inline double hb_tie_tolerance(double current, double total) {
    return HB_TIE_SHARE * hb_max(current, 1e-3 * total);
}

/* C3: a little over a half, so that rounding error cannot decide how a weight rounds. */
#define HB_HALF 0.500001
static inline int64_t hb_whole_rows(double weight) { return (int64_t)(weight + HB_HALF); }

#endif
