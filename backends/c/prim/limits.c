/* Checking a problem, searching a sorted column, and finding the box that holds a row. */
#include "prim/limits.h"

#include "common/team.h"

enum { STRIP = 512, STRIPS_PER_TASK = 32, ROWS_WORTH_A_THREAD = 50000 };

int32_t hb_prim_check(const hb_prim_problem *problem, int64_t *level_starts) {
    if (problem->n_rows < 1 || problem->n_rows >= INT32_MAX) return -1;
    int32_t most = 0;
    level_starts[0] = 0;
    for (int64_t column = 0; column < problem->n_columns; column++) {
        int32_t n_levels = problem->n_levels[column];
        if (n_levels < 0 || n_levels > HB_MAX_LEVELS) return -1;
        level_starts[column + 1] = level_starts[column] + n_levels;
        most = n_levels > most ? n_levels : most;
    }
    return most;
}

int64_t hb_prim_count_below(const hb_prim_sorted *column, double edge, bool or_equal) {
    int64_t low = 0, high = column->n_rows;
    while (low < high) {
        int64_t middle = (low + high) / 2;
        double value = hb_prim_value(column, middle);
        if (value < edge || (or_equal && value == edge))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

typedef struct {
    const hb_prim_limit *limits;
    const int32_t *starts;
    const double *table;
    int64_t n_boxes, n_rows, row_step, column_step;
    int64_t *numbers;
} lookup;

/* Each limit sifts a list of rows with no branch on the data, and most rows fail early. */
static void look_up_strip(const lookup *job, int64_t first, int count) {
    int16_t open[STRIP], held[STRIP];
    int64_t *numbers = job->numbers + first;
    for (int i = 0; i < count; i++) open[i] = (int16_t)i, numbers[i] = -1;
    for (int64_t box = 0; box < job->n_boxes && count; box++) {
        const int16_t *rows = open;
        int n_held = count;
        for (int32_t at = job->starts[box]; at < job->starts[box + 1]; at++, rows = held) {
            const hb_prim_limit limit = job->limits[at];
            const double *x = job->table + first * job->row_step + limit.column * job->column_step;
            int n_sifted = n_held;
            n_held = 0;
            for (int i = 0; i < n_sifted; i++) {
                int16_t row = held[n_held] = rows[i];
                n_held += hb_prim_admits(&limit, x[row * job->row_step]);
            }
        }
        if (!n_held) continue;
        for (int i = 0; i < n_held; i++) numbers[rows[i]] = box;
        int n_open = 0;
        for (int i = 0; i < count; i++) {
            int16_t row = open[n_open] = open[i];
            n_open += numbers[row] < 0;
        }
        count = n_open;
    }
}

static void look_up(void *context, int64_t task, int worker) {
    (void)worker;
    const lookup *job = context;
    int64_t end = hb_imin(job->n_rows, (task + 1) * STRIP * STRIPS_PER_TASK);
    for (int64_t first = task * STRIP * STRIPS_PER_TASK; first < end; first += STRIP)
        look_up_strip(job, first, (int)hb_imin(STRIP, end - first));
}

int hb_prim_first_box(const hb_prim_limit *limits, const int32_t *starts, int64_t n_boxes,
                      const double *table, int64_t n_rows, int64_t n_columns, int64_t row_step,
                      int64_t column_step, int n_threads, int64_t *numbers) {
    if (n_boxes < 0 || n_rows < 0) return HB_BAD_ARGUMENT;
    for (int32_t at = 0; at < starts[n_boxes]; at++)
        if (limits[at].column < 0 || limits[at].column >= n_columns) return HB_BAD_ARGUMENT;
    lookup job = {limits, starts, table, n_boxes, n_rows, row_step, column_step, numbers};
    hb_arena arena = {0};
    hb_team *team = hb_team_start(&arena, (int)hb_imin(n_threads, n_rows / ROWS_WORTH_A_THREAD));
    int64_t n_tasks = hb_blocks(n_rows, STRIP * STRIPS_PER_TASK);
    int status = team ? hb_team_run(team, n_tasks, look_up, &job) : HB_NO_MEMORY;
    hb_team_stop(team);
    hb_release(&arena);
    return status;
}
