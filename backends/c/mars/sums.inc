#define EACH_ROW(value)                        \
    for (int64_t i = 0; i < count; i++) {      \
        out[i * HB_LANES] = (value);           \
        HB_KEEP_SCALAR;                        \
    }

HB_INLINE void HB_ISA(form_product)(const hb_mars_search *search, const meeting *pair,
                                    int64_t first, int64_t count, double *restrict out) {
    const double *b = pair->parent->values + first, *weights = search->problem.weights + first;
    if (pair->lane >= 0) {
        const double *lane = mars_lane(search, pair->lane) + first * HB_LANES;
        EACH_ROW(b[i] * lane[i * HB_LANES])
    } else if (pair->lane == ITSELF) {
        EACH_ROW(b[i] * b[i])
    } else if (pair->lane == WEIGHTS) {
        double supported[STRIP];
        for (int64_t i = 0; i < count; i++) {
            double weight = weights[i];
            supported[i] = b[i] > 0.0 ? weight : 0.0;
        }
        EACH_ROW(supported[i])
    } else {
        for (int32_t k = 0; k < search->problem.n_responses; k++) {
            const double *residual = mars_lane(search, k) + first * HB_LANES;
            EACH_ROW((k ? out[i * HB_LANES] : 0.0) + hb_square(residual[i * HB_LANES]))
        }
    }
}

#undef EACH_ROW

HB_INLINE void HB_ISA(form_products)(const batch *job, int64_t first, int64_t end, double *out) {
    if (job->is_panel) {
        const double *b = job->meetings->parent->values;
        const double *panel = mars_lane(job->search, job->meetings->lane);
        for (int64_t i = first; i < end; i++, out += HB_LANES)
            lanes_store(out, lanes_scale(lanes_load(panel + i * HB_LANES), b[i]));
        return;
    }
    /* Most batches read just two panels. */
    const double *early = mars_lane(job->search, (int32_t)hb_imax(job->meetings->lane, 0));
    const double *late = mars_lane(job->search, mars_n_lanes(job->search) - 1);
    for (; first < end; first += STRIP, out += STRIP * HB_LANES) {
        int64_t count = hb_imin(STRIP, end - first);
        for (int64_t i = 0; i < count; i++) {
            lanes_store(out + i * HB_LANES, lanes_all(0.0));
            __builtin_prefetch(early + hb_imin(first + i + STRIP, end) * HB_LANES);
            __builtin_prefetch(late + hb_imin(first + i + STRIP, end) * HB_LANES);
            HB_KEEP_SCALAR;
        }
        for (int m = 0; m < job->n_meetings; m++)
            HB_ISA(form_product)(job->search, &job->meetings[m], first, count, out + m);
    }
}

HB_INLINE void HB_ISA(add_block)(const mars_column *column, int64_t block, const double *products,
                                 bool with_squares, double *bins) {
    const uint16_t *place = column->places + block * HB_MARS_BLOCK;
    const double *distance = column->distances + block * HB_MARS_BLOCK;
    for (const mars_run *run = column->runs + block * column->max_runs; run->length; run++) {
        lanes plain = lanes_all(0.0), first = plain, second = plain;
        for (const uint16_t *end = place + run->length; place < end; place++, distance++) {
            __builtin_prefetch(distance + 256);
            lanes product = lanes_load(products + *place * HB_LANES);
            plain = lanes_add(plain, product);
            product = lanes_scale(product, *distance);
            first = lanes_add(first, product);
            if (with_squares) second = lanes_add_scaled(second, product, *distance);
        }
        double *bin = bins + run->bin * HB_MARS_BIN;
        lanes_accumulate(bin, plain);
        lanes_accumulate(bin + HB_LANES, first);
        if (with_squares) lanes_accumulate(bin + 2 * HB_LANES, second);
    }
}

/* Each part takes an equal run of pieces, a piece being one column of one block. */
static void HB_ISA(fill_bins)(void *context, int64_t part, int worker) {
    const batch *job = context;
    const hb_mars_search *search = job->search;
    int64_t n_rows = search->problem.n_rows, n_columns = search->problem.n_columns;
    int64_t n_parts = hb_team_size(search->team);
    int64_t n_pieces = hb_blocks(n_rows, HB_MARS_BLOCK) * n_columns;
    int64_t piece = n_pieces * part / n_parts, end = n_pieces * (part + 1) / n_parts;
    double *products = search->workers[worker].block_products;
    memset(search->workers[part].histogram, 0,
           (size_t)search->n_all_bins * HB_MARS_BIN * sizeof(double));
    for (int64_t block = piece / n_columns; piece < end; block++) {
        if (block % 16 == 15 && hb_team_interrupted(search->team, worker)) return;
        int64_t first = block * HB_MARS_BLOCK;
        HB_ISA(form_products)(job, first, hb_imin(n_rows, first + HB_MARS_BLOCK), products);
        for (int64_t j = piece - block * n_columns; j < n_columns && piece < end; j++, piece++) {
            if (!search->wanted[j]) continue;
            const mars_column *column = &search->columns[j];
            double *bins = histogram(search, (int)part, column);
            if (job->needs_squares)
                HB_ISA(add_block)(column, block, products, true, bins);
            else
                HB_ISA(add_block)(column, block, products, false, bins);
        }
    }
}

