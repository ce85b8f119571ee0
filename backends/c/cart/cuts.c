/* Searching a numeric column (T4). */
#include "cart/grower.h"

/* Add entries from *at to the part, and put it in the batch wherever the value changes, until the
 * batch is full or `end` is reached. Return the size of the batch. */
static int fill_batch(grower *g, const entry *entries, int64_t *at, int64_t end) {
    double *batch = g->batch, *part = g->part;
    int64_t i = *at, count = 0;
    if (g->width == 2) {
        const duo *duos = g->duos;
        double first = part[0], second = part[1];
        while (i < end && count < BATCH - BATCH / 4) {
            int64_t stop = hb_imin(end, i + BATCH - count);
#pragma GCC unroll 4
            for (; i < stop; i++) {
                batch[count] = first += duos[entries[i].place].first;
                batch[BATCH + count] = second += duos[entries[i].place].second;
                count += entries[i].rank != entries[i + 1].rank;
            }
        }
        part[0] = first;
        part[1] = second;
    } else {
        for (int width = g->width; i < end && count < BATCH; i++) {
            hb_cart_add_row(g, part, entries[i].place);
            if (entries[i].rank == entries[i + 1].rank) continue;
            for (int k = 0; k < width; k++) batch[k * BATCH + count] = part[k];
            count++;
        }
    }
    *at = i;
    return (int)count;
}

/* While rows of one class alone change sides, the gain is convex: it is highest at an end of their
 * run. So drop the parts inside such runs, and return how many are left. */
static int drop_inner_parts(grower *g, int count) {
    double *batch = g->batch;
    int64_t n_changing[BATCH], kept = 1;
    uint8_t sources[BATCH];
    for (int j = 1; j < count - 1; j++)
        n_changing[j] =
            (batch[j - 1] != batch[j + 1]) + (batch[BATCH + j - 1] != batch[BATCH + j + 1]);
    for (const double *sums = batch + 2 * BATCH; sums < batch + g->width * BATCH; sums += BATCH)
        for (int j = 1; j < count - 1; j++) n_changing[j] += sums[j - 1] != sums[j + 1];
    n_changing[count - 1] = 2;
    for (int j = 1; j < count; j++) {
        sources[kept] = (uint8_t)j;
        kept += n_changing[j] > 1;
    }
    for (double *sums = batch; sums < batch + g->width * BATCH; sums += BATCH)
        for (int j = 1; j < kept; j++) sums[j] = sums[sources[j]];
    return (int)kept;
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
        int size = fill_batch(g, entries, &at, end);
        if (size > 8 && g->problem.criterion == HB_CART_ENTROPY && found->wanted == INFINITY)
            size = drop_inner_parts(g, size);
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
    g->part[0] = g->part[1] = 0.0;
    if (g->width > 2) memset(g->part, 0, (size_t)g->width * sizeof *g->part);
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
