#define BLOCK 64

/* Add a block's products with each panel, and its square, to a chunk's sums. */
HB_INLINE void HB_ISA(add_products)(const row_pass *pass, int64_t first, int64_t count,
                                    double *sums) {
    const double *column = pass->search->column + first;
    for (int64_t panel = 0; panel < pass->n_panels; panel++) {
        const double *rows = pass->search->panels[panel] + first * HB_LANES;
        lanes even = lanes_all(0.0), odd = even;
        int64_t i = 0;
        for (; i + 1 < count; i += 2) {
            even = lanes_add_scaled(even, lanes_load(rows + i * HB_LANES), column[i]);
            odd = lanes_add_scaled(odd, lanes_load(rows + (i + 1) * HB_LANES), column[i + 1]);
        }
        if (i < count) even = lanes_add_scaled(even, lanes_load(rows + i * HB_LANES), column[i]);
        lanes_accumulate(sums + panel * HB_LANES, lanes_add(even, odd));
    }
    lanes squares = lanes_all(0.0);
    int64_t i = 0;
    for (; i + HB_LANES <= count; i += HB_LANES)
        squares = lanes_add(squares, lanes_mul(lanes_load(column + i), lanes_load(column + i)));
    double square = lanes_sum(squares);
    for (; i < count; i++) square += hb_square(column[i]);
    sums[pass->n_panels * HB_LANES] += square;
}

HB_INLINE double *HB_ISA(cleared_sums)(const row_pass *pass, int64_t chunk) {
    return memset(sums_of(pass, chunk), 0, (size_t)(pass->n_panels + 1) * sizeof(lanes));
}

static void HB_ISA(form_product)(void *context, int64_t chunk, int worker) {
    const row_pass *pass = context;
    const hb_mars_search *search = pass->search;
    int64_t first = chunk * HB_MARS_CHUNK;
    int64_t end = hb_imin(search->problem.n_rows, first + HB_MARS_CHUNK);
    double *sums = HB_ISA(cleared_sums)(pass, chunk), *column = search->column + first;
    if (pass->factor)
        hb_mars_multiply(pass->factor, search->columns[pass->factor->column].x + first,
                         pass->parent + first, end - first, column);
    else
        memcpy(column, pass->parent + first, (size_t)(end - first) * sizeof(double));
    for (; first < end; first += BLOCK)
        HB_ISA(add_products)(pass, first, hb_imin(BLOCK, end - first), sums);
    (void)worker;
}

static void HB_ISA(subtract_model)(void *context, int64_t chunk, int worker) {
    const row_pass *pass = context;
    const hb_mars_search *search = pass->search;
    int64_t end = hb_imin(search->problem.n_rows, (chunk + 1) * HB_MARS_CHUNK);
    double *sums = HB_ISA(cleared_sums)(pass, chunk);
    for (int64_t first = chunk * HB_MARS_CHUNK; first < end; first += BLOCK) {
        int64_t count = hb_imin(BLOCK, end - first);
        lanes fitted[BLOCK];
        for (int64_t panel = 0; panel < pass->n_panels; panel++) {
            const double *rows = search->panels[panel] + first * HB_LANES;
            lanes coef = lanes_load(search->coef + panel * HB_LANES);
            for (int64_t i = 0; i < count; i++) {
                lanes part = lanes_mul(coef, lanes_load(rows + i * HB_LANES));
                fitted[i] = panel ? lanes_add(fitted[i], part) : part;
            }
        }
        for (int64_t i = 0; i < count; i++) search->column[first + i] -= lanes_sum(fitted[i]);
        HB_ISA(add_products)(pass, first, count, sums);
    }
    (void)worker;
}

static void HB_ISA(store_lane)(void *context, int64_t chunk, int worker) {
    const row_pass *pass = context;
    const hb_mars_search *search = pass->search;
    int64_t first = chunk * HB_MARS_CHUNK;
    int64_t count = hb_imin(HB_MARS_CHUNK, search->problem.n_rows - first);
    const double *column = search->column + first, scale = pass->scale;
    double *lane = mars_lane(search, pass->lane) + first * HB_LANES, rss = 0.0;
    /* Unused lanes are multiplied by zero, so they must be finite. */
    if (pass->lane % HB_LANES == 0) memset(lane, 0, (size_t)count * sizeof(lanes));
    for (int64_t i = 0; i < count; i++) {
        lane[i * HB_LANES] = column[i] * scale;
        HB_KEEP_SCALAR;
    }
    double local = 0.0, focus[HB_MARS_CHUNK];
    const double *weights = search->problem.weights + first;
    for (int64_t i = 0; pass->effects && i < count; i++)
        focus[i] = hb_square(column[i] * scale) / hb_max(weights[i], DBL_MIN);
    for (int32_t k = 0; pass->effects && k < search->problem.n_responses; k++) {
        double *residual = mars_lane(search, k) + first * HB_LANES, effect = pass->effects[k];
        for (int64_t i = 0; i < count; i++) {
            local += focus[i] * hb_square(residual[i * HB_LANES]);
            rss += hb_square(residual[i * HB_LANES] -= column[i] * scale * effect);
            HB_KEEP_SCALAR;
        }
    }
    sums_of(pass, chunk)[0] = rss;
    sums_of(pass, chunk)[1] = local;
    (void)worker;
}

#undef BLOCK
