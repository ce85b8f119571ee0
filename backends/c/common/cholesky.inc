/* Leave the Cholesky factor in the lower triangle. Return false if there is none. */
static bool HB_ISA(factorize)(double *matrix, int64_t size, int64_t stride) {
    for (int64_t j = 0; j < size; j++) {
        if (!(matrix[j * stride + j] > 0.0)) return false;
        double pivot = matrix[j * stride + j] = sqrt(matrix[j * stride + j]);
        for (int64_t i = j + 1; i < size; i++) {
            double *row = matrix + i * stride;
            if (row[j] == 0.0) continue;
            row[j] /= pivot;
            for (int64_t k = j + 1; k <= i; k++) row[k] -= row[j] * matrix[k * stride + j];
        }
    }
    return true;
}

/* Write the inverse of that factor, with zeros above its diagonal. */
static inline void HB_ISA(invert_factor)(const double *factor, int64_t size,
                                         double *restrict root) {
    memset(root, 0, (size_t)(size * size) * sizeof *root);
    for (int64_t i = 0; i < size; i++) {
        const double *own = factor + i * size;
        double *row = root + i * size;
        row[i] = 1.0;
        for (int64_t j = 0; j < i; j++)
            for (int64_t k = 0; k <= j; k++) row[k] -= root[j * size + k] * own[j];
        for (int64_t j = 0; j <= i; j++) row[j] /= own[i];
    }
}
