/* The expected values of gaps under a mixture of Gaussians (I4).
 *
 * Each lane of a register holds one cluster, so every width of register gives the same bits. Sums
 * skip the coordinates that are 0, as most indicators of levels are. */
#include <math.h>

#include "common/numbers.h"
#include "common/team.h"
#include "hingebox.h"

enum { ROWS_PER_POLL = 16, PIVOTS_PER_LOG = 16 };

typedef struct {
    const hb_impute_mixture *mixture;
    const double *points, *weights;
    int64_t n_rows;
    double *filled, *moments;
} expectation;

/* One row: first its gaps, then its other coordinates that are not 0, and last the constant 1. */
typedef struct {
    int64_t n_gaps, n_listed, *places;
    const double *values;
} sparse_row;

static inline void list_row(const double *values, int64_t width, sparse_row *row) {
    int64_t count = 0;
    for (int64_t i = 0; i < width; i++) {
        row->places[count] = i;
        count += isnan(values[i]) != 0;
    }
    row->n_gaps = count;
    for (int64_t i = 0; i < width; i++) {
        row->places[count] = i;
        count += fabs(values[i]) > 0.0;
    }
    row->places[count] = width;
    row->n_listed = count;
    row->values = values;
}

#define HB_BODY "impute/expect.inc"
#include "common/each_isa.h"

/* A single Gaussian would leave all lanes but one idle. */
#define HB_SUFFIX single
#define HB_WIDTH 1
typedef double hb_register;
#include HB_BODY

int hb_impute_expect(const hb_impute_mixture *mixture, const double *points, int64_t n_rows,
                     const double *weights, double *filled, double *moments) {
    if (mixture->n_clusters < 1 || mixture->width < 0 || n_rows < 0 || (weights && !moments))
        return HB_BAD_ARGUMENT;
    hb_arena arena = {0};
    hb_team *team = hb_team_start(&arena, 1);
    expectation job = {mixture, points, weights, n_rows, filled, moments};
    int status = arena.failed               ? HB_NO_MEMORY
                 : mixture->n_clusters == 1 ? expect_single(&job, &arena, team)
                                            : HB_PICK(expect)(&job, &arena, team);
    hb_team_stop(team);
    hb_release(&arena);
    return status;
}
