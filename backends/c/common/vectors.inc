/* Arithmetic on vectors of any length. */

static inline double HB_ISA(dot)(const double *a, const double *b, int64_t count) {
    lanes sum = lanes_all(0.0);
    int64_t i = 0;
    for (; i + HB_LANES <= count; i += HB_LANES)
        sum = lanes_add(sum, lanes_mul(lanes_load(a + i), lanes_load(b + i)));
    double total = lanes_sum(sum);
    for (; i < count; i++) total += a[i] * b[i];
    return total;
}

static inline void HB_ISA(add_scaled)(double *restrict sum, const double *a, double scale,
                                      int64_t count) {
    for (int64_t i = 0; i < count; i++) sum[i] += a[i] * scale;
}
