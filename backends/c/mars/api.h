/* MARS (spec/mars.md). Responses, coefficients and triangles are stored row after row. */

enum hb_mars_kind {
    HB_MARS_ABOVE,
    HB_MARS_BELOW,
    HB_MARS_LINEAR,
    HB_MARS_MISSING,
    HB_MARS_PRESENT,
    HB_MARS_IN,
    HB_MARS_NOT_IN
};

typedef struct {
    int32_t column, kind;
    double knot, at_gap;
    /* A subset: members[level] is 1 for its levels, all of which are below n_members. */
    const uint8_t *members;
    int32_t n_members;
    /* A hinge is smoothed over this interval, unless it is empty. */
    double blend_low, blend_high;
} hb_mars_factor;

/* The forward pass. The arrays of a problem must outlive its search. */

typedef struct hb_mars_search hb_mars_search;

typedef struct {
    int64_t n_rows;
    int32_t n_columns, n_responses, capacity, n_threads;
    const double *table, *responses, *weights;
    const int32_t *n_levels, *order;
    double independent_share, hinge_share, balance_tolerance;
} hb_mars_problem;

enum hb_mars_use { HB_MARS_NEVER, HB_MARS_LINEARLY, HB_MARS_FREELY };

typedef struct {
    int32_t parent; /* -1 if there is no candidate */
    int32_t column, adds_gap, adds_line, has_split, spare_levels;
    double gain, knotless_gain;
    /* A subset's members last until the next call, and the last of them stands for a gap. */
    hb_mars_factor split;
} hb_mars_candidate;

int hb_mars_start(const hb_mars_problem *problem, hb_mars_search **search);
void hb_mars_close(hb_mars_search *search);
/* Write three results: the new RSS, the factor's weighted mean, and the local variance (M10). A NULL
 * factor adds the parent itself. */
int hb_mars_add_term(hb_mars_search *search, int32_t parent, const hb_mars_factor *factor,
                     double *results);
int hb_mars_add_parent(hb_mars_search *search, int32_t parent, const hb_mars_factor *factor,
                       double *support);
int hb_mars_open_parent(hb_mars_search *search, int32_t parent, const uint8_t *uses,
                        int64_t minspan, int64_t endspan);
int hb_mars_best(hb_mars_search *search, const double *discounts, double per_level,
                 double tolerance, hb_mars_candidate *best);
void hb_mars_factorization(const hb_mars_search *search, double *triangle, double *projected);

/* The backward pass. It writes n_terms - 1 deletions, and for the submodels of 1 to n_terms terms
 * their RSS and their n_terms by n_responses coefficients. */
int hb_mars_delete(const double *triangle, const double *projected, int32_t n_terms,
                   int32_t n_responses, double rss, double tss, int32_t *deleted, double *path_rss,
                   double *path_coef);

/* Evaluation. Term t is the product of factors starts[t] to starts[t + 1] - 1. */

typedef struct {
    int32_t n_terms;
    const int32_t *starts;
    const hb_mars_factor *factors;
} hb_mars_terms;

/* Cell (i, j) of the table is table[i * row_step + j * column_step]. With coefficients, `out` gets
 * the sums, rows by responses; with NULL and no responses, the terms, column after column. */
int hb_mars_evaluate(const hb_mars_terms *terms, const double *coef, int32_t n_responses,
                     const double *table, int64_t n_rows, int32_t n_columns, int64_t row_step,
                     int64_t column_step, int n_threads, double *out);
