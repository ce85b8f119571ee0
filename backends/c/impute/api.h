/* Imputation (spec/impute.md). */

/* I4. A mixture of Gaussians: for each cluster a score, a mean and a precision matrix. */
typedef struct {
    int32_t n_clusters, width;
    const double *scores, *means, *precisions;
} hb_impute_mixture;

/* Copy points, stored row after row, to `filled`, with each gap at its expected value. Given
 * weights, also write each cluster's width + 1 by width + 1 moments; else both are NULL. */
int hb_impute_expect(const hb_impute_mixture *mixture, const double *points, int64_t n_rows,
                     const double *weights, double *filled, double *moments);
