#define cell hb_register
#define group HB_ISA(group)
#define clusters HB_ISA(clusters)
#if HB_WIDTH > 1
#include "common/exp_log.inc"
#define LANE(value, lane) (value)[lane]
#define GROUPS_IN_LANES (HB_LANES / HB_WIDTH)
#else
#define LANE(value, lane) (value)
#define GROUPS_IN_LANES 1
#endif

/* As many clusters as a register holds. Matrices have rows of `side` = width + 1 cells. */
typedef struct {
    /* The log density is -x'Qx / 2, where x ends in the constant 1. */
    cell *quadratic;
    /* Each product of two coordinates is added on one side of the diagonal or the other. */
    cell *moments;
    /* For the current tile: its gaps' values, and LDL' of their precision, with 1 / D. */
    cell (*x)[TILE], (*factor)[TILE], (*scratch)[TILE];
    /* The root of the gaps' determinant is `roots` times the exponential of `logs`. */
    _Alignas(64) cell roots[TILE], logs[TILE];
    /* Log densities, less the part that `roots` gives; and then shares of 1. */
    cell shares[TILE];
} group;

/* One mixture. Its groups make up a whole number of `lanes`. */
typedef struct {
    group *first, *end;
} clusters;

/* Spare lanes repeat the last cluster, with a share of 0. */
static void HB_ISA(load)(group *g, const hb_impute_mixture *mixture, int64_t width, int64_t first) {
    int64_t side = width + 1, numbers[HB_WIDTH];
    cell *mean = g->scratch[0], *last = g->quadratic + width * side, corner = {0}, entry = {0};
    for (int lane = 0; lane < HB_WIDTH; lane++) {
        int64_t c = numbers[lane] = hb_imin(first + lane, mixture->n_clusters - 1);
        LANE(corner, lane) = c == first + lane ? -2.0 * mixture->scores[c] : INFINITY;
        for (int64_t i = 0; i < width; i++) LANE(mean[i], lane) = mixture->means[c * width + i];
    }
    for (int64_t i = 0; i < width; i++) {
        cell *q = g->quadratic + i * side, pull = {0};
        for (int64_t j = 0; j < width; j++) {
            for (int lane = 0; lane < HB_WIDTH; lane++)
                LANE(entry, lane) = mixture->precisions[(numbers[lane] * width + i) * width + j];
            q[j] = entry;
            pull += entry * mean[j];
        }
        q[width] = last[i] = -pull;
        corner += pull * mean[i];
    }
    last[width] = corner;
}

HB_INLINE void HB_ISA(factorize)(group *g, const tile *t, int64_t side) {
    int64_t k = t->n_gaps;
    cell(*factor)[TILE] = g->factor, (*scaled)[TILE] = g->scratch;
    for (int64_t i = 0; i < k; i++) {
        const cell *q[TILE];
        cell(*lower)[TILE] = factor + i * k, pivot[TILE], sum[TILE];
        EACH_ROW q[r] = g->quadratic + t->gaps[i][r] * side, pivot[r] = q[r][t->gaps[i][r]];
        for (int64_t j = 0; j < i; j++) {
            EACH_ROW sum[r] = q[r][t->gaps[j][r]];
            for (int64_t m = 0; m < j; m++) EACH_ROW sum[r] -= scaled[m][r] * factor[j * k + m][r];
            EACH_ROW {
                cell ratio = sum[r] * factor[j * k + j][r];
                scaled[j][r] = sum[r];
                lower[j][r] = ratio;
                pivot[r] -= sum[r] * ratio;
            }
        }
        EACH_ROW lower[i][r] = 1.0 / pivot[r];
    }
}

