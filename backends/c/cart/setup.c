/* Checking a problem, and laying it out for growth. */
#include "cart/grower.h"

bool hb_cart_is_valid(const hb_cart_problem *p) {
    bool has_classes = p->criterion == HB_CART_GINI || p->criterion == HB_CART_ENTROPY;
    if (has_classes ? p->n_classes < 1 : p->criterion != HB_CART_SQUARED_ERROR || p->n_classes)
        return false;
    return p->n_rows > 0 && p->n_rows <= INT32_MAX && p->n_columns >= 0 && p->min_leaf > 0 &&
           p->max_depth >= 0 && p->max_surrogates >= 0;
}

/* Return the total weight, or NaN if a row cannot be used. */
static double count_rows(grower *g, const double *weights) {
    const hb_cart_problem *p = &g->problem;
    double total = 0.0;
    for (int64_t row = 0; row < p->n_rows; row++) {
        double y = p->y[row];
        if (!(weights[row] >= 0) || (p->n_classes && !(y >= 0 && y < p->n_classes))) return NAN;
        g->n_places += weights[row] > 0;
        total += weights[row];
    }
    return total;
}

static void allocate_tree(grower *g, double weight) {
    const hb_cart_problem *p = &g->problem;
    hb_arena *arena = &g->arena;
    hb_cart_tree *tree = &g->tree;
    double most = hb_min((double)g->n_places, weight / ((double)p->min_leaf - 0.51) + 1);
    int64_t n_leaves = (int64_t)hb_min(most, ldexp(1.0, (int)hb_imin(p->max_depth, 40)));
    int64_t n_nodes = 2 * n_leaves;
    int64_t n_splits = n_leaves * (1 + hb_imin(p->max_surrogates, p->n_columns));
    int64_t **node_numbers[] = {&tree->right, &tree->gap_sides, &tree->first_split};
    int64_t **split_numbers[] = {&tree->columns, &tree->low_sides, &tree->first_level};
    double **node_figures[] = {&tree->weights, &tree->predictions, &tree->risks, &tree->gains};
    double **split_figures[] = {&tree->cuts, &tree->rooms, &tree->agreements, &tree->adjusted};
    for (int k = 0; k < 3; k++) *node_numbers[k] = HB_NEW(arena, int64_t, n_nodes);
    for (int k = 0; k < 3; k++) *split_numbers[k] = HB_NEW(arena, int64_t, n_splits);
    for (int k = 0; k < 4; k++) *node_figures[k] = HB_NEW(arena, double, n_nodes);
    for (int k = 0; k < 4; k++) *split_figures[k] = HB_NEW(arena, double, n_splits);
    tree->counts = HB_NEW(arena, double, n_nodes * p->n_classes);
    g->losses = HB_NEW(arena, duo, n_nodes);
    g->stack = HB_NEW(arena, pending, hb_imin(n_leaves, p->max_depth) + 2);
}

static void allocate_scratch(grower *g) {
    const hb_cart_problem *p = &g->problem;
    hb_arena *arena = &g->arena;
    int64_t n = g->n_places, width = hb_imax(FEW_SUMS, p->n_classes), n_groups = 0;
    g->entries = HB_NEW(arena, entry, n * p->n_columns + LOOK_AHEAD);
    g->spare = HB_NEW(arena, entry, n + 1);
    g->y = HB_NEW(arena, double, n);
    g->weights = HB_NEW(arena, double, n);
    g->rows = HB_NEW(arena, int32_t, n);
    g->new_places = HB_NEW(arena, int32_t, p->n_rows);
    g->duos = HB_NEW(arena, duo, n);
    g->sides = HB_NEW(arena, uint8_t, n);
    g->class_scales = HB_ZEROS(arena, double, width);
    g->sum_of_class = HB_NEW(arena, int32_t, width);
    g->column_scores = HB_NEW(arena, double, p->n_columns);
    g->inverses = HB_NEW(arena, double, width);
    g->whole = HB_NEW(arena, double, width);
    g->part = HB_NEW(arena, double, width + 1);
    g->present = HB_NEW(arena, double, width + 1);
    g->batch = HB_ZEROS(arena, double, width * BATCH);
    g->gains = HB_NEW(arena, double, BATCH);

    for (int32_t column = 0; column < p->n_columns; column++)
        n_groups = hb_imax(n_groups, hb_imin(p->n_levels[column], n));
    if (!n_groups++) return; /* gaps may be one more group */
    g->group_levels = HB_NEW(arena, int32_t, n_groups);
    g->group_order = HB_NEW(arena, int32_t, n_groups);
    g->group_runs = HB_NEW(arena, int32_t, 2 * n_groups);
    g->group_sums = HB_NEW(arena, double, n_groups * (width + 1));
    g->keys = HB_NEW(arena, double, n_groups);
    g->partial_sums = HB_NEW(arena, double, (MAX_EXACT_LEVELS + 1) * (width + 1));
    g->sort_scratch = HB_NEW(arena, uint64_t, 2 * n_groups);
    g->members = HB_NEW(arena, uint8_t, n_groups);
    g->chosen_classes = HB_NEW(arena, uint8_t, width);
}

