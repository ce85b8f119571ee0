/* The expected values of gaps under a mixture of Gaussians (I4).
 *
 * Each lane of a register holds one cluster, so every width of register gives the same bits. Rows
 * with equally many gaps go through each step together, as a tile, so that no step waits for the
 * one before. Sums skip the coordinates that are 0 in a whole tile, as most indicators of levels
 * are. Rows with the same gaps are brought together, since they share a factorization. */
#include <math.h>

#include "common/numbers.h"
#include "common/team.h"
#include "hingebox.h"

enum { TILE = 4, PIVOTS_IN_ROOT = 4, PIVOTS_PER_LOG = 8, CELLS_PER_POLL = 2048 };
enum { PATTERN_BITS = 9, N_PATTERNS = 1 << PATTERN_BITS };
#define EACH_ROW for (int r = 0; r < TILE; r++)
/* Inlined into one function, the steps would run no faster, and take far longer to compile. */
#define STEP static __attribute__((noinline)) void

typedef struct {
    const hb_impute_mixture *mixtures;
    int64_t n_mixtures, width;
    const double *points, *weights;
    double *filled, *moments;
    /* The rows with k gaps are order[starts[k]] up to order[starts[k + 1]]. */
    int64_t *order, *starts;
} expectation;

typedef struct {
    int64_t n_gaps, n_listed, rows[TILE];
    bool has_new_gaps; /* or just those of the tile before */
    double weights[TILE];
    int64_t (*gaps)[TILE], (*old_gaps)[TILE];
    /* The listed coordinates, of which the constant 1 is the last; and their values, 0 at gaps. */
    int64_t *places;
    double (*known)[TILE];
    double (*fills)[TILE]; /* summed over the mixtures */
} tile;

/* List the rows of `from` by their keys, and in their old order where those are equal. `starts` has
 * n_keys + 2 zeros, and is left with where each key's rows start. */
static void deal(const int64_t *from, int64_t n_rows, const int32_t *keys, int64_t n_keys,
                 int64_t *starts, int64_t *to) {
    for (int64_t row = 0; row < n_rows; row++) starts[keys[row] + 2]++;
    for (int64_t key = 2; key <= n_keys; key++) starts[key] += starts[key - 1];
    for (int64_t at = 0; at < n_rows; at++) to[starts[keys[from[at]] + 1]++] = from[at];
}

static void order_rows(expectation *job, int64_t n_rows, hb_arena *arena) {
    int64_t width = job->width, pattern_starts[N_PATTERNS + 2] = {0};
    int32_t *counts = HB_NEW(arena, int32_t, n_rows), *patterns = HB_NEW(arena, int32_t, n_rows);
    int64_t *by_pattern = HB_NEW(arena, int64_t, n_rows);
    job->order = HB_NEW(arena, int64_t, n_rows);
    job->starts = HB_ZEROS(arena, int64_t, width + 3);
    if (arena->failed) return;
    for (int64_t row = 0; row < n_rows; row++) {
        uint64_t bits = 0, count = 0;
        for (int64_t i = 0; i < width; i++) {
            uint64_t is_gap = isnan(job->points[row * width + i]) != 0;
            bits = 2 * bits + is_gap;
            count += is_gap;
        }
        /* Patterns that share a hash are mixed, which costs only time. */
        patterns[row] = (int32_t)(bits * 0x9e3779b97f4a7c15 >> (64 - PATTERN_BITS));
        counts[row] = (int32_t)count;
        job->order[row] = row;
    }
    deal(job->order, n_rows, patterns, N_PATTERNS, pattern_starts, by_pattern);
    deal(by_pattern, n_rows, counts, width + 1, job->starts, job->order);
}

/* A tile that is short of rows repeats its last one, with no weight. */
static inline void read_tile(const expectation *job, int64_t first, int64_t end, tile *t) {
    int64_t width = job->width, n_gaps[TILE] = {0}, n = 0, (*old_gaps)[TILE] = t->gaps;
    t->gaps = t->old_gaps;
    t->old_gaps = old_gaps;
    EACH_ROW {
        t->rows[r] = job->order[hb_imin(first + r, end - 1)];
        t->weights[r] = job->weights && first + r < end ? job->weights[t->rows[r]] : 0.0;
    }
    for (int64_t i = 0; i < width; i++) {
        uint64_t any_bits = 0;
        EACH_ROW {
            union {
                double value;
                uint64_t bits;
            } x = {job->points[t->rows[r] * width + i]};
            uint64_t is_gap = isnan(x.value) != 0;
            t->gaps[n_gaps[r]][r] = i;
            n_gaps[r] += (int64_t)is_gap;
            any_bits |= x.bits &= is_gap - 1; /* a branch here could not be predicted */
            t->known[n][r] = x.value;
        }
        t->places[n] = i;
        n += any_bits != 0;
    }
    EACH_ROW t->known[n][r] = 1.0;
    t->places[n] = width;
    t->n_listed = n + 1;
    t->has_new_gaps = t->n_gaps != n_gaps[0];
    for (int64_t i = 0; i < n_gaps[0] && !t->has_new_gaps; i++)
        EACH_ROW t->has_new_gaps |= t->gaps[i][r] != old_gaps[i][r];
    t->n_gaps = n_gaps[0];
}

static inline void write_tile(const expectation *job, tile *t) {
    for (int64_t i = 0; i < t->n_gaps; i++) EACH_ROW {
        double average = t->fills[i][r] / (double)job->n_mixtures;
        job->filled[t->rows[r] * job->width + t->gaps[i][r]] = average;
        t->fills[i][r] = 0.0;
    }
}

#define HB_BODY "impute/expect.inc"
#include "common/each_isa.h"

/* A single Gaussian would leave all lanes but one idle. */
#define HB_SUFFIX single
#define HB_WIDTH 1
typedef double hb_register;
#include HB_BODY

int hb_impute_expect(const hb_impute_mixture *mixtures, int32_t n_mixtures, const double *points,
                     int64_t n_rows, int64_t width, const double *weights, double *filled,
                     double *moments) {
    if (n_mixtures < 1 || n_rows < 0 || width < 0 || width > INT32_MAX - 3) return HB_BAD_ARGUMENT;
    if (weights && (!moments || n_mixtures > 1)) return HB_BAD_ARGUMENT;
    bool are_single = true;
    for (int32_t m = 0; m < n_mixtures; m++) {
        if (mixtures[m].n_clusters < 1) return HB_BAD_ARGUMENT;
        are_single &= mixtures[m].n_clusters == 1;
    }
    if (n_rows && width) memcpy(filled, points, (size_t)(n_rows * width) * sizeof(double));
    hb_arena arena = {0};
    hb_team *team = hb_team_start(&arena, 1);
    expectation job = {mixtures, n_mixtures, width, points, weights, filled, moments};
    order_rows(&job, n_rows, &arena);
    int status = arena.failed ? HB_NO_MEMORY
                 : are_single ? expect_single(&job, &arena, team)
                              : HB_PICK(expect)(&job, &arena, team);
    hb_team_stop(team);
    hb_release(&arena);
    return status;
}