/* Put the gaps' conditional means in x, and add to `density` what they add to the log densities. */
HB_INLINE void HB_ISA(solve)(group *g, const tile *t, int64_t side, cell density[TILE]) {
    int64_t k = t->n_gaps, n_known = t->n_listed - 1;
    cell(*x)[TILE] = g->x, (*factor)[TILE] = g->factor, (*pulls)[TILE] = g->scratch;
    for (int64_t i = 0; i < k; i++) {
        const cell *q[TILE];
        cell pull[TILE];
        EACH_ROW q[r] = g->quadratic + t->gaps[i][r] * side, pull[r] = -q[r][side - 1];
        for (int64_t a = 0; a < n_known; a++)
            EACH_ROW pull[r] -= q[r][t->places[a]] * t->known[a][r];
        for (int64_t j = 0; j < i; j++) EACH_ROW pull[r] -= factor[i * k + j][r] * pulls[j][r];
        EACH_ROW {
            cell mean = pull[r] * factor[i * k + i][r];
            pulls[i][r] = pull[r];
            x[i][r] = mean;
            density[r] += 0.5 * pull[r] * mean;
        }
    }
    for (int64_t i = k - 1; i > 0; i--)
        for (int64_t j = 0; j < i; j++) EACH_ROW x[j][r] -= factor[i * k + j][r] * x[i][r];
}

#if HB_WIDTH > 1
/* Add the log densities of the rows with 0 at their gaps. */
HB_INLINE void HB_ISA(add_densities)(const group *g, const tile *t, int64_t side,
                                     cell density[TILE]) {
    cell sum[TILE];
    EACH_ROW density[r] -= 0.5 * g->quadratic[side * side - 1];
    for (int64_t a = 0; a < t->n_listed - 1; a++) {
        const cell *q = g->quadratic + t->places[a] * side, half = 0.5 * q[t->places[a]];
        EACH_ROW sum[r] = q[side - 1] + half * t->known[a][r];
        for (int64_t b = 0; b < a; b++) EACH_ROW sum[r] += q[t->places[b]] * t->known[b][r];
        EACH_ROW density[r] -= sum[r] * t->known[a][r];
    }
}

/* The groups from `g` on make up one `lanes`. */
#define GET(value, g, field) HB_EACH_PART value.parts[part] = (g)[part].field
#define PUT(value, g, field) HB_EACH_PART(g)[part].field = value.parts[part]
#define EACH_LANES for (group *g = all.first; g < all.end; g += GROUPS_IN_LANES)

/* Multiply some of the gaps' 1 / D, whose product is the determinant of their covariance. */
HB_INLINE lanes HB_ISA(product)(const group *g, int64_t k, int64_t first, int64_t count, int r) {
    lanes product = lanes_all(1.0);
    for (int64_t i = first; i < hb_imin(k, first + count); i++)
        HB_EACH_PART product.parts[part] *= g[part].factor[i * k + i][r];
    return product;
}

/* The first few factors of a determinant, too few to overflow, need no logarithm. */
STEP HB_ISA(find_determinants)(clusters all, int64_t k) {
    EACH_LANES EACH_ROW {
        lanes roots = HB_ISA(product)(g, k, 0, PIVOTS_IN_ROOT, r), logs = lanes_all(0.0);
        HB_EACH_PART for (int lane = 0; lane < HB_WIDTH; lane++)
            roots.parts[part][lane] = sqrt(roots.parts[part][lane]);
        for (int64_t first = PIVOTS_IN_ROOT; first < k; first += PIVOTS_PER_LOG) {
            lanes product = HB_ISA(product)(g, k, first, PIVOTS_PER_LOG, r);
            logs = lanes_add_scaled(logs, lanes_log(product), 0.5);
        }
        PUT(roots, g, roots[r]);
        PUT(logs, g, logs[r]);
    }
}

