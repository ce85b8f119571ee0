/* The loops of curves.c over one strip of rows. x is padded to a multiple of 4 * HB_LANES. */
#include "gam/controls.inc"

/* Return whether the strip has gaps; they land in cell 0. */
static bool HB_ISA(locate_strip)(const curve *own, double *restrict x, int64_t count,
                                 int32_t *restrict cells, double *restrict places) {
    typedef int64_t counter __attribute__((vector_size(8 * HB_WIDTH), aligned(8), may_alias));
    const double *knots = own->knots;
    if (own->is_cyclic) {
        double low = knots[0], period = knots[own->n_knots - 1] - low;
        for (int64_t i = 0; i < count; i++)
            x[i] = hb_min(low + period, hb_max(low, x[i] - period * floor((x[i] - low) / period)));
    }
    /* With so few knots, counting those below a value beats a search. */
    int64_t below[STRIP];
    for (int64_t i = 0; i < count; i += 4 * HB_WIDTH) {
        const hb_register *values = (const hb_register *)(x + i);
        counter sums[4] = {{0}};
        for (int64_t k = 1; k < own->n_knots - 1; k++)
            for (int part = 0; part < 4; part++) sums[part] -= (counter)(values[part] >= knots[k]);
        memcpy(below + i, sums, sizeof sums);
    }
    int64_t n_gaps = 0;
    for (int64_t i = 0; i < count; i++) {
        double left = knots[below[i]], place = (x[i] - left) / (knots[below[i] + 1] - left);
        cells[i] = (int32_t)below[i];
        places[i] = hb_min(hb_max(place, -FARTHEST), FARTHEST);
        n_gaps += x[i] != x[i];
    }
    return n_gaps > 0;
}

static void HB_ISA(evaluate_strip)(const curve *own, double *restrict x, int64_t count,
                                   double *restrict out, int64_t n_rows) {
    int32_t cells[STRIP], outside[STRIP];
    double places[STRIP], weights[4][STRIP];
    HB_ISA(locate_strip)(own, x, count, cells, places);
    for (int64_t i = 0; i < count; i++) {
        double t = places[i], u = 1.0 - t;
        weights[0][i] = u * u * u;
        weights[1][i] = 3.0 * u * u * t;
        weights[2][i] = 3.0 * u * t * t;
        weights[3][i] = t * t * t;
    }
    int64_t n_outside = 0;
    for (int64_t i = 0; i < count; i++) {
        outside[n_outside] = (int32_t)i;
        n_outside += (places[i] < 0.0) | (places[i] > 1.0);
    }
    for (int64_t f = 0; f < own->n_functions; f++, out += n_rows) {
        const double *controls = own->controls + f * own->n_controls;
        int64_t row = 0;
        for (; row + 4 <= count; row += 4) {
            quartet c[4];
            HB_ISA(read_controls)(controls, 3, cells + row, c);
            for (int k = 0; k < 4; k++) c[k] *= *(const quartet *)(weights[k] + row);
            *(quartet *)(out + row) = (c[0] + c[1]) + (c[2] + c[3]);
        }
        for (; row < count; row++) {
            const double *c = controls + 3 * cells[row];
            out[row] = (c[0] * weights[0][row] + c[1] * weights[1][row]) +
                       (c[2] * weights[2][row] + c[3] * weights[3][row]);
        }
        /* A gap's place is -FARTHEST, so it is among these. */
        for (int64_t k = 0; k < n_outside; k++) {
            int64_t i = outside[k];
            const double *c = controls + 3 * cells[i];
            out[i] = isnan(x[i])       ? own->at_gap[f]
                     : places[i] < 0.0 ? c[0] + 3.0 * (c[1] - c[0]) * places[i]
                                       : c[3] + 3.0 * (c[3] - c[2]) * (places[i] - 1.0);
        }
    }
}
