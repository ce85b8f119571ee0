/* Dividing a column's entries between a node's children, each part still in order. */
#include "cart/grower.h"
#include "common/isa.h"

/* Every entry is written to both parts, and only one of them moves on: a branch would be a guess. */
static void divide_plainly(entry *entries, int64_t count, const int32_t *new_places, int32_t middle,
                           entry *spare) {
    int64_t n_left = 0;
    _Pragma("GCC unroll 4") for (int64_t i = 0; i < count; i++) {
        entry moved = {new_places[entries[i].place], entries[i].rank};
        entries[n_left] = spare[i - n_left] = moved;
        n_left += moved.place < middle;
    }
    memcpy(entries + n_left, spare, (size_t)(count - n_left) * sizeof *spare);
}

divide_loop *hb_cart_divide_loop(void) { return divide_plainly; }
