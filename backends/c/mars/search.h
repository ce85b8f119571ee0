/* The state of a forward pass. docs/backends.md explains the plan:
 *
 *   orthogonal.c  keeps the residuals and an orthonormal basis Q of the model;
 *   bins.c        cuts each sorted column into bins;
 *   slots.c       gives each slot (a parent and a column) sums at the edges of those bins;
 *   sums.c        brings them up to date with the model;
 *   bounds.c      turns the sums into a bound on the gain of any knot inside a bin;
 *   knots.c       scans the rows of the few bins that can still win, and subsets.c the levels;
 *   choose.c      recomputes gains directly until the winner is beyond doubt.
 *
 * Rows are multiplied by the roots of their weights. Below, b is a parent and r a residual. */
#ifndef HB_MARS_SEARCH_H
#define HB_MARS_SEARCH_H

#include <math.h>
#include <stdbool.h>

#include "common/isa.h"
#include "common/numbers.h"
#include "common/team.h"

/* A histogram's bin holds the sums of HB_LANES products, then the same times v and times v^2. */
enum { HB_MARS_BIN = 3 * HB_LANES };
/* Sums over rows add up chunks of this size in order, whatever the number of threads. The bins' sums
 * do not: sums.inc splits them by thread, so the last bits of estimated gains vary with the team. */
enum { HB_MARS_CHUNK = 2048 };
/* The products of a block of rows fit in the second-level cache. */
enum { HB_MARS_BLOCK = 4096 };

typedef struct {
    uint16_t bin, length;
} mars_run;

/* A bin's sums of b^2 times 1, v and v^2, for v = x - the bin's edge. */
typedef struct {
    double mass, first, second;
} mars_moments;

typedef struct {
    const double *x;
    const int32_t *order; /* rows of positive weight, by rising x */
    int32_t n_levels;
    /* Bin g holds edges[g] <= x < edges[g + 1], and the last bin only the largest x; or else level
     * g. Bin n_bins holds the gaps. */
    int32_t n_bins;
    double *edges;
    int32_t *starts; /* each bin's place in `order` */
    int64_t offset;  /* of its first bin among those of all columns */
    /* Each block's rows of positive weight, grouped by bin: their places in the block, and their
     * distances from the edge. A block has room for `max_runs` runs, and ends with an empty one. */
    uint16_t *places;
    double *distances;
    mars_run *runs;
    int64_t max_runs;
} mars_column;

/* A slot's gap indicator and linear factor, orthonormalized against the model and each other. */
typedef struct {
    bool adds_gap, adds_line;
    double gap_scale, line_scale; /* 1 / the norm of the new part, or 0 if it is not added */
    double line_on_gap;
    double gain, gain_error;
    double magnifier; /* how far the two magnify rounding error */
    double neglected; /* bounds the norm of the new parts that were too small to be added */
} mars_knotless;

/* Inner products that are kept between steps. "Net" means less the part inside the model. */
typedef struct {
    uint8_t use;


    mars_moments *moments; /* by bin */

    /* A categorical column: for each level, the products of b with all the lanes. */
    double *level_products;

    /* A numeric column: f is b times the gap indicator, l is b times the linear factor. */
    double gap_square, line_square, net_gap, net_line, net_gap_line;
    double *gap_products, *line_products; /* with the lanes of Q; 0 in those of the residuals */
    double *gap_residual, *line_residual; /* by response */
    double *gap_effect, *line_effect;     /* the same for the orthonormalized f and l */
    mars_knotless knotless;

    /* By edge, for c the lighter hinge there: "below" up to edge `crossing` - 1, then "above". */
    int32_t crossing, last_upward, first_downward;
    double *net_square, *net_next, *net_with_gap, *net_with_line;
    double *residual;  /* by response, then edge */
    double *magnitude; /* the size of the numbers that were summed for c, at least |c| */
    /* By bin. No hinge inside lies further than `bow` from the chord between those at its edges. */
    double *bow, *bound, *weight_before;
    int32_t first_bin, last_bin; /* those that the end spans leave open */
    double highest_bound, promise;
    int32_t promising_bin; /* its edge has the highest gain, `promise` */

    /* If memory allows, a scan can take in whole bins: by lane, the bins' products with b, and then
     * with b times the distance from the edge. */
    double *bin_products;
} mars_slot;

typedef struct {
    double *values;
    int64_t n_support;
    int64_t minspan, endspan;
    mars_slot *slots; /* by column; NULL until the parent is opened */
    int32_t n_lanes_summed;
    int64_t lane_step; /* between the lanes of its slots' bin_products */
} mars_parent;

/* A candidate whose score lies between `low` and `high`. */
typedef struct {
    int32_t parent, column;
    enum { MARS_KNOTLESS, MARS_BELOW, MARS_ABOVE, MARS_LOW_LEVELS, MARS_HIGH_LEVELS } kind;
    int32_t response, cut, spare_levels;
    double knot, gain, knotless_gain, low, high;
    bool exact;
} mars_contender;

