/* The peeling sequence (P6). */
#include <string.h>

#include "common/team.h"
#include "prim/peeler.h"

typedef struct {
    hb_prim_peeler peeler;
    hb_prim_column *columns;
    int64_t n_columns, *level_starts;
    uint8_t *members;
    hb_team *team;
} sequence;

/* Drop the rows that have left the box, and add up the rest. Sums start afresh at each step, from
 * the lowest response, so that an outlier that has left costs no digits. */
static void measure(hb_prim_peeler *peeler) {
    const hb_prim_cell *cells = peeler->cells;
    int32_t *rows = peeler->box.rows;
    double origin;
    do {
        origin = peeler->lowest;
        double weight = 0, excess = 0, lowest = INFINITY, highest = -INFINITY;
        int64_t count = 0;
        for (int64_t i = 0; i < peeler->box.count; i++) {
            hb_prim_cell cell = cells[rows[i]];
            if (!(cell.weight > 0)) continue;
            rows[count++] = rows[i];
            weight += cell.weight;
            excess += cell.weight * (cell.response - origin);
            lowest = hb_min(cell.response, lowest);
            highest = hb_max(cell.response, highest);
        }
        peeler->box.count = count;
        peeler->sums = (hb_prim_sums){weight, excess};
        peeler->lowest = lowest;
        peeler->highest = highest;
    } while (peeler->lowest != origin);
}

static void remove_rows(hb_prim_peeler *peeler, const int32_t *rows, int64_t count) {
    for (int64_t i = 0; i < count; i++) peeler->cells[rows[i]].weight = 0;
}

static void peel_numbers(hb_prim_peeler *peeler, hb_prim_column *column, hb_prim_candidate peel) {
    hb_prim_list *numbers = &column->numbers;
    hb_prim_limit *limit = &column->limit;
    if (peel.part == HB_PRIM_LOW) {
        remove_rows(peeler, numbers->rows, peel.count);
        numbers->rows += peel.count;
        numbers->count -= peel.count;
        limit->low = column->x[numbers->rows[0]];
    } else if (peel.part == HB_PRIM_HIGH) {
        numbers->count -= peel.count;
        remove_rows(peeler, numbers->rows + numbers->count, peel.count);
        limit->high = column->x[numbers->rows[numbers->count - 1]];
    } else {
        hb_prim_list *removed = peel.part == HB_PRIM_GAPS ? &column->gaps : numbers;
        remove_rows(peeler, removed->rows, removed->count);
        removed->count = 0;
        if (removed == numbers) limit->low = INFINITY, limit->high = -INFINITY;
    }
    limit->gaps = column->gaps.count > 0;
}

static void peel_levels(sequence *run, hb_prim_column *column, int64_t n_removed,
                        hb_prim_path *path) {
    hb_prim_peeler *peeler = &run->peeler;
    int32_t count = hb_prim_rank_levels(peeler, column), n_levels = column->n_levels;
    memset(run->members, 0, (size_t)n_levels + 1);
    for (int64_t at = n_removed; at < count; at++)
        run->members[peeler->levels[peeler->rising[at]]] = 1;
    column->limit.gaps = run->members[n_levels];
    column->limit.members = run->members; /* valid until the next peel, which is long enough */
    column->limit.n_members = n_levels;
    int32_t *exits = path->level_steps + run->level_starts[column->limit.column];
    for (int32_t level = 0; level < n_levels; level++)
        if (!run->members[level] && exits[level] == INT32_MAX) exits[level] = (int32_t)path->n_steps;
    for (int64_t i = 0; i < peeler->box.count; i++) {
        int32_t row = peeler->box.rows[i];
        peeler->cells[row].weight *= run->members[hb_prim_level(column->x[row], n_levels)];
    }
}

/* Return the column of the winning candidate, or NULL if there is none. */
static hb_prim_column *choose(sequence *run, hb_prim_candidate *winner) {
    double best = -INFINITY;
    for (hb_prim_column *column = run->columns; column < run->columns + run->n_columns; column++) {
        if (hb_team_interrupted(run->team, 0)) return NULL;
        hb_prim_find_candidates(&run->peeler, column);
        for (int at = 0; at < column->n_candidates; at++)
            best = hb_max(column->candidates[at].score, best);
    }
    double mean = run->peeler.sums.excess / run->peeler.sums.weight;
    double bar = best - 1e-10 * hb_max(mean, fabs(best));
    for (int limited = 1; limited >= 0; limited--)
        for (hb_prim_column *column = run->columns; column < run->columns + run->n_columns; column++)
            for (int at = 0; column->is_limited == limited && at < column->n_candidates; at++)
                if ((*winner = column->candidates[at]).score >= bar) return column;
    return NULL;
}

