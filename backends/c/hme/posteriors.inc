/* The E step on one block: down the tree for the gates, then the experts, then Bayes' rule. */

static void HB_ISA(compute_scores)(const block *rows, const double *coef, int64_t n_scores,
                                   int64_t n_features, double *scores) {
    for (int64_t s = 0; s < n_scores; s += TILE) {
        const double *own[TILE];
        for (int t = 0; t < TILE; t++) own[t] = coef + hb_imin(s + t, n_scores - 1) * n_features;
        HB_EACH_LANE(rows) {
            lanes sums[TILE];
            for (int t = 0; t < TILE; t++) sums[t] = lanes_all(own[t][0]);
            for (int64_t f = 1; f < n_features; f++) {
                lanes x = lanes_load(AT(rows->features, f));
                for (int t = 0; t < TILE; t++) sums[t] = lanes_add_scaled(sums[t], x, own[t][f]);
            }
            for (int t = 0; t < TILE; t++)
                if (s + t < n_scores) lanes_store(AT(scores, s + t), sums[t]);
        }
    }
}

HB_INLINE lanes HB_ISA(top_score)(const double *scores, int64_t n_scores) {
    lanes top = lanes_all(0.0);
    for (int64_t s = 0; s < n_scores; s++) top = lanes_max(top, lanes_load(scores + s * STRIDE));
    return top;
}

/* Replace scores by probabilities, and return 1 over the sum of exp(score - top). */
HB_INLINE lanes HB_ISA(softmax)(double *scores, int64_t n_scores, lanes top) {
    lanes zero = lanes_all(0.0), one = lanes_all(1.0);
    if (n_scores == 1) { /* one of the two exponentials is 1 */
        lanes score = lanes_load(scores);
        lanes odds = lanes_exp(lanes_sub(lanes_min(score, zero), top));
        lanes inverse = lanes_div(one, lanes_add(one, odds));
        lanes_store(scores, lanes_mul(lanes_if_less(score, zero, odds, one), inverse));
        return inverse;
    }
    lanes sum = lanes_exp(lanes_sub(zero, top));
    for (double *score = scores; score < scores + n_scores * STRIDE; score += STRIDE) {
        lanes odds = lanes_exp(lanes_sub(lanes_load(score), top));
        lanes_store(score, odds);
        sum = lanes_add(sum, odds);
    }
    lanes inverse = lanes_div(one, sum);
    for (double *score = scores; score < scores + n_scores * STRIDE; score += STRIDE)
        lanes_store(score, lanes_mul(lanes_load(score), inverse));
    return inverse;
}

/* The gate's node is in strip `node`, and its children are `spacing` strips apart. */
static void HB_ISA(open_gate)(const block *rows, double *scores, int64_t n_children, int64_t node,
                              int64_t spacing) {
    HB_EACH_LANE(rows) {
        lanes top = HB_ISA(top_score)(scores + i, n_children - 1);
        lanes exponent = lanes_load(AT(rows->exponents, node));
        lanes_store(AT(rows->exponents, node), lanes_sub(exponent, top));
        for (int64_t child = 1; child < n_children; child++) {
            lanes own = lanes_sub(lanes_load(AT(scores, child - 1)), top);
            lanes_store(AT(rows->exponents, node + child * spacing), lanes_add(exponent, own));
        }
        lanes factor = lanes_mul(lanes_load(AT(rows->factors, node)),
                                 HB_ISA(softmax)(scores + i, n_children - 1, top));
        for (int64_t child = 0; child < n_children; child++)
            lanes_store(AT(rows->factors, node + child * spacing), factor);
    }
}

