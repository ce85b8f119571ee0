/* Eigenvalues and eigenvectors of small symmetric matrices. */
#ifndef HB_GAM_EIGEN_H
#define HB_GAM_EIGEN_H

#include <stdint.h>

#include "common/arena.h"

/* Room for one problem. Rows are `stride` apart, and padded with zeros to whole lanes. */
typedef struct {
    int64_t stride;
    double *matrix, *vectors, *values, *beside, *spare;
    int64_t *order;
} hb_eigen;

hb_eigen hb_eigen_new(hb_arena *arena, int64_t most_rows);

/* Use up the `size` rows of `matrix`, which must be symmetric. Then values[order[0]] is the highest
 * eigenvalue, and so on, and row k of `vectors` belongs to values[k]. Small eigenvalues keep their
 * digits if the matrix grows towards its last row. */
void hb_eigen_solve(hb_eigen *eigen, int64_t size);

static inline void hb_transpose(double *matrix, int64_t size, int64_t stride) {
    for (int64_t i = 0; i < size; i++)
        for (int64_t j = 0; j < i; j++) {
            double below = matrix[i * stride + j];
            matrix[i * stride + j] = matrix[j * stride + i];
            matrix[j * stride + i] = below;
        }
}

#endif
