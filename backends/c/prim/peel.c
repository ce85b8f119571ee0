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

/* Return the value of the first row that counts, from a place on and in a direction. */
static double next_value(const hb_prim_contents *box, const hb_prim_sorted *sorted, int64_t place,
                         int step) {
    for (; place >= 0 && place < sorted->n_rows; place += step)
        if (hb_prim_counts(box, hb_prim_row(sorted, place))) return hb_prim_value(sorted, place);
    return NAN;
}

/* Set the new limit, and then remove all that it shuts out: a followed row may lie between the
 * candidate's last row and the new side. */
static void peel_numbers(hb_prim_contents *box, hb_prim_column *column, hb_prim_candidate peel) {
    const hb_prim_sorted *sorted = &column->sorted;
    hb_prim_limit *limit = &column->limit;
    int64_t first = column->first, end = column->end, gap = box->bins->count - 1;
    if (peel.part == HB_PRIM_LOW) {
        limit->low = next_value(box, sorted, peel.end, 1);
        column->first = hb_prim_count_below(sorted, limit->low, false);
    } else if (peel.part == HB_PRIM_HIGH) {
        limit->high = next_value(box, sorted, peel.first - 1, -1);
        column->end = hb_prim_count_below(sorted, limit->high, true);
    } else if (peel.part == HB_PRIM_NUMBERS) {
        limit->low = INFINITY, limit->high = -INFINITY;
        column->first = end;
    }
    hb_prim_remove(box, sorted, first, column->first);
    hb_prim_remove(box, sorted, column->end, end);
    if (limit->gaps && (peel.part == HB_PRIM_GAPS || !column->by_bin[gap][HB_PRIM_WEIGHT])) {
        limit->gaps = false;
        hb_prim_remove(box, sorted, column->starts[gap], sorted->n_rows);
    }
}

static void peel_levels(sequence *run, hb_prim_column *column, hb_prim_candidate peel,
                        hb_prim_path *path) {
    hb_prim_peeler *peeler = &run->peeler;
    const hb_prim_sorted *sorted = &column->sorted;
    int32_t gap = column->n_levels;
    memset(run->members, 0, (size_t)gap + 1);
    for (int32_t at = 0; at < peeler->n_levels; at++)
        run->members[peeler->levels[at]] = at < peel.first || at >= peel.end;
    int32_t *exits = path->level_steps + run->level_starts[column->limit.column];
    for (int32_t level = 0; level < gap; level++) {
        if (run->members[level] || exits[level] != INT32_MAX) continue;
        exits[level] = (int32_t)path->n_steps;
        hb_prim_remove(&peeler->box, sorted, hb_prim_count_below(sorted, level, false),
                       hb_prim_count_below(sorted, level, true));
    }
    if (column->limit.gaps && !run->members[gap])
        hb_prim_remove(&peeler->box, sorted, column->end, sorted->n_rows);
    column->limit.gaps = run->members[gap];
}

/* Return the column of the winning candidate, or NULL if there is none. */
static hb_prim_column *choose(sequence *run, hb_prim_candidate *winner) {
    hb_prim_peeler *peeler = &run->peeler;
    hb_prim_column *end = run->columns + run->n_columns;
    double best = -INFINITY;
    for (hb_prim_column *column = run->columns; column < end; column++) {
        if (column->n_levels && hb_team_interrupted(run->team, 0)) return NULL;
        hb_prim_find_candidates(peeler, column);
        best = hb_max(column->best_score, best);
    }
    if (best == -INFINITY) return NULL;
    double bar = best - HB_TIE_SHARE * hb_max(peeler->box.mean - peeler->box.lowest, fabs(best));
    for (int limited = 1; limited >= 0; limited--)
        for (hb_prim_column *column = run->columns; column < end; column++) {
            if (column->is_limited != limited || column->best_score < bar) continue;
            hb_prim_find_candidates(peeler, column);
            for (int at = 0; at < peeler->n_candidates; at++)
                if ((*winner = peeler->candidates[at]).score >= bar) return column;
        }
    return NULL;
}

static bool are_bins(const hb_prim_bins *bins, int64_t n_rows, int64_t n_columns) {
    if (bins->count < 2) return false;
    bool are_places = true;
    for (int64_t at = 0; at < n_columns * (bins->count + 1); at++)
        are_places &= (uint32_t)bins->starts[at] <= (uint32_t)n_rows;
    return are_places;
}

