/* Sending a row through one node (T9). */
#ifndef HB_CART_ROUTE_H
#define HB_CART_ROUTE_H

#include <math.h>

#include "hingebox.h"

static inline int hb_cart_side_of(const hb_cart_tree *tree, int64_t split, double x) {
    int64_t low = tree->first_level[split], count = tree->first_level[split + 1] - low;
    if (isnan(x)) return HB_CART_UNDECIDED;
    if (!count) return (x >= tree->cuts[split]) ^ (int)(tree->low_sides[split] & 1);
    for (int64_t half; (half = count / 2); count -= half)
        low += (double)tree->levels[low + half] <= x ? half : 0;
    return (double)tree->levels[low] == x ? (int)(tree->level_sides[low] & 1) : HB_CART_UNDECIDED;
}

/* Column j of the row is at row[j * column_step]. */
static inline int hb_cart_route(const hb_cart_tree *tree, int64_t node, const double *row,
                                int64_t column_step) {
    for (int64_t split = tree->first_split[node]; split < tree->first_split[node + 1]; split++) {
        int side = hb_cart_side_of(tree, split, row[tree->columns[split] * column_step]);
        if (side != HB_CART_UNDECIDED) return side;
    }
    return (int)(tree->gap_sides[node] & 1);
}

#endif
