/* The sums that describe each column, taken alone (I1). */
#include "common/numbers.h"
#include "common/team.h"
#include "hingebox.h"

#define HB_BODY "impute/survey.inc"
#include "common/each_isa.h"

int hb_impute_survey(const double *table, int64_t n_rows, int64_t n_columns, const double *weights,
                     hb_impute_column *columns) {
    if (n_rows < 0 || n_columns < 0) return HB_BAD_ARGUMENT;
    hb_arena arena = {0};
    hb_team *team = hb_team_start(&arena, 1);
    int status = arena.failed ? HB_NO_MEMORY : HB_OK;
    for (int64_t at = 0; at < n_columns && status == HB_OK; at++) {
        columns[at] = HB_PICK(survey)(table + at * n_rows, weights, n_rows);
        if (hb_team_interrupted(team, 0)) status = HB_INTERRUPTED;
    }
    hb_team_stop(team);
    hb_release(&arena);
    return status;
}
