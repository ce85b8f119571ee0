/* Impurities and gains (T3). */
#include "cart/grower.h"

static const double TINY = 1e-300;

#define HB_BODY "cart/gains.inc"
#include "common/each_isa.h"

gain_loop *hb_cart_gain_loop(int criterion) {
    return criterion == HB_CART_ENTROPY ? HB_PICK(entropy_gains)
           : criterion == HB_CART_GINI  ? HB_PICK(gini_gains)
                                        : HB_PICK(squared_error_gains);
}

/* For squared error, less a part that cancels in every gain. */
double hb_cart_impurity(const grower *g, const double *sums) {
    if (g->problem.criterion == HB_CART_SQUARED_ERROR) return -hb_square(sums[1]) / sums[0];
    double mass = TINY, total = 0.0;
    for (int k = 0; k < g->width; k++) mass += hb_max(sums[k], 0.0);
    for (int k = 0; k < g->width; k++) {
        double share = sums[k] / mass;
        if (!(share > 0)) continue;
        total += sums[k] * (g->problem.criterion == HB_CART_GINI ? 1 - share : -log(share));
    }
    return total;
}

bool hb_cart_score_batch(grower *g, const double *whole, int count, finding *found) {
    double highest = count ? g->score(g, whole, count, found->bar) : 0.0;
    if (count && highest >= found->wanted) {
        int first = 0;
        while (first < count - 1 && !(g->gains[first] >= found->wanted)) first++;
        found->gain = g->gains[first];
        found->number = first;
        return true;
    }
    found->gain = hb_max(found->gain, highest);
    found->bar = hb_max(found->bar, highest - g->tolerance);
    /* With many classes, one column is long enough to need this. */
    return g->width > 16 && hb_team_interrupted(g->team, 0);
}
