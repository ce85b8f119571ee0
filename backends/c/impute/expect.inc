#if HB_WIDTH > 1
#include "common/exp_log.inc"

/* Turn log densities, which still lack half the log of their determinants, into shares of 1. */
HB_INLINE void HB_ISA(normalise)(double *shares, const double *determinants, int32_t n_clusters) {
    for (int32_t c = 0; c < n_clusters; c += HB_LANES) {
        lanes logs = lanes_log(lanes_load(determinants + c));
        lanes_store(shares + c, lanes_add_scaled(lanes_load(shares + c), logs, 0.5));
    }
    for (int32_t c = n_clusters; c % HB_LANES; c++) shares[c] = -INFINITY;
    double highest = shares[0];
    for (int32_t c = 1; c < n_clusters; c++) highest = hb_max(highest, shares[c]);
    lanes total = lanes_all(0.0);
    for (int32_t c = 0; c < n_clusters; c += HB_LANES) {
        /* Smaller shares change no digit, and their products could be slow subnormal numbers. */
        lanes below = lanes_sub(lanes_load(shares + c), lanes_all(highest));
        lanes share = lanes_if_less(below, lanes_all(-100.0), lanes_all(0.0), lanes_exp(below));
        lanes_store(shares + c, share);
        total = lanes_add(total, share);
    }
    double scale = 1.0 / lanes_sum(total);
    for (int32_t c = 0; c < n_clusters; c += HB_LANES)
        lanes_store(shares + c, lanes_scale(lanes_load(shares + c), scale));
}
#endif

#define cell hb_register
#define group HB_ISA(group)
#if HB_WIDTH > 1
#define LANE(value, lane) (value)[lane]
#else
#define LANE(value, lane) (value)
#endif

/* As many clusters as a register holds. Matrices have rows of `side` = width + 1 cells. */
typedef struct {
    /* The log density is -x'Qx / 2, where x ends in the constant 1. */
    cell *quadratic;
    /* Each product of two coordinates is added on one side of the diagonal or the other. */
    cell *moments;
    /* For the current row: its listed coordinates, and LDL' of its gaps' precision, with 1 / D. */
    cell *x, *factor, *scaled;
} group;

static void HB_ISA(load)(group *g, const hb_impute_mixture *mixture, int32_t first) {
    int64_t width = mixture->width, side = width + 1;
    for (int lane = 0; lane < HB_WIDTH; lane++) {
        int64_t c = hb_imin(first + lane, mixture->n_clusters - 1);
        const double *mean = mixture->means + c * width;
        double corner = -2.0 * mixture->scores[c];
        for (int64_t i = 0; i < width; i++) {
            const double *precision = mixture->precisions + (c * width + i) * width;
            double pull = 0.0;
            for (int64_t j = 0; j < width; j++) {
                LANE(g->quadratic[i * side + j], lane) = precision[j];
                pull += precision[j] * mean[j];
            }
            LANE(g->quadratic[i * side + width], lane) = -pull;
            corner += pull * mean[i];
        }
        LANE(g->quadratic[width * side + width], lane) = corner;
    }
}

/* Put the row's coordinates in x, with the gaps at their conditional means. */
HB_INLINE void HB_ISA(solve)(group *g, const sparse_row *row, int64_t side, double *densities,
                             double *determinants) {
    int64_t k = row->n_gaps, n = row->n_listed;
    const int64_t *places = row->places;
    cell *x = g->x, *factor = g->factor, *scaled = g->scaled, zero = {0}, explained = zero;
    for (int64_t a = k; a < n; a++) x[a] = row->values[places[a]] - zero;
    x[n] = 1.0 - zero;

    for (int64_t i = 0; i < k; i++) {
        const cell *q = g->quadratic + places[i] * side;
        cell *lower = factor + i * k, pivot = q[places[i]], pull = -q[side - 1];
        for (int64_t a = k; a < n; a++) pull -= q[places[a]] * x[a];
        for (int64_t j = 0; j < i; j++) {
            cell sum = q[places[j]];
            for (int64_t t = 0; t < j; t++) sum -= scaled[t] * factor[j * k + t];
            scaled[j] = sum;
            lower[j] = sum * factor[j * k + j];
            pivot -= sum * lower[j];
            pull -= lower[j] * x[j];
        }
        lower[i] = 1.0 / pivot;
        x[i] = pull;
        explained += pull * pull * lower[i];
    }
    for (int64_t i = 0; i < k; i++) x[i] *= factor[i * k + i];
    for (int64_t i = k - 1; i > 0; i--)
        for (int64_t j = 0; j < i; j++) x[j] -= factor[i * k + j] * x[i];
    if (HB_WIDTH == 1) return;

    cell density = 0.5 * (explained - g->quadratic[side * side - 1]);
    for (int64_t a = k; a < n; a++) {
        const cell *q = g->quadratic + places[a] * side;
        cell sum = q[side - 1] + 0.5 * q[places[a]] * x[a];
        for (int64_t b = k; b < a; b++) sum += q[places[b]] * x[b];
        density -= sum * x[a];
    }
    cell product = 1.0 - zero;
    for (int64_t i = 0; i < k; i++) {
        product *= factor[i * k + i];
        if ((i + 1) % PIVOTS_PER_LOG) continue;
        for (int lane = 0; lane < HB_WIDTH; lane++)
            LANE(density, lane) += 0.5 * log(LANE(product, lane));
        product = 1.0 - zero;
    }
    memcpy(densities, &density, sizeof density);
    memcpy(determinants, &product, sizeof product);
}