static void place_rows(grower *g, const double *weights) {
    for (int32_t row = 0, place = 0; row < g->problem.n_rows; row++) {
        g->new_places[row] = weights[row] > 0 ? place : -1;
        if (!(weights[row] > 0)) continue;
        g->y[place] = g->problem.y[row];
        g->weights[place] = weights[row];
        g->rows[place++] = row;
    }
}

/* Return whether the order is one that growth can trust: each place once, with rising ranks. */
static bool list_column(grower *g, int32_t column) {
    const hb_cart_problem *p = &g->problem;
    int64_t n_rows = p->n_rows, n_places = g->n_places, count = 0;
    const double *x = p->table + column * n_rows;
    const int32_t *order = p->order + column * n_rows, *places = g->new_places;
    entry *entries = g->entries + column * n_places;
    int32_t n_levels = p->n_levels[column], rank = 0, last_row = -1;
    double last = -INFINITY;
    bool is_sorted = n_levels >= 0;
    for (int64_t i = 0; i < n_rows; i++) {
        int32_t row = order[i];
        if (row < 0 || row >= n_rows || count > n_places) return false;
        if (i + 32 < n_rows) {
            __builtin_prefetch(x + (uint32_t)order[i + 32]);
            __builtin_prefetch(places + (uint32_t)order[i + 32]);
        }
        double value = isnan(x[row]) ? INFINITY : x[row];
        is_sorted &= !isinf(x[row]);
        is_sorted &= (value > last) | ((value == last) & (row > last_row));
        rank += (value > last) & (i > 0);
        if (n_levels && value < INFINITY) {
            if (!(value >= 0 && value < n_levels && value == (int32_t)value)) return false;
            rank = (int32_t)value;
        }
        entries[count] = (entry){places[row], value == INFINITY ? GAP_RANK : rank};
        count += places[row] >= 0;
        last = value;
        last_row = row;
    }
    return is_sorted;
}

int hb_cart_start(const hb_cart_problem *problem, const double *weights, grower **started) {
    hb_arena arena = {0};
    grower *g = *started = HB_ZEROS(&arena, grower, 1);
    if (!g) return HB_NO_MEMORY;
    g->arena = arena;
    g->problem = *problem;
    double weight = count_rows(g, weights);
    if (!(weight > 0 && weight < 1e18)) return HB_BAD_ARGUMENT;
    g->team = hb_team_start(&g->arena, 1);
    allocate_scratch(g);
    allocate_tree(g, weight);
    if (g->arena.failed) return HB_NO_MEMORY;

    g->score = hb_cart_gain_loop(problem->criterion);
    g->tree.first_split[0] = g->tree.first_level[0] = 0;
    int64_t n_classes = problem->n_classes;
    for (int64_t k = 0; k < n_classes; k++) {
        for (int64_t j = 0; j < n_classes; j++)
            g->class_scales[k] += problem->costs[k * n_classes + j];
        g->class_scales[k] /= (double)hb_imax(1, n_classes - 1);
    }
    place_rows(g, weights);
    for (int32_t column = 0; column < problem->n_columns; column++) {
        if (!list_column(g, column)) return HB_BAD_ARGUMENT;
        if (hb_team_interrupted(g->team, 0)) return HB_INTERRUPTED;
    }
    return HB_OK;
}

void hb_cart_close(hb_cart_tree *tree) {
    if (!tree) return;
    grower *g = (grower *)tree;
    hb_arena arena = g->arena;
    hb_team_stop(g->team);
    hb_release(&arena);
}
