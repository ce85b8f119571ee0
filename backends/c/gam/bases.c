/* Each spline's constant, line and bends (G4). */
#include <stdbool.h>

#include "common/numbers.h"
#include "common/team.h"
#include "gam/eigen.h"
#include "hingebox.h"

enum { MOST_CELLS = 1000, CUBES_WORTH_A_THREAD = 2000000 };
static const double LEAST_PENALTY = 1e-7, BINOMIALS[] = {1, 3, 3, 1};

typedef struct {
    int64_t n_cells, size;
    bool is_cyclic;
    const double *knots;
    double stiffness, offset, deviation;
} spline;

/* The matrices have a row for each B-spline. */
typedef struct {
    hb_eigen eigen;
    double *data;          /* weighted products */
    double *factor;        /* the roughness, then the Cholesky factor of data plus penalty */
    double *bending;       /* a root of the roughness: two columns for each cell, in double rows */
    double (*local)[4][4]; /* cells by Bézier values by the cell's B-splines */
    double *straight;      /* the constant and the line, each with a sum of squares of 1 */
    double *along;         /* data times those two */
    bool has_failed;
} room;

#define HB_BODY "gam/bases.inc"
#include "common/each_isa.h"

static double width(const spline *own, int64_t cell) {
    int64_t count = own->n_cells;
    if (own->is_cyclic) cell = (cell + 2 * count) % count;
    if (cell < 0 || cell >= count) return 0.0;
    return (own->knots[cell + 1] - own->knots[cell]) / (own->knots[count] - own->knots[0]);
}

static double line_at(const spline *own, int64_t knot) {
    double x = own->knots[hb_imin(hb_imax(knot, 0), own->n_cells)];
    return own->is_cyclic ? 0.0 : (x - own->knots[0] - own->offset) / own->deviation;
}

static void bezier_values(const spline *own, int64_t cell, double local[4][4]) {
    double left = width(own, cell - 1), middle = width(own, cell), right = width(own, cell + 1);
    double before = width(own, cell - 2) + left, after = right + width(own, cell + 2);
    double span = left + middle + right;
    double inner[4][4] = {{middle / (middle + before), before / (middle + before)},
                          {0, (middle + right) / span, left / span},
                          {0, right / span, (left + middle) / span},
                          {0, 0, after / (after + middle), middle / (after + middle)}};
    for (int k = 0; k < 4; k++) {
        local[0][k] = (middle * inner[0][k] + left * inner[1][k]) / (left + middle);
        local[1][k] = inner[1][k], local[2][k] = inner[2][k];
        local[3][k] = (right * inner[2][k] + middle * inner[3][k]) / (middle + right);
    }
}

static void add_cell(const spline *own, int64_t cell, const double *moments, room *work) {
    double(*local)[4] = work->local[cell], weighted[4][4] = {{0}}, bend[4], twist[4];
    double h = width(own, cell), scale = sqrt(own->stiffness / (h * h * h));
    int64_t numbers[4], stride = work->eigen.stride;
    bezier_values(own, cell, local);
    for (int k = 0; k < 4; k++) {
        numbers[k] = (cell + k) % own->size;
        double first = local[0][k], second = local[1][k], third = local[2][k], last = local[3][k];
        bend[k] = 3 * scale * (first - second - third + last);
        twist[k] = sqrt(3.0) * scale * (first - 3 * (second - third) - last);
        work->bending[2 * (numbers[k] * stride + cell)] += bend[k];
        work->bending[2 * (numbers[k] * stride + cell) + 1] += twist[k];
        for (int a = 0; a < 4; a++)
            for (int b = 0; b < 4; b++)
                weighted[k][a] += moments[a + b] * BINOMIALS[a] * BINOMIALS[b] * local[b][k];
    }
    for (int j = 0; j < 4; j++)
        for (int k = 0; k < 4; k++) {
            int64_t at = numbers[j] * stride + numbers[k];
            work->factor[at] += bend[j] * bend[k] + twist[j] * twist[k];
            for (int a = 0; a < 4; a++) work->data[at] += local[a][j] * weighted[k][a];
        }
}

static void set_straight(const spline *own, room *work) {
    int64_t stride = work->eigen.stride;
    memset(work->straight, 0, 2 * (size_t)stride * sizeof(double));
    for (int64_t k = 0; k < own->size; k++) {
        work->straight[k] = 1.0;
        work->straight[stride + k] =
            (line_at(own, k - 2) + line_at(own, k - 1) + line_at(own, k)) / 3;
    }
}

