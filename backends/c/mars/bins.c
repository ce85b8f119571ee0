/* Bins for each column. They decide only how much is scanned, never the result. */
#include <string.h>

#include "mars/search.h"

enum { MAX_LEVELS = 65000, SMALLEST_BIN = 8 };
static const double COARSENESS = 2.0;

/* The slack in a bin's bound grows as size^2 / rank^1.5, for the rank counted from the nearer end,
 * so these sizes keep it even. */
static int64_t bin_size(int64_t place, int64_t n_rows) {
    double rank = (double)hb_imin(place, n_rows - place);
    return hb_imax(SMALLEST_BIN, (int64_t)(COARSENESS * sqrt(rank * sqrt(rank))));
}

static int64_t most_numeric_bins(int64_t n_rows) {
    int64_t count = 1;
    for (int64_t place = 0; place < n_rows; place += bin_size(place, n_rows)) count++;
    /* Runs of ties can cut each bin short once. */
    return 2 * count + 2;
}

/* Return the first place in [low, high) whose value is not below `value`, or not up to it. */
static int64_t bisect(const mars_column *column, int64_t low, int64_t high, double value,
                      bool past_equals) {
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        double x = column->x[column->order[middle]];
        if (x < value || (past_equals && x == value))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void cut_numbers(mars_column *column, int64_t n_rows, int64_t room) {
    int64_t n_present = bisect(column, 0, n_rows, INFINITY, true);
    int32_t bin = 0;
    for (int64_t start = 0, end; start < n_present; start = end, bin++) {
        column->edges[bin] = column->x[column->order[start]];
        column->starts[bin] = (int32_t)start;
        int64_t target = start + bin_size(start, n_present);
        if (target >= n_present || bin + 2 >= room) target = n_present - 1;
        double next = column->x[column->order[target]];
        end = next > column->edges[bin] ? bisect(column, start, target, next, false)
                                        : bisect(column, target, n_present, next, true);
        end = hb_imax(end, start + 1);
        if (bin + 1 == room) end = n_present;
    }
    column->n_bins = bin;
    column->edges[bin] = 0.0;
    column->starts[bin] = (int32_t)n_present;
    column->starts[bin + 1] = (int32_t)n_rows;
    for (bin = 0; bin <= column->n_bins; bin++)
        for (int64_t place = column->starts[bin]; place < column->starts[bin + 1]; place++)
            column->bins[column->order[place]] = (uint16_t)bin;
}

static bool read_levels(mars_column *column, int64_t n_rows) {
    column->n_bins = column->n_levels;
    bool valid = true;
    for (int64_t row = 0; row < n_rows; row++) {
        double level = column->x[row];
        bool known = level >= 0.0 && level < column->n_levels;
        column->bins[row] = (uint16_t)(known ? level : column->n_levels);
        valid &= known || isnan(level);
    }
    return valid;
}

typedef struct {
    hb_mars_search *search;
    int32_t *kept_order;
    int64_t room;
    _Atomic bool invalid;
} binning;

static void bin_column(void *context, int64_t index, int worker) {
    binning *job = context;
    mars_column *column = &job->search->columns[index];
    const mars_parent *constant = &job->search->parents[0];
    int64_t n_rows = job->search->problem.n_rows;
    if (column->n_levels) {
        if (!read_levels(column, n_rows)) job->invalid = true;
        return;
    }
    uint32_t largest = 0;
    for (int64_t place = 0; place < n_rows; place++)
        largest = (uint32_t)column->order[place] > largest ? (uint32_t)column->order[place] : largest;
    if (largest >= n_rows) {
        job->invalid = true;
        return;
    }
    if (job->kept_order) {
        int32_t *kept = job->kept_order + index * (constant->n_support + 1), n_kept = 0;
        for (int64_t place = 0; place < n_rows && n_kept < constant->n_support; place++) {
            kept[n_kept] = column->order[place];
            n_kept += constant->values[column->order[place]] > 0.0;
        }
        if (n_kept < constant->n_support) {
            job->invalid = true;
            return;
        }
        column->order = kept;
    }
    memset(column->bins, 0, (size_t)n_rows * sizeof(uint16_t));
    cut_numbers(column, constant->n_support, job->room);
    (void)worker;
}

int mars_make_bins(hb_mars_search *search) {
    const hb_mars_problem *problem = &search->problem;
    hb_arena *arena = &search->arena;
    int64_t n_rows = problem->n_rows, n_columns = problem->n_columns;
    int64_t n_kept = search->parents[0].n_support, n_edges = 0;
    binning job = {.search = search, .room = most_numeric_bins(n_kept)};
    for (int64_t j = 0; j < n_columns; j++) {
        if (problem->n_levels[j] < 0 || problem->n_levels[j] > MAX_LEVELS) return HB_BAD_ARGUMENT;
        n_edges += hb_imax(job.room, problem->n_levels[j]) + 2;
    }
    if (n_kept < n_rows) job.kept_order = HB_NEW(arena, int32_t, (n_kept + 1) * n_columns);
    search->columns = HB_NEW(arena, mars_column, n_columns);
    uint16_t *bins = HB_NEW(arena, uint16_t, n_rows * n_columns);
    double *edges = HB_ZEROS(arena, double, n_edges);
    int32_t *starts = HB_NEW(arena, int32_t, n_edges);
    if (arena->failed) return HB_NO_MEMORY;
    for (int64_t j = 0, used = 0; j < n_columns; j++) {
        search->columns[j] = (mars_column){.x = problem->table + j * n_rows,
                                           .order = problem->order + j * n_rows,
                                           .n_levels = problem->n_levels[j],
                                           .edges = edges + used,
                                           .starts = starts + used,
                                           .bins = bins + j * n_rows};
        used += hb_imax(job.room, problem->n_levels[j]) + 2;
    }
    int status = hb_team_run(search->team, n_columns, bin_column, &job);
    if (status || job.invalid) return status ? status : HB_BAD_ARGUMENT;
    for (int64_t j = 0; j < n_columns; j++) {
        search->columns[j].offset = search->n_all_bins;
        search->n_all_bins += search->columns[j].n_bins + 1;
        search->most_bins = (int32_t)hb_imax(search->most_bins, search->columns[j].n_bins + 1);
    }
    return HB_OK;
}
