/* Searching a categorical column (T5, T6). Sums here are followed by their weight. */
#include "cart/grower.h"
#include "common/sort.h"

static const double KEY_TOLERANCE = 1e-9;

static double *sums_of(const grower *g, int64_t group) {
    return g->group_sums + group * (g->width + 1);
}

static void clear(const grower *g, double *sums) {
    memset(sums, 0, (size_t)(g->width + 1) * sizeof *sums);
}

static void add(const grower *g, double *to, const double *from, const double *more, double sign) {
    for (int k = 0; k <= g->width; k++) to[k] = from[k] + sign * more[k];
}

static void sum_groups(grower *g, int32_t column) {
    const entry *entries = hb_cart_entries(g, column);
    int64_t count = g->problem.learns_gaps ? g->end - g->start : hb_cart_count_present(g, entries);
    clear(g, g->present);
    g->n_groups = 0;
    for (int64_t i = 0; i < count; g->n_groups++) {
        int32_t level = g->group_levels[g->n_groups] = entries[i].rank;
        double *sums = sums_of(g, g->n_groups), first = 0.0, second = 0.0, weight = 0.0;
        clear(g, sums);
        for (; i < count && entries[i].rank == level; i++) {
            duo own = g->duos[entries[i].place];
            weight += g->weights[entries[i].place];
            first += own.first;
            second += own.second;
            if (g->width > 2) sums[(int)own.second] += own.first;
        }
        if (g->width == 2) sums[0] = first, sums[1] = second;
        sums[g->width] = weight;
        add(g, g->present, g->present, sums, 1.0);
    }
}

/* Put a part in the batch, unless it or the rest is too light. */
static bool offer(grower *g, const double *part, int count) {
    double lighter = hb_min(part[g->width], g->present[g->width] - part[g->width]);
    if (!hb_cart_holds(lighter, g->problem.min_leaf)) return false;
    for (int k = 0; k < g->width; k++) g->batch[k * BATCH + count] = part[k];
    return true;
}

/* Sort the groups by their keys; a run of keys that each tie with the one before goes by level. */
static void sort_groups(grower *g, double tolerance) {
    int32_t n = g->n_groups, *order = g->group_order, *runs = g->group_runs, *next = runs + n;
    hb_argsort(g->keys, n, order, g->sort_scratch);
    for (int32_t i = 0, run = 0; i < n; i++) {
        if (i && g->keys[order[i]] - g->keys[order[i - 1]] > tolerance) run = i;
        runs[order[i]] = run;
        next[i] = i;
    }
    for (int32_t group = 0; group < n; group++) order[next[runs[group]]++] = group;
}

/* Try each cut of the sorted groups, and mark the members of one that is wanted. */
static void scan_groups(grower *g, finding *found) {
    int32_t numbers[BATCH], n = g->n_groups;
    clear(g, g->part);
    for (int32_t last = 0, count = 0; last < n - 1; last++) {
        add(g, g->part, g->part, sums_of(g, g->group_order[last]), 1.0);
        numbers[count] = last;
        count += offer(g, g->part, count);
        if (count < BATCH && last < n - 2) continue;
        if (hb_cart_score_batch(g, g->present, count, found)) break;
        count = 0;
    }
    for (int32_t i = 0; found->number >= 0 && i < n; i++)
        g->members[g->group_order[i]] = i <= numbers[found->number];
}

static void along_means(grower *g, finding *found) {
    for (int32_t group = 0; group < g->n_groups; group++)
        g->keys[group] = sums_of(g, group)[1] / sums_of(g, group)[0];
    sort_groups(g, KEY_TOLERANCE * sqrt(g->tolerance / HB_TIE_SHARE / g->present[0]));
    scan_groups(g, found);
}

static void along_share(grower *g, finding *found) {
    for (int32_t group = 0; group < g->n_groups; group++) {
        double chosen = 0.0, mass = 0.0, *sums = sums_of(g, group);
        for (int k = 0; k < g->width; k++) {
            chosen += g->chosen_classes[k] * sums[k];
            mass += sums[k];
        }
        g->keys[group] = chosen / mass;
    }
    sort_groups(g, KEY_TOLERANCE);
    scan_groups(g, found);
}

