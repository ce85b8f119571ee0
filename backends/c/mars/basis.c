/* The values of terms, and of their weighted sum, on blocks of rows that stay in cache. */
#include "common/team.h"
#include "mars/factor.h"

enum { BLOCK = 256, BLOCKS_PER_TASK = 16 };

typedef struct {
    const hb_mars_terms *terms;
    const double *coef, *table;
    int64_t n_rows, n_responses, row_step, column_step;
    /* The columns that the terms use, and each column's place among them. */
    int32_t n_used, *used, *place;
    double *scratch, *out;
} evaluation;

static inline int64_t scratch_size(const evaluation *job) {
    return (job->n_used + job->n_responses + 1) * BLOCK;
}

#define HB_BODY "mars/basis.inc"
#include "common/each_isa.h"

static bool list_used_columns(evaluation *job, int32_t n_columns) {
    for (int32_t f = 0; f < job->terms->starts[job->terms->n_terms]; f++) {
        const hb_mars_factor *factor = &job->terms->factors[f];
        if (!hb_mars_factor_is_valid(factor, n_columns)) return false;
        int32_t *place = &job->place[factor->column];
        if (*place < job->n_used && job->used[*place] == factor->column) continue;
        *place = job->n_used;
        job->used[job->n_used++] = factor->column;
    }
    return true;
}

int hb_mars_evaluate(const hb_mars_terms *terms, const double *coef, int32_t n_responses,
                     const double *table, int64_t n_rows, int32_t n_columns, int64_t row_step,
                     int64_t column_step, int n_threads, double *out) {
    if (terms->n_terms < 0 || n_rows < 0 || (coef ? n_responses < 0 : n_responses != 0))
        return HB_BAD_ARGUMENT;
    hb_arena arena = {0};
    int64_t n_tasks = hb_blocks(n_rows, BLOCK * BLOCKS_PER_TASK);
    hb_team *team = hb_team_start(&arena, (int)hb_imin(n_threads, n_tasks / 4));
    evaluation job = {terms, coef, table, n_rows, n_responses, row_step, column_step, .out = out};
    job.used = HB_NEW(&arena, int32_t, n_columns);
    job.place = HB_ZEROS(&arena, int32_t, n_columns);
    int status = arena.failed                         ? HB_NO_MEMORY
                 : list_used_columns(&job, n_columns) ? HB_OK
                                                      : HB_BAD_ARGUMENT;
    if (status == HB_OK) {
        job.scratch = HB_NEW(&arena, double, scratch_size(&job) * hb_team_size(team));
        status = arena.failed ? HB_NO_MEMORY : hb_team_run(team, n_tasks, HB_PICK(evaluate), &job);
    }
    hb_team_stop(team);
    hb_release(&arena);
    return status;
}
