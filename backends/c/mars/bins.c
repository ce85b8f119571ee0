/* Bins for each column. They decide only how much is scanned, never the result. */
#include <string.h>

#include "mars/search.h"

enum { SMALLEST_BIN = 5, ENOUGH_BINS = 400 };
_Static_assert(HB_MAX_LEVELS < UINT16_MAX, "a bin's number has 16 bits");
static const double COARSENESS = 0.8, WIDEST = 2.5;

/* The slack in a bin's bound grows as size^2 / rank^1.5, for the rank counted from the nearer end,
 * so these sizes keep it even. Bins beside a knot of the model are always scanned, hence the cap.
 * More than ENOUGH_BINS would leave each only a few rows of a block, and overflow the cache. */
static int64_t bin_size(int64_t place, int64_t n_rows) {
    double rank = (double)hb_imin(place, n_rows - place);
    double cap = hb_max(WIDEST * sqrt((double)n_rows), (double)n_rows / ENOUGH_BINS);
    double size = hb_min(COARSENESS * sqrt(rank * sqrt(rank)), cap);
    return hb_imax(SMALLEST_BIN, (int64_t)size);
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

static void cut_numbers(mars_column *column, int64_t n_rows, int64_t room, uint16_t *bins) {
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
            bins[column->order[place]] = (uint16_t)bin;
}

static bool read_levels(mars_column *column, int64_t n_rows, uint16_t *bins) {
    column->n_bins = column->n_levels;
    bool valid = true;
    for (int64_t row = 0; row < n_rows; row++) {
        double level = column->x[row];
        bool known = level >= 0.0 && level < column->n_levels;
        bins[row] = (uint16_t)(known ? level : column->n_levels);
        valid &= known || isnan(level);
    }
    return valid;
}

/* A counting sort of each block by bin. `counts` has room for every bin. */
static void group_blocks(mars_column *column, const double *kept, const uint16_t *bins,
                         int64_t n_rows, uint16_t *counts) {
    mars_run *runs = column->runs;
    for (int64_t first = 0; first < n_rows; first += HB_MARS_BLOCK, runs += column->max_runs) {
        int64_t end = hb_imin(n_rows, first + HB_MARS_BLOCK), n_runs = 0;
        memset(counts, 0, (size_t)(column->n_bins + 1) * sizeof *counts);
        for (int64_t row = first; row < end; row++) counts[bins[row]] += kept[row] > 0.0;
        for (int32_t bin = 0, total = 0; bin <= column->n_bins; bin++) {
            uint16_t length = counts[bin];
            if (length) runs[n_runs++] = (mars_run){(uint16_t)bin, length};
            counts[bin] = (uint16_t)total;
            total += length;
        }
        runs[n_runs] = (mars_run){0};
        for (int64_t row = first; row < end; row++) {
            if (!(kept[row] > 0.0)) continue;
            int64_t place = first + counts[bins[row]]++;
            column->places[place] = (uint16_t)(row - first);
            column->distances[place] = column->x[row] - column->edges[bins[row]];
        }
    }
}

typedef struct {
    hb_mars_search *search;
    int32_t *kept_orders;
    uint16_t *scratch;
    int64_t room, scratch_size;
    _Atomic bool invalid;
} binning;

/* Check a column's order, and leave out of it the rows of no weight. */
static bool read_order(const binning *job, int64_t index) {
    mars_column *column = &job->search->columns[index];
    const mars_parent *constant = &job->search->parents[0];
    int64_t n_rows = job->search->problem.n_rows, n_kept = 0;
    uint32_t largest = 0;
    for (int64_t place = 0; place < n_rows; place++) {
        uint32_t row = (uint32_t)column->order[place];
        largest = row > largest ? row : largest;
    }
    if (largest >= n_rows || !job->kept_orders) return largest < n_rows;
    int32_t *kept = job->kept_orders + index * constant->n_support;
    for (int64_t place = 0; place < n_rows && n_kept < constant->n_support; place++) {
        kept[n_kept] = column->order[place];
        n_kept += constant->values[column->order[place]] > 0.0;
    }
    column->order = kept;
    return n_kept == constant->n_support;
}

static void bin_column(void *context, int64_t index, int worker) {
    binning *job = context;
    mars_column *column = &job->search->columns[index];
    const mars_parent *constant = &job->search->parents[0];
    int64_t n_rows = job->search->problem.n_rows;
    uint16_t *bins = job->scratch + worker * job->scratch_size;
    if (!(column->n_levels ? read_levels(column, n_rows, bins) : read_order(job, index))) {
        job->invalid = true;
        return;
    }
    if (!column->n_levels) {
        memset(bins, 0, (size_t)n_rows * sizeof *bins);
        cut_numbers(column, constant->n_support, job->room, bins);
    }
    group_blocks(column, constant->values, bins, n_rows, bins + n_rows);
}

static int allocate_columns(hb_mars_search *search, binning *job) {
    const hb_mars_problem *problem = &search->problem;
    hb_arena *arena = &search->arena;
    int64_t n_rows = problem->n_rows, n_columns = problem->n_columns, most = 0;
    search->columns = HB_NEW(arena, mars_column, n_columns);
    uint16_t *places = HB_NEW(arena, uint16_t, n_rows * n_columns);
    double *distances = HB_NEW(arena, double, n_rows * n_columns);
    for (int64_t j = 0; j < n_columns && !arena->failed; j++) {
        int32_t n_levels = problem->n_levels[j];
        if (n_levels < 0 || n_levels > HB_MAX_LEVELS) return HB_BAD_ARGUMENT;
        int64_t room = (n_levels ? n_levels : job->room) + 2;
        int64_t max_runs = hb_imin(room, HB_MARS_BLOCK + 1);
        most = hb_imax(most, room);
        search->columns[j] = (mars_column){
            .x = problem->table + j * n_rows,
            .order = problem->order + j * n_rows,
            .n_levels = n_levels,
            .edges = HB_ZEROS(arena, double, room),
            .starts = HB_NEW(arena, int32_t, room),
            .places = places + j * n_rows,
            .distances = distances + j * n_rows,
            .runs = HB_NEW(arena, mars_run, max_runs * hb_blocks(n_rows, HB_MARS_BLOCK)),
            .max_runs = max_runs};
    }
    job->scratch_size = n_rows + most;
    job->scratch = HB_NEW(arena, uint16_t, job->scratch_size * hb_team_size(search->team));
    int64_t n_kept = search->parents[0].n_support;
    if (n_kept < n_rows) job->kept_orders = HB_NEW(arena, int32_t, n_kept * n_columns);
    return arena->failed ? HB_NO_MEMORY : HB_OK;
}

int mars_make_bins(hb_mars_search *search) {
    int64_t n_columns = search->problem.n_columns;
    binning job = {.search = search, .room = most_numeric_bins(search->parents[0].n_support)};
    int status = allocate_columns(search, &job);
    if (!status) status = hb_team_run(search->team, n_columns, bin_column, &job);
    if (status || job.invalid) return status ? status : HB_BAD_ARGUMENT;
    for (int64_t j = 0; j < n_columns; j++) {
        search->columns[j].offset = search->n_all_bins;
        search->n_all_bins += search->columns[j].n_bins + 1;
        search->most_bins = (int32_t)hb_imax(search->most_bins, search->columns[j].n_bins + 1);
    }
    return HB_OK;
}
