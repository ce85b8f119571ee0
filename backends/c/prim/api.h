/* PRIM (spec/prim.md). */

enum hb_prim_criterion { HB_PRIM_MEAN, HB_PRIM_GAIN_PER_ROW, HB_PRIM_CONTRAST };

typedef struct {
    int64_t n_rows, n_columns;
    const double *table, *response, *weights;
    const int32_t *n_levels;
    const int32_t *order; /* as hb_sort_columns writes it */
} hb_prim_problem;

/* P1. For a categorical column, `members` flags the admitted levels; otherwise it is NULL. */
typedef struct {
    int64_t column;
    double low, high;
    int32_t gaps, n_members;
    const uint8_t *members;
} hb_prim_limit;

/* A box of a sequence, and the limit in which it differs from the box before. The column and the
 * flag are doubles so that a sequence is a plain matrix. */
typedef struct {
    double column, low, high, gaps, weight, mean;
} hb_prim_step;

/* A sequence of boxes. Levels only leave in peeling and only enter in pasting, so one number for
 * each tells its story: the step at which it did, or INT32_MAX. */
typedef struct {
    int64_t n_steps;
    hb_prim_step *steps;  /* room for n_rows + 1; steps[0] is the box at the start */
    int32_t *level_steps; /* the levels of each column in turn */
} hb_prim_path;

/* Each column's sorted rows, cut into 2 to 256 bins that part no run of equal values. The last bin
 * has the gaps. If there are more bins than levels, bin k has level k. */
typedef struct {
    int64_t count;
    int32_t *starts;  /* for each column, count + 1 places in its sorted rows */
    uint8_t *of_cell; /* row after row */
} hb_prim_bins;

/* Fill in the bins, which serve any response and weights. */
int hb_prim_bin(const hb_prim_problem *problem, hb_prim_bins *bins);

/* P3 to P6. For each followed row, write the number of the last box that holds it. */
int hb_prim_peel(const hb_prim_problem *problem, const hb_prim_bins *bins, double alpha,
                 double min_rows, int criterion, const int64_t *followed, int64_t n_followed,
                 int64_t *depths, hb_prim_path *path);

/* P9. The box's limits are in the order of their columns, and it holds some weight. Its levels
 * enter at step 0. */
int hb_prim_paste(const hb_prim_problem *problem, const hb_prim_limit *box, int64_t n_limits,
                  double alpha, double tolerance, hb_prim_path *path);

/* P10, for such a box. Write a pair for each release, of which a limit has at most three: its
 * column, and 0 for the whole limit, 1 for its low side or 2 for its high side. */
int hb_prim_simplify(const hb_prim_problem *problem, const hb_prim_limit *box, int64_t n_limits,
                     double required, double tolerance, int64_t *releases, int64_t *n_releases);

/* Write the number of the first box that holds each row, or -1. Box k has the limits from
 * starts[k] up to starts[k + 1]. Cell (i, j) is table[i * row_step + j * column_step]. */
int hb_prim_first_box(const hb_prim_limit *limits, const int32_t *starts, int64_t n_boxes,
                      const double *table, int64_t n_rows, int64_t n_columns, int64_t row_step,
                      int64_t column_step, int n_threads, int64_t *numbers);
