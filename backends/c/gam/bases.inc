/* The loops of bases.c. Its matrices are banded, or nearly, so skipping zeros saves most work. */
#include "common/cholesky.inc"
#include "gam/rows.inc"

/* Multiply rows of some width by the inverse of the factor, or of its transpose. */
static void HB_ISA(divide)(const room *work, bool transposed, int64_t size, double *rows,
                           int64_t width) {
    int64_t stride = work->eigen.stride;
    for (int64_t turn = 0; turn < size; turn++) {
        int64_t i = transposed ? size - 1 - turn : turn;
        double *row = rows + i * width;
        for (int64_t k = transposed ? i + 1 : 0; k < (transposed ? size : i); k++) {
            double entry = work->factor[transposed ? k * stride + i : i * stride + k];
            if (entry != 0.0) HB_ISA(padded_add_scaled)(row, rows + k * width, -entry, width);
        }
        HB_ISA(padded_scale)(row, 1.0 / work->factor[i * stride + i], width);
    }
}

/* Make eigen.matrix the penalty's share in data plus penalty; the straight functions get 2. */
static bool HB_ISA(whiten)(const spline *own, room *work) {
    int64_t size = own->size, stride = work->eigen.stride;
    double *shares = work->eigen.matrix;
    memset(shares, 0, (size_t)(size * stride) * sizeof *shares);
    for (int64_t at = 0; at < 2 * stride; at += stride) {
        double *straight = work->straight + at, *along = work->along + at;
        memset(along, 0, (size_t)stride * sizeof *along);
        for (int64_t i = 0; i < size; i++)
            HB_ISA(padded_add_scaled)(along, work->data + i * stride, straight[i], size);
        double scale = 1.0 / sqrt(HB_ISA(padded_dot)(along, straight, size) + 1e-300);
        HB_ISA(padded_scale)(straight, scale, size);
        HB_ISA(padded_scale)(along, scale, size);
        for (int64_t i = 0; i < size; i++)
            HB_ISA(padded_add_scaled)(shares + i * stride, along, 2 * along[i], size);
    }
    for (int64_t i = 0; i < size; i++) {
        double least = LEAST_PENALTY * work->data[i * stride + i];
        shares[i * stride + i] += least;
        work->factor[i * stride + i] += least;
        HB_ISA(padded_add_scaled)(work->factor + i * stride, work->data + i * stride, 1.0, size);
    }
    if (!HB_ISA(factorize)(work->factor, size, stride)) return false;
    HB_ISA(divide)(work, false, size, shares, stride);
    hb_transpose(shares, size, stride);
    HB_ISA(divide)(work, false, size, shares, stride);

    /* The roughness comes in by its root, in which smooth functions lose fewer digits. */
    HB_ISA(divide)(work, false, size, work->bending, 2 * stride);
    for (int64_t j = 0; j < size; j++) {
        const double *row = work->bending + 2 * j * stride;
        int64_t reach = 2 * (own->is_cyclic ? size : j + 1);
        for (int64_t i = j; i < size; i++) {
            shares[i * stride + j] += HB_ISA(padded_dot)(row, work->bending + 2 * i * stride, reach);
            shares[j * stride + i] = shares[i * stride + j];
        }
    }
    return true;
}

/* Turn the eigenvectors, from the lowest share on, into Bézier values by bends. */
static void HB_ISA(write_bends)(const spline *own, room *work, int64_t n_functions, double *bends,
                                double *squares) {
    const hb_eigen *eigen = &work->eigen;
    int64_t size = own->size, stride = eigen->stride, n_bends = size - (own->is_cyclic ? 1 : 2);
    double *coef = eigen->matrix, *mix = eigen->spare;
    memset(coef, 0, (size_t)(size * stride) * sizeof *coef);
    for (int64_t k = 0; k < n_bends; k++) {
        int64_t at = eigen->order[size - 1 - k];
        double share = hb_max(eigen->values[at], LEAST_PENALTY / 2), scale = 1.0 / sqrt(share);
        squares[k] = hb_max(1.0 / share - 1.0, 0.0);
        for (int64_t i = 0; i < size; i++)
            coef[i * stride + k] = eigen->vectors[at * stride + i] * scale;
    }
    HB_ISA(divide)(work, true, size, coef, stride);
    for (int64_t at = 0; at < 2 * stride; at += stride) {
        memset(mix, 0, (size_t)stride * sizeof *mix);
        for (int64_t i = 0; i < size; i++)
            HB_ISA(padded_add_scaled)(mix, coef + i * stride, work->along[at + i], size);
        for (int64_t i = 0; i < size; i++)
            HB_ISA(padded_add_scaled)(coef + i * stride, mix, -work->straight[at + i], size);
    }
    for (int64_t cell = 0; cell < own->n_cells; cell++) {
        const double *rows[4];
        for (int k = 0; k < 4; k++) rows[k] = coef + (cell + k) % size * stride;
        for (int a = 0; a < 4; a++) {
            const double *of = work->local[cell][a];
            double *restrict out = bends + (4 * cell + a) * n_functions;
            for (int64_t k = 0; k < n_bends; k++)
                out[k] = (of[0] * rows[0][k] + of[1] * rows[1][k]) +
                         (of[2] * rows[2][k] + of[3] * rows[3][k]);
        }
    }
}
