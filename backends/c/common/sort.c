/* A radix sort on the leading bits in which the keys differ. Each item packs those bits above its
 * row number; the few runs that they leave undecided are sorted again on their own. */
#include "common/sort.h"

#include <math.h>
#include <string.h>

#include "common/numbers.h"
#include "common/team.h"
#include "hingebox.h"

enum { SHORT_RUN = 16, MAX_DIGIT_BITS = 11, MAX_PASSES = 3, ROWS_WORTH_A_THREAD = 20000 };

/* Map doubles to integers of the same order, with -0 equal to 0. */
static inline uint64_t key_of(double value) {
    uint64_t bits;
    value += 0.0;
    memcpy(&bits, &value, sizeof bits);
    return bits ^ ((uint64_t)((int64_t)bits >> 63) | UINT64_C(1) << 63);
}

static int bit_length(uint64_t value) { return value ? 64 - __builtin_clzll(value) : 0; }

static void insertion_sort(const double *values, int32_t *rows, int64_t count) {
    for (int64_t next = 1; next < count; next++) {
        int32_t row = rows[next];
        int64_t place = next;
        for (; place > 0 && values[rows[place - 1]] > values[row]; place--)
            rows[place] = rows[place - 1];
        rows[place] = row;
    }
}

/* Sort items on their upper `bits` of 32; return the buffer that holds the result. */
static uint64_t *radix_sort(uint64_t *items, uint64_t *spare, int64_t count, int bits) {
    int widest = (int)hb_imin(MAX_DIGIT_BITS, hb_imax(bit_length((uint64_t)count), 6));
    int n_passes = (int)hb_blocks(bits, widest), width = (int)hb_blocks(bits, n_passes);
    uint32_t places[MAX_PASSES][1 << MAX_DIGIT_BITS], mask = (1u << width) - 1;
    for (int pass = 0; pass < MAX_PASSES; pass++)
        memset(places[pass], 0, (mask + 1) * sizeof(uint32_t));
    for (int64_t i = 0; i < count; i++) {
        uint64_t key = items[i] >> 32;
        places[0][key & mask]++;
        if (n_passes > 1) places[1][key >> width & mask]++;
        if (n_passes > 2) places[2][key >> 2 * width]++;
    }
    for (int pass = 0; pass < n_passes; pass++) {
        uint32_t *place = places[pass], total = 0;
        for (uint32_t digit = 0; digit <= mask; digit++) {
            total += place[digit];
            place[digit] = total - place[digit];
        }
        int shift = 32 + pass * width;
        for (int64_t i = 0; i < count; i++) spare[place[items[i] >> shift & mask]++] = items[i];
        uint64_t *sorted = spare;
        spare = items;
        items = sorted;
    }
    return items;
}

static void sort_rows(const double *values, int32_t *rows, int64_t count, uint64_t *items,
                      uint64_t *spare) {
    if (count <= SHORT_RUN) {
        insertion_sort(values, rows, count);
        return;
    }
    uint64_t lowest = UINT64_MAX, highest = 0, first = key_of(values[rows[0]]), differing = 0;
    for (int64_t i = 0; i < count; i++) {
        uint64_t key = items[i] = key_of(values[rows[i]]);
        lowest = key < lowest ? key : lowest;
        highest = key > highest ? key : highest;
        differing |= key ^ first;
    }
    if (!differing) return;
    int top = bit_length(highest - lowest), bottom = __builtin_ctzll(differing);
    int affordable = (int)hb_imin(32, MAX_PASSES * hb_imax(bit_length((uint64_t)count), 6));
    int shift = (int)hb_imax(bottom, top - affordable);
    for (int64_t i = 0; i < count; i++)
        items[i] = (items[i] - lowest) >> shift << 32 | (uint32_t)rows[i];
    const uint64_t *sorted = radix_sort(items, spare, count, top - shift);
    for (int64_t i = 0; i < count; i++) rows[i] = (int32_t)(uint32_t)sorted[i];
    if (shift == bottom) return;
    for (int64_t start = 0, end; start < count; start = end) {
        for (end = start + 1; end < count && sorted[end] >> 32 == sorted[start] >> 32;) end++;
        if (end - start > 1)
            sort_rows(values, rows + start, end - start, items + start, spare + start);
    }
}

void hb_argsort(const double *values, int64_t count, int32_t *order, uint64_t *scratch) {
    int64_t n_present = 0;
    for (int64_t row = 0; row < count; row++) {
        order[n_present] = (int32_t)row;
        n_present += !isnan(values[row]);
    }
    for (int64_t row = 0, place = n_present; place < count; row++) {
        order[place] = (int32_t)row;
        place += isnan(values[row]) != 0;
    }
    sort_rows(values, order, n_present, scratch, scratch + count);
}

typedef struct {
    const double *table;
    int64_t n_rows;
    int32_t *order;
    uint64_t *scratch;
    hb_team *team;
} sort_job;

static void sort_column(void *context, int64_t column, int worker) {
    const sort_job *job = context;
    int64_t n = job->n_rows;
    if (hb_team_interrupted(job->team, worker)) return;
    hb_argsort(job->table + column * n, n, job->order + column * n, job->scratch + 2 * n * worker);
}

int hb_sort_columns(const double *table, int64_t n_rows, int64_t n_columns, int n_threads,
                    int32_t *order) {
    if (n_rows < 0 || n_rows > INT32_MAX || n_columns < 0) return HB_BAD_ARGUMENT;
    hb_arena arena = {0};
    int64_t useful = hb_imin(n_columns, 1 + n_rows * n_columns / ROWS_WORTH_A_THREAD);
    hb_team *team = hb_team_start(&arena, (int)hb_imin(n_threads, useful));
    uint64_t *scratch = team ? HB_NEW(&arena, uint64_t, 2 * n_rows * hb_team_size(team)) : NULL;
    sort_job job = {table, n_rows, order, scratch, team};
    int status = arena.failed ? HB_NO_MEMORY : hb_team_run(team, n_columns, sort_column, &job);
    hb_team_stop(team);
    hb_release(&arena);
    return status;
}
