/* One step of the search: gather the contenders, then settle which wins (M8). */
#include <stdlib.h>

#include "mars/search.h"

/* A winner's gain is recomputed unless it is known to about this share. */
static const double GAIN_ACCURACY = 1e-7;

enum { ROWS_PER_TASK = 20000, MOST_SLOTS_PER_TASK = 32 };

typedef struct {
    hb_mars_search *search;
    int64_t n_slots, slots_per_task, favourite;
} step;

/* Slots are numbered by parent, then column. Return NULL for one that is not searched. */
static const mars_slot *slot_at(const hb_mars_search *search, int64_t number, int32_t *parent,
                                int32_t *column) {
    *parent = (int32_t)(number / search->problem.n_columns);
    *column = (int32_t)(number - (int64_t)*parent * search->problem.n_columns);
    const mars_slot *slots = search->parents[*parent].slots;
    return slots && slots[*column].use ? &slots[*column] : NULL;
}

static void survey_slots(void *context, int64_t task, int worker) {
    const step *job = context;
    int64_t end = hb_imin(job->n_slots, (task + 1) * job->slots_per_task);
    for (int64_t number = task * job->slots_per_task; number < end; number++) {
        int32_t parent, column;
        if (!slot_at(job->search, number, &parent, &column)) continue;
        if (job->search->columns[column].n_levels)
            mars_scan_subsets(job->search, parent, column, worker);
        else
            mars_bound_slot(job->search, parent, column, worker);
    }
}

/* The most promising slot goes first, since its best knot rules out most bins of the others. */
static int64_t find_favourite(const step *job) {
    int64_t favourite = 0;
    double best = 0.0;
    for (int64_t number = 0; number < job->n_slots; number++) {
        int32_t parent, column;
        const mars_slot *slot = slot_at(job->search, number, &parent, &column);
        if (slot && slot->promise * job->search->discounts[column] > best) {
            best = slot->promise * job->search->discounts[column];
            favourite = number;
        }
    }
    return favourite;
}

static void scan_slot(const step *job, int64_t number, bool only_promising_bin, int worker) {
    int32_t parent, column;
    const mars_slot *slot = slot_at(job->search, number, &parent, &column);
    if (!slot || slot->highest_bound <= 0.0) return;
    double most = slot->knotless.gain + slot->knotless.gain_error + slot->highest_bound;
    if (most >= mars_gain_needed(job->search, column))
        mars_scan_knots(job->search, parent, column, only_promising_bin, worker);
}

static void scan_slots(void *context, int64_t task, int worker) {
    const step *job = context;
    int64_t end = hb_imin(job->n_slots, (task + 1) * job->slots_per_task);
    for (int64_t place = task * job->slots_per_task; place < end; place++)
        scan_slot(job, (job->favourite + place) % job->n_slots, false, worker);
}

static int gather_contenders(hb_mars_search *search) {
    int n_workers = hb_team_size(search->team);
    for (int worker = 0; worker < n_workers; worker++) search->workers[worker].n_contenders = 0;
    step job = {search, (int64_t)search->n_parents * search->problem.n_columns,
                hb_imin(MOST_SLOTS_PER_TASK, hb_blocks(ROWS_PER_TASK, search->problem.n_rows))};
    int64_t n_tasks = hb_blocks(job.n_slots, job.slots_per_task);
    int status = mars_update_sums(search);
    if (!status) status = hb_team_run(search->team, n_tasks, survey_slots, &job);
    if (status) return status;
    job.favourite = find_favourite(&job);
    scan_slot(&job, job.favourite, true, 0);
    status = hb_team_run(search->team, n_tasks, scan_slots, &job);
    for (int worker = 0; worker < n_workers; worker++) {
        const mars_worker *list = &search->workers[worker];
        for (int64_t i = 0; worker && i < list->n_contenders; i++)
            mars_enter(search, 0, list->contenders[i]);
        if (list->arena.failed || search->workers[0].arena.failed) return HB_NO_MEMORY;
    }
    return status;
}

static int by_tie_order(const void *first, const void *second) {
    const mars_contender *a = first, *b = second;
#define COMPARE(x, y) \
    if ((x) != (y)) return (x) < (y) ? -1 : 1
    COMPARE(a->parent, b->parent);
    COMPARE(a->column, b->column);
    COMPARE(a->kind != MARS_KNOTLESS, b->kind != MARS_KNOTLESS);
    COMPARE(a->knot, b->knot);
    COMPARE(a->response, b->response);
    COMPARE(a->cut, b->cut);
#undef COMPARE
    return 0;
}

