/* Bring every slot's kept sums up to date. Each parent must meet each lane once. HB_LANES such
 * meetings share one pass over the rows, which adds their products into the bins of every column. */
#include <string.h>

#include "mars/search.h"

/* Besides lanes, a new parent meets the weights of its support, and itself. */
enum { SQUARED_RESIDUALS = -3, WEIGHTS, ITSELF };

/* Products are formed on strips of rows that fit in the first-level cache. */
enum { STRIP = 64 };

typedef struct {
    mars_parent *parent;
    int32_t lane;
    /* The parent's products with the residuals date from before this lane of Q was added. */
    bool corrects_residuals;
} meeting;

typedef struct {
    hb_mars_search *search;
    int n_meetings;
    bool is_panel, needs_squares;
    meeting meetings[HB_LANES];
} batch;

static inline double *histogram(const hb_mars_search *search, int worker,
                                const mars_column *column) {
    return search->workers[worker].histogram + column->offset * HB_MARS_BIN;
}

#define HB_BODY "mars/sums.inc"
#include "common/each_isa.h"

static int run_batch(batch *job) {
    hb_mars_search *search = job->search;
    int32_t n_columns = search->problem.n_columns;
    if (!job->n_meetings) return HB_OK;
    memset(search->wanted, 0, (size_t)n_columns);
    for (int m = 0; m < job->n_meetings; m++)
        for (int32_t j = 0; j < n_columns; j++)
            search->wanted[j] |= job->meetings[m].parent->slots[j].use;
    int status = hb_team_run(search->team, hb_team_size(search->team), HB_PICK(fill_bins), job);
    if (!status) status = hb_team_run(search->team, n_columns, HB_PICK(fold_column), job);
    *job = (batch){.search = search};
    return status;
}

static int schedule(batch *job, mars_parent *parent, int32_t lane) {
    job->meetings[job->n_meetings++] = (meeting){parent, lane, parent->n_lanes_summed > 0};
    job->needs_squares |= lane == ITSELF;
    return job->n_meetings == HB_LANES ? run_batch(job) : HB_OK;
}

int mars_update_sums(hb_mars_search *search) {
    batch job = {.search = search};
    int32_t n_lanes = mars_n_lanes(search), in_full_panels = n_lanes / HB_LANES * HB_LANES;
    mars_parent *first = search->parents, *end = first + search->n_parents;
    if (!first->slots) return HB_BAD_ARGUMENT;
    int status = schedule(&job, first, SQUARED_RESIDUALS);
    for (mars_parent *parent = first; parent < end; parent++) {
        int32_t lane = parent->n_lanes_summed ? parent->n_lanes_summed : WEIGHTS;
        for (; !status && parent->slots && lane < n_lanes; lane++) {
            if (lane == 0 && (lane = in_full_panels) == n_lanes) break;
            status = schedule(&job, parent, lane);
        }
    }
    if (!status) status = run_batch(&job);
    /* A new parent meets whole panels apart from the rest, since their products are cheaper. */
    for (mars_parent *parent = first; parent < end; parent++) {
        if (!parent->slots) continue;
        for (int32_t lane = 0; !status && !parent->n_lanes_summed && lane < in_full_panels; lane++) {
            job.is_panel = true;
            status = schedule(&job, parent, lane);
        }
        parent->n_lanes_summed = n_lanes;
    }
    return status;
}
