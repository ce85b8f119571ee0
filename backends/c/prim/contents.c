/* Keeping count of the rows in a box. */
#include "prim/contents.h"

#include <string.h>

/* The box's totals start below 2^TOTAL_BITS units, and get finer units once they have lost
 * SPARE_BITS. So an outlier that has left costs no digits. */
enum { TOTAL_BITS = 61, SPARE_BITS = 5, LEAST_EXPONENT = -1000 };
/* Rows leave in no order, so past the size of the cache each would be waited for. */
enum { BATCH = 4096, LOOK_AHEAD = 64 };

static double unit_for(double total) {
    int exponent;
    frexp(total, &exponent);
    return ldexp(1.0, (int)hb_imax(exponent - TOTAL_BITS, LEAST_EXPONENT));
}

/* Add some rows to their bins if `sign` is 1, or subtract them if it is -1. */
static inline void count_rows(hb_prim_contents *box, const int32_t *rows, int64_t count, int sign) {
    const int64_t n_columns = box->problem->n_columns, n_bins = box->bins->count;
    const uint8_t *of_cell = box->bins->of_cell;
    hb_prim_tally total = box->total, *by_row = box->by_row, *first_bins = box->by_bin;
    for (int64_t i = 0; i < count; i++) {
        if (sign < 0 && i + LOOK_AHEAD < count) {
            __builtin_prefetch(by_row + rows[i + LOOK_AHEAD]);
            __builtin_prefetch(of_cell + rows[i + LOOK_AHEAD] * n_columns);
            __builtin_prefetch(of_cell + (rows[i + LOOK_AHEAD] + 1) * n_columns - 1);
        }
        hb_prim_tally tally = sign > 0 ? by_row[rows[i]] : -by_row[rows[i]], *by_bin = first_bins;
        const uint8_t *bins = of_cell + rows[i] * n_columns;
#pragma GCC unroll 4
        for (int64_t at = 0; at < n_columns; at++, by_bin += n_bins) by_bin[bins[at]] += tally;
        total += tally;
    }
    box->total = total;
}

static int64_t drop_departed(const hb_prim_contents *box, int32_t *rows, int64_t n_listed) {
    int64_t count = 0;
    for (int64_t i = 0; i < n_listed; i++) count += hb_prim_counts(box, rows[count] = rows[i]);
    return count;
}

/* Most peels take the lowest row, so keep a short list of those below halfway to the mean. */
static void list_low_rows(hb_prim_contents *box) {
    const double *response = box->problem->response;
    double bar = box->origin + (box->lowest + box->mean) / 2;
    int64_t count = 0;
    for (int64_t i = 0, n_listed = box->n_listed; i < n_listed; i++)
        if (response[box->rows[i]] <= bar) box->low_rows[count++] = box->rows[i];
    box->n_low = count;
}

/* Return whether the short list still had the lowest row. */
static bool find_lowest(hb_prim_contents *box) {
    const double *response = box->problem->response;
    box->n_low = drop_departed(box, box->low_rows, box->n_low);
    double lowest = INFINITY;
    for (const int32_t *row = box->low_rows; row < box->low_rows + box->n_low; row++)
        if (response[*row] < lowest) lowest = response[box->lowest_row = *row];
    return box->n_low > 0;
}

static void find_extremes(hb_prim_contents *box) {
    const double *response = box->problem->response;
    double lowest = INFINITY, highest = -INFINITY;
    for (int64_t i = 0, n_listed = box->n_listed; i < n_listed; i++) {
        int32_t row = box->rows[i];
        if (response[row] < lowest) lowest = response[box->lowest_row = row];
        if (response[row] > highest) highest = response[box->highest_row = row];
    }
}

/* Choose the origin and the units for the listed rows, and count them. Fail if their sums are not
 * finite. */