/* Bit i of a mask stands for group i. partial[i] holds the sums of the mask's groups from i up. */
static void every_subset(grower *g, finding *found) {
    int32_t masks[BATCH], n = g->n_groups, end = 1 << n, step = g->width + 1;
    double *partial = g->partial_sums;
    clear(g, partial + n * step);
    for (int32_t mask = 2, count = 0; mask < end; mask += 2) {
        int lowest = __builtin_ctz((unsigned)mask);
        int above = __builtin_ctz((unsigned)((mask & (mask - 1)) | end));
        add(g, partial + lowest * step, partial + above * step, sums_of(g, lowest), 1.0);
        masks[count] = mask;
        count += offer(g, partial + lowest * step, count);
        if (count < BATCH && mask < end - 2) continue;
        if (hb_cart_score_batch(g, g->present, count, found)) break;
        count = 0;
    }
    for (int32_t i = 0; found->number >= 0 && i < n; i++)
        g->members[i] = masks[found->number] >> i & 1;
}

static double best_along_share(grower *g) {
    finding trial = {INFINITY, 0.0, -1};
    if (g->width <= 16 || !hb_team_interrupted(g->team, 0)) along_share(g, &trial);
    return trial.gain;
}

/* Order the levels by their share of a set of classes, which grows while that helps. */
static void best_by_classes(grower *g) {
    double *singles = g->partial_sums, best = 0.0;
    uint8_t *chosen = memset(g->chosen_classes, 0, (size_t)g->width);
    for (int k = 0; k < g->width; chosen[k++] = 0) {
        chosen[k] = 1;
        best = hb_max(best, singles[k] = best_along_share(g));
    }
    int first = 0;
    while (first < g->width - 1 && singles[first] < best - g->tolerance) first++;
    chosen[first] = 1;
    best = singles[first];
    for (int k = 0; k < g->width; k++) {
        if (k == first) continue;
        chosen[k] = 1;
        double gain = best_along_share(g);
        if ((chosen[k] = gain > best + g->tolerance)) best = gain;
    }
    /* If every cut ties with a gain of 0, the first wins even if a side is too light. */
    finding cut = {best > g->tolerance ? best - g->tolerance : INFINITY, 0.0, -1};
    along_share(g, &cut);
    for (int32_t i = 0; cut.number < 0 && i < g->n_groups; i++) g->members[g->group_order[i]] = !i;
}

static double gain_of(grower *g, const double *part) {
    return offer(g, part, 0) ? g->score(g, g->present, 1, 0.0) : 0.0;
}

/* Move one level at a time to the other side while that helps; return the gain. */
static double improve(grower *g) {
    double *part = g->part, *moved = g->partial_sums;
    clear(g, part);
    for (int32_t group = 0; group < g->n_groups; group++)
        if (g->members[group]) add(g, part, part, sums_of(g, group), 1.0);
    double best = gain_of(g, part), before = -1.0;
    for (int sweep = 0; sweep < MAX_SWEEPS && best > before; sweep++) {
        before = best;
        if (hb_team_interrupted(g->team, 0)) break;
        for (int32_t group = 0; group < g->n_groups; group++) {
            add(g, moved, part, sums_of(g, group), g->members[group] ? -1.0 : 1.0);
            for (int k = 0; k < g->width; k++) moved[k] = hb_max(moved[k], 0.0);
            double gain = gain_of(g, moved);
            if (!(gain > best + g->tolerance)) continue;
            best = gain;
            g->members[group] ^= 1;
            memcpy(part, moved, (size_t)(g->width + 1) * sizeof *part);
        }
    }
    return best;
}

void hb_cart_search_subsets(grower *g, int32_t column, finding *found) {
    sum_groups(g, column);
    if (g->n_groups < 2) return;
    if (!g->problem.n_classes) {
        along_means(g, found);
    } else if (g->width == 2) {
        g->chosen_classes[0] = 1;
        g->chosen_classes[1] = 0;
        along_share(g, found);
    } else if (g->n_groups <= MAX_EXACT_LEVELS) {
        every_subset(g, found);
    } else {
        best_by_classes(g);
        found->gain = improve(g);
        if (found->gain >= found->wanted) found->number = 0;
    }
    if (found->number < 0) return;
    hb_cart_add_split(g, column);
    for (int32_t group = 0; group < g->n_groups; group++) {
        int side = g->members[group] != g->members[0];
        if (g->group_levels[group] == GAP_RANK)
            found->gap_side = side;
        else
            hb_cart_add_level(g, g->group_levels[group], side);
    }
}
