#ifndef HB_SORT_H
#define HB_SORT_H

#include <stdint.h>

/* Sort the numbers 0 to count - 1 by rising value; ties by number, NaN last. `scratch` has room
 * for 2 * count items. */
void hb_argsort(const double *values, int64_t count, int32_t *order, uint64_t *scratch);

#endif
