/* The life of a search, and its parents. */
#include "mars/search.h"

#include <float.h>
#include <string.h>

#include "mars/factor.h"

/* A trial of a candidate takes up to three lanes beyond the model's. */
enum { SPARE_LANES = 3, CELLS_WORTH_A_THREAD = 20000, MAX_CAPACITY = 1 << 14 };

typedef struct {
    const hb_mars_search *search;
    const hb_mars_factor *factor;
    const double *parent;
    mars_parent *child;
} product_job;

#define HB_BODY "mars/search.inc"
#include "common/each_isa.h"

static bool is_valid(const hb_mars_problem *problem) {
    return problem->n_rows > 0 && problem->n_rows <= INT32_MAX && problem->n_columns > 0 &&
           problem->n_responses > 0 && problem->n_responses <= MAX_CAPACITY &&
           problem->capacity > 0 && problem->capacity <= MAX_CAPACITY;
}

static int32_t max_parents(const hb_mars_search *search) {
    return 2 * search->problem.capacity + 1;
}

static void allocate_model(hb_mars_search *search) {
    hb_arena *arena = &search->arena;
    int64_t capacity = search->problem.capacity, n_responses = search->problem.n_responses;
    int64_t n_panels = hb_blocks(n_responses + capacity + SPARE_LANES, HB_LANES);
    int64_t width = search->max_lanes = (int32_t)n_panels * HB_LANES;
    search->parents = HB_ZEROS(arena, mars_parent, max_parents(search));
    search->panels = HB_ZEROS(arena, double *, n_panels);
    search->in_model = HB_ZEROS(arena, double, width);
    search->products = HB_NEW(arena, double, width + HB_LANES);
    search->coef = HB_NEW(arena, double, 2 * width);
    search->chunk_sums = HB_NEW(arena, double, mars_n_chunks(search) * (width + HB_LANES));
    search->triangle = HB_NEW(arena, double, capacity * (capacity + 1) / 2);
    search->projected = HB_NEW(arena, double, capacity * n_responses);
    search->column = HB_NEW(arena, double, search->problem.n_rows);
}

static void allocate_scratch(hb_mars_search *search) {
    hb_arena *arena = &search->arena;
    int n_workers = hb_team_size(search->team);
    search->bin_residual = HB_NEW(arena, double, search->n_all_bins);
    search->wanted = HB_NEW(arena, uint8_t, search->problem.n_columns);
    search->members = HB_NEW(arena, uint8_t, search->most_bins);
    int64_t size = 2 * (int64_t)search->max_lanes + (2 * HB_LANES + 6) * (int64_t)search->most_bins;
    int64_t block = hb_imin(HB_MARS_BLOCK, search->problem.n_rows);
    for (mars_worker *worker = search->workers; worker < search->workers + n_workers; worker++) {
        worker->scratch = HB_NEW(arena, double, size);
        worker->block_products = HB_NEW(arena, double, block * HB_LANES);
        worker->histogram = HB_NEW(arena, double, search->n_all_bins * HB_MARS_BIN);
    }
}

/* Make the next parent: a product, or with no factor the roots of the weights. */
static int make_parent(hb_mars_search *search, const double *parent, const hb_mars_factor *factor,
                       double *support) {
    int64_t n_rows = search->problem.n_rows;
    mars_parent *child = &search->parents[search->n_parents];
    child->values = HB_NEW(&search->arena, double, n_rows);
    if (search->arena.failed) return HB_NO_MEMORY;
    product_job job = {search, factor, parent, child};
    int status = hb_team_run(search->team, mars_n_chunks(search), HB_PICK(fill_parent), &job);
    if (status) return status;
    *support = 0.0;
    for (int64_t chunk = 0; chunk < mars_n_chunks(search); chunk++) {
        const double *sums = search->chunk_sums + chunk * HB_LANES;
        *support += sums[0];
        child->n_support += (int64_t)sums[1];
    }
    search->n_parents++;
    return HB_OK;
}

static int set_up(hb_mars_search *search) {
    const hb_mars_problem *problem = &search->problem;
    int64_t useful = 1 + problem->n_rows * problem->n_columns / CELLS_WORTH_A_THREAD;
    search->team = hb_team_start(&search->arena, (int)hb_imin(problem->n_threads, useful));
    if (!search->team) return HB_NO_MEMORY;
    search->workers = HB_ZEROS(&search->arena, mars_worker, hb_team_size(search->team));
    search->rounding = DBL_EPSILON * (16.0 + sqrt((double)problem->n_rows));
    allocate_model(search);
    if (search->arena.failed) return HB_NO_MEMORY;
    double total_weight;
    int status = make_parent(search, NULL, NULL, &total_weight);
    if (status) return status;
    if (!(total_weight > 0.0 && total_weight < 0x1p62)) return HB_BAD_ARGUMENT;
    if ((status = mars_make_bins(search))) return status;
    allocate_scratch(search);
    return search->arena.failed ? HB_NO_MEMORY : mars_load_responses(search);
}

int hb_mars_start(const hb_mars_problem *problem, hb_mars_search **started) {
    *started = NULL;
    if (!is_valid(problem)) return HB_BAD_ARGUMENT;
    hb_arena arena = {0};
    hb_mars_search *search = HB_ZEROS(&arena, hb_mars_search, 1);
    if (!search) return HB_NO_MEMORY;
    search->arena = arena;
    search->problem = *problem;
    int status = set_up(search);
    if (status)
        hb_mars_close(search);
    else
        *started = search;
    return status;
}

void hb_mars_close(hb_mars_search *search) {
    if (!search) return;
    for (int worker = 0; search->workers && worker < hb_team_size(search->team); worker++)
        hb_release(&search->workers[worker].arena);
    hb_team_stop(search->team);
    hb_arena arena = search->arena;
    hb_release(&arena);
}

int hb_mars_add_parent(hb_mars_search *search, int32_t parent, const hb_mars_factor *factor,
                       double *support) {
    if (parent < 0 || parent >= search->n_parents || search->n_parents == max_parents(search) ||
        !hb_mars_factor_is_valid(factor, search->problem.n_columns))
        return HB_BAD_ARGUMENT;
    return make_parent(search, search->parents[parent].values, factor, support);
}

int hb_mars_open_parent(hb_mars_search *search, int32_t parent, const uint8_t *uses,
                        int64_t minspan, int64_t endspan) {
    if (parent < 0 || parent >= search->n_parents || search->parents[parent].slots ||
        (parent > 0 && !search->parents[0].slots) ||
        minspan < 1 || minspan > INT64_MAX / 4 || endspan < 0 || endspan > INT32_MAX)
        return HB_BAD_ARGUMENT;
    search->parents[parent].minspan = minspan;
    search->parents[parent].endspan = endspan;
    return mars_make_slots(search, &search->parents[parent], uses);
}

int mars_factor_mean(hb_mars_search *search, const hb_mars_factor *factor, double *mean) {
    product_job job = {search, factor, search->problem.weights, NULL};
    int status = hb_team_run(search->team, mars_n_chunks(search), HB_PICK(sum_factor), &job);
    double total = 0.0, weight = 0.0;
    for (int64_t chunk = 0; !status && chunk < mars_n_chunks(search); chunk++) {
        total += search->chunk_sums[chunk * HB_LANES];
        weight += search->chunk_sums[chunk * HB_LANES + 1];
    }
    *mean = total / weight;
    return status;
}
