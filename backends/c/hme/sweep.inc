#include "common/exp_log.inc"
#include "hme/equations.inc"
#include "hme/posteriors.inc"

static void HB_ISA(load_strips)(const double *from, int64_t n_strips, int64_t n_rows, int64_t first,
                                double *to) {
    int64_t count = hb_imin(BLOCK, n_rows - first);
    for (int64_t s = 0; s < n_strips; s++, to += STRIDE) {
        memcpy(to, from + s * n_rows + first, (size_t)count * sizeof(double));
        lanes_store(to + count, lanes_all(0.0));
    }
}

static void HB_ISA(sweep_chunk)(void *context, int64_t chunk, int worker) {
    const sweep *job = context;
    const hb_hme_sample *sample = job->sample;
    int64_t n_rows = sample->n_rows, n_features = sample->n_features;
    block rows = {.features = job->scratch + worker * job->scratch_size};
    rows.y = rows.features + n_features * STRIDE;
    rows.weights = rows.y + sample->n_outputs * STRIDE;
    rows.scores = rows.weights + STRIDE;
    rows.exponents = rows.scores + job->n_slopes * STRIDE;
    rows.factors = rows.exponents + job->n_experts * STRIDE;
    rows.curvatures = rows.factors + job->n_experts * STRIDE;
    double *scalars = job->totals + chunk * job->totals_size, *slopes = scalars + job->n_scalars;
    double *curvatures = slopes + job->n_slopes * n_features;

    int64_t size = job->blocks_per_chunk * BLOCK, end = hb_imin(n_rows, (chunk + 1) * size);
    for (int64_t first = chunk * size; first < end; first += BLOCK) {
        if (first / BLOCK % 16 == 15 && hb_team_interrupted(job->team, worker)) return;
        rows.count = hb_blocks(hb_imin(BLOCK, end - first), HB_LANES) * HB_LANES;
        HB_ISA(load_strips)(sample->design, n_features, n_rows, first, rows.features);
        HB_ISA(load_strips)(sample->y, sample->n_outputs, n_rows, first, rows.y);
        HB_ISA(load_strips)(sample->weights, 1, n_rows, first, rows.weights);
        scalars[0] += HB_ISA(expect)(job, &rows);
        if (job->given) {
            HB_ISA(load_strips)(job->given, job->n_experts, n_rows, first, rows.factors);
            for (int64_t k = 0; k < job->n_experts; k++)
                for (int64_t i = 0; i < rows.count; i++) *AT(rows.factors, k) *= rows.weights[i];
        }
        HB_ISA(differentiate)(job, &rows, scalars);
        HB_ISA(add_products)(job, &rows, rows.scores, job->n_slopes, n_features, slopes, worker);
        if (job->keeps_factors) continue;
        HB_ISA(add_products)(job, &rows, rows.curvatures, job->n_curvatures, job->n_pairs,
                             curvatures, worker);
    }
}
