/* The E step and the weighted normal equations, in one pass over the rows. */
#include "hme/sweep.h"

#define HB_BODY "hme/sweep.inc"
#include "common/each_isa.h"

enum { MAX_EXPERTS = 1 << 16, MAX_WIDTH = 1 << 20, MAX_CHUNKS = 64, MIN_BLOCKS_PER_CHUNK = 8 };
static const double MAX_TOTALS = 4e6, WORK_PER_THREAD = 2e6, LOG_TWO_PI = 1.8378770664093453;

static int64_t triangle(int64_t size) { return size * (size + 1) / 2; }

static bool count_strips(sweep *job) {
    const hb_hme_sample *sample = job->sample;
    int64_t n_outputs = sample->n_outputs, n_nodes = 1;
    if (sample->n_rows < 1 || sample->n_features < 1 || sample->n_features > MAX_WIDTH ||
        n_outputs < 1 || n_outputs > MAX_WIDTH || job->tree->depth < 0)
        return false;
    for (int32_t level = 0; level < job->tree->depth; level++) {
        int64_t n_children = job->tree->shape[level];
        if (n_children < 2 || n_nodes * n_children > MAX_EXPERTS) return false;
        job->n_curvatures += n_nodes * triangle(n_children - 1);
        n_nodes *= n_children;
    }
    job->n_experts = n_nodes;
    job->n_curvatures += n_nodes * (sample->is_classes ? triangle(n_outputs) : 1);
    job->n_slopes = n_nodes - 1 + n_nodes * n_outputs;
    job->n_scalars = 1 + n_nodes + (sample->is_classes ? 0 : n_nodes * n_outputs);
    job->n_pairs = triangle(sample->n_features);
    return (double)job->n_pairs * (double)job->n_curvatures < 1e15;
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

static void gather(const sweep *job, int64_t n_chunks, double *scalars, double *slopes,
                   double *curvatures) {
    double *total = job->totals;
    for (int64_t chunk = 1; chunk < n_chunks; chunk++)
        for (int64_t at = 0; at < job->totals_size; at++)
            total[at] += total[chunk * job->totals_size + at];
    int64_t size = job->sample->n_features;
    memcpy(scalars, total, (size_t)job->n_scalars * sizeof(double));
    total += job->n_scalars;
    memcpy(slopes, total, (size_t)(job->n_slopes * size) * sizeof(double));
    total += job->n_slopes * size;
    for (int64_t m = 0; m < job->n_curvatures; m++, curvatures += size * size)
        for (const feature_pair *pair = job->pairs; pair < job->pairs + job->n_pairs; pair++)
            curvatures[pair->first * size + pair->second] =
                curvatures[pair->second * size + pair->first] = *total++;
}

int hb_hme_sweep(const hb_hme_sample *sample, const hb_hme_tree *tree, const double *given,
                 int n_threads, double *scalars, double *slopes, int64_t n_curvatures,
                 double *curvatures) {
    sweep job = {sample, tree, given};
    if (!count_strips(&job) || job.n_curvatures != n_curvatures) return HB_BAD_ARGUMENT;
    job.totals_size =
        job.n_scalars + job.n_slopes * sample->n_features + n_curvatures * job.n_pairs;
    job.scratch_size = STRIDE * (sample->n_features + sample->n_outputs + 1 + job.n_slopes +
                                 2 * job.n_experts + n_curvatures);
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
    if (job.team) job.scratch = HB_NEW(&arena, double, hb_team_size(job.team) * job.scratch_size);
    int status = HB_NO_MEMORY;
    if (!arena.failed) {
        prepare(&job);
        status = hb_team_run(job.team, n_chunks, HB_PICK(sweep_chunk), &job);
    }
    if (status == HB_OK) gather(&job, n_chunks, scalars, slopes, curvatures);
    hb_team_stop(job.team);
    hb_release(&arena);
    return status;
}