/* Turn log densities into shares of 1. */
STEP HB_ISA(normalise)(clusters all) {
    lanes total[TILE], value, roots;
    double highest[TILE];
    EACH_ROW {
        double each[HB_WIDTH];
        for (int lane = 0; lane < HB_WIDTH; lane++) each[lane] = -INFINITY;
        for (group *g = all.first; g < all.end; g++)
            for (int lane = 0; lane < HB_WIDTH; lane++)
                each[lane] = hb_max(g->shares[r][lane], each[lane]);
        highest[r] = each[0];
        for (int lane = 1; lane < HB_WIDTH; lane++) highest[r] = hb_max(highest[r], each[lane]);
        total[r] = lanes_all(0.0);
    }
    /* Smaller shares change no digit, and their products could be slow subnormal numbers. The
     * passes are apart because the processor overlaps short chains of operations best. */
    EACH_LANES EACH_ROW {
        GET(value, g, shares[r]);
        value = lanes_max(lanes_sub(value, lanes_all(highest[r])), lanes_all(-100.0));
        PUT(value, g, shares[r]);
    }
    EACH_LANES EACH_ROW {
        GET(value, g, shares[r]);
        GET(roots, g, roots[r]);
        value = lanes_mul(lanes_exp_within(value), roots);
        PUT(value, g, shares[r]);
        total[r] = lanes_add(total[r], value);
    }
    EACH_ROW {
        double scale = 1.0 / lanes_sum(total[r]);
        for (group *g = all.first; g < all.end; g++) g->shares[r] *= scale;
    }
}

#endif

/* Leave each cluster's shares and conditional means in its group, and add to the tile's fills. */
STEP HB_ISA(fill)(clusters all, tile *t, int64_t side) {
    for (group *g = all.first; g < all.end && t->has_new_gaps; g++) HB_ISA(factorize)(g, t, side);
    cell density[TILE];
#if HB_WIDTH > 1
    if (t->has_new_gaps) HB_ISA(find_determinants)(all, t->n_gaps);
    for (group *g = all.first; g < all.end; g++) {
        EACH_ROW density[r] = g->logs[r];
        HB_ISA(solve)(g, t, side, density);
        HB_ISA(add_densities)(g, t, side, density);
        EACH_ROW g->shares[r] = density[r];
    }
    HB_ISA(normalise)(all);
    for (int64_t i = 0; i < t->n_gaps; i++) EACH_ROW {
        lanes sum = lanes_all(0.0);
        EACH_LANES HB_EACH_PART sum.parts[part] += g[part].shares[r] * g[part].x[i][r];
        t->fills[i][r] += lanes_sum(sum);
    }
#else
    EACH_ROW density[r] = 0.0;
    HB_ISA(solve)(all.first, t, side, density);
    EACH_ROW all.first->shares[r] = 1.0;
    for (int64_t i = 0; i < t->n_gaps; i++) EACH_ROW t->fills[i][r] += all.first->x[i][r];
#endif
}

STEP HB_ISA(add_moments)(group *g, const tile *t, int64_t side) {
    int64_t k = t->n_gaps;
    cell weight[TILE], weighted[TILE], *sums[TILE], zero = {0};
    EACH_ROW weight[r] = g->shares[r] * t->weights[r];
    for (int64_t a = 0; a < t->n_listed; a++) {
        cell *row = g->moments + t->places[a] * side;
        EACH_ROW weighted[r] = weight[r] * t->known[a][r];
        for (int64_t b = 0; b <= a; b++) {
            cell sum = row[t->places[b]];
            EACH_ROW sum += weighted[r] * t->known[b][r];
            row[t->places[b]] = sum;
        }
    }
    for (int64_t i = 0; i < k; i++) {
        EACH_ROW weighted[r] = weight[r] * g->x[i][r], sums[r] = g->moments + t->gaps[i][r] * side;
        for (int64_t a = 0; a < t->n_listed; a++)
            EACH_ROW sums[r][t->places[a]] += weighted[r] * t->known[a][r];
        for (int64_t j = 0; j <= i; j++)
            EACH_ROW sums[r][t->gaps[j][r]] += weighted[r] * g->x[j][r];
    }
    /* The gaps' covariance is a sum over the rows of L's inverse, each of which is solved here. */
    cell(*inverse)[TILE] = g->scratch, own[TILE];
    for (int64_t m = 0; m < k; m++) {
        for (int64_t j = 0; j < m; j++) EACH_ROW inverse[j][r] = zero;
        EACH_ROW inverse[m][r] = 1.0 - zero;
        for (int64_t i = m; i >= 0; i--) {
            EACH_ROW {
                own[r] = inverse[i][r];
                weighted[r] = weight[r] * g->factor[m * k + m][r] * own[r];
                sums[r] = g->moments + t->gaps[i][r] * side;
            }
            for (int64_t j = 0; j < i; j++)
                EACH_ROW inverse[j][r] -= g->factor[i * k + j][r] * own[r];
            for (int64_t j = i; j <= m; j++)
                EACH_ROW sums[r][t->gaps[j][r]] += weighted[r] * inverse[j][r];
        }
    }
}

