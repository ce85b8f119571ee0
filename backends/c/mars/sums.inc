#define BLOCK 384

/* Write each meeting's products on some rows. */
HB_INLINE void HB_ISA(form_products)(const batch *job, const int32_t *rows, int64_t count,
                                     double *products) {
    const hb_mars_search *search = job->search;
    if (job->n_meetings < HB_LANES) memset(products, 0, (size_t)count * sizeof(lanes));
    for (int m = 0; m < job->n_meetings; m++) {
        const meeting *pair = &job->meetings[m];
        double *out = products + m;
        if (pair->parent) {
            const double *b = pair->parent->values, *lane = mars_lane(search, pair->lane);
            for (int64_t i = 0; i < count; i++)
                out[i * HB_LANES] = b[rows[i]] * lane[(int64_t)rows[i] * HB_LANES];
            continue;
        }
        for (int32_t k = 0; k < search->problem.n_responses; k++) {
            const double *residual = mars_lane(search, k);
            for (int64_t i = 0; i < count; i++)
                out[i * HB_LANES] = (k ? out[i * HB_LANES] : 0.0) +
                                    hb_square(residual[(int64_t)rows[i] * HB_LANES]);
        }
    }
}

static void HB_ISA(fill_bins)(void *context, int64_t part, int worker) {
    const batch *job = context;
    const hb_mars_search *search = job->search;
    const mars_parent *first_parent = job->meetings[0].parent;
    bool one_parent = first_parent && first_parent == job->meetings[job->n_meetings - 1].parent;
    const mars_parent *cover = one_parent ? first_parent : &search->parents[0];
    memset(histogram(search, part, search->columns), 0,
           (size_t)search->n_all_bins * BIN_SIZE * sizeof(double));
    int64_t end = cover->n_support * (part + 1) / job->n_parts;
    for (int64_t first = cover->n_support * part / job->n_parts; first < end; first += BLOCK) {
        if (first / BLOCK % 16 == 15 && hb_team_interrupted(search->team, worker)) return;
        const int32_t *rows = cover->support + first;
        int64_t count = hb_imin(BLOCK, end - first);
        _Alignas(64) double products[BLOCK * HB_LANES];
        HB_ISA(form_products)(job, rows, count, products);
        for (int32_t j = 0; j < search->problem.n_columns; j++) {
            if (!search->wanted[j]) continue;
            const mars_column *column = &search->columns[j];
            const double *x = column->x, *edges = column->edges;
            const uint16_t *bin_of = column->bins;
            double *bins = histogram(search, part, column);
            for (int64_t i = 0; i < count; i++) {
                int64_t row = rows[i], bin = bin_of[row];
                lanes product = lanes_load(products + i * HB_LANES);
                double offset = x[row] - edges[bin];
                lanes_accumulate(bins + bin * BIN_SIZE, product);
                lanes_accumulate(bins + bin * BIN_SIZE + HB_LANES, lanes_scale(product, offset));
            }
        }
    }
}

/* Replace each bin's sums by the products with the hinges at its edge: below, then above. */
HB_INLINE void HB_ISA(sum_hinges)(const mars_column *column, double *bins, double *below) {
    int32_t last = column->n_bins - 1;
    lanes mass = lanes_all(0.0), hinge = mass;
    for (int32_t g = 0;; g++) {
        lanes_store(below + g * HB_LANES, hinge);
        if (g == last) break;
        mass = lanes_add(mass, lanes_load(bins + g * BIN_SIZE));
        lanes step = lanes_scale(mass, column->edges[g + 1] - column->edges[g]);
        hinge = lanes_add(hinge, lanes_sub(step, lanes_load(bins + g * BIN_SIZE + HB_LANES)));
    }
    mass = hinge = lanes_all(0.0);
    for (int32_t g = last; g >= 0; g--) {
        double *bin = bins + g * BIN_SIZE, width = g < last ? column->edges[g + 1] - column->edges[g] : 0.0;
        hinge = lanes_add(hinge, lanes_add_scaled(lanes_load(bin + HB_LANES), mass, width));
        mass = lanes_add(mass, lanes_load(bin));
        lanes_store(bin, lanes_load(below + g * HB_LANES));
        lanes_store(bin + HB_LANES, hinge);
    }
}

