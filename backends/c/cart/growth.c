/* Growing the tree, node by node (T7, T10). */
#include "cart/grower.h"

static finding search(grower *g, int32_t column, double wanted, double bar) {
    finding found = {wanted, 0.0, -1, HB_CART_UNDECIDED, bar};
    if (hb_cart_is_constant(g, column)) return found;
    if (g->end - g->start > ROWS_WORTH_A_POLL && hb_team_interrupted(g->team, 0)) return found;
    (g->problem.n_levels[column] ? hb_cart_search_subsets : hb_cart_search_cuts)(g, column, &found);
    return found;
}

static bool may_split(const grower *g, double weight, int64_t depth) {
    return depth < g->problem.max_depth && hb_cart_holds(weight, g->problem.min_split);
}

/* Mark where a split sends each row, add up the weights sent, and return whether it decides all. */
static bool mark_sides(grower *g, int64_t split, double *sent) {
    const hb_cart_tree *tree = &g->tree;
    int64_t column = tree->columns[split], level = tree->first_level[split];
    const entry *entries = hb_cart_entries(g, column);
    int64_t count = g->end - g->start, n_present = hb_cart_count_present(g, entries);
    uint8_t *sides = g->sides;
    for (int64_t i = 0, end; i < count; i = end) {
        int side = HB_CART_UNDECIDED;
        if (i == n_present) {
            end = count;
        } else if (g->problem.n_levels[column]) {
            for (end = i; end < count && entries[end].rank == entries[i].rank;) end++;
            side = (int)tree->level_sides[level++];
        } else {
            end = i ? n_present : g->last_below - entries + 1;
            side = i > 0;
        }
        double weight = 0.0;
        for (; i < end; i++) {
            if (count > ROWS_IN_CACHE)
                __builtin_prefetch(g->weights + (uint32_t)entries[i + LOOK_AHEAD].place);
            sides[entries[i].place] = (uint8_t)side;
            weight += g->weights[entries[i].place];
        }
        sent[side] += weight;
    }
    return n_present == count;
}

static bool decides_test_rows(const grower *g, const pending *own, int64_t split) {
    const double *x = g->problem.table + g->tree.columns[split] * g->problem.n_rows;
    bool decides = true;
    for (int64_t i = own->test_start; i < own->test_end; i++) {
        if (i + LOOK_AHEAD < own->test_end) __builtin_prefetch(x + g->test[i + LOOK_AHEAD]);
        decides &= hb_cart_side_of(&g->tree, split, x[g->test[i]]) != HB_CART_UNDECIDED;
    }
    return decides;
}

/* Give the node its split and its route for gaps, and mark the sides; add up their weights. */
static bool split_node(grower *g, int64_t node, const pending *own, double *sent) {
    const hb_cart_problem *p = &g->problem;
    hb_cart_tree *tree = &g->tree;
    double least = 0.0;
    for (int32_t column = 0; column < p->n_columns; column++) {
        g->column_scores[column] = search(g, column, INFINITY, least).gain;
        least = hb_max(least, g->column_scores[column] - g->tolerance);
    }
    int32_t column = hb_cart_first_best(g, g->tolerance, g->tolerance, &least);
    if (column < 0) return false;
    int64_t split = tree->n_splits;
    finding found = search(g, column, least, least);
    if (found.number < 0 || g->arena.failed) return false;

    bool decides_all = mark_sides(g, split, sent);
    if (!sent[HB_CART_RIGHT] && found.gap_side != HB_CART_RIGHT) {
        /* Only rounding among vast weights can make an empty side look heavy enough. */
        tree->n_splits = tree->first_split[node + 1] = split;
        tree->n_listed_levels = tree->first_level[split];
        return false;
    }
    int heavier = sent[HB_CART_RIGHT] > sent[HB_CART_LEFT] + HB_TIE_SHARE * (sent[0] + sent[1]);
    tree->gains[node] = found.gain;
    tree->gap_sides[node] = found.gap_side == HB_CART_UNDECIDED ? heavier : found.gap_side;
    /* A fold's tree is thrown away, so it needs only the surrogates that some row will use. */
    if (!p->learns_gaps && p->max_surrogates &&
        !(g->test && decides_all && decides_test_rows(g, own, split)))
        hb_cart_add_surrogates(g, column, sent, heavier);
    const entry *entries = hb_cart_entries(g, column);
    for (int64_t i = hb_cart_count_present(g, entries); i < g->end - g->start; i++) {
        int32_t place = entries[i].place;
        int side = hb_cart_route(tree, node, p->table + g->rows[place], p->n_rows);
        g->sides[place] = (uint8_t)side;
        sent[side] += g->weights[place];
    }
    return true;
}