static bool count_afresh(hb_prim_contents *box) {
    const double *response = box->problem->response, *weights = box->problem->weights;
    const int32_t *rows = box->rows;
    const int64_t count = box->n_listed;
    double origin = box->origin = response[box->lowest_row], weight = 0, sum = 0;
    for (int64_t i = 0; i < count; i++) {
        weight += weights[rows[i]];
        sum += weights[rows[i]] * (response[rows[i]] - origin);
    }
    if (!isfinite(weight + sum)) return false;
    box->weight_unit = unit_for(weight);
    box->sum_unit = unit_for(sum);
    size_t n_bins = (size_t)(box->problem->n_columns * box->bins->count);
    memset(box->by_bin, 0, n_bins * sizeof *box->by_bin);
    box->total = (hb_prim_tally){0};
    const double per_weight = 1 / box->weight_unit, per_sum = 1 / box->sum_unit;
    hb_prim_tally *by_row = box->by_row;
    for (int64_t first = 0; first < count; first += BATCH) {
        int64_t end = hb_imin(first + BATCH, count);
        for (int64_t i = first; i < end; i++) {
            double w = weights[rows[i]], excess = w * (response[rows[i]] - origin);
            by_row[rows[i]] = (hb_prim_tally){hb_imax(1, (int64_t)(w * per_weight + 0.5)),
                                              (int64_t)(excess * per_sum + 0.5)};
        }
        count_rows(box, rows + first, end - first, 1);
    }
    return true;
}

static void read_figures(hb_prim_contents *box) {
    box->weight = hb_prim_weight(box, box->total);
    box->mean = hb_prim_mean(box, box->total);
    box->lowest = box->problem->response[box->lowest_row] - box->origin;
    box->highest = box->problem->response[box->highest_row] - box->origin;
}

int hb_prim_fill(hb_prim_contents *box, const hb_prim_problem *problem, const hb_prim_bins *bins,
                 hb_arena *arena) {
    int64_t n = problem->n_rows, count = 0;
    *box = (hb_prim_contents){problem, bins};
    /* malloc keeps one large block for the next call, but gives several back to the system. */
    size_t per_row = sizeof(hb_prim_tally) + 3 * sizeof(int32_t) + sizeof(uint8_t);
    hb_prim_tally *block = hb_allocate(arena, n + 1, per_row, false);
    /* The spare room makes any byte a safe number for a bin. */
    box->by_bin = HB_ZEROS(arena, hb_prim_tally, problem->n_columns * bins->count + UINT8_MAX);
    if (arena->failed) return HB_NO_MEMORY;
    block[0] = (hb_prim_tally){0};
    box->by_row = block + 1;
    int32_t *rows = box->rows = (int32_t *)(box->by_row + n);
    box->low_rows = rows + n;
    box->exits = rows + 2 * n;
    uint8_t *flags = box->flags = (uint8_t *)(box->exits + n);
    const double *weights = problem->weights;
    bool are_weights = true;
    for (int32_t row = 0; row < n; row++) {
        are_weights &= weights[row] >= 0;
        rows[count] = row;
        count += flags[row] = weights[row] > 0 ? HB_PRIM_COUNTS : 0;
    }
    box->n_listed = count;
    find_extremes(box);
    if (!are_weights || !count || !count_afresh(box)) return HB_BAD_ARGUMENT;
    read_figures(box);
    return HB_OK;
}

void hb_prim_remove(hb_prim_contents *box, const hb_prim_sorted *column, int64_t first, int64_t end) {
    const hb_prim_sorted sorted = *column;
    uint8_t *flags = box->flags;
    for (; first < end; first += BATCH) {
        int32_t counted[BATCH], followed[BATCH];
        int64_t n_counted = 0, n_followed = 0;
        for (int64_t place = first; place < hb_imin(first + BATCH, end); place++) {
            int64_t row = hb_prim_row(&sorted, place);
            if (place + LOOK_AHEAD < end)
                __builtin_prefetch(flags + hb_prim_row(&sorted, place + LOOK_AHEAD), 1);
            counted[n_counted] = followed[n_followed] = (int32_t)row;
            n_counted += flags[row] & HB_PRIM_COUNTS;
            n_followed += flags[row] / HB_PRIM_IS_FOLLOWED;
            flags[row] = 0;
        }
        count_rows(box, counted, n_counted, -1);
        for (int64_t i = 0; i < n_followed; i++) box->exits[followed[i]] = box->step;
    }
}

void hb_prim_measure(hb_prim_contents *box) {
    box->step++;
    bool has_lowest = hb_prim_counts(box, box->lowest_row) || find_lowest(box);
    if (!has_lowest || !hb_prim_counts(box, box->highest_row)) {
        box->n_listed = drop_departed(box, box->rows, box->n_listed);
        find_extremes(box);
    }
    read_figures(box);
    if (!has_lowest) list_low_rows(box);
    double least = ldexp(1.0, TOTAL_BITS - SPARE_BITS), excess = box->mean - box->lowest;
    if (box->weight >= least * box->weight_unit && box->weight * excess >= least * box->sum_unit)
        return;
    box->n_listed = drop_departed(box, box->rows, box->n_listed);
    count_afresh(box);
    read_figures(box);
}
