static void HB_ISA(evaluate_block)(const evaluation *job, int64_t first, int64_t count,
                                   double *scratch) {
    double *product = scratch, *sums = product + BLOCK, *columns = sums + job->n_responses * BLOCK;
    const double *rows = job->table + first * job->row_step;
    for (int32_t u = 0; u < job->n_used; u++) {
        const double *x = rows + job->used[u] * job->column_step;
        for (int64_t i = 0, step = job->row_step; i < count; i++)
            columns[u * BLOCK + i] = x[i * step];
    }
    for (int64_t k = 0; k < job->n_responses; k++)
        memset(sums + k * BLOCK, 0, (size_t)count * sizeof(double));

    for (int32_t t = 0; t < job->terms->n_terms; t++) {
        if (!job->coef) product = job->out + t * job->n_rows + first;
        for (int64_t i = 0; i < count; i++) product[i] = 1.0;
        for (int32_t f = job->terms->starts[t]; f < job->terms->starts[t + 1]; f++) {
            const hb_mars_factor *factor = &job->terms->factors[f];
            const double *x = columns + job->place[factor->column] * BLOCK;
            hb_mars_multiply(factor, x, product, count, product);
        }
        for (int64_t k = 0; k < job->n_responses; k++) {
            double coef = job->coef[t * job->n_responses + k], *restrict sum = sums + k * BLOCK;
            for (int64_t i = 0; i < count; i++) sum[i] += product[i] * coef;
        }
    }
    for (int64_t k = 0, width = job->n_responses; k < width; k++)
        for (int64_t i = 0; i < count; i++) job->out[(first + i) * width + k] = sums[k * BLOCK + i];
}

static void HB_ISA(evaluate)(void *context, int64_t task, int worker) {
    const evaluation *job = context;
    int64_t end = hb_imin(job->n_rows, (task + 1) * BLOCK * BLOCKS_PER_TASK);
    for (int64_t first = task * BLOCK * BLOCKS_PER_TASK; first < end; first += BLOCK)
        HB_ISA(evaluate_block)(job, first, hb_imin(BLOCK, end - first),
                               job->scratch + worker * scratch_size(job));
}
