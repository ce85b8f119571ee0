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

typedef struct {
    /* Of the pooled expert: outputs by features; and one for each response. */
    const double *coef, *variances;
    double gate_strength, expert_strength, pooling, charge;
} hb_hme_penalties;

/* Take the E step, find the objective, and take the M step (H4 to H6). If `given` is not NULL it
 * holds the responsibilities, experts by rows.
 *
 * factors: a square matrix for each gate, and then for each expert for classes, whose side is the
 *          network's number of coefficients. Written, or only read if `keeps_factors`.
 * results: the log-likelihood; the objective; K masses; K gains; the new gates and experts; and
 *          for responses the new variances, and K by 2 by features moments. */
int hb_hme_evaluate(const hb_hme_sample *sample, const hb_hme_tree *tree,
                    const hb_hme_penalties *penalties, const double *given, int n_threads,
                    int keeps_factors, int64_t n_factors, double *factors, int64_t n_results,
                    double *results);
