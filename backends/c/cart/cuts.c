/* Searching a numeric column (T4). */
#include "cart/grower.h"
#include "common/isa.h"

/* Add entries from *at to the part, and put it in the batch wherever the value changes, until the
 * batch is nearly full or `end` is reached. Return the size of the batch. `held` sums are kept in
 * registers: 2, FEW_SUMS, or none if there are more. */
HB_INLINE int fill(grower *g, const entry *entries, int64_t *at, int64_t end, int held,
                   bool is_large) {
    static const double shares[FEW_SUMS][FEW_SUMS] = {{1}, {0, 1}, {0, 0, 1}, {0, 0, 0, 1}};
    double *batch = g->batch, *part = g->part, sums[FEW_SUMS];
    const duo *duos = g->duos;
    int64_t i = *at, count = 0;
    for (int k = 0; k < held; k++) sums[k] = part[k];
    while (i < end && count < BATCH - BATCH / 4) {
        int64_t stop = hb_imin(end, i + BATCH - count);
#pragma GCC unroll 4
        for (; i < stop; i++) {
            if (is_large) __builtin_prefetch(duos + (uint32_t)entries[i + LOOK_AHEAD].place);
            duo added = duos[entries[i].place];
            bool is_cut = entries[i].rank != entries[i + 1].rank;
            if (held == 2) {
                batch[count] = sums[0] += added.first;
                batch[BATCH + count] = sums[1] += added.second;
            } else if (held) {
                const double *share = shares[(int)added.second];
                for (int k = 0; k < held; k++)
                    batch[k * BATCH + count] = sums[k] += added.first * share[k];
            } else {
                part[(int)added.second] += added.first;
                for (int k = 0; is_cut && k < g->width; k++) batch[k * BATCH + count] = part[k];
            }
            count += is_cut;
        }
    }
    for (int k = 0; k < held; k++) part[k] = sums[k];
    *at = i;
    return (int)count;
}

HB_INLINE int fill_batch(grower *g, const entry *entries, int64_t *at, int64_t end, bool is_large) {
    return g->width == 2          ? fill(g, entries, at, end, 2, is_large)
           : g->width <= FEW_SUMS ? fill(g, entries, at, end, FEW_SUMS, is_large)
                                  : fill(g, entries, at, end, 0, is_large);
}

/* Try each cut of `count` entries. The left side starts as g->part, of weight `left`. */
static bool scan(grower *g, int32_t column, int64_t count, double left, const double *whole,
                 finding *found) {
    const entry *entries = hb_cart_entries(g, column);
    int64_t min_leaf = g->problem.min_leaf, first = 0, end = count - 1;
    for (; first < end; hb_cart_add_row(g, g->part, entries[first++].place))
        if (hb_cart_holds(left += g->weights[entries[first].place], min_leaf)) break;
    for (double right = 0.0; end > first; end--)
        if (hb_cart_holds(right += g->weights[entries[end].place], min_leaf)) break;

    for (int64_t at = first; at < end;) {
        int64_t below = at;
        int size = count > ROWS_IN_CACHE ? fill_batch(g, entries, &at, end, true)
                                         : fill_batch(g, entries, &at, end, false);
        if (!hb_cart_score_batch(g, whole, size, found)) continue;
        if (found->number < 0) return true;
        for (int64_t passed = 0;; below++) {
            passed += entries[below].rank != entries[below + 1].rank;
            if (passed > found->number) break;
        }
        hb_cart_add_cut(g, column, entries + below, HB_CART_LEFT);
        return true;
    }
    return false;
}

static double add_gaps(grower *g, const entry *entries, int64_t n_present, double *sums) {
    double weight = 0.0;
    memset(sums, 0, (size_t)g->width * sizeof *sums);
    for (int64_t i = n_present; i < g->end - g->start; i++) {
        hb_cart_add_row(g, sums, entries[i].place);
        weight += g->weights[entries[i].place];
    }
    return weight;
}

void hb_cart_search_cuts(grower *g, int32_t column, finding *found) {
    const entry *entries = hb_cart_entries(g, column);
    int64_t count = g->end - g->start, n_present = hb_cart_count_present(g, entries);
    memset(g->part, 0, FEW_SUMS * sizeof *g->part);
    if (g->width > FEW_SUMS) memset(g->part, 0, (size_t)g->width * sizeof *g->part);
    if (n_present == count) {
        scan(g, column, count, 0.0, g->whole, found);
    } else if (g->problem.learns_gaps) {
        found->gap_side = HB_CART_RIGHT;
        if (scan(g, column, count, 0.0, g->whole, found)) return;
        found->gap_side = HB_CART_LEFT;
        scan(g, column, n_present, add_gaps(g, entries, n_present, g->part), g->whole, found);
    } else {
        add_gaps(g, entries, n_present, g->present);
        for (int k = 0; k < g->width; k++) g->present[k] = g->whole[k] - g->present[k];
        scan(g, column, n_present, 0.0, g->present, found);
    }
}
