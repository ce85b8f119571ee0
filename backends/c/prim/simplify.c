/* Releasing redundant limits (P10). */
#include <string.h>

#include "common/team.h"
#include "prim/limits.h"

enum { WHOLE, LOW, HIGH, N_PARTS };

/* Each limit that shuts a row out adds this to the row's mark, and the number of the option that
 * would let it in. So a mark under twice this names the one obstacle. */
static const int64_t MISS = (int64_t)1 << 32;

/* A weight, and the weighted sums of the response less the box's mean, and of its square. */
typedef struct {
    double weight, lift, squares;
} moments;

typedef struct {
    const hb_prim_problem *problem;
    hb_prim_limit *limits; /* a released one has the column -1 */
    int64_t n_limits, *marks;
    int32_t *near_rows;
    moments inside, *by_option;
    double *strengths;
} simplifier;

/* Add a limit to the marks if `sign` is 1, or take it out if it is -1. */
static void mark(simplifier *box, int64_t at, int64_t sign) {
    const hb_prim_limit limit = box->limits[at];
    const int64_t n = box->problem->n_rows, miss = sign * (MISS + at * N_PARTS);
    const double *x = box->problem->table + limit.column * n;
    const int64_t if_low = miss + sign * LOW, if_high = miss + sign * HIGH;
    int64_t *marks = box->marks;
    if (limit.members || limit.low > limit.high)
        for (int64_t row = 0; row < n; row++) marks[row] += miss * !hb_prim_admits(&limit, x[row]);
    else
        for (int64_t row = 0; row < n; row++)
            marks[row] += if_low * (x[row] < limit.low) + if_high * (x[row] > limit.high) +
                          miss * (!limit.gaps & (x[row] != x[row]));
}

static void add(moments *total, moments more) {
    *total = (moments){total->weight + more.weight, total->lift + more.lift,
                       total->squares + more.squares};
}

/* Add up the rows in the box, and those that each option would let in. */
static void measure(simplifier *box) {
    const double *response = box->problem->response, *weights = box->problem->weights;
    const int64_t *marks = box->marks;
    int32_t *rows = box->near_rows;
    int64_t count = 0;
    for (int32_t row = 0; row < box->problem->n_rows; row++)
        count += marks[rows[count] = row] < 2 * MISS;
    double weight = 0, sum = 0;
    for (int64_t i = 0; i < count; i++) {
        double w = weights[rows[i]] * !marks[rows[i]];
        weight += w;
        sum += w * response[rows[i]];
    }
    /* The box's own rows go to the place before the options. */
    moments *groups = box->by_option - 1;
    memset(groups, 0, (size_t)(box->n_limits * N_PARTS + 1) * sizeof *groups);
    for (int64_t i = 0; i < count; i++) {
        double w = weights[rows[i]], lift = response[rows[i]] - sum / weight;
        int64_t group = hb_imax(0, marks[rows[i]] - MISS + 1);
        add(&groups[group], (moments){w, w * lift, w * lift * lift});
    }
    box->inside = groups[0];
}

static double strength(moments inside, moments added, double tolerance) {
    if (!(added.weight > 0 && -added.lift / added.weight > tolerance)) return 0;
    double weight = inside.weight + added.weight, pull = added.lift * (added.lift / added.weight);
    double between = pull * inside.weight / weight;
    return between > 0 ? weight * between / (inside.squares + (added.squares - pull) + between) : 0;
}

/* Return the first of the weakest options, or -1 if all are stronger than required. */
static int64_t weakest(simplifier *box, double required, double tolerance) {
    measure(box);
    double lowest = INFINITY;
    for (int64_t at = 0; at < box->n_limits; at++) {
        const hb_prim_limit *limit = &box->limits[at];
        moments *parts = box->by_option + at * N_PARTS;
        add(&parts[WHOLE], parts[LOW]);
        add(&parts[WHOLE], parts[HIGH]);
        bool exists[N_PARTS] = {true, isfinite(limit->low), isfinite(limit->high)};
        for (int part = 0; part < N_PARTS; part++) {
            double found = INFINITY;
            if (limit->column >= 0 && exists[part])
                found = strength(box->inside, parts[part], tolerance);
            lowest = hb_min(box->strengths[at * N_PARTS + part] = found, lowest);
        }
    }
    for (int64_t option = 0; option < box->n_limits * N_PARTS && lowest <= required; option++)
        if (box->strengths[option] <= lowest + 1e-9) return option;
    return -1;
}

static void release(simplifier *box, int64_t at, int64_t part) {
    hb_prim_limit *limit = &box->limits[at];
    mark(box, at, -1);
    if (part == LOW) limit->low = -INFINITY;
    if (part == HIGH) limit->high = INFINITY;
    if (part == WHOLE)
        limit->column = -1;
    else
        mark(box, at, 1);
}

static int release_all(simplifier *box, hb_team *team, double required, double tolerance,
                       int64_t *releases, int64_t *n_releases) {
    const hb_prim_problem *problem = box->problem;
    for (int64_t row = 0; row < problem->n_rows; row++)
        box->marks[row] = 2 * MISS * !(problem->weights[row] > 0);
    for (int64_t at = 0; at < box->n_limits; at++) {
        int64_t column = box->limits[at].column;
        if (column < 0 || column >= problem->n_columns) return HB_BAD_ARGUMENT;
        if (hb_team_interrupted(team, 0)) return HB_INTERRUPTED;
        mark(box, at, 1);
    }
    for (int64_t option; (option = weakest(box, required, tolerance)) >= 0; ++*n_releases) {
        if (hb_team_interrupted(team, 0)) return HB_INTERRUPTED;
        *releases++ = box->limits[option / N_PARTS].column;
        *releases++ = option % N_PARTS;
        release(box, option / N_PARTS, option % N_PARTS);
    }
    return HB_OK;
}

int hb_prim_simplify(const hb_prim_problem *problem, const hb_prim_limit *box, int64_t n_limits,
                     double required, double tolerance, int64_t *releases, int64_t *n_releases) {
    int64_t n = problem->n_rows;
    *n_releases = 0;
    if (n < 1 || n >= INT32_MAX || n_limits < 0 || !isfinite(required)) return HB_BAD_ARGUMENT;
    hb_arena arena = {0};
    hb_team *team = hb_team_start(&arena, 1);
    simplifier state = {problem, HB_NEW(&arena, hb_prim_limit, n_limits), n_limits};
    state.marks = HB_NEW(&arena, int64_t, n);
    state.near_rows = HB_NEW(&arena, int32_t, n);
    state.strengths = HB_NEW(&arena, double, n_limits * N_PARTS);
    moments *groups = HB_NEW(&arena, moments, n_limits * N_PARTS + 1);
    int status = HB_NO_MEMORY;
    if (!arena.failed) {
        state.by_option = groups + 1;
        for (int64_t at = 0; at < n_limits; at++) state.limits[at] = box[at];
        status = release_all(&state, team, required, tolerance, releases, n_releases);
    }
    hb_team_stop(team);
    hb_release(&arena);
    return status;
}
