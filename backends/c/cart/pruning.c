/* Weakest-link pruning, and scoring its subtrees on held-out rows (T11, T12). */
#include "cart/grower.h"

/* Splits that are pruned together. The links of a subtree form a leftist heap, strongest on top. */
typedef struct link {
    double strength, saved_risk;
    int32_t n_splits, height;
    struct link *children[2];
} link;

static int32_t height_of(const link *heap) { return heap ? heap->height : 0; }

static link *merge(link *a, link *b) {
    if (!a || !b) return a ? a : b;
    if (a->strength < b->strength) return merge(b, a);
    link *merged = merge(a->children[1], b), *other = a->children[0];
    bool is_taller = height_of(merged) > height_of(other);
    a->children[!is_taller] = merged;
    a->children[is_taller] = other;
    a->height = 1 + height_of(a->children[1]);
    return a;
}

/* From the leaves up: a node's link absorbs those below it that would outlast it. */
int hb_cart_link_strengths(grower *g) {
    hb_cart_tree *tree = &g->tree;
    link *links = HB_NEW(&g->arena, link, tree->n_nodes);
    double *strengths = tree->strengths = HB_ZEROS(&g->arena, double, tree->n_nodes);
    if (g->arena.failed) return HB_NO_MEMORY;
    for (int64_t node = tree->n_nodes - 1; node >= 0; node--) {
        int64_t left = node + 1, right = tree->right[node];
        if (!right) continue;
        double saved = tree->risks[node] - tree->risks[left] - tree->risks[right];
        link own = {saved, saved, 1, 1};
        link *below = merge(tree->right[left] ? links + left : NULL,
                            tree->right[right] ? links + right : NULL);
        for (; below && below->strength > own.strength;
             below = merge(below->children[0], below->children[1])) {
            own.saved_risk += below->saved_risk;
            own.n_splits += below->n_splits;
            own.strength = own.saved_risk / own.n_splits;
        }
        own.children[0] = below;
        links[node] = own;
        strengths[node] = hb_max(own.strength, 0.0);
    }
    for (int64_t node = 0; node < tree->n_nodes; node++) {
        int64_t right = tree->right[node];
        if (!right) continue;
        strengths[node + 1] = hb_min(strengths[node + 1], strengths[node]);
        strengths[right] = hb_min(strengths[right], strengths[node]);
    }
    return HB_OK;
}

static int64_t first_alpha_to_prune(const grower *g, int64_t node, const double *alphas,
                                    int64_t n_alphas) {
    int64_t low = 0, high = g->tree.right[node] ? n_alphas : 0;
    while (low < high) {
        int64_t middle = (low + high) / 2;
        double price = alphas[middle] * g->tree.weights[0];
        bool prunes = g->tree.strengths[node] <= price + hb_tie_tolerance(price, g->tree.risks[0]);
        high = prunes ? middle : high;
        low = prunes ? low : middle + 1;
    }
    return low;
}

/* A node is a leaf from the alpha that prunes it until the one that prunes its parent. Its losses
 * go to the cells of a binary tree that cover that range, so that nothing is ever subtracted. */
static int add_up_losses(grower *g, const double *alphas, int64_t n_alphas, double *totals) {
    const hb_cart_tree *tree = &g->tree;
    duo *cells = HB_ZEROS(&g->arena, duo, 2 * n_alphas);
    int64_t *until = HB_NEW(&g->arena, int64_t, tree->n_nodes);
    if (g->arena.failed) return HB_NO_MEMORY;
    until[0] = n_alphas;
    for (int64_t node = 0; node < tree->n_nodes; node++) {
        int64_t from = first_alpha_to_prune(g, node, alphas, until[node]);
        duo own = g->losses[node];
        if (tree->right[node]) until[node + 1] = until[tree->right[node]] = from;
        int64_t low = from + n_alphas, high = until[node] + n_alphas;
        for (; own.first > 0 && low < high; low = (low + 1) / 2, high /= 2) {
            cells[low].first += (double)(low & 1) * own.first;
            cells[low].second += (double)(low & 1) * own.second;
            cells[high - 1].first += (double)(high & 1) * own.first;
            cells[high - 1].second += (double)(high & 1) * own.second;
        }
    }
    for (int64_t cell = 2; cell < 2 * n_alphas; cell++) {
        cells[cell].first += cells[cell / 2].first;
        cells[cell].second += cells[cell / 2].second;
    }
    for (int64_t at = 0; at < n_alphas; at++) {
        totals[at] = cells[n_alphas + at].first;
        totals[n_alphas + at] = cells[n_alphas + at].second;
    }
    return HB_OK;
}

static bool are_rows(const int64_t *rows, int64_t count, int64_t n_rows) {
    bool valid = count >= 0;
    for (int64_t i = 0; i < count; i++) valid &= (rows[i] >= 0) & (rows[i] < n_rows);
    return valid;
}

int hb_cart_validate(const hb_cart_problem *problem, const int64_t *train, int64_t n_train,
                     const int64_t *test, int64_t n_test, const double *alphas, int64_t n_alphas,
                     double *totals) {
    if (!hb_cart_is_valid(problem) || n_alphas < 0 || !are_rows(train, n_train, problem->n_rows) ||
        !are_rows(test, n_test, problem->n_rows))
        return HB_BAD_ARGUMENT;
    hb_arena arena = {0};
    grower *g = NULL;
    double *weights = HB_ZEROS(&arena, double, problem->n_rows);
    int64_t *test_rows = HB_NEW(&arena, int64_t, n_test);
    int status = arena.failed ? HB_NO_MEMORY : HB_OK;
    if (status == HB_OK) {
        for (int64_t i = 0; i < n_train; i++) weights[train[i]] += problem->weights[train[i]];
        for (int64_t i = 0; i < n_test; i++) test_rows[i] = test[i];
        status = hb_cart_start(problem, weights, &g);
    }
    if (status == HB_OK) {
        g->test = test_rows;
        status = hb_cart_grow_nodes(g, n_test);
    }
    if (status == HB_OK) status = add_up_losses(g, alphas, n_alphas, totals);
    hb_cart_close((hb_cart_tree *)g);
    hb_release(&arena);
    return status;
}
