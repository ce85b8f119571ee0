/* Symmetric equations by Gaussian elimination, which needs only the upper triangle. Unlike
 * Cholesky's, it survives a pivot that rounding has made negative. */

/* Leave the eliminated rows in the upper triangle, and the inverse pivots on the diagonal. */
static void HB_ISA(factor)(double *matrix, int64_t size, hb_team *team) {
    for (int64_t i = 0; i < size; i++) {
        if (i % 16 == 15 && hb_team_interrupted(team, 0)) return;
        double *restrict row = matrix + i * size;
        int64_t k = 0;
        for (; k + 4 <= i; k += 4) {
            const double *a = matrix + k * size, *b = a + size, *c = b + size, *d = c + size;
            double times[] = {a[i] * a[k], b[i] * b[k + 1], c[i] * c[k + 2], d[i] * d[k + 3]};
            for (int64_t j = i; j < size; j++)
                row[j] -= (times[0] * a[j] + times[1] * b[j]) + (times[2] * c[j] + times[3] * d[j]);
        }
        for (const double *above = matrix + k * size; k < i; k++, above += size) {
            double times = above[i] * above[k];
            for (int64_t j = i; j < size; j++) row[j] -= times * above[j];
        }
        row[i] = 1.0 / row[i];
    }
}

/* Replace the right side by the solution. */
static void HB_ISA(solve)(const double *factors, int64_t size, double *restrict x) {
    for (int64_t i = 0; i < size; i++) {
        const double *row = factors + i * size;
        double times = x[i] * row[i];
        for (int64_t j = i + 1; j < size; j++) x[j] -= times * row[j];
    }
    for (int64_t i = size - 1; i >= 0; i--) {
        const double *row = factors + i * size;
        lanes sums = lanes_all(0.0);
        int64_t j = size;
        for (; j - HB_LANES > i; j -= HB_LANES) {
            lanes solved = lanes_load(x + j - HB_LANES);
            sums = lanes_add(sums, lanes_mul(lanes_load(row + j - HB_LANES), solved));
        }
        double rest = x[i] - lanes_sum(sums);
        while (--j > i) rest -= row[j] * x[j];
        x[i] = rest * row[i];
    }
}