HB_INLINE void HB_ISA(add_moments)(group *g, const sparse_row *row, int64_t side, cell weight) {
    int64_t k = row->n_gaps;
    const int64_t *places = row->places;
    for (int64_t a = 0; a <= row->n_listed; a++) {
        cell *sums = g->moments + places[a] * side, weighted = weight * g->x[a];
        for (int64_t b = 0; b <= a; b++) sums[places[b]] += weighted * g->x[b];
    }
    /* The gaps' covariance is a sum over the rows of L's inverse, each of which is solved here. */
    cell *inverse = g->scaled, zero = {0};
    for (int64_t t = 0; t < k; t++) {
        for (int64_t j = 0; j < t; j++) inverse[j] = zero;
        inverse[t] = 1.0 - zero;
        for (int64_t i = t; i >= 0; i--) {
            cell own = inverse[i], weighted = weight * g->factor[t * k + t] * own;
            cell *sums = g->moments + places[i] * side;
            for (int64_t j = 0; j < i; j++) inverse[j] -= g->factor[i * k + j] * own;
            for (int64_t j = i; j <= t; j++) sums[places[j]] += weighted * inverse[j];
        }
    }
}

static void HB_ISA(store_moments)(const expectation *job, const group *groups) {
    int64_t side = job->mixture->width + 1;
    for (int32_t c = 0; c < job->mixture->n_clusters; c++) {
        cell *sums = groups[c / HB_WIDTH].moments;
        for (int64_t i = 0; i < side; i++)
            for (int64_t j = 0; j < side; j++)
                job->moments[(c * side + i) * side + j] =
                    LANE(sums[i * side + j], c % HB_WIDTH) +
                    (i == j ? 0.0 : LANE(sums[j * side + i], c % HB_WIDTH));
    }
}

static int HB_ISA(expect)(const expectation *job, hb_arena *arena, hb_team *team) {
    int32_t n_clusters = job->mixture->n_clusters;
    int64_t width = job->mixture->width, side = width + 1;
    int64_t n_groups = hb_blocks(n_clusters, HB_WIDTH);
    group *groups = HB_NEW(arena, group, n_groups);
    double *shares = HB_ZEROS(arena, double, n_clusters + HB_LANES);
    double *determinants = HB_ZEROS(arena, double, n_clusters + HB_LANES);
    sparse_row row = {.places = HB_NEW(arena, int64_t, side)};
    for (int64_t g = 0; g < n_groups && !arena->failed; g++) {
        groups[g].quadratic = HB_NEW(arena, cell, side * side);
        groups[g].moments = HB_ZEROS(arena, cell, job->weights ? side * side : 1);
        groups[g].x = HB_NEW(arena, cell, side);
        groups[g].factor = HB_NEW(arena, cell, side * side);
        groups[g].scaled = HB_NEW(arena, cell, side);
    }
    if (arena->failed) return HB_NO_MEMORY;
    for (int64_t g = 0; g < n_groups; g++)
        HB_ISA(load)(&groups[g], job->mixture, (int32_t)(g * HB_WIDTH));

    shares[0] = 1.0;
    if (job->n_rows && width)
        memcpy(job->filled, job->points, (size_t)(job->n_rows * width) * sizeof(double));
    for (int64_t r = 0; r < job->n_rows; r++) {
        if (r % ROWS_PER_POLL == 0 && hb_team_interrupted(team, 0)) return HB_INTERRUPTED;
        list_row(job->points + r * width, width, &row);
        if (!row.n_gaps && !job->weights) continue;
        for (int64_t g = 0; g < n_groups; g++)
            HB_ISA(solve)(&groups[g], &row, side, shares + g * HB_WIDTH,
                          determinants + g * HB_WIDTH);
#if HB_WIDTH > 1
        HB_ISA(normalise)(shares, determinants, n_clusters);
#endif
        for (int64_t i = 0; i < row.n_gaps; i++) {
            double sum = 0.0;
            for (int32_t c = 0; c < n_clusters; c++)
                sum += shares[c] * LANE(groups[c / HB_WIDTH].x[i], c % HB_WIDTH);
            job->filled[r * width + row.places[i]] = sum;
        }
        for (int64_t g = 0; job->weights && g < n_groups; g++) {
            cell share;
            memcpy(&share, shares + g * HB_WIDTH, sizeof share);
            HB_ISA(add_moments)(&groups[g], &row, side, share * job->weights[r]);
        }
    }
    if (job->weights) HB_ISA(store_moments)(job, groups);
    return HB_OK;
}

#undef cell
#undef group
#undef LANE
