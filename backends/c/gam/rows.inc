/* Arithmetic on the rows of small matrices, which are padded with zeros to whole lanes. */

HB_INLINE double HB_ISA(padded_dot)(const double *a, const double *b, int64_t count) {
    lanes sum = lanes_all(0.0);
    for (int64_t j = 0; j < count; j += HB_LANES)
        sum = lanes_add(sum, lanes_mul(lanes_load(a + j), lanes_load(b + j)));
    return lanes_sum(sum);
}

HB_INLINE void HB_ISA(padded_add_scaled)(double *sum, const double *row, double scale,
                                         int64_t count) {
    for (int64_t j = 0; j < count; j += HB_LANES)
        lanes_accumulate(sum + j, lanes_scale(lanes_load(row + j), scale));
}

HB_INLINE void HB_ISA(padded_scale)(double *row, double scale, int64_t count) {
    for (int64_t j = 0; j < count; j += HB_LANES)
        lanes_store(row + j, lanes_scale(lanes_load(row + j), scale));
}