static duo test_losses(const grower *g, const pending *own, double prediction) {
    const hb_cart_problem *p = &g->problem;
    duo total = {0.0, 0.0};
    for (int64_t i = own->test_start; i < own->test_end; i++) {
        if (i + LOOK_AHEAD < own->test_end) {
            __builtin_prefetch(p->y + g->test[i + LOOK_AHEAD]);
            __builtin_prefetch(p->weights + g->test[i + LOOK_AHEAD]);
        }
        double y = p->y[g->test[i]], weight = p->weights[g->test[i]];
        double loss = p->n_classes ? p->costs[(int64_t)y * p->n_classes + (int64_t)prediction]
                                   : hb_square(y - prediction);
        total.first += weight * loss;
        total.second += weight * loss * loss;
    }
    return total;
}

static int64_t divide_test_rows(grower *g, int64_t node, const pending *own) {
    int64_t middle = own->test_start, *test = g->test;
    for (int64_t i = middle; i < own->test_end; i++) {
        int64_t row = test[i];
        test[i] = test[middle];
        test[middle] = row;
        middle += !hb_cart_route(&g->tree, node, g->problem.table + row, g->problem.n_rows);
    }
    return middle;
}

/* Write the right child and then the left, which is visited first. */
static void add_children(grower *g, int64_t node, const pending *own, double heavier, pending *to) {
    int64_t middle = hb_cart_move_rows(g), test_middle = divide_test_rows(g, node, own);
    /* The children add up their weights in another order, so leave a margin. */
    if (may_split(g, heavier * 1.000001, own->depth + 1)) hb_cart_divide_columns(g, middle);
    to[0] = (pending){middle, own->end, test_middle, own->test_end, own->depth + 1, node};
    to[1] = (pending){own->start, middle, own->test_start, test_middle, own->depth + 1, -1};
}

int hb_cart_grow_nodes(grower *g, int64_t n_test) {
    hb_cart_tree *tree = &g->tree;
    int64_t n_waiting = 1;
    g->stack[0] = (pending){0, g->n_places, 0, n_test, 0, -1};
    for (int64_t work = 0; n_waiting && !g->arena.failed;) {
        pending own = g->stack[--n_waiting];
        int64_t node = tree->n_nodes++;
        if (own.right_of >= 0) tree->right[own.right_of] = node;
        g->start = own.start;
        g->end = own.end;
        double impurity = hb_cart_describe(g, node);
        if (!node) g->root_impurity = impurity;
        g->tolerance = hb_tie_tolerance(impurity, g->root_impurity);
        tree->weights[node] = g->weight;
        tree->right[node] = tree->gap_sides[node] = 0;
        tree->gains[node] = 0.0;
        tree->first_split[node + 1] = tree->n_splits;
        g->losses[node] = test_losses(g, &own, tree->predictions[node]);

        double sent[3] = {0.0, 0.0, 0.0};
        bool is_open = may_split(g, g->weight, own.depth) && impurity > fabs(g->tolerance);
        if (is_open && split_node(g, node, &own, sent)) {
            add_children(g, node, &own, hb_max(sent[0], sent[1]), g->stack + n_waiting);
            n_waiting += 2;
        }
        work += (own.end - own.start) * (1 + g->problem.n_columns);
        if (work < ROWS_WORTH_A_POLL) continue;
        if (hb_team_interrupted(g->team, 0)) break;
        work = 0;
    }
    if (hb_team_interrupted(g->team, 0)) return HB_INTERRUPTED;
    return g->arena.failed ? HB_NO_MEMORY : hb_cart_link_strengths(g);
}

int hb_cart_grow(const hb_cart_problem *problem, hb_cart_tree **tree) {
    grower *g = NULL;
    if (!hb_cart_is_valid(problem)) return HB_BAD_ARGUMENT;
    int status = hb_cart_start(problem, problem->weights, &g);
    if (status == HB_OK) status = hb_cart_grow_nodes(g, 0);
    if (status == HB_OK)
        *tree = &g->tree;
    else
        hb_cart_close((hb_cart_tree *)g);
    return status;
}
