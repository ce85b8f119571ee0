/* The gains of a batch of candidates (T3). Lanes never mix, so the width changes no bits. */
#define bits HB_ISA(bits)
#define all HB_ISA(all)
#define larger HB_ISA(larger)
#define logarithm HB_ISA(logarithm)
#define batch_sums HB_ISA(batch_sums)
#define class_impurities HB_ISA(class_impurities)
#define batch_gains HB_ISA(batch_gains)

typedef uint64_t bits __attribute__((vector_size(8 * HB_WIDTH)));

HB_INLINE hb_register all(double value) { return value - (hb_register){0}; }

HB_INLINE hb_register larger(hb_register a, hb_register b) {
    bits first = (bits)(a > b);
    return (hb_register)(((bits)a & first) | ((bits)b & ~first));
}

/* With x = m * 2^e and m within a factor of root 2 of 1, log m = 2 atanh((m - 1) / (m + 1)). The
 * series is good to the last bit or two, and 0 gives a finite number. */
HB_INLINE hb_register logarithm(hb_register x) {
    const uint64_t root_half = UINT64_C(0x3fe6a09e667f3bcd), one = UINT64_C(0x3ff) << 52;
    bits shifted = (bits)x + (one - root_half);
    hb_register e = (hb_register)(shifted >> 52 | UINT64_C(0x433) << 52) - (0x1p52 + 1023);
    hb_register m = (hb_register)((shifted & ((UINT64_C(1) << 52) - 1)) + root_half);
    hb_register z = (m - 1.0) / (m + 1.0), s = z * z, s2 = s * s, s4 = s2 * s2;
    hb_register low = (2.0 + s * (2.0 / 3)) + s2 * (2.0 / 5 + s * (2.0 / 7));
    hb_register high = (2.0 / 9 + s * (2.0 / 11)) + s2 * (2.0 / 13 + s * (2.0 / 15));
    return e * 0x1.62e42fefa39efp-1 + z * (low + s4 * (high + s4 * (2.0 / 17 + s * (2.0 / 19))));
}

HB_INLINE hb_register batch_sums(const double *batch, int k) {
    return *(const hb_register *)(batch + k * BATCH);
}

/* Of the parts and of the rests together. */
HB_INLINE hb_register class_impurities(const double *batch, const double *whole, int width,
                                       int criterion) {
    hb_register zero = all(0.0), part = all(TINY), rest = part, total = zero;
    for (int k = 0; k < width; k++) {
        part += batch_sums(batch, k);
        rest += larger(whole[k] - batch_sums(batch, k), zero);
    }
    part = 1.0 / part;
    rest = 1.0 / rest;
    for (int k = 0; k < width; k++) {
        hb_register a = batch_sums(batch, k), b = larger(whole[k] - a, zero);
        total += criterion == HB_CART_GINI ? a * (1.0 - a * part) + b * (1.0 - b * rest)
                                           : -(a * logarithm(a * part) + b * logarithm(b * rest));
    }
    return total;
}

HB_INLINE double batch_gains(grower *g, const double *whole, int count, int width, int criterion) {
    static const double numbers[] = {0, 1, 2, 3, 4, 5, 6, 7};
    hb_register best = all(0.0), number = *(const hb_register *)numbers;
    double before = whole == g->whole ? g->whole_impurity : hb_cart_impurity(g, whole);
    double weight = whole[0], sum = whole[1], *gains = g->gains;
    const double *batch = g->batch;
    for (int j = 0; j < count; j += HB_WIDTH, number += HB_WIDTH) {
        hb_register gain;
        if (criterion == HB_CART_SQUARED_ERROR) {
            hb_register w = batch_sums(batch + j, 0), s = batch_sums(batch + j, 1);
            hb_register other_w = weight - w, other_s = sum - s;
            gain = before + (s * s * other_w + other_s * other_s * w) / (w * other_w);
        } else {
            gain = before - class_impurities(batch + j, whole, width, criterion);
        }
        gain = (hb_register)((bits)gain & (bits)(number < (double)count));
        *(hb_register *)(gains + j) = gain;
        best = larger(gain, best);
    }
    double highest = 0.0;
    for (int lane = 0; lane < HB_WIDTH; lane++) highest = hb_max(best[lane], highest);
    return highest;
}

static double HB_ISA(squared_error_gains)(grower *g, const double *whole, int count) {
    return batch_gains(g, whole, count, 2, HB_CART_SQUARED_ERROR);
}

static double HB_ISA(gini_gains)(grower *g, const double *whole, int count) {
    return g->width == 2 ? batch_gains(g, whole, count, 2, HB_CART_GINI)
                         : batch_gains(g, whole, count, g->width, HB_CART_GINI);
}

static double HB_ISA(entropy_gains)(grower *g, const double *whole, int count) {
    return g->width == 2 ? batch_gains(g, whole, count, 2, HB_CART_ENTROPY)
                         : batch_gains(g, whole, count, g->width, HB_CART_ENTROPY);
}
