/* Splits on other columns that imitate a node's own (T8). */
#include "cart/grower.h"

enum { MIN_SURROGATE_ROWS = 2 };

typedef struct {
    /* By place: a row's weight if the node's split sends it left, minus that if right, else 0. */
    const double *votes;
    const double *sent;
    double tolerance;
    int heavier;
} target;

/* Both searches return the highest agreeing weight. Given that as `best`, they add the split. */
static double by_cut(grower *g, const target *t, int32_t column, double best) {
    const entry *entries = hb_cart_entries(g, column);
    const double *votes = t->votes;
    int64_t n_present = hb_cart_count_present(g, entries), first = 0, end = n_present - 1;
    double left = t->sent[HB_CART_LEFT], right = t->sent[HB_CART_RIGHT], lead = 0.0;
    for (int64_t i = n_present; i < g->end - g->start; i++) {
        left -= hb_max(votes[entries[i].place], 0.0);
        right += hb_min(votes[entries[i].place], 0.0);
    }
    for (double below = 0.0; first < end; lead += votes[entries[first++].place])
        if (hb_cart_holds(below += fabs(votes[entries[first].place]), MIN_SURROGATE_ROWS)) break;
    for (double above = 0.0; end > first; end--)
        if (hb_cart_holds(above += fabs(votes[entries[end].place]), MIN_SURROGATE_ROWS)) break;

    if (best > 0) {
        for (int64_t i = first; i < end; i++) {
            lead += votes[entries[i].place];
            if (hb_max(right + lead, left - lead) < best - t->tolerance) continue;
            if (entries[i].rank == entries[i + 1].rank) continue;
            hb_cart_add_cut(g, column, entries + i, right + lead < best - t->tolerance);
            break;
        }
        return best;
    }
    static const double barred[] = {INFINITY, 0.0};
    double highest = -INFINITY, lowest = INFINITY;
    for (int64_t i = first; i < end; i++) {
        double bar = barred[entries[i].rank != entries[i + 1].rank];
        lead += votes[entries[i].place];
        highest = hb_max(highest, lead - bar);
        lowest = hb_min(lowest, lead + bar);
    }
    return hb_max(right + highest, left - lowest);
}

static double by_levels(grower *g, const target *t, int32_t column, double best) {
    const entry *entries = hb_cart_entries(g, column);
    int64_t n_present = hb_cart_count_present(g, entries);
    double agreeing = 0.0;
    if (best > 0) hb_cart_add_split(g, column);
    for (int64_t i = 0; i < n_present;) {
        int32_t level = entries[i].rank;
        double weight = 0.0, lead = 0.0;
        for (; i < n_present && entries[i].rank == level; i++) {
            weight += fabs(t->votes[entries[i].place]);
            lead += t->votes[entries[i].place];
        }
        int side = fabs(lead) > t->tolerance ? lead < 0 : t->heavier;
        agreeing += (weight + (side == HB_CART_LEFT ? lead : -lead)) / 2;
        if (best > 0 && weight > 0) hb_cart_add_level(g, level, side);
    }
    return agreeing;
}

static double search(grower *g, const target *t, int32_t column, double best) {
    if (g->end - g->start > ROWS_WORTH_A_POLL && hb_team_interrupted(g->team, 0)) return 0.0;
    return (g->problem.n_levels[column] ? by_levels : by_cut)(g, t, column, best);
}

void hb_cart_add_surrogates(grower *g, int32_t primary, const double *sent, int heavier) {
    static const double signs[] = {1.0, -1.0, 0.0};
    double *votes = (double *)g->duos, *scores = g->column_scores;
    for (int64_t place = g->start; place < g->end; place++)
        votes[place] = signs[g->sides[place]] * g->weights[place];
    double total = sent[0] + sent[1], majority = hb_max(sent[0], sent[1]);
    target t = {votes, sent, HB_TIE_SHARE * total, heavier};
    int32_t n_columns = g->problem.n_columns;
    for (int32_t column = 0; column < n_columns; column++) {
        bool is_idle = column == primary || hb_cart_is_constant(g, column);
        double agreeing = is_idle ? 0.0 : search(g, &t, column, 0.0);
        scores[column] = agreeing > majority + t.tolerance ? agreeing : 0.0;
    }
    for (int64_t kept = 0; kept < g->problem.max_surrogates; kept++) {
        int32_t column = hb_cart_first_best(g, 0.0, t.tolerance, NULL);
        int64_t split = g->tree.n_splits;
        if (column < 0) return;
        search(g, &t, column, scores[column]);
        g->tree.agreements[split] = scores[column] / total;
        g->tree.adjusted[split] = (scores[column] - majority) / (total - majority);
        scores[column] = 0.0;
    }
}