static void HB_ISA(ask_expert)(const sweep *job, const block *rows, int64_t k) {
    int64_t n_outputs = job->sample->n_outputs;
    double *scores = rows->scores + (job->n_experts - 1 + k * n_outputs) * STRIDE;
    if (job->sample->is_classes) HB_EACH_LANE(rows) {
        lanes top = HB_ISA(top_score)(scores + i, n_outputs), own = lanes_all(0.0);
        for (int64_t r = 0; r < n_outputs; r++)
            own = lanes_add(own, lanes_mul(lanes_load(AT(scores, r)), lanes_load(AT(rows->y, r))));
        lanes_accumulate(AT(rows->exponents, k), lanes_sub(own, top));
        lanes inverse = HB_ISA(softmax)(scores + i, n_outputs, top);
        lanes_store(AT(rows->factors, k), lanes_mul(lanes_load(AT(rows->factors, k)), inverse));
    }
    else HB_EACH_LANE(rows) {
        lanes own = lanes_all(job->log_constants[k]);
        for (int64_t r = 0; r < n_outputs; r++) {
            lanes residual = lanes_sub(lanes_load(AT(rows->y, r)), lanes_load(AT(scores, r)));
            lanes_store(AT(scores, r), residual);
            own = lanes_add_scaled(own, lanes_mul(residual, residual),
                                   job->precisions[k * n_outputs + r]);
        }
        lanes_accumulate(AT(rows->exponents, k), own);
    }
}

/* Leave weight times responsibility in the factors, and return the block's log-likelihood. Short
 * loops let the processor overlap the long chains of exp and log. */
static double HB_ISA(weigh_experts)(const block *rows, int64_t n_experts) {
    _Alignas(64) double tops[BLOCK], sums[BLOCK];
    HB_EACH_LANE(rows) {
        lanes top = lanes_load(AT(rows->exponents, 0));
        for (int64_t k = 1; k < n_experts; k++)
            top = lanes_max(top, lanes_load(AT(rows->exponents, k)));
        lanes_store(tops + i, top);
        lanes_store(sums + i, lanes_all(0.0));
    }
    for (int64_t k = 0; k < n_experts; k++) HB_EACH_LANE(rows) {
        lanes below = lanes_sub(lanes_load(AT(rows->exponents, k)), lanes_load(tops + i));
        lanes joint = lanes_mul(lanes_exp(below), lanes_load(AT(rows->factors, k)));
        lanes_store(AT(rows->factors, k), joint);
        lanes_accumulate(sums + i, joint);
    }
    lanes total = lanes_all(0.0);
    HB_EACH_LANE(rows) {
        lanes weight = lanes_load(rows->weights + i), sum = lanes_load(sums + i);
        lanes log_density = lanes_add(lanes_load(tops + i), lanes_log(sum));
        total = lanes_add(total, lanes_mul(weight, log_density));
        lanes scale = lanes_div(weight, sum);
        for (int64_t k = 0; k < n_experts; k++)
            lanes_store(AT(rows->factors, k), lanes_mul(lanes_load(AT(rows->factors, k)), scale));
    }
    return lanes_sum(total);
}

static double HB_ISA(expect)(const sweep *job, const block *rows) {
    const hb_hme_tree *tree = job->tree;
    int64_t n_experts = job->n_experts, n_features = job->sample->n_features;
    double *scores = rows->scores;
    HB_ISA(compute_scores)(rows, tree->gates, n_experts - 1, n_features, scores);
    HB_ISA(compute_scores)(rows, tree->experts, n_experts * job->sample->n_outputs, n_features,
                           scores + (n_experts - 1) * STRIDE);
    HB_EACH_LANE(rows) {
        lanes_store(rows->exponents + i, lanes_all(0.0));
        lanes_store(rows->factors + i, lanes_all(1.0));
    }
    for (int64_t level = 0, span = n_experts; level < tree->depth; span /= tree->shape[level++]) {
        int64_t n_children = tree->shape[level];
        for (int64_t node = 0; node < n_experts; node += span, scores += (n_children - 1) * STRIDE)
            HB_ISA(open_gate)(rows, scores, n_children, node, span / n_children);
    }
    for (int64_t k = 0; k < n_experts; k++) HB_ISA(ask_expert)(job, rows, k);
    return HB_ISA(weigh_experts)(rows, n_experts);
}
