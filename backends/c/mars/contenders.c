/* The candidates of one step that may still win, each with an interval around its score. */
#include <stdatomic.h>
#include <string.h>

#include "mars/search.h"

enum { FIRST_ROOM = 64 };

double mars_score(const hb_mars_search *search, const mars_contender *contender, double gain) {
    return search->discounts[contender->column] *
           (gain - search->per_level * contender->spare_levels);
}

/* Drop the contenders that have been overtaken, and grow the list if that frees too little. */
static bool make_room(const hb_mars_search *search, mars_worker *list) {
    int64_t kept = 0;
    double needed = search->to_beat - search->tolerance;
    for (int64_t i = 0; i < list->n_contenders; i++)
        if (list->contenders[i].high >= needed) list->contenders[kept++] = list->contenders[i];
    list->n_contenders = kept;
    if (2 * kept < list->room) return true;
    int64_t room = hb_imax(FIRST_ROOM, 4 * list->room);
    mars_contender *larger = HB_NEW(&list->arena, mars_contender, room);
    if (!larger) return false;
    if (kept) memcpy(larger, list->contenders, (size_t)kept * sizeof *larger);
    list->contenders = larger;
    list->room = room;
    return true;
}

void mars_enter(hb_mars_search *search, int worker, mars_contender contender) {
    double to_beat = search->to_beat;
    if (!(contender.high > search->tolerance && contender.high >= to_beat - search->tolerance))
        return;
    if (!(contender.low > search->tolerance)) contender.low = -INFINITY;
    while (contender.low > to_beat)
        if (atomic_compare_exchange_weak(&search->to_beat, &to_beat, contender.low)) break;
    mars_worker *list = &search->workers[worker];
    if (list->n_contenders < list->room || make_room(search, list))
        list->contenders[list->n_contenders++] = contender;
}

void mars_enter_split(hb_mars_search *search, int worker, mars_contender contender,
                      const mars_knotless *knotless, mars_estimate split) {
    double product_error = mars_product_error(search, knotless);
    double high = mars_highest_gain(search, split, product_error);
    if (high <= search->tolerance) return;
    double error = search->rounding * hb_square(split.magnitude);
    double low = hb_square(hb_max(sqrt(split.explained) - product_error * split.magnitude, 0.0)) /
                 (split.new_square + error);
    bool surely_valid = split.new_square - error > search->problem.hinge_share * split.square &&
                        low > search->tolerance;
    contender.knotless_gain = knotless->gain;
    contender.gain = knotless->gain + split.explained / split.new_square;
    contender.high = mars_score(search, &contender, knotless->gain + knotless->gain_error + high);
    contender.low = surely_valid
                        ? mars_score(search, &contender, knotless->gain - knotless->gain_error + low)
                        : -INFINITY;
    mars_enter(search, worker, contender);
}
