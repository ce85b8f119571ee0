/* Up to CHUNK rows of the parent's support, in the order of the walk. */
#define stretch HB_ISA(stretch)
typedef struct {
    int64_t count;
    int32_t rows[CHUNK + 1];
    double b[CHUNK], position[CHUNK];
} stretch;

/* Take the next rows from `place` towards `end`, and return where that stopped. */
HB_INLINE int64_t HB_ISA(gather)(const walk *state, int64_t place, int64_t end, stretch *taken) {
    const int32_t *order = state->column->order;
    const double *b = state->parent->values, *x = state->column->x;
    int64_t step = state->sign > 0.0 ? 1 : -1, count = 0;
    for (int64_t left = hb_imin(CHUNK, (end - place) * step); left > 0; left--, place += step) {
        taken->rows[count] = order[place];
        count += b[order[place]] > 0.0;
    }
    for (int64_t i = 0; state->search->problem.n_rows > HB_MARS_BLOCK && i < count; i++) {
        int64_t row = taken->rows[i];
        __builtin_prefetch(x + row);
        __builtin_prefetch(state->search->problem.weights + row);
        for (int64_t panel = 0; panel < state->n_panels; panel++)
            __builtin_prefetch(state->search->panels[panel] + row * HB_LANES);
    }
    for (int64_t i = 0; i < count; i++) {
        int64_t row = taken->rows[i];
        taken->b[i] = b[row];
        taken->position[i] = state->sign * x[row];
        HB_KEEP_SCALAR;
    }
    taken->count = count;
    return place;
}

/* Move the knot to `target`, taking in the rows from `from` up to `to`. */
HB_INLINE void HB_ISA(advance)(walk *state, const stretch *taken, int64_t from, int64_t to,
                               double target) {
    double shift = target - state->position, mass = 0.0, first = 0.0, square = 0.0, value[CHUNK];
    for (int64_t i = from; i < to; i++) {
        value[i] = taken->b[i] * (target - taken->position[i]);
        mass += hb_square(taken->b[i]);
        first += taken->b[i] * value[i];
        square += hb_square(value[i]);
        HB_KEEP_SCALAR;
    }
    move_knot(state, target, (mars_moments){mass, first, square});
    for (int64_t panel = 0; panel < state->n_panels; panel++) {
        const double *rows = state->search->panels[panel];
        double *slope_sum = state->slope + panel * HB_LANES;
        lanes slope = lanes_all(0.0), hinge = lanes_scale(lanes_load(slope_sum), shift);
        for (int64_t i = from; i < to; i++) {
            lanes row = lanes_load(rows + (int64_t)taken->rows[i] * HB_LANES);
            slope = lanes_add_scaled(slope, row, taken->b[i]);
            hinge = lanes_add_scaled(hinge, row, value[i]);
        }
        lanes_accumulate(slope_sum, slope);
        lanes_accumulate(state->hinge + panel * HB_LANES, hinge);
    }
}

HB_INLINE double HB_ISA(hinge_times)(const walk *state, const double *products) {
    lanes sum = lanes_all(0.0);
    for (int64_t lane = 0; lane < state->n_panels * HB_LANES; lane += HB_LANES)
        sum = lanes_add(sum, lanes_mul(lanes_load(state->hinge + lane), lanes_load(products + lane)));
    return lanes_sum(sum);
}

