/* The smoother and the backfitting sweep (G8), and the moments that smoothers are built from. */
#include <stdbool.h>

#include "common/numbers.h"
#include "common/team.h"
#include "hingebox.h"

/* Rows take turns among several copies of the sums, so that a run in one cell does not stall. */
enum { COPIES = 4, STRIP = 256, ROWS_PER_POLL = 1 << 20, CELLS_WORTH_A_THREAD = 200000 };
static const double MOMENT_SIGNS[] = {1, -1, 1, -1, 1, -1, 1};
static const double RESIDUAL_SCALES[] = {1, -3, 3, -1};

#define HB_BODY "gam/sweep.inc"
#include "common/each_isa.h"

static bool rows_are_valid(const hb_gam_rows *rows) {
    return rows->n_terms >= 0 && rows->n_rows >= 0 && rows->n_cells > 0 &&
           rows->n_cells <= INT32_MAX;
}

static void merge_copies(const double *copies, int64_t n_cells, int64_t width,
                         const double *scales, int64_t n_sums, double *sums) {
    for (int64_t cell = 0; cell < n_cells; cell++)
        for (int64_t k = 0; k < n_sums; k++) {
            const double *own = copies + cell * COPIES * width + k;
            double sum = (own[0] + own[width]) + (own[2 * width] + own[3 * width]);
            sums[cell * n_sums + k] = scales[k] * sum;
        }
}

typedef struct {
    const hb_gam_rows *rows;
    const double *weights;
    double *copies, *moments;
    bool *is_invalid;
} moments_job;

static void term_moments(void *context, int64_t term, int worker) {
    const moments_job *job = context;
    int64_t n = job->rows->n_rows, n_cells = job->rows->n_cells;
    const int32_t *cells = job->rows->cells + term * n;
    double *copies = job->copies + worker * n_cells * COPIES * HB_LANES;
    if (!HB_PICK(cells_are_valid)(cells, n, n_cells)) {
        job->is_invalid[worker] = true;
        return;
    }
    memset(copies, 0, (size_t)n_cells * COPIES * HB_LANES * sizeof *copies);
    HB_PICK(add_moments)(cells, job->rows->places + term * n, job->weights, n, copies);
    merge_copies(copies, n_cells, HB_LANES, MOMENT_SIGNS, HB_GAM_MOMENTS,
                 job->moments + term * n_cells * HB_GAM_MOMENTS);
}

int hb_gam_moments(const hb_gam_rows *rows, const double *weights, int n_threads, double *moments) {
    if (!rows_are_valid(rows) || !rows->places) return HB_BAD_ARGUMENT;
    hb_arena arena = {0};
    int64_t useful = 1 + rows->n_terms * rows->n_rows / CELLS_WORTH_A_THREAD;
    hb_team *team = hb_team_start(&arena, (int)hb_imin(n_threads, useful));
    int size = team ? hb_team_size(team) : 1;
    double *copies = HB_NEW(&arena, double, size * rows->n_cells * COPIES * HB_LANES);
    moments_job job = {rows, weights, copies, moments, HB_ZEROS(&arena, bool, size)};
    int status = arena.failed ? HB_NO_MEMORY : hb_team_run(team, rows->n_terms, term_moments, &job);
    for (int worker = 0; worker < size && !status; worker++)
        if (job.is_invalid[worker]) status = HB_BAD_ARGUMENT;
    hb_team_stop(team);
    hb_release(&arena);
    return status;
}

typedef struct {
    double *copies, *function, *partial, *scores;
} workspace;

