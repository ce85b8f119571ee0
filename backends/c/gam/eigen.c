/* Householder's reduction and the QL method, for the many small matrices of G4 and G6. */
#include "gam/eigen.h"

#include <float.h>

#include "common/numbers.h"
#include "common/team.h"
#include "hingebox.h"

enum { MOST_SHIFTS = 60, MOST_SIZE = 1 << 10, CUBES_WORTH_A_THREAD = 2000000 };
/* Squares below this count as 0, so that no reciprocal overflows. */
static const double LEAST_SQUARE = 1e-290;

#define HB_BODY "gam/eigen.inc"
#include "common/each_isa.h"

hb_eigen hb_eigen_new(hb_arena *arena, int64_t most_rows) {
    int64_t stride = HB_LANES * hb_blocks(most_rows, HB_LANES);
    return (hb_eigen){stride,
                      HB_NEW(arena, double, most_rows * stride),
                      HB_NEW(arena, double, most_rows * stride),
                      HB_NEW(arena, double, stride),
                      HB_NEW(arena, double, stride),
                      HB_NEW(arena, double, stride),
                      HB_NEW(arena, int64_t, stride)};
}

void hb_eigen_solve(hb_eigen *eigen, int64_t size) {
    HB_PICK(reduce)(eigen, size);
    HB_PICK(gather_reflections)(eigen, size);
    HB_PICK(rotate_until_diagonal)(eigen, size);
    for (int64_t k = 0; k < size; k++) {
        int64_t at = k;
        for (; at && eigen->values[eigen->order[at - 1]] < eigen->values[k]; at--)
            eigen->order[at] = eigen->order[at - 1];
        eigen->order[at] = k;
    }
}

typedef struct {
    int64_t size;
    const double *matrices;
    hb_eigen *rooms;
    double *values, *vectors;
} diagonalize_job;

/* The caller's matrices shrink towards their last rows, so they are read backwards. */
static void diagonalize_one(void *context, int64_t task, int worker) {
    const diagonalize_job *job = context;
    hb_eigen *eigen = &job->rooms[worker];
    int64_t size = job->size, last = size - 1, stride = eigen->stride;
    const double *matrix = job->matrices + task * size * size;
    memset(eigen->matrix, 0, (size_t)(size * stride) * sizeof(double));
    for (int64_t i = 0; i < size; i++)
        for (int64_t j = i; j < size; j++)
            eigen->matrix[i * stride + j] = eigen->matrix[j * stride + i] =
                matrix[(last - i) * size + last - j];
    hb_eigen_solve(eigen, size);
    for (int64_t k = 0; k < size; k++) {
        const double *vector = eigen->vectors + eigen->order[k] * stride;
        job->values[task * size + k] = eigen->values[eigen->order[k]];
        for (int64_t i = 0; i < size; i++)
            job->vectors[(task * size + i) * size + k] = vector[last - i];
    }
}

int hb_gam_diagonalize(int64_t count, int64_t size, const double *matrices, int n_threads,
                       double *values, double *vectors) {
    if (count < 0 || size < 1 || size > MOST_SIZE) return HB_BAD_ARGUMENT;
    hb_arena arena = {0};
    int64_t useful = 1 + count * size * size * size / CUBES_WORTH_A_THREAD;
    hb_team *team = hb_team_start(&arena, (int)hb_imin(n_threads, useful));
    int n_workers = team ? hb_team_size(team) : 0;
    diagonalize_job job = {size, matrices, HB_NEW(&arena, hb_eigen, n_workers), values, vectors};
    for (int worker = 0; worker < n_workers && !arena.failed; worker++)
        job.rooms[worker] = hb_eigen_new(&arena, size);
    int status = arena.failed ? HB_NO_MEMORY : hb_team_run(team, count, diagonalize_one, &job);
    hb_team_stop(team);
    hb_release(&arena);
    return status;
}
