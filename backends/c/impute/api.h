/* Imputation (spec/impute.md). */

/* I1. The weights of a column's values, of its gaps, and of the values strictly between its
 * ends. The mean and the variance are on a scale that runs from 0 to 1 between those ends. */
typedef struct {
    double seen, missing, lowest, highest, between, mean, variance;
} hb_impute_column;

/* Describe each column of a table that is stored column after column. */
int hb_impute_survey(const double *table, int64_t n_rows, int64_t n_columns, const double *weights,
                     hb_impute_column *columns);

enum { HB_IMPUTE_MOST_INVERTED = 64 };

/* Write the inverses of positive definite matrices, and the logs of their determinants. `size` is
 * at most HB_IMPUTE_MOST_INVERTED. */
int hb_impute_invert(const double *matrices, int64_t count, int64_t size, double *inverses,
                     double *log_determinants);

/* I4. A mixture of Gaussians: for each cluster a score, a mean and a precision matrix. */
typedef struct {
    int32_t n_clusters;
    const double *scores, *means, *precisions;
} hb_impute_mixture;

/* Copy points, stored row after row, to `filled`, with each gap at its expected value, averaged
 * over the mixtures. Given weights and one mixture, also write each cluster's width + 1 by
 * width + 1 moments; else both are NULL. */
int hb_impute_expect(const hb_impute_mixture *mixtures, int32_t n_mixtures, const double *points,
                     int64_t n_rows, int64_t width, const double *weights, double *filled,
                     double *moments);
