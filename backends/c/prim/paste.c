/* Pasting (P9). Each row counts the limits that shut it out. Those with a count of 1 are the ones
 * that a paste can bring in, and they are met by walking outward from a side. */
#include <string.h>

#include "common/team.h"
#include "prim/limits.h"

enum { LOW, HIGH, GAPS, N_PARTS }; /* the levels of a categorical column take the place of GAPS */

/* A weight, and the weighted sum of the response less the box's mean. */
typedef struct {
    double weight, lift;
} addition;

typedef struct {
    hb_prim_limit limit;
    hb_prim_sorted sorted;
    int64_t n_numbers, n_below, n_not_above; /* places in the sorted rows */
    uint8_t *members;
    int32_t *entries;
    double rises[N_PARTS];
} face;

typedef struct {
    const hb_prim_problem *problem;
    int32_t *misses;
    addition *by_level;
    double weight, mean, quota, tolerance;
} paster;

static inline void add_if_near(const paster *box, int64_t row, addition *added) {
    double weight = box->misses[row] == 1 ? box->problem->weights[row] : 0.0;
    added->weight += weight;
    added->lift += weight * (box->problem->response[row] - box->mean);
}

static double rise_of(const paster *box, addition added) {
    return added.weight > 0 ? added.lift / (box->weight + added.weight) : -INFINITY;
}

/* Return a side's best rise. Write the value and the rows of its widest cut that reaches the bar. */
static double walk_side(const paster *box, const face *side, int part, double bar, double *edge,
                        addition *chosen) {
    if (!isfinite(part == LOW ? side->limit.low : side->limit.high)) return -INFINITY;
    int64_t step = part == LOW ? -1 : 1, end = part == LOW ? -1 : side->n_numbers;
    addition added = {0};
    double best = -INFINITY, value = NAN;
    for (int64_t at = part == LOW ? side->n_below - 1 : side->n_not_above;; at += step) {
        if (at != end && box->misses[hb_prim_row(&side->sorted, at)] != 1) continue;
        if (added.weight > 0 && (at == end || hb_prim_value(&side->sorted, at) != value)) {
            double rise = rise_of(box, added);
            best = hb_max(rise, best);
            if (rise >= bar) *edge = value, *chosen = added;
            if (hb_prim_reaches(added.weight, box->quota)) return best;
        }
        if (at == end) return best;
        value = hb_prim_value(&side->sorted, at);
        add_if_near(box, hb_prim_row(&side->sorted, at), &added);
    }
}

static addition near_gaps(const paster *box, const face *side) {
    addition added = {0};
    for (int64_t at = side->n_numbers; !side->limit.gaps && at < box->problem->n_rows; at++)
        add_if_near(box, hb_prim_row(&side->sorted, at), &added);
    return added;
}

/* Leave in `by_level` the further levels that are as good as the box, and return their total. */
static addition good_levels(const paster *box, const face *side) {
    int32_t n_levels = side->limit.n_members;
    addition total = {0}, *by_level = box->by_level;
    memset(by_level, 0, (size_t)(n_levels + 1) * sizeof *by_level);
    for (int32_t row = 0; row < box->problem->n_rows; row++)
        if (box->misses[row] == 1)
            add_if_near(box, row, &by_level[hb_prim_level(side->sorted.x[row], n_levels)]);
    for (int32_t level = 0; level <= n_levels; level++) {
        addition *added = &by_level[level];
        if (side->members[level] || added->lift < -box->tolerance * added->weight)
            *added = (addition){0};
        total.weight += added->weight;
        total.lift += added->lift;
    }
    return total;
}

static void locate(face *side) {
    side->n_below = hb_prim_count_below(&side->sorted, side->limit.low, false);
    side->n_not_above = hb_prim_count_below(&side->sorted, side->limit.high, true);
}

static void let_in(paster *box, const face *side, int64_t first, int64_t end) {
    for (int64_t at = first; at < end; at++) box->misses[hb_prim_row(&side->sorted, at)]--;
}

static addition widen_levels(paster *box, face *side, int32_t step) {
    addition added = good_levels(box, side);
    int32_t n_levels = side->limit.n_members;
    for (int32_t row = 0; row < box->problem->n_rows; row++)
        box->misses[row] -= box->by_level[hb_prim_level(side->sorted.x[row], n_levels)].weight > 0;
    for (int32_t level = 0; level <= n_levels; level++) {
        if (!(box->by_level[level].weight > 0)) continue;
        side->members[level] = 1;
        if (level < n_levels) side->entries[level] = step;
    }
    side->limit.gaps = side->members[n_levels];
    return added;
}

static addition widen_numbers(paster *box, face *side, int part, double bar) {
    addition added = {0};
    if (part == GAPS) {
        added = near_gaps(box, side);
        let_in(box, side, side->n_numbers, box->problem->n_rows);
        side->limit.gaps = 1;
        return added;
    }
    face before = *side;
    walk_side(box, &before, part, bar, part == LOW ? &side->limit.low : &side->limit.high, &added);
    locate(side);
    let_in(box, side, side->n_below, before.n_below);
    let_in(box, side, before.n_not_above, side->n_not_above);
    return added;
}

static double best_rise(const paster *box, face *side) {
    double edge;
    addition unused;
    for (int part = LOW; part <= HIGH; part++)
        side->rises[part] =
            side->members ? -INFINITY : walk_side(box, side, part, INFINITY, &edge, &unused);
    side->rises[GAPS] = rise_of(box, side->members ? good_levels(box, side) : near_gaps(box, side));
    return hb_max(hb_max(side->rises[LOW], side->rises[HIGH]), side->rises[GAPS]);
}

