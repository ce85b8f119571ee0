/* The loops of sweep.c. */
#include "common/vectors.inc"
#include "gam/controls.inc"

static bool HB_ISA(cells_are_valid)(const int32_t *cells, int64_t count, int64_t n_cells) {
    uint32_t highest = 0;
    for (int64_t i = 0; i < count; i++)
        highest = (uint32_t)cells[i] > highest ? (uint32_t)cells[i] : highest;
    return highest < n_cells;
}

static void HB_ISA(add_moments)(const int32_t *cells, const double *places, const double *weights,
                                int64_t count, double *copies) {
    /* Lane k multiplies 6 - k factors 1 - t and k factors 0 - t; MOMENT_SIGNS undoes the sign. */
    static const double steps[] = {1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0};
    lanes ends[6];
    for (int k = 0; k < 6; k++) ends[k] = lanes_load(steps + k);
    for (int64_t i = 0; i < count; i++) {
        lanes t = lanes_all(places[i]), product = lanes_all(weights[i]);
        for (int k = 0; k < 6; k++) product = lanes_mul(product, lanes_sub(ends[k], t));
        lanes_accumulate(copies + (cells[i] * (int64_t)COPIES + i % COPIES) * HB_LANES, product);
    }
}

static void HB_ISA(add_residuals)(const int32_t *cells, const double *places,
                                  const double *residuals, int64_t count, double *copies) {
    if (!places) {
        for (int64_t i = 0; i < count; i++)
            copies[cells[i] * (int64_t)COPIES + i % COPIES] += residuals[i];
        return;
    }
    /* RESIDUAL_SCALES turns these products into Bernstein's. */
    const quartet a = {1, 0, 0, 0}, b = {1, 1, 0, 0}, c = {1, 1, 1, 0};
    _Pragma("GCC unroll 4") for (int64_t i = 0; i < count; i++) {
        double t = places[i];
        quartet *sum = (quartet *)copies + cells[i] * (int64_t)COPIES + i % COPIES;
        *sum += ((a - t) * (b - t)) * ((c - t) * residuals[i]);
    }
}

static void HB_ISA(values)(const int32_t *cells, const double *places, const double *function,
                           int64_t count, double *restrict values) {
#define BEZIER(c, t, u) \
    ((c[0] * u + c[1] * (3.0 * t)) * (u * u) + (c[2] * (3.0 * u) + c[3] * t) * (t * t))
    int64_t i = 0;
    if (!places)
        for (; i < count; i++) values[i] = function[cells[i]];
    for (; i + 4 <= count; i += 4) {
        quartet c[4], t = *(const quartet *)(places + i), u = 1.0 - t;
        HB_ISA(read_controls)(function, 4, cells + i, c);
        *(quartet *)(values + i) = BEZIER(c, t, u);
    }
    for (; i < count; i++) {
        const double *c = function + 4 * (int64_t)cells[i], t = places[i], u = 1.0 - t;
        values[i] = BEZIER(c, t, u);
    }
#undef BEZIER
}

static void HB_ISA(apply)(const int32_t *cells, const double *places, const double *function,
                          const double *weights, int64_t count, double *restrict residuals,
                          double *restrict change) {
    double moved[STRIP];
    HB_ISA(values)(cells, places, function, count, moved);
    for (int64_t i = 0; i < count; i++) {
        residuals[i] -= weights[i] * moved[i];
        change[i] += moved[i];
    }
}

static void HB_ISA(gains)(const double *partial, const double *information, int64_t count,
                          const double *penalties, int64_t n_choices, double *restrict gains) {
    memset(gains, 0, (size_t)n_choices * sizeof *gains);
    for (int64_t k = 0; k < count; k++)
        for (int64_t at = 0; at < n_choices; at++)
            gains[at] += partial[k] * partial[k] / (information[k] + penalties[at]);
}