static void HB_ISA(store_moments)(const expectation *job, const group *groups) {
    int64_t side = job->width + 1;
    for (int32_t c = 0; c < job->mixtures->n_clusters; c++) {
        cell *sums = groups[c / HB_WIDTH].moments;
        for (int64_t i = 0; i < side; i++)
            for (int64_t j = 0; j < side; j++)
                job->moments[(c * side + i) * side + j] =
                    LANE(sums[i * side + j], c % HB_WIDTH) +
                    (i == j ? 0.0 : LANE(sums[j * side + i], c % HB_WIDTH));
    }
}

static clusters HB_ISA(prepare)(const expectation *job, const hb_impute_mixture *mixture,
                                int64_t most_gaps, hb_arena *arena) {
    int64_t side = job->width + 1;
    int64_t n_groups = hb_blocks(mixture->n_clusters, HB_WIDTH * GROUPS_IN_LANES) * GROUPS_IN_LANES;
    group *groups = HB_NEW(arena, group, n_groups);
    for (int64_t at = 0; at < n_groups && !arena->failed; at++) {
        group *g = groups + at;
        g->quadratic = HB_NEW(arena, cell, side * side);
        g->moments = HB_ZEROS(arena, cell, job->weights ? side * side : 1);
        g->x = hb_allocate(arena, most_gaps + 1, sizeof *g->x, false);
        g->factor = hb_allocate(arena, most_gaps * most_gaps + 1, sizeof *g->factor, false);
        g->scratch = hb_allocate(arena, side, sizeof *g->scratch, false);
        if (!arena->failed) HB_ISA(load)(g, mixture, job->width, at * HB_WIDTH);
    }
    return arena->failed ? (clusters){0} : (clusters){groups, groups + n_groups};
}

static int HB_ISA(expect)(const expectation *job, hb_arena *arena, hb_team *team) {
    int64_t side = job->width + 1, most_gaps = job->width;
    while (most_gaps && job->starts[most_gaps] == job->starts[most_gaps + 1]) most_gaps--;
    tile t = {.n_gaps = -1,
              .gaps = hb_allocate(arena, side, sizeof *t.gaps, false),
              .old_gaps = hb_allocate(arena, side, sizeof *t.gaps, false),
              .places = HB_NEW(arena, int64_t, side),
              .known = hb_allocate(arena, side, sizeof *t.known, false),
              .fills = hb_allocate(arena, side, sizeof *t.fills, true)};
    clusters *mixtures = HB_NEW(arena, clusters, job->n_mixtures);
    for (int64_t m = 0; m < job->n_mixtures && !arena->failed; m++)
        mixtures[m] = HB_ISA(prepare)(job, job->mixtures + m, most_gaps, arena);
    if (arena->failed) return HB_NO_MEMORY;

    int64_t unpolled = 0;
    for (int64_t k = job->weights ? 0 : 1; k <= most_gaps; k++)
        for (int64_t first = job->starts[k]; first < job->starts[k + 1]; first += TILE) {
            if ((unpolled += side * (k + 1)) > CELLS_PER_POLL) {
                if (hb_team_interrupted(team, 0)) return HB_INTERRUPTED;
                unpolled = 0;
            }
            read_tile(job, first, job->starts[k + 1], &t);
            for (int64_t m = 0; m < job->n_mixtures; m++) HB_ISA(fill)(mixtures[m], &t, side);
            write_tile(job, &t);
            for (group *g = mixtures->first; job->weights && g < mixtures->end; g++)
                HB_ISA(add_moments)(g, &t, side);
        }
    if (job->weights) HB_ISA(store_moments)(job, mixtures->first);
    return HB_OK;
}

#undef cell
#undef group
#undef clusters
#undef LANE
#undef GROUPS_IN_LANES
