/* HME (spec/hme.md). */

typedef struct {
    int64_t n_rows;
    int32_t n_features, n_outputs;
    /* If so, the outputs are all classes but the first, and y holds their indicators. */
    int32_t is_classes;
    /* Features by rows, of which the first is 1; outputs by rows; and one weight for each row. */
    const double *design, *y, *weights;
} hb_hme_sample;

typedef struct {
    int32_t depth;
    const int32_t *shape;
    /* With K experts: K - 1 gate scores by features; K by outputs by features; K by outputs. */
    const double *gates, *experts, *variances;
} hb_hme_tree;

/* Take the E step and sum the weighted normal equations (H5). If `given` is not NULL it holds the
 * responsibilities, experts by rows.
 *
 * scalars:    the log-likelihood, K masses, and for responses K by outputs sums of squares
 * slopes:     a row of features for each gate score, then for each output of each expert
 * curvatures: n_curvatures matrices of features by features. Each gate, then each expert for
 *             classes, has one for each pair of scores (0, 0), (1, 0), (1, 1), (2, 0) and so on;
 *             an expert for responses has one. */
int hb_hme_sweep(const hb_hme_sample *sample, const hb_hme_tree *tree, const double *given,
                 int n_threads, double *scalars, double *slopes, int64_t n_curvatures,
                 double *curvatures);

/* For tests: the functions of common/exp_log.inc, on a multiple of 8 values. */
int hb_exp_log(const double *values, int64_t count, double *exps, double *logs, double *log1ps);
