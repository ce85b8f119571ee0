/* CART (spec/cart.md). */

enum hb_cart_criterion { HB_CART_SQUARED_ERROR, HB_CART_GINI, HB_CART_ENTROPY };
enum hb_cart_side { HB_CART_LEFT, HB_CART_RIGHT, HB_CART_UNDECIDED };

typedef struct {
    int64_t n_rows;
    int32_t n_columns, n_classes; /* no classes for squared error */
    const double *table, *y, *weights;
    const int32_t *n_levels, *order;
    const double *costs; /* true classes by predicted classes, row after row */
    int32_t criterion, learns_gaps;
    int64_t min_split, min_leaf, max_depth, max_surrogates;
} hb_cart_problem;

/* The arrays of the reference's Tree and Splits, under the same names. */
typedef struct {
    int64_t n_nodes, n_splits, n_listed_levels;
    int64_t *right, *gap_sides, *first_split;
    int64_t *columns, *low_sides, *first_level, *levels, *level_sides;
    double *cuts;
    /* Finding leaves reads none of these. */
    double *rooms, *agreements, *adjusted;
    double *weights, *predictions, *counts, *risks, *gains, *strengths;
} hb_cart_tree;

/* Grow the whole tree, and find the strength of each link. Free the result with hb_cart_close. */
int hb_cart_grow(const hb_cart_problem *problem, hb_cart_tree **tree);
void hb_cart_close(hb_cart_tree *tree);

/* Grow a tree on the training rows and prune it at each of some rising alphas. Write the weighted
 * sums of the test rows' losses, and then those of their squares. */
int hb_cart_validate(const hb_cart_problem *problem, const int64_t *train, int64_t n_train,
                     const int64_t *test, int64_t n_test, const double *alphas, int64_t n_alphas,
                     double *totals);

/* Cell (i, j) of the table is table[i * row_step + j * column_step]. */
int hb_cart_find_leaves(const hb_cart_tree *tree, const double *table, int64_t n_rows,
                        int64_t n_columns, int64_t row_step, int64_t column_step, int n_threads,
                        int64_t *leaves);