typedef struct {
    _Alignas(64) hb_arena arena;
    double *scratch, *block_products, *histogram;
    mars_contender *contenders;
    int64_t n_contenders, room;
} mars_worker;

struct hb_mars_search {
    hb_mars_problem problem;
    hb_arena arena;
    hb_team *team;
    mars_worker *workers;
    mars_column *columns;
    int64_t n_all_bins;
    int32_t most_bins;
    mars_parent *parents;
    int32_t n_parents;

    /* The residuals and then Q, as lanes. A panel holds HB_LANES of them, row after row. */
    double **panels;
    int32_t n_terms, max_lanes;
    double *in_model;  /* by lane: 1 for those of Q, else 0 */
    double *triangle;  /* R, packed column after column */
    double *projected; /* Q'y, terms by responses */
    double *column, *products, *coef, *chunk_sums;
    double responses_norm;
    double rounding; /* the relative error to expect in a sum over the rows */

    int64_t bytes_kept; /* in bin_products */
    double *bin_residual; /* the norm of the residuals in each bin */
    uint8_t *wanted, *members;

    /* The current step. */
    const double *discounts;
    double per_level, tolerance;
    _Alignas(64) _Atomic double to_beat; /* some candidate surely scores this much */
};

static inline int32_t mars_n_lanes(const hb_mars_search *search) {
    return search->problem.n_responses + search->n_terms;
}

static inline double *mars_lane(const hb_mars_search *search, int32_t lane) {
    return search->panels[lane / HB_LANES] + lane % HB_LANES;
}

static inline int64_t mars_n_chunks(const hb_mars_search *search) {
    return hb_blocks(search->problem.n_rows, HB_MARS_CHUNK);
}

/* The least gain that could still tie with the best score. */
static inline double mars_gain_needed(const hb_mars_search *search, int32_t column) {
    return (search->to_beat - search->tolerance) / search->discounts[column];
}

/* search.c */
int mars_factor_mean(hb_mars_search *search, const hb_mars_factor *factor, double *mean);

/* orthogonal.c */
typedef struct {
    double square, new_square, gain;
} mars_trial;
int mars_load_responses(hb_mars_search *search);
/* Orthonormalize a product into a spare lane, against all lanes of Q before it. */
int mars_try(hb_mars_search *search, int32_t lane, int32_t parent, const hb_mars_factor *factor,
             mars_trial *trial);

/* bins.c */
int mars_make_bins(hb_mars_search *search);

/* slots.c */
int mars_make_slots(hb_mars_search *search, mars_parent *parent, const uint8_t *uses);
/* `bins` points at one product of a column's histogram. */
void mars_set_weights(const mars_parent *parent, const mars_column *column, const double *bins,
                      mars_slot *slot);
void mars_set_moments(const hb_mars_search *search, const mars_column *column, const double *bins,
                      double *scratch, mars_slot *slot);

/* sums.c */
int mars_update_sums(hb_mars_search *search);

/* bounds.c */
void mars_bound_slot(hb_mars_search *search, int32_t parent, int32_t column, int worker);

/* knots.c */
void mars_scan_knots(hb_mars_search *search, int32_t parent, int32_t column,
                     bool only_promising_bin, int worker);

/* subsets.c */
void mars_scan_subsets(hb_mars_search *search, int32_t parent, int32_t column, int worker);
void mars_subset_members(hb_mars_search *search, const mars_contender *contender);

/* contenders.c */

/* A split's inner products, net of the model and of the knotless factors. */
typedef struct {
    double square, new_square, explained; /* its gain is explained / new_square */
    double magnitude;                     /* as for a slot's edges */
} mars_estimate;
void mars_enter(hb_mars_search *search, int worker, mars_contender contender);
void mars_enter_split(hb_mars_search *search, int worker, mars_contender contender,
                      const mars_knotless *knotless, mars_estimate estimate);
double mars_score(const hb_mars_search *search, const mars_contender *contender, double gain);

/* The error to expect in a column's product with the residuals, for each unit of its magnitude. */
static inline double mars_product_error(const hb_mars_search *search, const mars_knotless *fixed) {
    return search->rounding * (search->responses_norm + fixed->magnifier * sqrt(fixed->gain));
}

/* The most that a split can gain, given the errors in its estimate; 0 if it is surely not new. */
static inline double mars_highest_gain(const hb_mars_search *search, mars_estimate split,
                                       double product_error) {
    double error = search->rounding * hb_square(split.magnitude);
    double least = search->problem.hinge_share * split.square;
    if (split.new_square + error <= least) return 0.0;
    return hb_square(sqrt(split.explained) + product_error * split.magnitude) /
           hb_max(split.new_square - error, least);
}

#endif