HB_INLINE void HB_ISA(score_knot)(walk *state) {
    const hb_mars_search *search = state->search;
    const mars_slot *slot = state->slot;
    const mars_knotless *fit = &slot->knotless;
    double knot = state->sign * state->position, on_gap = 0.0, on_line = 0.0;
    if (state->square <= 0.0) return;
    if (fit->adds_gap) on_gap = -HB_ISA(hinge_times)(state, slot->gap_products) * fit->gap_scale;
    if (fit->adds_line) {
        double with_line = (knot - state->column->edges[0]) * state->first - state->sign * state->square;
        with_line -= HB_ISA(hinge_times)(state, slot->line_products);
        on_line = (with_line - fit->line_on_gap * on_gap) * fit->line_scale;
    }
    lanes inside = lanes_all(0.0);
    for (int64_t lane = 0; lane < state->n_panels * HB_LANES; lane += HB_LANES) {
        lanes part = lanes_mul(lanes_load(state->hinge + lane), lanes_load(search->in_model + lane));
        inside = lanes_add(inside, lanes_mul(part, part));
    }
    mars_estimate estimate = {.square = state->square};
    estimate.new_square = state->square - lanes_sum(inside) - hb_square(on_gap) - hb_square(on_line);
    for (int32_t k = 0; k < search->problem.n_responses; k++) {
        estimate.explained += hb_square(state->hinge[k] - on_gap * slot->gap_effect[k] -
                                        on_line * slot->line_effect[k]);
        HB_KEEP_SCALAR;
    }
    if (is_hopeless(state, estimate, hb_square(on_gap) + hb_square(on_line))) return;
    estimate.magnitude = sqrt(state->square) + (fabs(on_gap) + fabs(on_line)) * fit->magnifier;
    if (!can_win(state, mars_highest_gain(search, estimate, state->product_error))) return;
    if (!is_lighter_side(state, knot)) return;
    state->contender.knot = knot + 0.0;
    mars_enter_split(state->search, state->worker, state->contender, fit, estimate);
    update_gain_needed(state);
}

/* Score the knots from the entry of `bin`, which is `place`, up to `end`. */
HB_INLINE void HB_ISA(score_rows)(walk *state, int32_t bin, int64_t place, int64_t end) {
    const double *weights = state->search->problem.weights;
    double weight_below = state->slot->weight_before[state->sign > 0.0 ? bin : bin + 1];
    double value = NAN;
    int64_t before = rank_at(state, weight_below);
    skip_marks(state, before);
    stretch taken;
    while (place != end) {
        place = HB_ISA(gather)(state, place, end, &taken);
        if (!taken.count) continue;
        if (isnan(value)) value = taken.position[0];
        int64_t from = 0;
        for (int64_t i = 0; i < taken.count; i++) {
            if (taken.position[i] != value) {
                int64_t through = rank_at(state, weight_below);
                if (pass_value(state, before, through)) {
                    HB_ISA(advance)(state, &taken, from, i, value);
                    HB_ISA(score_knot)(state);
                    from = i;
                }
                before = through;
                value = taken.position[i];
            }
            weight_below += state->sign * weights[taken.rows[i]];
        }
        HB_ISA(advance)(state, &taken, from, taken.count, value);
    }
    if (!isnan(value) && pass_value(state, before, rank_at(state, weight_below)))
        HB_ISA(score_knot)(state);
}

HB_INLINE void HB_ISA(pass_rows)(walk *state, int64_t place, int64_t end) {
    stretch taken;
    while (place != end) {
        place = HB_ISA(gather)(state, place, end, &taken);
        if (taken.count)
            HB_ISA(advance)(state, &taken, 0, taken.count, taken.position[taken.count - 1]);
    }
}

static void HB_ISA(walk_bins)(walk *state, int32_t near, int32_t far) {
    const mars_column *column = state->column;
    const double *bound = state->slot->bound;
    bool upward = state->sign > 0.0;
    int32_t step = upward ? 1 : -1, bin = upward ? 0 : column->n_bins - 1;
    state->position = state->sign * column->edges[bin];
    for (int64_t lane = 0; lane < state->n_panels * HB_LANES; lane += HB_LANES) {
        lanes_store(state->slope + lane, lanes_all(0.0));
        lanes_store(state->hinge + lane, lanes_all(0.0));
        HB_KEEP_SCALAR;
    }
    /* The place where the walk enters each bin; on the way down, the place after that. */
    const int32_t *entry = column->starts + !upward;
    while (bin != far + step) {
        bool is_wanted = (bin - near) * step >= 0 && can_win(state, bound[bin]);
        int32_t next = bin + step;
        if (!is_wanted && leap_bin(state, bin)) {
            bin = next;
            continue;
        }
        /* Short bins go together, since starting on a bin costs more than a few rows do. */
        while (next != far + step && (entry[next + step] - entry[bin]) * step <= CHUNK &&
               (is_wanted || (next - near) * step < 0 || !can_win(state, bound[next])))
            next += step;
        if (is_wanted)
            HB_ISA(score_rows)(state, bin, entry[bin] - !upward, entry[next] - !upward);
        else
            HB_ISA(pass_rows)(state, entry[bin] - !upward, entry[next] - !upward);
        bin = next;
    }
}
