/* One sweep over the rows. They are taken in blocks that stay in cache, and each quantity of a
 * block is one strip of STRIDE numbers. */
#ifndef HB_HME_SWEEP_H
#define HB_HME_SWEEP_H

#include "common/isa.h"
#include "common/numbers.h"
#include "common/team.h"

/* The padding keeps strips from sharing cache sets. */
enum { BLOCK = 256, STRIDE = BLOCK + HB_LANES, TILE = 4 };

typedef struct {
    int32_t first, second;
} feature_pair;

typedef struct {
    const hb_hme_sample *sample;
    const hb_hme_tree *tree;
    const hb_hme_penalties *penalties;
    const double *given;
    /* If so, no curvature is summed. */
    bool keeps_factors;
    hb_team *team;
    int64_t n_experts, n_scalars, n_slopes, n_curvatures, n_pairs, n_factors;
    /* Every pair of features once; those with the constant come first. */
    feature_pair *pairs;
    /* For each expert its normal densities' log-constant, and -1 / (2 variance) by response. */
    double *log_constants, *precisions;
    /* Each chunk of rows has its own totals, so no sum depends on the threads. They hold the
     * log-likelihood, the masses and the sums of squares; then the slopes; then the curvatures. */
    int64_t blocks_per_chunk, totals_size, scratch_size;
    double *totals, *scratch;
    /* For the M step: a number for each feature, and a matrix for one regression. */
    double *ridges, *spare_factors;
} sweep;

static inline int64_t triangle(int64_t size) { return size * (size + 1) / 2; }

/* Read the first chunk's totals, and write as api.h says. */
void hb_hme_maximize(const sweep *job, double *factors, double *results);

typedef struct {
    int64_t count; /* of rows, rounded up to whole lanes; the extra rows weigh 0 */
    double *features, *y, *weights;
    /* One strip for each gate score and expert output. It holds the score; then the probability,
     * or the residual; and last the slope of the log-likelihood. */
    double *scores;
    /* A path's probability is exp(exponent) * factor, where the factor cannot underflow. Node n of
     * a level lives in the strip of its first expert. The factors end as the masses. */
    double *exponents, *factors;
    double *curvatures;
} block;

#define HB_EACH_LANE(rows) for (int64_t i = 0; i < (rows)->count; i += HB_LANES)
#define AT(strips, number) ((strips) + (number) * STRIDE + i)

#endif
