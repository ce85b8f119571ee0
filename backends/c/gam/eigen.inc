/* The loops of eigen.c. */
#include "gam/rows.inc"

/* Write v' times the leading block of `count` rows and columns. v[count] must be 0. */
HB_INLINE void HB_ISA(mix_rows)(const double *rows, int64_t stride, const double *v, int64_t count,
                                double *mix) {
    for (int64_t j = 0; j < count; j += HB_LANES) {
        lanes even = lanes_all(0.0), odd = even;
        for (int64_t i = 0; i < count; i += 2) {
            even = lanes_add_scaled(even, lanes_load(rows + i * stride + j), v[i]);
            odd = lanes_add_scaled(odd, lanes_load(rows + (i + 1) * stride + j), v[i + 1]);
        }
        lanes_store(mix + j, lanes_add(even, odd));
    }
    for (int64_t j = count; j % HB_LANES; j++) mix[j] = 0.0;
}

/* Make the matrix tridiagonal: `values` on the diagonal, and beside[k] between k and k + 1. Row k
 * is left with the vector v of its reflection, I - vv'. */
static void HB_ISA(reduce)(hb_eigen *eigen, int64_t size) {
    int64_t stride = eigen->stride;
    double *w = eigen->spare;
    for (int64_t k = size - 1; k > 0; k--) {
        double *v = eigen->matrix + k * stride;
        eigen->values[k] = v[k];
        memset(v + k, 0, (size_t)(stride - k) * sizeof *v);
        double square = HB_ISA(padded_dot)(v, v, k), length = copysign(sqrt(square), v[k - 1]);
        double scale = square > LEAST_SQUARE ? 1.0 / sqrt(square + length * v[k - 1]) : 0.0;
        eigen->beside[k - 1] = -length;
        v[k - 1] += length;
        HB_ISA(padded_scale)(v, scale, k);

        HB_ISA(mix_rows)(eigen->matrix, stride, v, k, w);
        HB_ISA(padded_add_scaled)(w, v, -HB_ISA(padded_dot)(v, w, k) / 2, k);
        for (int64_t j = 0; j < k; j += HB_LANES) {
            lanes own_v = lanes_load(v + j), own_w = lanes_load(w + j);
            for (int64_t i = 0; i < k; i++) {
                double *row = eigen->matrix + i * stride + j;
                lanes both = lanes_add_scaled(lanes_scale(own_v, w[i]), own_w, v[i]);
                lanes_store(row, lanes_sub(lanes_load(row), both));
            }
        }
    }
    eigen->values[0] = eigen->matrix[0];
}

/* Multiply the reflections together. The rows of `vectors` become the tridiagonal form's axes. */
static void HB_ISA(gather_reflections)(hb_eigen *eigen, int64_t size) {
    int64_t stride = eigen->stride;
    double *axes = eigen->vectors;
    memset(axes, 0, (size_t)(size * stride) * sizeof *axes);
    for (int64_t k = 0; k < size; k++) {
        const double *v = eigen->matrix + k * stride;
        HB_ISA(mix_rows)(axes, stride, v, k, eigen->spare);
        for (int64_t j = 0; j < k; j += HB_LANES) {
            lanes mix = lanes_load(eigen->spare + j);
            for (int64_t i = 0; i < k; i++)
                lanes_accumulate(axes + i * stride + j, lanes_scale(mix, -v[i]));
        }
        axes[k * stride + k] = 1.0;
    }
    hb_transpose(axes, size, stride);
}

/* One implicit QL step on rows `first` to `last`, with Wilkinson's shift. */
HB_INLINE void HB_ISA(shift)(hb_eigen *eigen, int64_t size, int64_t first, int64_t last) {
    double *restrict d = eigen->values, *restrict e = eigen->beside;
    double g = (d[first + 1] - d[first]) / (2 * e[first]), sine = 1.0, cosine = 1.0, moved = 0.0;
    g = d[last] - d[first] + e[first] / (g + copysign(sqrt(g * g + 1), g));
    int64_t i = last - 1, stride = eigen->stride;
    for (; i >= first; i--) {
        double f = sine * e[i], b = cosine * e[i], square = f * f + g * g, r = sqrt(square);
        e[i + 1] = r;
        if (square < LEAST_SQUARE) break;
        double inverse = 1.0 / square;
        sine = f * inverse * r, cosine = g * inverse * r;
        g = d[i + 1] - moved;
        r = (d[i] - g) * sine + cosine * (2 * b);
        moved = sine * r;
        d[i + 1] = g + moved;
        g = cosine * r - b;
        double *upper = eigen->vectors + i * stride, *lower = upper + stride;
        for (int64_t j = 0; j < size; j += HB_LANES) {
            lanes x = lanes_load(upper + j), y = lanes_load(lower + j);
            lanes_store(upper + j, lanes_sub(lanes_scale(x, cosine), lanes_scale(y, sine)));
            lanes_store(lower + j, lanes_add(lanes_scale(x, sine), lanes_scale(y, cosine)));
        }
    }
    d[i + 1] -= moved;
    e[i + 1] = i < first ? g : 0.0;
    e[last] = 0.0;
}

static void HB_ISA(rotate_until_diagonal)(hb_eigen *eigen, int64_t size) {
    const double *d = eigen->values, *e = eigen->beside;
    for (int64_t first = 0; first < size; first++)
        for (int n_shifts = 0; n_shifts < MOST_SHIFTS; n_shifts++) {
            int64_t last = first;
            while (last < size - 1 && e[last] * e[last] > LEAST_SQUARE &&
                   fabs(e[last]) > DBL_EPSILON / 2 * (fabs(d[last]) + fabs(d[last + 1])))
                last++;
            if (last == first) break;
            HB_ISA(shift)(eigen, size, first, last);
        }
}