static int start(sequence *run, const hb_prim_problem *problem, hb_arena *arena) {
    int64_t n = problem->n_rows;
    run->n_columns = problem->n_columns;
    run->team = hb_team_start(arena, 1);
    run->level_starts = HB_NEW(arena, int64_t, run->n_columns + 1);
    if (arena->failed) return HB_NO_MEMORY;
    int32_t room = hb_prim_check(problem, run->level_starts) + 1;
    if (!room) return HB_BAD_ARGUMENT;

    hb_prim_peeler *peeler = &run->peeler;
    int64_t n_numeric = 0;
    for (int64_t at = 0; at < run->n_columns; at++) n_numeric += !problem->n_levels[at];
    int32_t *lists = HB_NEW(arena, int32_t, n_numeric * n);
    run->columns = HB_ZEROS(arena, hb_prim_column, run->n_columns);
    run->members = HB_NEW(arena, uint8_t, room);
    peeler->cells = HB_NEW(arena, hb_prim_cell, n);
    peeler->box = (hb_prim_list){HB_NEW(arena, int32_t, n), n};
    peeler->spare_rows = HB_NEW(arena, int32_t, n);
    peeler->level_sums = HB_NEW(arena, hb_prim_sums, room);
    peeler->levels = HB_NEW(arena, int32_t, room);
    peeler->rising = HB_NEW(arena, int32_t, room);
    peeler->level_means = HB_NEW(arena, double, room);
    peeler->sort_scratch = HB_NEW(arena, uint64_t, 2 * room);
    if (arena->failed) return HB_NO_MEMORY;

    for (int32_t row = 0; row < n; row++) {
        hb_prim_cell cell = {problem->response[row], problem->weights[row]};
        if (!isfinite(cell.response) || !isfinite(cell.weight) || cell.weight < 0)
            return HB_BAD_ARGUMENT;
        peeler->cells[row] = cell;
        peeler->box.rows[row] = row;
    }
    for (int64_t at = 0; at < run->n_columns; at++) {
        hb_prim_column *column = &run->columns[at];
        column->x = problem->table + at * n;
        column->n_levels = problem->n_levels[at];
        column->limit = (hb_prim_limit){at, -INFINITY, INFINITY, 1};
        if (column->n_levels) continue;
        if (hb_team_interrupted(run->team, 0)) return HB_INTERRUPTED;
        memcpy(lists, problem->order + at * n, (size_t)n * sizeof *lists);
        int64_t n_numbers = hb_prim_count_below(column->x, lists, n, INFINITY, true);
        column->numbers = (hb_prim_list){lists, n_numbers};
        column->gaps = (hb_prim_list){lists + n_numbers, n - n_numbers};
        lists += n;
    }
    measure(peeler);
    return peeler->box.count ? HB_OK : HB_BAD_ARGUMENT;
}

/* `staying` lists the places of the followed rows that are still in the box. */
static int peel_all(sequence *run, double alpha, const int64_t *followed, int64_t *staying,
                    int64_t n_staying, int64_t *depths, hb_prim_path *path) {
    hb_prim_peeler *peeler = &run->peeler;
    for (int64_t at = 0; at < run->level_starts[run->n_columns]; at++)
        path->level_steps[at] = INT32_MAX;
    hb_prim_limit limit = {-1};
    for (int64_t n_before = INT64_MAX; peeler->box.count; measure(peeler)) {
        if (peeler->box.count >= n_before) break; /* only a wrong sort order does this */
        n_before = peeler->box.count;
        double mean = peeler->lowest + peeler->sums.excess / peeler->sums.weight;
        path->steps[path->n_steps++] = hb_prim_step_of(&limit, peeler->sums.weight, mean);
        peeler->quota = hb_prim_quota(alpha, peeler->sums.weight);
        hb_prim_candidate peel = {0};
        hb_prim_column *column = peeler->highest > peeler->lowest ? choose(run, &peel) : NULL;
        if (!column) return hb_team_interrupted(run->team, 0) ? HB_INTERRUPTED : HB_OK;
        if (column->n_levels)
            peel_levels(run, column, peel.count, path);
        else
            peel_numbers(peeler, column, peel);
        column->is_limited = true;
        limit = column->limit;

        int64_t n_followed = n_staying;
        n_staying = 0;
        for (int64_t i = 0; i < n_followed; i++) {
            int64_t place = staying[n_staying] = staying[i];
            bool stays = hb_prim_admits(&limit, column->x[followed[place]]);
            depths[place] += stays;
            n_staying += stays;
        }
    }
    return HB_BAD_ARGUMENT;
}

int hb_prim_peel(const hb_prim_problem *problem, double alpha, double min_rows, int criterion,
                 const int64_t *followed, int64_t n_followed, int64_t *depths, hb_prim_path *path) {
    path->n_steps = 0;
    if (!(alpha > 0 && alpha <= 1 && min_rows >= 1) || problem->n_columns < 0 || n_followed < 0)
        return HB_BAD_ARGUMENT;
    for (int64_t place = 0; place < n_followed; place++)
        if (followed[place] < 0 || followed[place] >= problem->n_rows) return HB_BAD_ARGUMENT;
    hb_arena arena = {0};
    sequence run = {.peeler = {.min_rows = min_rows, .criterion = criterion}};
    int64_t *staying = HB_NEW(&arena, int64_t, n_followed);
    int status = start(&run, problem, &arena);
    if (status == HB_OK) {
        for (int64_t place = 0; place < n_followed; place++)
            staying[place] = place, depths[place] = 0;
        status = peel_all(&run, alpha, followed, staying, n_followed, depths, path);
    }
    hb_team_stop(run.team);
    hb_release(&arena);
    return status;
}
