/* Walk a slot's rows in sorted order from one end, keeping running sums for the hinge on that side,
 * and score the knots (M5, M6) of the bins whose bound can still win. */
#include "mars/search.h"

enum { CHUNK = 64, SHORTEST_LEAP = 24 };
static const double LEAST_SHARE_OF_GROSS = 0.05;

typedef struct {
    hb_mars_search *search;
    const mars_parent *parent;
    const mars_column *column;
    const mars_slot *slot;
    mars_contender contender;
    int worker;
    int64_t n_panels;
    double product_error, gain_needed;

    /* Positions are sign * x, so that both directions rise. */
    double sign, position;
    double mass, first, square; /* the sums of b^2 times 1, the hinge and its square */
    double *slope, *hinge;      /* by lane, the products with b and with b times the hinge */

    /* Ranks count whole rows from this end. A knot holds a mark, or a span's worth of rows. */
    int64_t total, next_mark, last_mark, heavy;

    /* The sums of b^2 times 1, x - centre and its square, over the whole slot. */
    bool has_spread;
    double centre, spread[3];
} walk;

static void measure_spread(walk *state) {
    const double *x = state->column->x, *b = state->parent->values;
    const mars_moments *bins = state->slot->moments;
    const double *edges = state->column->edges;
    double mass = 0.0, first = 0.0, second = 0.0, gross = 0.0;
    state->centre = edges[hb_imin(state->slot->crossing, state->column->n_bins - 1)];
    for (int32_t g = 0; g < state->column->n_bins; g++) {
        double shift = edges[g] - state->centre;
        mass += bins[g].mass;
        first += bins[g].first + shift * bins[g].mass;
        second += bins[g].second + shift * (2.0 * bins[g].first + shift * bins[g].mass);
        gross += bins[g].second + shift * shift * bins[g].mass;
    }
    /* Where the bins' edges lie far from their rows, only the rows keep enough digits. */
    for (int pass = 0; pass < 2 && second - first * first / mass < LEAST_SHARE_OF_GROSS * gross; pass++) {
        state->centre += first / mass;
        first = second = 0.0;
        for (int64_t row = 0; row < state->search->problem.n_rows; row++) {
            double offset = isnan(x[row]) ? 0.0 : b[row] * (x[row] - state->centre);
            first += b[row] * offset;
            second += offset * offset;
        }
        gross = second;
    }
    state->spread[0] = mass, state->spread[1] = first, state->spread[2] = second;
    state->has_spread = true;
}

/* Move the knot to `target`, adding rows whose sums there are `more`. */
static inline void move_knot(walk *state, double target, mars_moments more) {
    double shift = target - state->position;
    state->square += shift * (2.0 * state->first + shift * state->mass) + more.second;
    state->first += shift * state->mass + more.first;
    state->mass += more.mass;
    state->position = target;
}

/* Take in a bin through its kept sums, unless there are none or they would cost digits. */
static inline bool leap_bin(walk *state, int32_t g) {
    const mars_column *column = state->column;
    if (!state->slot->bin_products || column->starts[g + 1] - column->starts[g] < SHORTEST_LEAP)
        return false;
    mars_moments bin = state->slot->moments[g];
    bool upward = state->sign > 0.0;
    double width = upward ? column->edges[g + 1] - column->edges[g] : 0.0;
    if (upward) {
        bin.second += width * (width * bin.mass - 2.0 * bin.first);
        bin.first = width * bin.mass - bin.first;
        if (bin.second < LEAST_SHARE_OF_GROSS * width * width * bin.mass) return false;
    }
    double target = state->sign * column->edges[g + upward], shift = target - state->position;
    move_knot(state, target, bin);
    const double *kept = state->slot->bin_products + g;
    for (int32_t lane = 0; lane < mars_n_lanes(state->search); lane++) {
        double plain = kept[0], first = kept[column->n_bins];
        state->hinge[lane] += shift * state->slope[lane] + (width * plain - state->sign * first);
        state->slope[lane] += plain;
        kept += state->parent->lane_step;
    }
    return true;
}

