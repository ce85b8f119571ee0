/* Sending rows down a tree (T9). */
#include "cart/route.h"
#include "common/numbers.h"
#include "common/team.h"

enum { BLOCK = 128, ROWS_PER_TASK = 64 * BLOCK, STEPS_PER_SIFTING = 4 };

/* A node as the fast walk reads it. A leaf is its own child, and a NaN cut means "ask the tree". */
typedef struct {
    double cut;
    int64_t offset;
    int32_t children[2];
    int32_t is_inner;
} step;

typedef struct {
    const hb_cart_tree *tree;
    const step *steps;
    const double *table;
    int64_t n_rows, n_columns, row_step, column_step, *leaves;
} walk;

static bool is_sound(const walk *job, int64_t node) {
    const hb_cart_tree *tree = job->tree;
    int64_t first = tree->first_split[node], end = tree->first_split[node + 1];
    if (!tree->right[node]) return true;
    bool sound = node + 1 < tree->right[node] && tree->right[node] < tree->n_nodes;
    sound &= 0 <= first && first < end && end <= tree->n_splits;
    for (int64_t split = first; sound && split < end; split++) {
        const int64_t *levels = tree->first_level + split;
        sound = 0 <= tree->columns[split] && tree->columns[split] < job->n_columns &&
                0 <= levels[0] && levels[0] <= levels[1] && levels[1] <= tree->n_listed_levels;
    }
    return sound;
}

/* For a few rows, checking the nodes on their way is quicker than preparing them all. */
static int walk_singly(const walk *job) {
    for (int64_t row = 0; row < job->n_rows; row++) {
        const double *cells = job->table + row * job->row_step;
        int64_t node = 0;
        for (int64_t right; (right = job->tree->right[node]);) {
            if (!is_sound(job, node)) return HB_BAD_ARGUMENT;
            node = hb_cart_route(job->tree, node, cells, job->column_step) ? right : node + 1;
        }
        job->leaves[row] = node;
    }
    return HB_OK;
}

/* A block of rows goes down together, so that the processor never waits for one of them. */
static void walk_block(const walk *job, int64_t start, int64_t end) {
    const step *steps = job->steps;
    const double *cells[BLOCK];
    int64_t rows[BLOCK], count = end - start;
    int32_t nodes[BLOCK] = {0};
    for (int64_t i = 0; i < count; i++) {
        rows[i] = start + i;
        cells[i] = job->table + rows[i] * job->row_step;
    }
    while (count) {
        for (int round = 0; round < STEPS_PER_SIFTING; round++)
            for (int64_t i = 0; i < count; i++) {
                const step *at = steps + nodes[i];
                double x = cells[i][at->offset];
                int side = x >= at->cut;
                if (__builtin_expect(isunordered(x, at->cut), 0))
                    side = at->is_inner &&
                           hb_cart_route(job->tree, nodes[i], cells[i], job->column_step);
                nodes[i] = at->children[side];
            }
        /* Reading these first keeps each store's address from waiting on a node. */
        uint8_t goes_on[BLOCK];
        for (int64_t i = 0; i < count; i++) goes_on[i] = (uint8_t)steps[nodes[i]].is_inner;
        for (int64_t i = 0; i < count; i++) job->leaves[rows[i]] = nodes[i];
        int64_t kept = 0;
        for (int64_t i = 0; i < count; i++) {
            nodes[kept] = nodes[i];
            rows[kept] = rows[i];
            cells[kept] = cells[i];
            kept += goes_on[i];
        }
        count = kept;
    }
}

static void walk_rows(void *context, int64_t task, int worker) {
    const walk *job = context;
    int64_t end = hb_imin(job->n_rows, (task + 1) * ROWS_PER_TASK);
    (void)worker;
    for (int64_t start = task * ROWS_PER_TASK; start < end; start += BLOCK)
        walk_block(job, start, hb_imin(end, start + BLOCK));
}

static bool prepare_steps(const walk *job, step *steps) {
    const hb_cart_tree *tree = job->tree;
    for (int32_t node = 0; node < tree->n_nodes; node++) {
        if (!is_sound(job, node)) return false;
        steps[node] = (step){0.0, 0, {node, node}, 0};
        if (!tree->right[node]) continue;
        int64_t split = tree->first_split[node];
        bool has_levels = tree->first_level[split] < tree->first_level[split + 1];
        steps[node] = (step){has_levels || tree->low_sides[split] ? NAN : tree->cuts[split],
                             tree->columns[split] * job->column_step,
                             {node + 1, (int32_t)tree->right[node]}, 1};
    }
    return true;
}

int hb_cart_find_leaves(const hb_cart_tree *tree, const double *table, int64_t n_rows,
                        int64_t n_columns, int64_t row_step, int64_t column_step, int n_threads,
                        int64_t *leaves) {
    if (tree->n_nodes < 1 || tree->n_nodes > INT32_MAX || n_rows < 0) return HB_BAD_ARGUMENT;
    walk job = {tree, NULL, table, n_rows, n_columns, row_step, column_step, leaves};
    if (n_rows < 8 + tree->n_nodes / 32 || tree->n_nodes == 1) return walk_singly(&job);
    hb_arena arena = {0};
    int64_t n_tasks = hb_blocks(n_rows, ROWS_PER_TASK);
    hb_team *team = hb_team_start(&arena, (int)hb_imin(n_threads, n_tasks / 4));
    step *steps = HB_NEW(&arena, step, tree->n_nodes);
    job.steps = steps;
    int status = arena.failed                 ? HB_NO_MEMORY
                 : prepare_steps(&job, steps) ? hb_team_run(team, n_tasks, walk_rows, &job)
                                              : HB_BAD_ARGUMENT;
    hb_team_stop(team);
    hb_release(&arena);
    return status;
}
