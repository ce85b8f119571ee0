/* One sweep over the rows for the E step and the normal equations, and then the M step. */
#include "hme/sweep.h"

#define HB_BODY "hme/sweep.inc"
#include "common/each_isa.h"

enum { MAX_EXPERTS = 1 << 16, MAX_WIDTH = 1 << 20, MAX_CHUNKS = 64, MIN_BLOCKS_PER_CHUNK = 8 };
static const double MAX_TOTALS = 4e6, WORK_PER_THREAD = 2e6, LOG_TWO_PI = 1.8378770664093453;

static bool count_strips(sweep *job) {
    const hb_hme_sample *sample = job->sample;
    int64_t n_outputs = sample->n_outputs, n_nodes = 1, n_squares = 0;
    if (sample->n_rows < 1 || sample->n_features < 1 || sample->n_features > MAX_WIDTH ||
        n_outputs < 1 || n_outputs > MAX_WIDTH || job->tree->depth < 0)
        return false;
    for (int32_t level = 0; level < job->tree->depth; level++) {
        int64_t n_children = job->tree->shape[level];
        if (n_children < 2 || n_nodes * n_children > MAX_EXPERTS) return false;
        job->n_curvatures += n_nodes * triangle(n_children - 1);
        n_squares += n_nodes * (n_children - 1) * (n_children - 1);
        n_nodes *= n_children;
    }
    job->n_experts = n_nodes;
    job->n_curvatures += n_nodes * (sample->is_classes ? triangle(n_outputs) : 1);
    job->n_slopes = n_nodes - 1 + n_nodes * n_outputs;
    job->n_scalars = 1 + n_nodes + (sample->is_classes ? 0 : n_nodes * n_outputs);
    job->n_pairs = triangle(sample->n_features);
    if ((double)job->n_pairs * (double)job->n_curvatures > 1e15) return false;
    if (sample->is_classes) n_squares += n_nodes * n_outputs * n_outputs;
    job->n_factors = n_squares * sample->n_features * sample->n_features;
    return true;
}

static int64_t count_results(const sweep *job) {
    int64_t n_features = job->sample->n_features;
    int64_t each = job->sample->is_classes ? 2 : 2 + job->sample->n_outputs + 2 * n_features;
    return 2 + job->n_experts * each + job->n_slopes * n_features;
}

static void prepare(sweep *job) {
    int32_t n_features = job->sample->n_features, n_outputs = job->sample->n_outputs;
    feature_pair *pair = job->pairs;
    for (int32_t first = 0; first < n_features; first++)
        for (int32_t second = first; second < n_features; second++)
            *pair++ = (feature_pair){first, second};
    for (int64_t k = 0; k < job->n_experts && !job->sample->is_classes; k++)
        for (int64_t at = k * n_outputs; at < (k + 1) * n_outputs; at++) {
            job->log_constants[k] -= 0.5 * (log(job->tree->variances[at]) + LOG_TWO_PI);
            job->precisions[at] = -0.5 / job->tree->variances[at];
        }
}

static void gather(const sweep *job, int64_t n_chunks) {
    for (int64_t chunk = 1; chunk < n_chunks; chunk++)
        for (int64_t at = 0; at < job->totals_size; at++)
            job->totals[at] += job->totals[chunk * job->totals_size + at];
}

int hb_hme_evaluate(const hb_hme_sample *sample, const hb_hme_tree *tree,
                    const hb_hme_penalties *penalties, const double *given, int n_threads,
                    int keeps_factors, int64_t n_factors, double *factors, int64_t n_results,
                    double *results) {
    sweep job = {sample, tree, penalties, given, keeps_factors};
    if (!count_strips(&job) || n_factors != job.n_factors || n_results != count_results(&job) ||
        (keeps_factors && !sample->is_classes))
        return HB_BAD_ARGUMENT;
    int64_t n_features = sample->n_features;
    job.totals_size = job.n_scalars + job.n_slopes * n_features +
                      (keeps_factors ? 0 : job.n_curvatures * job.n_pairs);
    job.scratch_size = STRIDE * (n_features + sample->n_outputs + 1 + job.n_slopes +
                                 2 * job.n_experts + job.n_curvatures);
    int64_t n_blocks = hb_blocks(sample->n_rows, BLOCK);
    double most_chunks = hb_min(MAX_CHUNKS, hb_max(4, MAX_TOTALS / (double)job.totals_size));
    job.blocks_per_chunk = hb_imax(MIN_BLOCKS_PER_CHUNK, hb_blocks(n_blocks, (int64_t)most_chunks));
    int64_t n_chunks = hb_blocks(n_blocks, job.blocks_per_chunk);
    double useful = (double)sample->n_rows * (double)job.totals_size / WORK_PER_THREAD;

    hb_arena arena = {0};
    job.team = hb_team_start(&arena, (int)hb_min(n_threads, hb_min(useful, (double)n_chunks)));
    job.pairs = HB_NEW(&arena, feature_pair, job.n_pairs);
    job.log_constants = HB_ZEROS(&arena, double, job.n_experts);
    job.precisions = HB_NEW(&arena, double, job.n_experts * sample->n_outputs);
    job.totals = HB_ZEROS(&arena, double, n_chunks * job.totals_size);
    job.ridges = HB_NEW(&arena, double, n_features * (1 + n_features));
    if (job.team) job.scratch = HB_NEW(&arena, double, hb_team_size(job.team) * job.scratch_size);
    int status = HB_NO_MEMORY;
    if (!arena.failed) {
        job.spare_factors = job.ridges + n_features;
        prepare(&job);
        status = hb_team_run(job.team, n_chunks, HB_PICK(sweep_chunk), &job);
    }
    if (status == HB_OK) {
        gather(&job, n_chunks);
        hb_hme_maximize(&job, factors, results);
        if (hb_team_interrupted(job.team, 0)) status = HB_INTERRUPTED;
    }
    hb_team_stop(job.team);
    hb_release(&arena);
    return status;
}
