/* The gains of a batch of candidates (T3). */
#include "common/exp_log.inc"

#define side_impurity HB_ISA(side_impurity)
#define class_impurities HB_ISA(class_impurities)
#define may_reach HB_ISA(may_reach)
#define batch_gains HB_ISA(batch_gains)

/* What one class adds to the impurity of a side, given 1 over the side's whole mass. */
HB_INLINE lanes side_impurity(lanes mass, lanes inverse, int criterion) {
    lanes share = lanes_mul(mass, inverse);
    if (criterion == HB_CART_GINI) return lanes_mul(mass, lanes_sub(lanes_all(1.0), share));
    return lanes_scale(lanes_mul(mass, lanes_log(lanes_add(share, lanes_all(TINY)))), -1.0);
}

/* Of the parts and of the rests together. */
HB_INLINE lanes class_impurities(const double *batch, const double *whole, int width,
                                 int criterion) {
    lanes zero = lanes_all(0.0), part = lanes_all(TINY), rest = part, total = zero;
    for (int k = 0; k < width; k++) {
        lanes mass = lanes_load(batch + k * BATCH);
        part = lanes_add(part, mass);
        rest = lanes_add(rest, lanes_max(lanes_sub(lanes_all(whole[k]), mass), zero));
    }
    part = lanes_div(lanes_all(1.0), part);
    rest = lanes_div(lanes_all(1.0), rest);
    for (int k = 0; k < width; k++) {
        lanes mass = lanes_load(batch + k * BATCH);
        lanes other = lanes_max(lanes_sub(lanes_all(whole[k]), mass), zero);
        total = lanes_add(total, side_impurity(mass, part, criterion));
        total = lanes_add(total, side_impurity(other, rest, criterion));
    }
    return total;
}

/* The gain in entropy is at most Pearson's chi-squared, which needs no logarithms. */
HB_INLINE bool may_reach(const double *batch, const double *whole, const double *inverses,
                         double mass, int width, double bar) {
    lanes zero = lanes_all(0.0), part = zero, squares = zero;
    for (int k = 0; k < width; k++) part = lanes_add(part, lanes_load(batch + k * BATCH));
    for (int k = 0; k < width; k++) {
        lanes excess = lanes_scale(lanes_load(batch + k * BATCH), mass);
        excess = lanes_add_scaled(excess, part, -whole[k]);
        squares = lanes_add_scaled(squares, lanes_mul(excess, excess), inverses[k]);
    }
    lanes needed = lanes_scale(lanes_mul(part, lanes_sub(lanes_all(mass), part)), bar);
    return lanes_sum(lanes_if_less(squares, needed, zero, lanes_all(1.0))) > 0;
}

HB_INLINE double batch_gains(grower *g, const double *whole, int count, double bar, int width,
                             int criterion) {
    static const double numbers[HB_LANES] = {0, 1, 2, 3, 4, 5, 6, 7};
    lanes zero = lanes_all(0.0), best = zero, weight = lanes_all(whole[0]);
    lanes before = lanes_all(whole == g->whole ? g->whole_impurity : hb_cart_impurity(g, whole));
    lanes sum = lanes_all(whole[1]);
    double *batch = g->batch, *gains = g->gains, *inverses = g->inverses, mass = 0.0;
    for (int k = 0; criterion == HB_CART_ENTROPY && k < width; k++) {
        mass += whole[k];
        inverses[k] = 1.0 / hb_max(whole[k], TINY);
    }
    for (int j = 0; j < count; j += HB_LANES) {
        lanes gain = zero;
        if (criterion == HB_CART_SQUARED_ERROR) {
            lanes w = lanes_load(batch + j), s = lanes_load(batch + BATCH + j);
            lanes other_w = lanes_sub(weight, w), other_s = lanes_sub(sum, s);
            lanes left = lanes_mul(lanes_mul(s, s), other_w);
            lanes right = lanes_mul(lanes_mul(other_s, other_s), w);
            gain = lanes_add(before, lanes_div(lanes_add(left, right), lanes_mul(w, other_w)));
        } else if (criterion == HB_CART_GINI ||
                   may_reach(batch + j, whole, inverses, mass, width, bar)) {
            gain = lanes_sub(before, class_impurities(batch + j, whole, width, criterion));
        }
        gain = lanes_if_less(lanes_load(numbers), lanes_all(count - j), gain, zero);
        lanes_store(gains + j, gain);
        best = lanes_max(best, gain);
    }
    double each[HB_LANES];
    lanes_store(each, best);
    return hb_max(hb_max(hb_max(each[0], each[1]), hb_max(each[2], each[3])),
                  hb_max(hb_max(each[4], each[5]), hb_max(each[6], each[7])));
}

static double HB_ISA(squared_error_gains)(grower *g, const double *whole, int count, double bar) {
    return batch_gains(g, whole, count, bar, 2, HB_CART_SQUARED_ERROR);
}

static double HB_ISA(gini_gains)(grower *g, const double *whole, int count, double bar) {
    return g->width == 2 ? batch_gains(g, whole, count, bar, 2, HB_CART_GINI)
                         : batch_gains(g, whole, count, bar, g->width, HB_CART_GINI);
}

static double HB_ISA(entropy_gains)(grower *g, const double *whole, int count, double bar) {
    return g->width == 2 ? batch_gains(g, whole, count, bar, 2, HB_CART_ENTROPY)
                         : batch_gains(g, whole, count, bar, g->width, HB_CART_ENTROPY);
}
