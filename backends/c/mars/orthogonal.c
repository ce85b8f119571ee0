/* The residuals and the orthonormal basis, grown by Gram-Schmidt. */
#include <float.h>
#include <string.h>

#include "mars/factor.h"
#include "mars/search.h"

enum { MAX_SWEEPS = 3 };

/* One pass over the rows. Each chunk leaves a product for each lane, and then two more sums. */
typedef struct {
    hb_mars_search *search;
    int32_t lane;
    int64_t n_panels;
    const double *parent;
    const hb_mars_factor *factor;
    double scale;
    const double *effects; /* the new lane's products with the residuals, if they are to change */
} row_pass;

static inline double *sums_of(const row_pass *pass, int64_t chunk) {
    return pass->search->chunk_sums + chunk * (pass->n_panels + 1) * HB_LANES;
}

#define HB_BODY "mars/orthogonal.inc"
#include "common/each_isa.h"

/* Run a pass, and leave its totals in search->products. */
static int run(row_pass *pass, hb_task *task, double *square) {
    hb_mars_search *search = pass->search;
    int status = hb_team_run(search->team, mars_n_chunks(search), task, pass);
    int64_t width = pass->n_panels * HB_LANES;
    memset(search->products, 0, (size_t)(width + 2) * sizeof(double));
    for (int64_t chunk = 0; !status && chunk < mars_n_chunks(search); chunk++) {
        const double *sums = sums_of(pass, chunk);
        for (int64_t lane = 0; lane < width + 2; lane++) search->products[lane] += sums[lane];
    }
    *square = search->products[width];
    return status;
}

static void load_chunk(void *context, int64_t chunk, int worker) {
    const row_pass *pass = context;
    const hb_mars_problem *problem = &pass->search->problem;
    int64_t first = chunk * HB_MARS_CHUNK, end = hb_imin(problem->n_rows, first + HB_MARS_CHUNK);
    double square = 0.0;
    for (int32_t k = 0; k < problem->n_responses; k++) {
        double *lane = mars_lane(pass->search, k);
        if (k % HB_LANES == 0)
            memset(lane + first * HB_LANES, 0, (size_t)(end - first) * HB_LANES * sizeof(double));
        for (int64_t i = first; i < end; i++)
            square += hb_square(lane[i * HB_LANES] = pass->parent[i] *
                                                     problem->responses[i * problem->n_responses + k]);
    }
    sums_of(pass, chunk)[0] = square;
    sums_of(pass, chunk)[1] = 0.0;
    (void)worker;
}

static bool has_panel(hb_mars_search *search, int32_t lane) {
    double **panel = &search->panels[lane / HB_LANES];
    if (!*panel) *panel = HB_NEW(&search->arena, double, search->problem.n_rows * HB_LANES);
    return *panel;
}

int mars_load_responses(hb_mars_search *search) {
    for (int32_t k = 0; k < search->problem.n_responses; k++)
        if (!has_panel(search, k)) return HB_NO_MEMORY;
    row_pass pass = {.search = search, .parent = search->parents[0].values};
    double square;
    int status = run(&pass, load_chunk, &square);
    search->responses_norm = sqrt(square);
    return status;
}

/* Leave a product's new part in search->column, its products with the residuals first in
 * search->products, and those with Q, by lane, in the second half of search->coef. */
static int orthogonalize(row_pass *pass, mars_trial *trial) {
    hb_mars_search *search = pass->search;
    int32_t n_responses = search->problem.n_responses;
    double *total = search->coef + search->max_lanes;
    if (!has_panel(search, pass->lane)) return HB_NO_MEMORY;
    memset(search->coef, 0, 2 * (size_t)search->max_lanes * sizeof(double));
    pass->n_panels = hb_blocks(pass->lane, HB_LANES);
    int status = run(pass, HB_PICK(form_product), &trial->square);
    for (int sweep = 0; !status && sweep < MAX_SWEEPS; sweep++) {
        for (int32_t lane = n_responses; lane < pass->lane; lane++)
            total[lane] += search->coef[lane] = search->products[lane];
        status = run(pass, HB_PICK(subtract_model), &trial->new_square);
        double left = 0.0;
        for (int32_t lane = n_responses; lane < pass->lane; lane++)
            left += hb_square(search->products[lane]);
        if (left <= hb_square(0.25 * search->rounding) * trial->new_square) break;
    }
    if (status) return status;
    pass->scale = trial->new_square > 0.0 ? 1.0 / sqrt(trial->new_square) : 0.0;
    trial->gain = 0.0;
    for (int32_t k = 0; k < n_responses; k++)
        trial->gain += hb_square(search->products[k] *= pass->scale);
    return HB_OK;
}

int mars_try(hb_mars_search *search, int32_t lane, int32_t parent, const hb_mars_factor *factor,
             mars_trial *trial) {
    row_pass pass = {search, lane, .parent = search->parents[parent].values, .factor = factor};
    int status = orthogonalize(&pass, trial);
    pass.n_panels = 0;
    return status ? status
                  : hb_team_run(search->team, mars_n_chunks(search), HB_PICK(store_lane), &pass);
}

int hb_mars_add_term(hb_mars_search *search, int32_t parent, const hb_mars_factor *factor,
                     double *results) {
    const hb_mars_problem *problem = &search->problem;
    if (parent < 0 || parent >= search->n_parents || search->n_terms == problem->capacity ||
        (factor && !hb_mars_factor_is_valid(factor, problem->n_columns)))
        return HB_BAD_ARGUMENT;
    int64_t term = search->n_terms;
    int32_t lane = mars_n_lanes(search);
    row_pass pass = {search, lane, .parent = search->parents[parent].values, .factor = factor};
    mars_trial trial;
    int status = orthogonalize(&pass, &trial);
    if (status) return status;

    double *column = search->triangle + term * (term + 1) / 2;
    memcpy(column, search->coef + search->max_lanes + problem->n_responses,
           (size_t)term * sizeof(double));
    column[term] = sqrt(trial.new_square);
    pass.effects = memcpy(search->projected + term * problem->n_responses, search->products,
                          (size_t)problem->n_responses * sizeof(double));
    pass.n_panels = 0;
    search->in_model[lane] = 1.0;
    search->n_terms++;
    status = run(&pass, HB_PICK(store_lane), &results[0]);
    results[1] = 1.0;
    results[2] = search->products[1];
    return status || !factor ? status : mars_factor_mean(search, factor, &results[1]);
}

void hb_mars_factorization(const hb_mars_search *search, double *triangle, double *projected) {
    int64_t m = search->n_terms;
    for (int64_t i = 0; i < m; i++)
        for (int64_t j = 0; j < m; j++)
            triangle[i * m + j] = i <= j ? search->triangle[j * (j + 1) / 2 + i] : 0.0;
    memcpy(projected, search->projected,
           (size_t)(m * search->problem.n_responses) * sizeof(double));
}