static int start(sequence *run, const hb_prim_problem *problem, const hb_prim_bins *bins,
                 hb_arena *arena) {
    run->n_columns = problem->n_columns;
    run->team = hb_team_start(arena, 1);
    run->level_starts = HB_NEW(arena, int64_t, run->n_columns + 1);
    if (arena->failed) return HB_NO_MEMORY;
    int32_t room = hb_prim_check(problem, run->level_starts) + 1;
    if (!room || !are_bins(bins, problem->n_rows, run->n_columns)) return HB_BAD_ARGUMENT;

    hb_prim_peeler *peeler = &run->peeler;
    run->columns = HB_NEW(arena, hb_prim_column, run->n_columns);
    run->members = HB_NEW(arena, uint8_t, room);
    peeler->levels = HB_NEW(arena, int32_t, room);
    peeler->by_level = HB_NEW(arena, hb_prim_tally, room);
    peeler->level_means = HB_NEW(arena, double, room);
    peeler->rising = HB_NEW(arena, int32_t, room);
    peeler->sort_scratch = HB_NEW(arena, uint64_t, 2 * room);
    int status = hb_prim_fill(&peeler->box, problem, bins, arena);
    for (int64_t at = 0; at < run->n_columns && status == HB_OK; at++) {
        const int32_t *starts = bins->starts + at * (bins->count + 1);
        run->columns[at] = (hb_prim_column){.sorted = hb_prim_sorted_of(problem, at),
                                            .starts = starts,
                                            .by_bin = peeler->box.by_bin + at * bins->count,
                                            .n_levels = problem->n_levels[at],
                                            .end = starts[bins->count - 1],
                                            .last_bin = bins->count - 2,
                                            .limit = {at, -INFINITY, INFINITY, 1}};
    }
    return status;
}

static int peel_all(sequence *run, double alpha, hb_prim_path *path) {
    hb_prim_peeler *peeler = &run->peeler;
    hb_prim_contents *box = &peeler->box;
    for (int64_t at = 0; at < run->level_starts[run->n_columns]; at++)
        path->level_steps[at] = INT32_MAX;
    for (hb_prim_limit limit = {-1};; hb_prim_measure(box)) {
        path->steps[path->n_steps++] = hb_prim_step_of(&limit, box->weight, box->origin + box->mean);
        peeler->quota = hb_prim_quota(alpha, box->weight);
        hb_prim_candidate peel = {0};
        hb_prim_column *column = box->highest > box->lowest ? choose(run, &peel) : NULL;
        if (hb_team_interrupted(run->team, 0)) return HB_INTERRUPTED;
        if (!column) return HB_OK;
        int64_t before = box->total[HB_PRIM_WEIGHT];
        if (column->n_levels)
            peel_levels(run, column, peel, path);
        else
            peel_numbers(box, column, peel);
        int64_t after = box->total[HB_PRIM_WEIGHT];
        if (after == before || !after) return HB_BAD_ARGUMENT; /* the order or the bins are wrong */
        column->is_limited = true;
        limit = column->limit;
    }
}

int hb_prim_peel(const hb_prim_problem *problem, const hb_prim_bins *bins, double alpha,
                 double min_rows, int criterion, const int64_t *followed, int64_t n_followed,
                 int64_t *depths, hb_prim_path *path) {
    path->n_steps = 0;
    if (!(alpha > 0 && alpha <= 1 && min_rows >= 1) || problem->n_columns < 0 || n_followed < 0)
        return HB_BAD_ARGUMENT;
    for (int64_t place = 0; place < n_followed; place++)
        if (followed[place] < 0 || followed[place] >= problem->n_rows) return HB_BAD_ARGUMENT;
    hb_arena arena = {0};
    sequence run = {.peeler = {.min_rows = min_rows, .criterion = criterion}};
    const hb_prim_contents *box = &run.peeler.box;
    int status = start(&run, problem, bins, &arena);
    if (status == HB_OK) {
        for (int64_t at = 0; at < n_followed; at++) box->flags[followed[at]] |= HB_PRIM_IS_FOLLOWED;
        status = peel_all(&run, alpha, path);
        for (int64_t at = 0; at < n_followed; at++)
            depths[at] = box->flags[followed[at]] ? box->step : box->exits[followed[at]];
    }
    hb_team_stop(run.team);
    hb_release(&arena);
    return status;
}
