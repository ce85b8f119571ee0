/* Adding splits to the tree. */
#include "cart/grower.h"

void hb_cart_add_split(grower *g, int32_t column) {
    hb_cart_tree *tree = &g->tree;
    int64_t split = tree->n_splits++;
    tree->columns[split] = column;
    tree->cuts[split] = tree->rooms[split] = 0.0;
    tree->low_sides[split] = HB_CART_LEFT;
    tree->agreements[split] = tree->adjusted[split] = 1.0;
    tree->first_level[split + 1] = tree->n_listed_levels;
    tree->first_split[tree->n_nodes] = tree->n_splits;
}

/* T4: cut between an entry and the next. */
void hb_cart_add_cut(grower *g, int32_t column, const entry *below, int low_side) {
    hb_cart_tree *tree = &g->tree;
    int64_t split = tree->n_splits;
    hb_cart_add_split(g, column);
    g->last_below = below;
    tree->cuts[split] = INFINITY;
    if (below[1].rank == GAP_RANK) return;
    const double *x = g->problem.table + column * g->problem.n_rows;
    double low = x[g->rows[below[0].place]], high = x[g->rows[below[1].place]];
    double cut = (low + high) / 2;
    if (low != floor(low) || high != floor(high)) cut -= 0x1p-50 * hb_max(fabs(low), fabs(high));
    tree->cuts[split] = cut > low ? cut : high;
    tree->rooms[split] = (high - low) / 2;
    tree->low_sides[split] = low_side;
}

void hb_cart_add_level(grower *g, int32_t level, int side) {
    hb_cart_tree *tree = &g->tree;
    int64_t count = tree->n_listed_levels;
    if (count == g->level_capacity) {
        int64_t capacity = 4 * count + 256, *room = HB_NEW(&g->arena, int64_t, 2 * capacity);
        if (!room) return;
        if (count) memcpy(room, tree->levels, (size_t)count * sizeof *room);
        if (count) memcpy(room + capacity, tree->level_sides, (size_t)count * sizeof *room);
        tree->levels = room;
        tree->level_sides = room + capacity;
        g->level_capacity = capacity;
    }
    tree->levels[count] = level;
    tree->level_sides[count] = side;
    tree->first_level[tree->n_splits] = ++tree->n_listed_levels;
}
