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

/* C2 */
static inline double hb_tie_tolerance(double current, double total) {
    return 1e-10 * hb_max(current, 1e-3 * total);
}

/* C3 */
static inline int64_t hb_whole_rows(double weight) { return (int64_t)(weight + 0.500001); }

#endif