HB_INLINE const double *HB_ISA(effects)(const hb_mars_search *search, const meeting *pair) {
    int64_t n_responses = search->problem.n_responses;
    return pair->corrects_residuals ? search->projected + (pair->lane - n_responses) * n_responses
                                    : NULL;
}

static void HB_ISA(fold_levels)(const hb_mars_search *search, const meeting *pair,
                                const mars_column *column, const double *bins, mars_slot *slot) {
    const double *effects = HB_ISA(effects)(search, pair);
    for (int64_t level = 0; level <= column->n_bins; level++) {
        double *products = slot->level_products + level * search->max_lanes;
        double product = products[pair->lane] = bins[level * BIN_SIZE];
        for (int32_t k = 0; effects && k < search->problem.n_responses; k++)
            products[k] -= product * effects[k];
    }
}

HB_INLINE void HB_ISA(fold_edges)(const hb_mars_search *search, const meeting *pair, int64_t n_edges,
                                  const double *bins, double *restrict hinge, mars_slot *slot) {
    int32_t n_responses = search->problem.n_responses, lane = pair->lane;
    double gap = bins[n_edges * BIN_SIZE], line = bins[HB_LANES];
    for (int64_t e = 0; e < n_edges; e++)
        hinge[e] = bins[e * BIN_SIZE + (e < slot->crossing ? 0 : HB_LANES)];
    if (lane < n_responses) {
        memcpy(slot->residual + lane * n_edges, hinge, (size_t)n_edges * sizeof(double));
        slot->gap_residual[lane] = gap;
        slot->line_residual[lane] = line;
        return;
    }
    if (slot->gap_products) slot->gap_products[lane] = gap;
    slot->line_products[lane] = line;
    slot->net_gap -= gap * gap;
    slot->net_line -= line * line;
    slot->net_gap_line -= gap * line;
    hinge[n_edges] = 0.0;
    double *restrict square = slot->net_square, *restrict next = slot->net_next;
    double *restrict with_gap = slot->net_with_gap, *restrict with_line = slot->net_with_line;
    for (int64_t e = 0; e < n_edges; e++) {
        square[e] -= hinge[e] * hinge[e];
        next[e] -= hinge[e] * hinge[e + 1];
        with_gap[e] -= hinge[e] * gap;
        with_line[e] -= hinge[e] * line;
    }
    const double *effects = HB_ISA(effects)(search, pair);
    for (int32_t k = 0; effects && k < n_responses; k++) {
        double *restrict residual = slot->residual + k * n_edges, effect = effects[k];
        for (int64_t e = 0; e < n_edges; e++) residual[e] -= hinge[e] * effect;
        slot->gap_residual[k] -= gap * effect;
        slot->line_residual[k] -= line * effect;
    }
}

static void HB_ISA(fold_column)(void *context, int64_t index, int worker) {
    const batch *job = context;
    const hb_mars_search *search = job->search;
    const mars_column *column = &search->columns[index];
    if (!search->wanted[index] || !column->n_bins) return;
    double *bins = histogram(search, 0, column), *scratch = search->workers[worker].scratch;
    for (int part = 1; part < job->n_parts; part++) {
        const double *more = histogram(search, part, column);
        for (int64_t i = 0; i < (column->n_bins + 1) * BIN_SIZE; i++) bins[i] += more[i];
    }
    for (int64_t g = 0; !job->meetings[0].parent && g < column->n_bins; g++)
        search->bin_residual[column->offset + g] = sqrt(bins[g * BIN_SIZE]);
    if (!column->n_levels) HB_ISA(sum_hinges)(column, bins, scratch);
    for (int m = 0; m < job->n_meetings; m++) {
        const meeting *pair = &job->meetings[m];
        mars_slot *slot = pair->parent ? &pair->parent->slots[index] : NULL;
        if (!slot || !slot->use) continue;
        if (column->n_levels)
            HB_ISA(fold_levels)(search, pair, column, bins + m, slot);
        else
            HB_ISA(fold_edges)(search, pair, column->n_bins, bins + m, scratch, slot);
    }
}

#undef BLOCK