static inline bool is_lighter_side(walk *state, double knot) {
    const mars_slot *slot = state->slot;
    const double *edges = state->column->edges;
    bool is_sure = state->sign > 0.0 ? slot->first_downward > 0 && knot < edges[slot->first_downward]
                                     : slot->last_upward + 1 < state->column->n_bins &&
                                           knot >= edges[slot->last_upward + 1];
    if (is_sure) return true;
    if (!state->has_spread) measure_spread(state);
    double shift = knot - state->centre;
    double both = state->spread[2] + shift * (shift * state->spread[0] - 2.0 * state->spread[1]);
    double below = state->sign > 0.0 ? state->square : both - state->square;
    bool below_is_lighter = below < 0.5 * (1.0 - state->search->problem.balance_tolerance) * both;
    return below_is_lighter == (state->sign > 0.0);
}

static inline int64_t rank_at(const walk *state, double weight_below) {
    int64_t rank = hb_whole_rows(weight_below);
    return state->sign > 0.0 ? rank : state->total - rank;
}

static inline void skip_marks(walk *state, int64_t rank) {
    int64_t behind = rank - state->next_mark, span = state->parent->minspan;
    if (behind >= 0) state->next_mark += behind < span ? span : (behind / span + 1) * span;
}

/* Pass a value that holds the ranks after `before` up to `through`; say if it may be a knot. */
static inline bool pass_value(walk *state, int64_t before, int64_t through) {
    bool holds_mark = state->next_mark <= through && state->next_mark <= state->last_mark;
    skip_marks(state, through);
    return holds_mark || through - before >= state->heavy;
}

static inline void update_gain_needed(walk *state) {
    const mars_knotless *fit = &state->slot->knotless;
    double needed = mars_gain_needed(state->search, state->contender.column);
    state->gain_needed = hb_max(needed - fit->gain - fit->gain_error, state->search->tolerance);
}

static inline bool can_win(const walk *state, double bound) { return bound >= state->gain_needed; }

/* A quick test, with no root or division, for the many knots that fall well short. It is looser
 * than mars_highest_gain, since (a + b)^2 <= 1.01 a^2 + 101 b^2. */
static inline bool is_hopeless(const walk *state, mars_estimate split, double on_knotless) {
    const mars_knotless *fit = &state->slot->knotless;
    double magnitude = 2.0 * split.square + 4.0 * on_knotless * hb_square(fit->magnifier);
    double explained = 1.01 * split.explained + 101.0 * hb_square(state->product_error) * magnitude;
    return explained < state->gain_needed * (split.new_square - state->search->rounding * magnitude);
}

#define HB_BODY "mars/knots.inc"
#include "common/each_isa.h"

static void place_marks(walk *state) {
    int64_t span = state->parent->minspan, end = state->parent->endspan;
    state->total = hb_whole_rows(state->slot->weight_before[state->column->n_bins]);
    state->heavy = hb_imax(span, end);
    int64_t inner = state->total - 2 * end;
    state->next_mark = 1;
    if (inner < 1) return;
    int64_t first = end + 1 + (inner - 1) % span / 2, last = first + (inner - 1) / span * span;
    state->next_mark = state->sign > 0.0 ? first : state->total + 1 - last;
    state->last_mark = state->next_mark + (last - first);
}

void mars_scan_knots(hb_mars_search *search, int32_t parent, int32_t column,
                     bool only_promising_bin, int worker) {
    const mars_slot *slot = &search->parents[parent].slots[column];
    double *scratch = search->workers[worker].scratch;
    walk state = {.search = search,
                  .parent = &search->parents[parent],
                  .column = &search->columns[column],
                  .slot = slot,
                  .contender = {parent, column},
                  .worker = worker,
                  .n_panels = hb_blocks(mars_n_lanes(search), HB_LANES),
                  .product_error = mars_product_error(search, &slot->knotless),
                  .slope = scratch,
                  .hinge = scratch + search->max_lanes};
    update_gain_needed(&state);
    for (int32_t step = -1; step <= 1; step += 2) {
        int32_t near = step > 0 ? slot->first_bin : slot->last_bin;
        int32_t far = (int32_t)(step > 0 ? hb_imin(slot->last_bin, slot->last_upward)
                                         : hb_imax(slot->first_bin, slot->first_downward));
        if (only_promising_bin) {
            if ((far - slot->promising_bin) * step < 0) continue;
            near = far = slot->promising_bin;
        }
        while ((far - near) * step >= 0 && !can_win(&state, slot->bound[far])) far -= step;
        if ((far - near) * step < 0) continue;
        state.sign = step;
        state.contender.kind = step > 0 ? MARS_BELOW : MARS_ABOVE;
        state.mass = state.first = state.square = 0.0;
        place_marks(&state);
        (*HB_PICK(walk_bins))(&state, near, far);
    }
}
