/* The normal equations on one block: each row's slopes and curvatures, and their sums. */

/* Write mass * (diag p - p p') at one group of rows. */
HB_INLINE void HB_ISA(softmax_curvatures)(const double *chances, int64_t n_scores, lanes mass,
                                          double *out) {
    for (int64_t s = 0; s < n_scores; s++) {
        lanes weighted = lanes_mul(mass, lanes_load(chances + s * STRIDE));
        for (int64_t other = 0; other <= s; other++, out += STRIDE) {
            lanes rest = lanes_sub(lanes_all(other == s), lanes_load(chances + other * STRIDE));
            lanes_store(out, lanes_mul(weighted, rest));
        }
    }
}

static void HB_ISA(differentiate_expert)(const sweep *job, const block *rows, int64_t k,
                                         double *curvatures, double *scalars) {
    int64_t n_outputs = job->sample->n_outputs;
    double *scores = rows->scores + (job->n_experts - 1 + k * n_outputs) * STRIDE;
    bool is_classes = job->sample->is_classes;
    lanes total = lanes_all(0.0);
    HB_EACH_LANE(rows) {
        lanes mass = lanes_load(AT(rows->factors, k));
        total = lanes_add(total, mass);
        if (!is_classes) lanes_store(curvatures + i, mass);
        else if (!job->keeps_factors)
            HB_ISA(softmax_curvatures)(scores + i, n_outputs, mass, curvatures + i);
    }
    scalars[1 + k] += lanes_sum(total);
    for (int64_t r = 0; r < n_outputs; r++) {
        lanes squares = lanes_all(0.0);
        HB_EACH_LANE(rows) {
            lanes residual = lanes_load(AT(scores, r));
            if (is_classes) residual = lanes_sub(lanes_load(AT(rows->y, r)), residual);
            lanes slope = lanes_mul(lanes_load(AT(rows->factors, k)), residual);
            lanes_store(AT(scores, r), slope);
            squares = lanes_add(squares, lanes_mul(slope, residual));
        }
        if (!is_classes) scalars[1 + job->n_experts + k * n_outputs + r] += lanes_sum(squares);
    }
}

/* Leaves the gate's mass in its own strip, for the level above. */
static void HB_ISA(differentiate_gate)(const block *rows, double *scores, int64_t n_children,
                                       int64_t node, int64_t spacing, double *curvatures) {
    HB_EACH_LANE(rows) {
        lanes mass = lanes_load(AT(rows->factors, node));
        for (int64_t child = 1; child < n_children; child++)
            mass = lanes_add(mass, lanes_load(AT(rows->factors, node + child * spacing)));
        lanes_store(AT(rows->factors, node), mass);
        HB_ISA(softmax_curvatures)(scores + i, n_children - 1, mass, curvatures + i);
        for (int64_t child = 1; child < n_children; child++) {
            lanes found = lanes_load(AT(rows->factors, node + child * spacing));
            lanes expected = lanes_mul(mass, lanes_load(AT(scores, child - 1)));
            lanes_store(AT(scores, child - 1), lanes_sub(found, expected));
        }
    }
}

/* From the last expert back to the root. */
static void HB_ISA(differentiate)(const sweep *job, const block *rows, double *scalars) {
    int64_t n_outputs = job->sample->n_outputs, n_experts = job->n_experts, spacing = 1;
    double *curvatures = rows->curvatures + job->n_curvatures * STRIDE;
    for (int64_t k = n_experts - 1; k >= 0; k--) {
        curvatures -= (job->sample->is_classes ? n_outputs * (n_outputs + 1) / 2 : 1) * STRIDE;
        HB_ISA(differentiate_expert)(job, rows, k, curvatures, scalars);
    }
    double *scores = rows->scores + (n_experts - 1) * STRIDE;
    for (int32_t level = job->tree->depth - 1; level >= 0; level--) {
        int64_t n_children = job->tree->shape[level], span = spacing * n_children;
        for (int64_t node = n_experts - span; node >= 0; node -= span) {
            scores -= (n_children - 1) * STRIDE;
            curvatures -= n_children * (n_children - 1) / 2 * STRIDE;
            HB_ISA(differentiate_gate)(rows, scores, n_children, node, spacing, curvatures);
        }
        spacing = span;
    }
}

/* As many strips and pairs as the registers hold. Each sum is the same whatever the tile. */
#undef STRIPS
#undef PAIRS
#define STRIPS (HB_WIDTH == 8 ? 7 : 4)
#define PAIRS (HB_WIDTH == 8 ? 3 : 1)

HB_INLINE void HB_ISA(add_tile)(const block *rows, const double *strips, int height,
                                const feature_pair *pairs, int width, int64_t n_pairs,
                                double *totals) {
    lanes sums[STRIPS][PAIRS];
    for (int t = 0; t < height; t++)
        for (int p = 0; p < width; p++) sums[t][p] = lanes_all(0.0);
    HB_EACH_LANE(rows)
    for (int p = 0; p < width; p++) {
        lanes product = lanes_mul(lanes_load(AT(rows->features, (int64_t)pairs[p].first)),
                                  lanes_load(AT(rows->features, (int64_t)pairs[p].second)));
        for (int t = 0; t < height; t++)
            sums[t][p] = lanes_add(sums[t][p], lanes_mul(product, lanes_load(AT(strips, t))));
    }
    for (int t = 0; t < height; t++)
        for (int p = 0; p < width; p++) totals[t * n_pairs + p] += lanes_sum(sums[t][p]);
}

HB_INLINE void HB_ISA(add_tiles)(const block *rows, const double *strips, int height,
                                 const feature_pair *pairs, int64_t n_pairs, double *totals) {
    int64_t p = 0;
    for (; p + PAIRS <= n_pairs; p += PAIRS)
        HB_ISA(add_tile)(rows, strips, height, pairs + p, PAIRS, n_pairs, totals + p);
    for (; p < n_pairs; p++)
        HB_ISA(add_tile)(rows, strips, height, pairs + p, 1, n_pairs, totals + p);
}

/* For each strip and each of the first n_pairs pairs of features, add the sum of their product. */
static void HB_ISA(add_products)(const sweep *job, const block *rows, const double *strips,
                                 int64_t n_strips, int64_t n_pairs, double *totals, int worker) {
    for (int64_t s = 0, height; s < n_strips; s += height, strips += height * STRIDE) {
        double *own = totals + s * n_pairs;
        switch (height = n_strips - s >= STRIPS ? STRIPS : hb_imin(n_strips - s, 4)) {
        case 1: HB_ISA(add_tiles)(rows, strips, 1, job->pairs, n_pairs, own); break;
        case 2: HB_ISA(add_tiles)(rows, strips, 2, job->pairs, n_pairs, own); break;
        case 3: HB_ISA(add_tiles)(rows, strips, 3, job->pairs, n_pairs, own); break;
        case 4: HB_ISA(add_tiles)(rows, strips, 4, job->pairs, n_pairs, own); break;
        default: HB_ISA(add_tiles)(rows, strips, STRIPS, job->pairs, n_pairs, own);
        }
        if (job->totals_size > 100000 && hb_team_interrupted(job->team, worker)) return;
    }
}
