/* Finding rows among the knots, and evaluating piecewise cubics there (G14). */
#include <stdbool.h>

#include "common/numbers.h"
#include "common/team.h"
#include "hingebox.h"

enum { STRIP = 256, LAYOUT_SIZE = 5, ROWS_PER_TASK = 1 << 16, CELLS_WORTH_A_THREAD = 200000 };
static const double FARTHEST = 1e30;

typedef struct {
    int64_t column, n_knots, n_functions, n_controls;
    bool is_cyclic;
    const double *knots, *controls, *at_gap;
} curve;

#define HB_BODY "gam/curves.inc"
#include "common/each_isa.h"

/* Read the curve that starts at *used, and move on. Return false if it does not fit. */
static bool read_curve(const hb_gam_curves *curves, int64_t at, int64_t n_columns, int64_t *used,
                       curve *found) {
    const int64_t *size = curves->layout + LAYOUT_SIZE * at;
    curve own = {size[0], size[1], size[2], size[3], size[4] != 0};
    for (int k = 0; k < 4; k++)
        if (size[k] < 0 || size[k] > INT32_MAX) return false;
    int64_t needed = own.n_knots + own.n_functions * (own.n_controls + 1);
    if (own.column >= n_columns || own.n_knots == 1 || needed > curves->n_numbers - *used)
        return false;
    if (own.n_knots && own.n_functions && own.n_controls != 3 * own.n_knots - 2) return false;
    own.knots = curves->numbers + *used;
    own.controls = own.knots + own.n_knots;
    own.at_gap = own.controls + own.n_functions * own.n_controls;
    *used += needed;
    *found = own;
    return true;
}

static void read_strip(const hb_gam_table *table, int64_t column, int64_t first, int64_t count,
                       double *x) {
    const double *from = table->values + first * table->row_step + column * table->column_step;
    if (table->row_step == 1)
        memcpy(x, from, (size_t)count * sizeof *x);
    else
        for (int64_t i = 0; i < count; i++) x[i] = from[i * table->row_step];
    for (int64_t i = count; i % (4 * HB_LANES); i++) x[i] = 0.0;
}

typedef struct {
    const curve *curves;
    const hb_gam_table *table;
    int64_t n_cells, tasks_per_curve;
    int32_t *cells;
    double *places;
} locate_job;

static void locate_rows(void *context, int64_t task, int worker) {
    (void)worker;
    const locate_job *job = context;
    int64_t at = task / job->tasks_per_curve, n_rows = job->table->n_rows;
    int64_t start = task % job->tasks_per_curve * ROWS_PER_TASK;
    for (int64_t first = start; first < hb_imin(start + ROWS_PER_TASK, n_rows); first += STRIP) {
        int64_t count = hb_imin(STRIP, n_rows - first);
        int32_t *cells = job->cells + at * n_rows + first;
        double x[STRIP], *places = job->places + at * n_rows + first;
        read_strip(job->table, job->curves[at].column, first, count, x);
        if (!HB_PICK(locate_strip)(&job->curves[at], x, count, cells, places)) continue;
        for (int64_t i = 0; i < count; i++)
            if (isnan(x[i])) cells[i] = (int32_t)job->n_cells - 1, places[i] = 0.0;
    }
}

int hb_gam_locate(const hb_gam_curves *curves, const hb_gam_table *table, int64_t n_cells,
                  int n_threads, int32_t *cells, double *places) {
    if (curves->n_curves < 0 || table->n_rows < 0 || n_cells > INT32_MAX) return HB_BAD_ARGUMENT;
    hb_arena arena = {0};
    int64_t useful = 1 + curves->n_curves * table->n_rows / CELLS_WORTH_A_THREAD, used = 0;
    hb_team *team = hb_team_start(&arena, (int)hb_imin(n_threads, useful));
    curve *read = HB_NEW(&arena, curve, curves->n_curves);
    int status = arena.failed ? HB_NO_MEMORY : HB_OK;
    for (int64_t at = 0; at < curves->n_curves && !status; at++)
        if (!read_curve(curves, at, table->n_columns, &used, &read[at]) || !read[at].n_knots ||
            read[at].n_knots > n_cells)
            status = HB_BAD_ARGUMENT;
    locate_job job = {read, table, n_cells, hb_blocks(table->n_rows, ROWS_PER_TASK), cells, places};
    if (!status)
        status = hb_team_run(team, curves->n_curves * job.tasks_per_curve, locate_rows, &job);
    hb_team_stop(team);
    hb_release(&arena);
    return status;
}

static bool look_up_levels(const curve *own, const double *x, int64_t count, double *out,
                           int64_t n_rows) {
    for (int64_t i = 0; i < count; i++) {
        if (x[i] < 0 || x[i] >= (double)own->n_controls) return false;
        for (int64_t f = 0; f < own->n_functions; f++)
            out[f * n_rows + i] =
                isnan(x[i]) ? own->at_gap[f] : own->controls[f * own->n_controls + (int64_t)x[i]];
    }
    return true;
}

int hb_gam_evaluate(const hb_gam_curves *curves, const hb_gam_table *table, double *functions) {
    int64_t n_rows = table->n_rows, used = 0;
    if (n_rows < 0) return HB_BAD_ARGUMENT;
    for (int64_t at = 0; at < curves->n_curves; at++) {
        curve own;
        if (!read_curve(curves, at, table->n_columns, &used, &own)) return HB_BAD_ARGUMENT;
        for (int64_t first = 0; first < n_rows; first += STRIP) {
            int64_t count = hb_imin(STRIP, n_rows - first);
            double x[STRIP];
            read_strip(table, own.column, first, count, x);
            if (own.n_knots)
                HB_PICK(evaluate_strip)(&own, x, count, functions + first, n_rows);
            else if (!look_up_levels(&own, x, count, functions + first, n_rows))
                return HB_BAD_ARGUMENT;
        }
        functions += own.n_functions * n_rows;
    }
    return HB_OK;
}