/* From a term's sums of residuals by cell, refit it. Leave its change by cell in their place. */
static double smooth(const hb_gam_smoothers *smoothers, int64_t term, int64_t size, double *coef,
                     const workspace *work) {
    int64_t count = smoothers->n_directions, n_choices = smoothers->n_choices, best = 0;
    const double *directions =
        smoothers->directions ? smoothers->directions + term * count * size : NULL;
    const double *information = smoothers->information + term * count;
    const double *penalties = smoothers->penalties + term * n_choices;
    double *function = work->function, *partial = work->partial, *scores = work->scores;
    for (int64_t k = 0; k < count; k++) {
        double sum = directions ? HB_PICK(dot)(directions + k * size, function, size) : function[k];
        partial[k] = information[k] * coef[k] + sum;
    }
    if (n_choices > 1) {
        HB_PICK(gains)(partial, information, count, penalties, n_choices, scores);
        double highest = -INFINITY;
        for (int64_t at = 0; at < n_choices; at++)
            highest = hb_max(scores[at] -= smoothers->costs[term * n_choices + at], highest);
        while (best < n_choices - 1 && scores[best] < highest - smoothers->tie_tolerance) best++;
    }
    memset(function, 0, (size_t)size * sizeof *function);
    for (int64_t k = 0; k < count; k++) {
        double fit = partial[k] / (information[k] + penalties[best]), step = fit - coef[k];
        coef[k] = fit;
        if (!directions)
            function[k] = step;
        else if (step != 0.0)
            HB_PICK(add_scaled)(function, directions + k * size, step, size);
    }
    return penalties[best];
}

static bool is_zero(const double *values, int64_t count) {
    while (count && values[count - 1] == 0.0) count--;
    return count == 0;
}

int hb_gam_sweep(const hb_gam_rows *rows, const hb_gam_smoothers *smoothers, const double *weights,
                 double *coef, double *residuals, double *change, double *chosen) {
    if (!rows_are_valid(rows) || smoothers->n_directions < 0 || smoothers->n_choices < 1 ||
        !rows->places != !smoothers->directions ||
        (!rows->places && smoothers->n_directions != rows->n_cells))
        return HB_BAD_ARGUMENT;
    hb_arena arena = {0};
    hb_team *team = hb_team_start(&arena, 1);
    int64_t n = rows->n_rows, width = rows->places ? 4 : 1, size = width * rows->n_cells;
    workspace work = {HB_NEW(&arena, double, COPIES * size), HB_NEW(&arena, double, size),
                      HB_NEW(&arena, double, smoothers->n_directions),
                      HB_NEW(&arena, double, smoothers->n_choices)};
    int status = arena.failed ? HB_NO_MEMORY : HB_OK;

    /* One pass applies the last term's change and sums for the next, while a strip is in cache. */
    bool has_moved = false;
    for (int64_t term = 0; term <= rows->n_terms && !status; term++) {
        memset(work.copies, 0, (size_t)size * COPIES * sizeof(double));
        for (int64_t first = 0; first < n && !status; first += STRIP) {
            int64_t count = hb_imin(STRIP, n - first), at = term * n + first;
            if (has_moved)
                HB_PICK(apply)(rows->cells + at - n, rows->places ? rows->places + at - n : NULL,
                               work.function, weights + first, count, residuals + first,
                               change + first);
            if (first % ROWS_PER_POLL == 0 && hb_team_interrupted(team, 0)) status = HB_INTERRUPTED;
            if (term == rows->n_terms) continue;
            if (HB_PICK(cells_are_valid)(rows->cells + at, count, rows->n_cells))
                HB_PICK(add_residuals)(rows->cells + at, rows->places ? rows->places + at : NULL,
                                       residuals + first, count, work.copies);
            else
                status = HB_BAD_ARGUMENT;
        }
        if (term == rows->n_terms || status) break;
        merge_copies(work.copies, rows->n_cells, width, RESIDUAL_SCALES, width, work.function);
        chosen[term] = smooth(smoothers, term, size, coef + term * smoothers->n_directions, &work);
        has_moved = !is_zero(work.function, size);
    }
    hb_team_stop(team);
    hb_release(&arena);
    return status;
}

int hb_gam_expand(const hb_gam_rows *rows, int64_t n_functions, const int64_t *terms,
                  const double *functions, double *expanded) {
    if (!rows_are_valid(rows) || !rows->places) return HB_BAD_ARGUMENT;
    int64_t n = rows->n_rows;
    for (int64_t f = 0; f < n_functions; f++) {
        if (terms[f] < 0 || terms[f] >= rows->n_terms) return HB_BAD_ARGUMENT;
        const int32_t *cells = rows->cells + terms[f] * n;
        if (!HB_PICK(cells_are_valid)(cells, n, rows->n_cells)) return HB_BAD_ARGUMENT;
        HB_PICK(values)(cells, rows->places + terms[f] * n, functions + f * 4 * rows->n_cells, n,
                        expanded + f * n);
    }
    return HB_OK;
}
