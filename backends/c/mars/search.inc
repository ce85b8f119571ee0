HB_INLINE double HB_ISA(sum)(const double *values, int64_t count) {
    lanes sums = lanes_all(0.0);
    int64_t i = 0;
    for (; i + HB_LANES <= count; i += HB_LANES) sums = lanes_add(sums, lanes_load(values + i));
    double total = lanes_sum(sums);
    for (; i < count; i++) total += values[i];
    return total;
}

/* Write a chunk of a new parent, and the weight and number of the rows where it is positive. */
static void HB_ISA(fill_parent)(void *context, int64_t chunk, int worker) {
    const product_job *job = context;
    const hb_mars_problem *problem = &job->search->problem;
    int64_t first = chunk * HB_MARS_CHUNK, count = hb_imin(HB_MARS_CHUNK, problem->n_rows - first);
    const double *weights = problem->weights + first;
    double *values = job->child->values + first, supported[HB_MARS_CHUNK];
    if (job->factor)
        hb_mars_multiply(job->factor, job->search->columns[job->factor->column].x + first,
                         job->parent + first, count, values);
    else
        for (int64_t i = 0; i < count; i++) values[i] = sqrt(weights[i]);
    int64_t n_support = 0;
    for (int64_t i = 0; i < count; i++) {
        double weight = weights[i];
        supported[i] = values[i] > 0.0 ? weight : 0.0;
        n_support += values[i] > 0.0;
    }
    job->search->chunk_sums[chunk * HB_LANES] = HB_ISA(sum)(supported, count);
    job->search->chunk_sums[chunk * HB_LANES + 1] = (double)n_support;
    (void)worker;
}

static void HB_ISA(sum_factor)(void *context, int64_t chunk, int worker) {
    const product_job *job = context;
    int64_t first = chunk * HB_MARS_CHUNK;
    int64_t count = hb_imin(HB_MARS_CHUNK, job->search->problem.n_rows - first);
    double weighted[HB_MARS_CHUNK];
    hb_mars_multiply(job->factor, job->search->columns[job->factor->column].x + first,
                     job->parent + first, count, weighted);
    job->search->chunk_sums[chunk * HB_LANES] = HB_ISA(sum)(weighted, count);
    job->search->chunk_sums[chunk * HB_LANES + 1] = HB_ISA(sum)(job->parent + first, count);
    (void)worker;
}
