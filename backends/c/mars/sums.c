/* Bring every slot's kept sums up to date. Each parent must meet each lane once. HB_LANES such
 * meetings share one pass over the rows, which adds their products into the bins of every column. */
#include <string.h>

#include "mars/search.h"

typedef struct {
    mars_parent *parent;
    int32_t lane;
    /* The parent's products with the residuals date from before this lane of Q was added. */
    bool corrects_residuals;
} meeting;

typedef struct {
    hb_mars_search *search;
    int n_meetings, n_parts;
    meeting meetings[HB_LANES];
} batch;

/* A bin holds the products' sums, then their sums times x - the bin's edge. */
enum { BIN_SIZE = 2 * HB_LANES };

static inline double *histogram(const hb_mars_search *search, int64_t part,
                                const mars_column *column) {
    return search->histograms + (part * search->n_all_bins + column->offset) * BIN_SIZE;
}

#define HB_BODY "mars/sums.inc"
#include "common/each_isa.h"

static int run_batch(batch *job) {
    hb_mars_search *search = job->search;
    int32_t n_columns = search->problem.n_columns;
    memset(search->wanted, !job->meetings[0].parent, (size_t)n_columns);
    for (int m = 0; job->meetings[0].parent && m < job->n_meetings; m++)
        for (int32_t j = 0; j < n_columns; j++)
            search->wanted[j] |= job->meetings[m].parent->slots[j].use;
    int status = hb_team_run(search->team, job->n_parts, HB_PICK(fill_bins), job);
    if (!status) status = hb_team_run(search->team, n_columns, HB_PICK(fold_column), job);
    job->n_meetings = 0;
    return status;
}

static int schedule(batch *job, meeting next) {
    job->meetings[job->n_meetings++] = next;
    return job->n_meetings == HB_LANES ? run_batch(job) : HB_OK;
}

int mars_update_sums(hb_mars_search *search) {
    batch job = {.search = search, .n_parts = hb_team_size(search->team)};
    /* A meeting with no parent sums the squared residuals. */
    int status = schedule(&job, (meeting){0});
    for (int32_t p = 0; p < search->n_parents; p++) {
        mars_parent *parent = &search->parents[p];
        bool is_old = parent->n_lanes_summed > 0;
        while (!status && parent->slots && parent->n_lanes_summed < mars_n_lanes(search))
            status = schedule(&job, (meeting){parent, parent->n_lanes_summed++, is_old});
    }
    return status || !job.n_meetings ? status : run_batch(&job);
}
