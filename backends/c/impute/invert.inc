#include "common/cholesky.inc"
#include "common/vectors.inc"

static bool HB_ISA(invert)(const double *matrix, int64_t size, double *inverse,
                           double *log_determinant) {
    double root[HB_IMPUTE_MOST_INVERTED * HB_IMPUTE_MOST_INVERTED];
    size_t n_bytes = (size_t)(size * size) * sizeof *inverse;
    if (!HB_ISA(factorize)(memcpy(inverse, matrix, n_bytes), size, size)) return false;
    *log_determinant = 0.0;
    for (int64_t i = 0; i < size; i++) *log_determinant += 2.0 * log(inverse[i * size + i]);
    HB_ISA(invert_factor)(inverse, size, root);
    memset(inverse, 0, n_bytes);
    for (int64_t i = 0; i < size; i++) {
        for (int64_t k = i; k < size; k++)
            HB_ISA(add_scaled)(inverse + i * size, root + k * size, root[k * size + i], i + 1);
        for (int64_t j = 0; j < i; j++) inverse[j * size + i] = inverse[i * size + j];
    }
    return true;
}