static int paste_all(paster *box, face *faces, int64_t n_faces, double alpha, hb_team *team,
                     hb_prim_path *path) {
    hb_prim_limit none = {-1};
    path->steps[path->n_steps++] = hb_prim_step_of(&none, box->weight, box->mean);
    while (path->n_steps <= box->problem->n_rows) {
        box->quota = hb_prim_quota(alpha, box->weight);
        double best = -INFINITY;
        for (int64_t at = 0; at < n_faces; at++) {
            if (hb_team_interrupted(team, 0)) return HB_INTERRUPTED;
            best = hb_max(best_rise(box, &faces[at]), best);
        }
        if (!(best >= -box->tolerance)) return HB_OK;
        double bar = best - box->tolerance;
        int64_t winner = 0;
        while (!(faces[winner / N_PARTS].rises[winner % N_PARTS] >= bar)) winner++;
        face *side = &faces[winner / N_PARTS];
        addition added = side->members ? widen_levels(box, side, (int32_t)path->n_steps)
                                       : widen_numbers(box, side, (int)(winner % N_PARTS), bar);
        box->mean += rise_of(box, added);
        box->weight += added.weight;
        path->steps[path->n_steps++] = hb_prim_step_of(&side->limit, box->weight, box->mean);
    }
    return HB_BAD_ARGUMENT; /* each paste adds a row, unless the sort order is wrong */
}

static int start_face(face *side, paster *box, hb_prim_limit limit, const int64_t *level_starts,
                      hb_prim_path *path, hb_arena *arena) {
    const hb_prim_problem *problem = box->problem;
    int64_t n = problem->n_rows, column = limit.column;
    if (column < 0 || column >= problem->n_columns) return HB_BAD_ARGUMENT;
    int32_t n_levels = problem->n_levels[column];
    if (!limit.members != !n_levels || limit.n_members > n_levels) return HB_BAD_ARGUMENT;
    *side = (face){limit, hb_prim_sorted_of(problem, column)};
    for (int64_t row = 0; row < n; row++)
        box->misses[row] += !hb_prim_admits(&limit, side->sorted.x[row]);
    if (!n_levels) {
        side->n_numbers = hb_prim_count_below(&side->sorted, INFINITY, true);
        locate(side);
        return HB_OK;
    }
    side->members = HB_ZEROS(arena, uint8_t, n_levels + 1);
    if (!side->members) return HB_NO_MEMORY;
    side->entries = path->level_steps + level_starts[column];
    for (int32_t level = 0; level < limit.n_members; level++)
        if ((side->members[level] = limit.members[level])) side->entries[level] = 0;
    side->members[n_levels] = limit.gaps != 0;
    side->limit.n_members = n_levels;
    side->limit.members = side->members;
    return HB_OK;
}

static int start(paster *box, face *faces, const hb_prim_limit *limits, int64_t n_limits,
                 hb_team *team, hb_prim_path *path, hb_arena *arena) {
    const hb_prim_problem *problem = box->problem;
    int64_t n = problem->n_rows, *level_starts = HB_NEW(arena, int64_t, problem->n_columns + 1);
    if (arena->failed) return HB_NO_MEMORY;
    int32_t room = hb_prim_check(problem, level_starts) + 1;
    if (!room) return HB_BAD_ARGUMENT;
    box->misses = HB_NEW(arena, int32_t, n);
    box->by_level = HB_NEW(arena, addition, room);
    if (arena->failed) return HB_NO_MEMORY;
    for (int64_t at = 0; at < level_starts[problem->n_columns]; at++)
        path->level_steps[at] = INT32_MAX;
    /* A row of weight 0 starts too far out ever to come near. */
    for (int64_t row = 0; row < n; row++) box->misses[row] = problem->weights[row] > 0 ? 0 : 2;
    for (int64_t at = 0; at < n_limits; at++) {
        if (hb_team_interrupted(team, 0)) return HB_INTERRUPTED;
        int status = start_face(&faces[at], box, limits[at], level_starts, path, arena);
        if (status != HB_OK) return status;
    }
    double total = 0;
    for (int64_t row = 0; row < n; row++) {
        double weight = box->misses[row] ? 0.0 : problem->weights[row];
        box->weight += weight;
        total += weight * problem->response[row];
    }
    box->mean = total / box->weight;
    return isfinite(box->mean) ? HB_OK : HB_BAD_ARGUMENT;
}

int hb_prim_paste(const hb_prim_problem *problem, const hb_prim_limit *box, int64_t n_limits,
                  double alpha, double tolerance, hb_prim_path *path) {
    path->n_steps = 0;
    if (!(alpha > 0 && tolerance >= 0 && isfinite(tolerance)) || problem->n_columns < 0 ||
        n_limits < 0)
        return HB_BAD_ARGUMENT;
    hb_arena arena = {0};
    hb_team *team = hb_team_start(&arena, 1);
    face *faces = HB_NEW(&arena, face, n_limits);
    paster state = {.problem = problem, .tolerance = tolerance};
    int status = start(&state, faces, box, n_limits, team, path, &arena);
    if (status == HB_OK) status = paste_all(&state, faces, n_limits, alpha, team, path);
    hb_team_stop(team);
    hb_release(&arena);
    return status;
}