static hb_mars_candidate describe(hb_mars_search *search, const mars_contender *contender) {
    const mars_knotless *fit = &search->parents[contender->parent].slots[contender->column].knotless;
    hb_mars_factor split = {.column = contender->column, .knot = contender->knot};
    split.kind = contender->kind == MARS_BELOW ? HB_MARS_BELOW : HB_MARS_ABOVE;
    if (contender->kind == MARS_LOW_LEVELS || contender->kind == MARS_HIGH_LEVELS) {
        mars_subset_members(search, contender);
        split.kind = HB_MARS_IN;
        split.members = search->members;
        split.n_members = search->columns[contender->column].n_levels + 1;
        split.at_gap = split.members[split.n_members - 1];
    }
    return (hb_mars_candidate){contender->parent, contender->column,
                               fit->adds_gap,     fit->adds_line,
                               contender->kind != MARS_KNOTLESS, contender->spare_levels,
                               contender->gain,   contender->knotless_gain,
                               split};
}

/* Replace a contender's estimate by a direct projection of its columns. */
static int recompute(hb_mars_search *search, mars_contender *contender) {
    hb_mars_candidate candidate = describe(search, contender);
    int32_t column = contender->column, lane = mars_n_lanes(search);
    hb_mars_factor knotless[] = {
        {.column = column, .kind = HB_MARS_MISSING, .at_gap = 1.0},
        {.column = column, .kind = HB_MARS_LINEAR, .knot = search->columns[column].edges[0]}};
    int32_t is_added[] = {candidate.adds_gap, candidate.adds_line};
    mars_trial trial;
    int status;
    contender->knotless_gain = 0.0;
    for (int f = 0; f < 2; f++) {
        if (!is_added[f]) continue;
        if ((status = mars_try(search, lane++, contender->parent, &knotless[f], &trial))) return status;
        contender->knotless_gain += trial.gain;
    }
    contender->gain = contender->knotless_gain;
    bool valid = true;
    if (candidate.has_split) {
        if ((status = mars_try(search, lane, contender->parent, &candidate.split, &trial))) return status;
        contender->gain += trial.gain;
        valid = trial.new_square > search->problem.hinge_share * trial.square &&
                trial.gain > search->tolerance;
    }
    double score = mars_score(search, contender, contender->gain);
    contender->low = contender->high = valid && score > search->tolerance ? score : -INFINITY;
    contender->exact = true;
    return HB_OK;
}

/* The winner is the first in tie order that ties with the best. Set it to NULL if there is none. */
static int settle(hb_mars_search *search, mars_contender **winner) {
    mars_contender *list = search->workers[0].contenders;
    int64_t count = search->workers[0].n_contenders;
    double tolerance = search->tolerance, to_beat = search->to_beat;
    for (bool sorted = false;; sorted = true) {
        int64_t kept = 0;
        for (int64_t i = 0; i < count; i++)
            if (list[i].high > tolerance && list[i].high >= to_beat - tolerance) list[kept++] = list[i];
        *winner = (count = kept) ? list : NULL;
        if (!count) return HB_OK;
        if (!sorted) qsort(list, (size_t)count, sizeof *list, by_tie_order);
        mars_contender *doubtful = list, *rival = NULL;
        for (int64_t i = 1; i < count; i++)
            if (!rival || list[i].high > rival->high) rival = &list[i];
        bool is_known = list->high - list->low <= hb_min(GAIN_ACCURACY * list->high, tolerance);
        if (is_known && (!rival || list->low >= rival->high - tolerance)) return HB_OK;
        if (rival && !rival->exact && (list->exact || rival->high > list->high)) doubtful = rival;
        if (doubtful->exact) return HB_OK;
        int status = recompute(search, doubtful);
        if (status) return status;
        to_beat = -INFINITY;
        for (int64_t i = 0; i < count; i++) to_beat = hb_max(to_beat, list[i].low);
    }
}

int hb_mars_best(hb_mars_search *search, const double *discounts, double per_level,
                 double tolerance, hb_mars_candidate *best) {
    search->discounts = discounts;
    search->per_level = per_level;
    search->tolerance = tolerance;
    search->to_beat = tolerance;
    mars_contender *winner = NULL;
    int status = gather_contenders(search);
    if (!status) status = settle(search, &winner);
    *best = winner && !status ? describe(search, winner) : (hb_mars_candidate){.parent = -1};
    return status;
}