/* For each edge, write the products with the hinge below it, and then with the one above. */
HB_INLINE void HB_ISA(sum_hinges)(const mars_column *column, const double *bins, double *hinges) {
    int32_t last = column->n_bins - 1;
    lanes mass = lanes_all(0.0), hinge = mass;
    for (int32_t g = 0;; g++) {
        lanes_store(hinges + g * 2 * HB_LANES, hinge);
        if (g == last) break;
        mass = lanes_add(mass, lanes_load(bins + g * HB_MARS_BIN));
        lanes step = lanes_scale(mass, column->edges[g + 1] - column->edges[g]);
        hinge = lanes_add(hinge, lanes_sub(step, lanes_load(bins + g * HB_MARS_BIN + HB_LANES)));
    }
    mass = hinge = lanes_all(0.0);
    for (int32_t g = last; g >= 0; g--) {
        const double *bin = bins + g * HB_MARS_BIN;
        double width = g < last ? column->edges[g + 1] - column->edges[g] : 0.0;
        hinge = lanes_add(hinge, lanes_add_scaled(lanes_load(bin + HB_LANES), mass, width));
        mass = lanes_add(mass, lanes_load(bin));
        lanes_store(hinges + (g * 2 + 1) * HB_LANES, hinge);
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
        double product = products[pair->lane] = bins[level * HB_MARS_BIN];
        for (int32_t k = 0; effects && k < search->problem.n_responses; k++)
            products[k] -= product * effects[k];
    }
}

HB_INLINE void HB_ISA(keep_bins)(const hb_mars_search *search, const meeting *pair, int64_t n_bins,
                                 const double *bins, mars_slot *slot) {
    int64_t step = pair->parent->lane_step;
    double *kept = slot->bin_products + pair->lane * step;
    for (int64_t g = 0; g < n_bins; g++) {
        kept[g] = bins[g * HB_MARS_BIN];
        kept[n_bins + g] = bins[g * HB_MARS_BIN + HB_LANES];
    }
    const double *effects = HB_ISA(effects)(search, pair);
    for (int32_t k = 0; effects && k < search->problem.n_responses; k++) {
        double *restrict residual = slot->bin_products + k * step, effect = effects[k];
        for (int64_t g = 0; g < 2 * n_bins; g++) residual[g] -= kept[g] * effect;
    }
}

HB_INLINE void HB_ISA(fold_edges)(const hb_mars_search *search, const meeting *pair, int64_t n_edges,
                                  double gap, const double *hinges, double *restrict hinge,
                                  mars_slot *slot) {
    int32_t n_responses = search->problem.n_responses, lane = pair->lane;
    double line = hinges[HB_LANES];
    for (int64_t e = 0; e < n_edges; e++) {
        hinge[e] = hinges[(2 * e + (e >= slot->crossing)) * HB_LANES];
        HB_KEEP_SCALAR;
    }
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
    int64_t n_bins = column->n_bins;
    if (!search->wanted[index]) return;
    double *bins = histogram(search, 0, column), *hinges = search->workers[worker].scratch;
    double *scratch = hinges + 2 * HB_LANES * n_bins;
    for (int part = 1; part < hb_team_size(search->team); part++) {
        const double *more = histogram(search, part, column);
        for (int64_t i = 0; i < (n_bins + 1) * HB_MARS_BIN; i++) bins[i] += more[i];
    }
    if (!column->n_levels) HB_ISA(sum_hinges)(column, bins, hinges);
    for (int m = 0; m < job->n_meetings; m++) {
        const meeting *pair = &job->meetings[m];
        mars_slot *slot = &pair->parent->slots[index];
        if (!slot->use) continue;
        if (pair->lane == SQUARED_RESIDUALS) {
            for (int64_t g = 0; g < n_bins; g++)
                search->bin_residual[column->offset + g] = sqrt(bins[g * HB_MARS_BIN + m]);
        } else if (pair->lane == WEIGHTS) {
            mars_set_weights(pair->parent, column, bins + m, slot);
        } else if (pair->lane == ITSELF) {
            mars_set_moments(search, column, bins + m, scratch, slot);
        } else if (column->n_levels) {
            HB_ISA(fold_levels)(search, pair, column, bins + m, slot);
        } else {
            double gap = bins[n_bins * HB_MARS_BIN + m];
            HB_ISA(fold_edges)(search, pair, n_bins, gap, hinges + m, scratch, slot);
            if (slot->bin_products) HB_ISA(keep_bins)(search, pair, n_bins, bins + m, slot);
        }
    }
}
