#include "common/exp_log.inc"

/* Past the end of the numbers come zeros. */
HB_INLINE lanes HB_ISA(read)(const double *numbers, int64_t first, int64_t count) {
    if (first + HB_LANES <= count) return lanes_load(numbers + first);
    double last[HB_LANES] = {0};
    memcpy(last, numbers + first, (size_t)(count - first) * sizeof(double));
    return lanes_load(last);
}

/* Read cells and their weights. A gap gets no weight, and a cell with no weight becomes `idle`. */
HB_INLINE void HB_ISA(read_seen)(const double *cells, const double *weights, int64_t first,
                                 int64_t count, lanes idle, lanes *x, lanes *w) {
    lanes zero = lanes_all(0.0);
    *x = HB_ISA(read)(cells, first, count);
    *w = lanes_if_less(*x, lanes_all(INFINITY), HB_ISA(read)(weights, first, count), zero);
    *x = lanes_if_less(zero, *w, *x, idle);
}

static hb_impute_column HB_ISA(survey)(const double *cells, const double *weights, int64_t n) {
    lanes zero = lanes_all(0.0), low = lanes_all(INFINITY), high = lanes_all(-INFINITY), x, w;
    lanes seen = zero, missing = zero;
    for (int64_t i = 0; i < n; i += HB_LANES) {
        HB_ISA(read_seen)(cells, weights, i, n, lanes_all(NAN), &x, &w);
        seen = lanes_add(seen, w);
        missing = lanes_add(missing, lanes_sub(HB_ISA(read)(weights, i, n), w));
        low = lanes_min(low, x);
        high = lanes_max(high, x);
    }
    hb_impute_column found = {lanes_sum(seen), lanes_sum(missing), INFINITY, -INFINITY};
    for (int lane = 0; lane < HB_LANES; lane++) {
        found.lowest = hb_min(found.lowest, low.parts[lane / HB_WIDTH][lane % HB_WIDTH]);
        found.highest = hb_max(found.highest, high.parts[lane / HB_WIDTH][lane % HB_WIDTH]);
    }
    if (!(found.lowest < found.highest)) return found;

    low = lanes_all(found.lowest), high = lanes_all(found.highest);
    lanes span = lanes_sub(high, low), sum = zero, between = zero, squares = zero;
    for (int64_t i = 0; i < n; i += HB_LANES) {
        HB_ISA(read_seen)(cells, weights, i, n, low, &x, &w);
        sum = lanes_add(sum, lanes_mul(w, lanes_div(lanes_sub(x, low), span)));
        between = lanes_add(between, lanes_if_less(low, x, lanes_if_less(x, high, w, zero), zero));
    }
    found.between = lanes_sum(between);
    found.mean = lanes_sum(sum) / found.seen;
    for (int64_t i = 0; i < n; i += HB_LANES) {
        HB_ISA(read_seen)(cells, weights, i, n, low, &x, &w);
        lanes offset = lanes_sub(lanes_div(lanes_sub(x, low), span), lanes_all(found.mean));
        squares = lanes_add(squares, lanes_mul(w, lanes_mul(offset, offset)));
    }
    found.variance = lanes_sum(squares) / found.seen;
    return found;
}