typedef struct {
    const spline *splines;
    int64_t n_cells;
    const double *moments;
    room *rooms;
    double *basis, *squares;
} bases_job;

static void one_basis(void *context, int64_t task, int worker) {
    const bases_job *job = context;
    const spline *own = &job->splines[task];
    room *work = &job->rooms[worker];
    int64_t n_cells = job->n_cells, n_functions = n_cells + 2;
    double *basis = job->basis + task * 4 * n_cells * n_functions;
    double *squares = job->squares + task * n_cells;
    size_t bytes = (size_t)(own->size * work->eigen.stride) * sizeof(double);
    memset(work->factor, 0, bytes);
    memset(work->data, 0, bytes);
    memset(work->bending, 0, 2 * bytes);
    memset(basis, 0, (size_t)(4 * n_cells * n_functions) * sizeof *basis);
    memset(squares, 0, (size_t)n_cells * sizeof *squares);

    for (int64_t cell = 0; cell < own->n_cells; cell++)
        add_cell(own, cell, job->moments + (task * n_cells + cell) * HB_GAM_MOMENTS, work);
    set_straight(own, work);
    if (!HB_PICK(whiten)(own, work)) {
        work->has_failed = true;
        return;
    }
    hb_eigen_solve(&work->eigen, own->size);
    HB_PICK(write_bends)(own, work, n_functions, basis + 2, squares);
    for (int64_t row = 0; row < 4 * n_cells; row++) basis[row * n_functions] = 1.0;
    for (int64_t cell = 0; cell < own->n_cells; cell++) {
        double left = line_at(own, cell), rise = line_at(own, cell + 1) - left;
        for (int k = 0; k < 4; k++) basis[(4 * cell + k) * n_functions + 1] = left + rise * k / 3;
    }
}

static bool read_splines(const hb_gam_splines *given, int64_t n_cells, spline *splines) {
    int64_t used = 0;
    for (int64_t at = 0; at < given->n_splines; at++) {
        int64_t n_knots = given->layout[2 * at];
        if (n_knots < 2 || n_knots > n_cells || n_knots > given->n_knots - used) return false;
        bool is_cyclic = given->layout[2 * at + 1] != 0;
        const double *scales = given->scales + 3 * at;
        splines[at] = (spline){n_knots - 1, is_cyclic ? n_knots - 1 : n_knots + 2,
                               is_cyclic,   given->knots + used,
                               scales[0],   scales[1],
                               scales[2]};
        used += n_knots;
    }
    return true;
}

int hb_gam_bases(const hb_gam_splines *splines, int64_t n_cells, const double *moments,
                 int n_threads, double *basis, double *squares) {
    int64_t count = splines->n_splines, size = n_cells + 2;
    if (count < 0 || n_cells < 2 || n_cells > MOST_CELLS) return HB_BAD_ARGUMENT;
    hb_arena arena = {0};
    int64_t useful = 1 + count * size * size * size / CUBES_WORTH_A_THREAD;
    hb_team *team = hb_team_start(&arena, (int)hb_imin(n_threads, useful));
    int n_workers = team ? hb_team_size(team) : 0;
    spline *read = HB_NEW(&arena, spline, count);
    bases_job job = {read, n_cells, moments, HB_ZEROS(&arena, room, n_workers), basis, squares};
    for (int worker = 0; worker < n_workers && !arena.failed; worker++) {
        room *work = &job.rooms[worker];
        work->eigen = hb_eigen_new(&arena, size);
        work->factor = HB_NEW(&arena, double, size * work->eigen.stride);
        work->data = HB_NEW(&arena, double, size * work->eigen.stride);
        work->bending = HB_NEW(&arena, double, 2 * size * work->eigen.stride);
        work->local = hb_allocate(&arena, n_cells, sizeof *work->local, false);
        work->straight = HB_NEW(&arena, double, 2 * work->eigen.stride);
        work->along = HB_NEW(&arena, double, 2 * work->eigen.stride);
    }
    int status = arena.failed ? HB_NO_MEMORY : HB_OK;
    if (!status && !read_splines(splines, n_cells, read)) status = HB_BAD_ARGUMENT;
    if (!status) status = hb_team_run(team, count, one_basis, &job);
    for (int worker = 0; worker < n_workers && !status; worker++)
        if (job.rooms[worker].has_failed) status = HB_BAD_ARGUMENT;
    hb_team_stop(team);
    hb_release(&arena);
    return status;
}
