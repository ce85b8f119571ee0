/* The state of one growing tree.
 *
 * A node owns one range of places in every array. Each column lists the node's places by rising
 * value, so no node sorts. Dividing a node moves its rows to new places, left rows first, so that
 * what a small node reads lies together in the cache. */
#ifndef HB_CART_GROWER_H
#define HB_CART_GROWER_H

#include <math.h>
#include <string.h>

#include "cart/route.h"
#include "common/numbers.h"
#include "common/team.h"

enum { BATCH = 256, MAX_EXACT_LEVELS = 12, MAX_SWEEPS = 10, GAP_RANK = INT32_MAX };
enum { FEW_SUMS = 4, ROWS_WORTH_A_POLL = 2000 };
/* Places come in no order, so in a node larger than the cache each would be waited for. The entries
 * end with LOOK_AHEAD spare ones. */
enum { ROWS_IN_CACHE = 30000, LOOK_AHEAD = 48 };

/* Equal values have equal ranks; a level's rank is its number. */
typedef struct {
    int32_t place, rank;
} entry;

/* What a row adds to the sums of a group. If there are two sums, one number for each: weight and
 * weighted residual, or the masses of two classes. If more, a mass and the sum that takes it. */
typedef struct {
    double first, second;
} duo;

/* A node that is yet to be visited, with its ranges of places and of test rows. */
typedef struct {
    int64_t start, end, test_start, test_end, depth;
    int64_t right_of; /* -1 unless it is a right child */
} pending;

typedef struct grower grower;

/* Write the gains of the first `count` parts of the batch against `whole`; return the highest. A
 * gain below `bar` may be given as 0. */
typedef double gain_loop(grower *g, const double *whole, int count, double bar);

struct grower {
    hb_cart_tree tree; /* first, so that a tree leads back to its grower */
    hb_arena arena;
    hb_team *team;
    hb_cart_problem problem;
    gain_loop *score;
    int64_t n_places, level_capacity;
    double root_impurity, *class_scales;
    pending *stack;

    /* By place. */
    entry *entries, *spare;
    double *y, *weights;
    int32_t *rows, *new_places;
    duo *duos;
    uint8_t *sides;

    /* The node in hand. Only the classes that it holds get a sum. */
    int64_t start, end;
    int32_t width, *sum_of_class;
    double weight, tolerance, whole_impurity, *whole, *column_scores;
    const entry *last_below; /* the newest cut */

    /* Candidates that await scoring: sum k of part j is at batch[k * BATCH + j]. */
    double *batch, *gains, *part, *present, *inverses;

    /* The levels of one column in the node. Each has `width` sums and then its weight. */
    int32_t n_groups, *group_levels, *group_order, *group_runs;
    double *group_sums, *keys, *partial_sums;
    uint64_t *sort_scratch;
    uint8_t *members, *chosen_classes;

    /* A fold's test rows, and for each node the sums of their losses and squared losses. */
    int64_t *test;
    duo *losses;
};

/* What a search of one column found. With `wanted` infinite it only finds the highest gain; else it
 * stops at the first candidate that reaches it. */
typedef struct {
    double wanted, gain;
    int64_t number; /* that candidate's place in its batch, or -1 */
    int gap_side;
    double bar; /* gains below this do not matter */
} finding;

static inline entry *hb_cart_entries(const grower *g, int64_t column) {
    return g->entries + column * g->n_places + g->start;
}

/* Dividing a node skips such a column, so test this before reading its places. */
static inline bool hb_cart_is_constant(const grower *g, int64_t column) {
    const entry *entries = hb_cart_entries(g, column);
    return entries[0].rank == entries[g->end - g->start - 1].rank;
}

static inline int64_t hb_cart_count_present(const grower *g, const entry *entries) {
    int64_t count = g->end - g->start;
    while (count && entries[count - 1].rank == GAP_RANK) count--;
    return count;
}

static inline bool hb_cart_holds(double weight, int64_t n_rows) {
    return hb_whole_rows(weight) >= n_rows;
}

static inline void hb_cart_add_row(const grower *g, double *sums, int32_t place) {
    duo own = g->duos[place];
    if (g->width == 2) {
        sums[0] += own.first;
        sums[1] += own.second;
    } else {
        sums[(int)own.second] += own.first;
    }
}

/* Return the first column whose score ties with the best, or -1 if none is above `floor`. */
static inline int32_t hb_cart_first_best(const grower *g, double floor, double tolerance,
                                         double *least) {
    double best = floor;
    for (int32_t column = 0; column < g->problem.n_columns; column++)
        best = hb_max(g->column_scores[column], best);
    if (least) *least = best - tolerance;
    for (int32_t column = 0; best > floor && column < g->problem.n_columns; column++)
        if (g->column_scores[column] >= best - tolerance) return column;
    return -1;
}

/* setup.c */
bool hb_cart_is_valid(const hb_cart_problem *problem);
/* Get ready to grow on these weights. Close the grower whatever the result. */
int hb_cart_start(const hb_cart_problem *problem, const double *weights, grower **started);

/* node.c. Fill in the duos, the sums and the node's figures; return its impurity. */
double hb_cart_describe(grower *g, int64_t node);

/* divide.c. Moving the rows to their children's places returns where the right child starts. */
int64_t hb_cart_move_rows(grower *g);
void hb_cart_divide_columns(grower *g, int64_t middle);

/* gains.c */
gain_loop *hb_cart_gain_loop(int criterion);
double hb_cart_impurity(const grower *g, const double *sums);
/* Score the batch, and return whether the search is over. */
bool hb_cart_score_batch(grower *g, const double *whole, int count, finding *found);

/* cuts.c and subsets.c. A search that reaches what is wanted adds that split to the tree. */
void hb_cart_search_cuts(grower *g, int32_t column, finding *found);
void hb_cart_search_subsets(grower *g, int32_t column, finding *found);

/* splits.c. Levels join the split that was added last. */
void hb_cart_add_split(grower *g, int32_t column);
void hb_cart_add_cut(grower *g, int32_t column, const entry *below, int low_side);
void hb_cart_add_level(grower *g, int32_t level, int side);

/* surrogates.c */
void hb_cart_add_surrogates(grower *g, int32_t primary, const double *sent, int heavier);

/* growth.c and pruning.c */
int hb_cart_grow_nodes(grower *g, int64_t n_test);
int hb_cart_link_strengths(grower *g);

#endif
