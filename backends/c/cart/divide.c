/* Dividing a node's rows and entries between its children, each part still in order. */
#include "cart/grower.h"

int64_t hb_cart_move_rows(grower *g) {
    int64_t start = g->start, count = g->end - start, n_right = 0;
    const uint8_t *sides = g->sides + start;
    for (int64_t i = 0; i < count; i++) n_right += sides[i];
    duo *old = g->duos + start;
    int32_t *old_rows = memcpy(g->spare, g->rows + start, (size_t)count * sizeof *old_rows);
    for (int64_t i = 0; i < count; i++) old[i] = (duo){g->y[start + i], g->weights[start + i]};
    int64_t middle = g->end - n_right;
    for (int64_t i = 0, left = start, right = middle; i < count; i++) {
        int64_t side = sides[i], place = left + ((right - left) & -side);
        right += side;
        left += 1 - side;
        g->new_places[start + i] = (int32_t)place;
        g->y[place] = old[i].first;
        g->weights[place] = old[i].second;
        g->rows[place] = old_rows[i];
    }
    return middle;
}

/* Each entry is written to both parts, and one of them moves on: a branch would be a guess. */
static void divide(entry *entries, int64_t count, const int32_t *new_places, int32_t middle,
                   entry *spare) {
    int64_t n_left = 0;
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; i++) {
        if (count > 4 * ROWS_IN_CACHE)
            __builtin_prefetch(new_places + (uint32_t)entries[i + LOOK_AHEAD].place);
        int32_t place = new_places[entries[i].place];
        entry moved = {place, entries[i].rank};
        memcpy(entries + n_left, &moved, sizeof moved);
        memcpy(spare + i - n_left, &moved, sizeof moved);
        n_left += place < middle;
    }
    memcpy(entries + n_left, spare, (size_t)(count - n_left) * sizeof *spare);
}

void hb_cart_divide_columns(grower *g, int64_t middle) {
    int64_t count = g->end - g->start;
    for (int32_t column = 0; column < g->problem.n_columns; column++) {
        if (hb_cart_is_constant(g, column)) continue;
        if (count > ROWS_WORTH_A_POLL && hb_team_interrupted(g->team, 0)) return;
        divide(hb_cart_entries(g, column), count, g->new_places, (int32_t)middle, g->spare);
    }
}
