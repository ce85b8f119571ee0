/* The small dense systems of the joint columns (G8 and G9). */
#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "common/numbers.h"
#include "hingebox.h"

static const double INFLATION = 1 + 1e-11;

#define HB_BODY "gam/lines.inc"
#include "common/each_isa.h"

int hb_gam_inverse_root(int64_t size, const double *products, const double *penalties,
                        double *root) {
    if (size < 1 || size > HB_GAM_MOST_LINES) return HB_BAD_ARGUMENT;
    double factor[HB_GAM_MOST_LINES * HB_GAM_MOST_LINES];
    for (int64_t i = 0; i < size; i++) {
        const double *given = products + i * size;
        double *own = factor + i * size;
        for (int64_t j = 0; j < i; j++)
            own[j] = penalties[i] + penalties[j] < INFINITY ? given[j] : 0;
        own[i] = penalties[i] < INFINITY ? given[i] * INFLATION + penalties[i] : 1.0;
    }
    if (!HB_PICK(factorize)(factor, size, size)) return HB_BAD_ARGUMENT;
    HB_PICK(invert_factor)(factor, size, root);
    for (int64_t i = 0; i < size; i++)
        if (!(penalties[i] < INFINITY)) root[i * size + i] = 0.0;
    return HB_OK;
}

/* Turn a root into that of the system without a column. */
static void leave_out(double *root, int64_t n_rows, int64_t size, int64_t column) {
    double along[HB_GAM_MOST_LINES] = {0};
    for (double *row = root; row < root + n_rows * size; row += size)
        HB_PICK(add_scaled)(along, row, row[column], size);
    double square = along[column];
    for (int64_t j = 0; j < size; j++) along[j] /= square;
    for (double *row = root; row < root + n_rows * size; row += size) {
        HB_PICK(add_scaled)(row, along, -row[column], size);
        row[column] = 0.0;
    }
}

int hb_gam_choose_penalties(int64_t size, const double *products, const double *sums,
                            const double *prices, const double *least, double *penalties,
                            double *root, int64_t *n_rows) {
    int status = hb_gam_inverse_root(size, products, penalties, root);
    *n_rows = size;
    for (int64_t column = 0; column < size && status == HB_OK; column++) {
        if (!prices[column]) continue;
        if (penalties[column] < INFINITY) leave_out(root, *n_rows, size, column);
        penalties[column] = INFINITY;
        double *remainder = memset(root + *n_rows * size, 0, (size_t)size * sizeof *root);
        for (const double *row = root; row < remainder; row += size) {
            double along = HB_PICK(dot)(row, products + column * size, size);
            HB_PICK(add_scaled)(remainder, row, -along, size);
        }
        remainder[column] = 1.0;
        double spread = 0.0;
        for (int64_t j = 0; j < size; j++) {
            spread += remainder[j] * HB_PICK(dot)(products + j * size, remainder, size);
            if (penalties[j] < INFINITY) spread += hb_square(remainder[j]) * penalties[j];
        }
        double pull = HB_PICK(dot)(remainder, sums, size);
        double gain = spread > 0 ? hb_square(pull) / spread : 0.0;
        if (!(gain > prices[column] * (1 + 1e-6))) continue;
        penalties[column] = hb_max(spread / (gain / prices[column] - 1.0), least[column]);
        double length = sqrt(spread + penalties[column]);
        for (int64_t j = 0; j < size; j++) remainder[j] /= length;
        ++*n_rows;
    }
    return status;
}
