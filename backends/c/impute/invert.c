/* From the covariances of small clusters to their precisions (I4). */
#include <stdbool.h>

#include "hingebox.h"

#define HB_BODY "impute/invert.inc"
#include "common/each_isa.h"

int hb_impute_invert(const double *matrices, int64_t count, int64_t size, double *inverses,
                     double *log_determinants) {
    if (count < 0 || size < 1 || size > HB_IMPUTE_MOST_INVERTED) return HB_BAD_ARGUMENT;
    for (int64_t at = 0; at < count; at++)
        if (!HB_PICK(invert)(matrices + at * size * size, size, inverses + at * size * size,
                             log_determinants + at))
            return HB_BAD_ARGUMENT;
    return HB_OK;
}
