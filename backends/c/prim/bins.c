/* Cutting each sorted column into bins, once for all the peeling that is done on a table. */
#include "common/team.h"
#include "prim/limits.h"

enum { MOST_BINS = 256 };

/* Aim at equal sizes. A run that two of the aims fall in gets a bin to itself. */
static void cut_numbers(const hb_prim_sorted *column, int64_t n_numbers, int64_t n_bins,
                        int32_t *starts) {
    double before = NAN;
    for (int64_t bin = 1; bin < n_bins; bin++) {
        double value = hb_prim_value(column, bin * n_numbers / n_bins);
        bool is_known = value == before && starts[bin - 1] > bin * n_numbers / n_bins;
        starts[bin] = is_known ? starts[bin - 1]
                               : (int32_t)hb_prim_count_below(column, value, value == before);
        before = value;
    }
}

static void cut_column(const hb_prim_sorted *column, int32_t n_levels, int64_t n_bins,
                       int32_t *starts) {
    int64_t n_numbers = hb_prim_count_below(column, INFINITY, true), gaps = n_bins - 1;
    if (n_levels && n_levels < n_bins)
        for (int64_t bin = 1; bin < gaps; bin++)
            starts[bin] = (int32_t)hb_prim_count_below(column, (double)bin, false);
    else
        cut_numbers(column, n_numbers, gaps, starts);
    starts[gaps] = (int32_t)n_numbers;
    starts[n_bins] = (int32_t)column->n_rows;
}

int hb_prim_bin(const hb_prim_problem *problem, hb_prim_bins *bins) {
    int64_t n = problem->n_rows, n_columns = problem->n_columns, n_bins = bins->count;
    if (n < 1 || n >= INT32_MAX || n_bins < 2 || n_bins > MOST_BINS) return HB_BAD_ARGUMENT;
    hb_arena arena = {0};
    hb_team *team = hb_team_start(&arena, 1);
    /* One column's bins fit in a cache that those of the whole table would overflow. */
    uint8_t *of_row = HB_ZEROS(&arena, uint8_t, n), *of_cell = bins->of_cell;
    int status = arena.failed ? HB_NO_MEMORY : HB_OK;
    for (int64_t at = 0; at < n_columns && status == HB_OK; at++) {
        const hb_prim_sorted column = hb_prim_sorted_of(problem, at);
        int32_t *starts = bins->starts + at * (n_bins + 1);
        starts[0] = 0;
        cut_column(&column, problem->n_levels[at], n_bins, starts);
        for (int64_t bin = 0; bin < n_bins; bin++)
            for (int64_t place = starts[bin], end = starts[bin + 1]; place < end; place++)
                of_row[hb_prim_row(&column, place)] = (uint8_t)bin;
        for (int64_t row = 0; row < n; row++) of_cell[row * n_columns + at] = of_row[row];
        if (hb_team_interrupted(team, 0)) status = HB_INTERRUPTED;
    }
    hb_team_stop(team);
    hb_release(&arena);
    return status;
}
