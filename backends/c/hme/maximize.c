/* The penalty and the M step (H4 and H6), from the totals of a sweep. */
#include "hme/sweep.h"

#define HB_BODY "hme/solve.inc"
#include "common/each_isa.h"

static const double DAMPING = 1e-9, LONGEST_STEP = 10.0, MIN_VARIANCE = 1e-6;

typedef struct {
    int64_t n_scores;
    /* The coefficients are drawn toward `centre`, or toward 0 if that is NULL. */
    const double *coef, *centre;
    /* `variance` is 1 for a softmax. */
    double strength, variance;
    /* For each pair of scores, a curvature for each pair of features. */
    const double *slopes, *curvatures;
    /* `steps` ends as the new coefficients. */
    double *factors, *steps;
} network;

/* Write the right side of Newton's equations and each feature's ridge, and return the penalty. */
static double shrink(const sweep *job, const network *net) {
    int64_t n_features = job->sample->n_features, size = net->n_scores * n_features;
    double penalty = 0.0, *steps = net->steps;
    for (int64_t j = 0; j < n_features; j++) {
        double mean = 0.0, squares = 0.0;
        for (int64_t at = j; at < size; at += n_features)
            mean += steps[at] = net->coef[at] - (net->centre ? net->centre[at] : 0.0);
        mean /= (double)(net->n_scores + 1);
        for (int64_t at = j; at < size; at += n_features) squares += steps[at] * (steps[at] - mean);
        penalty += log1p(net->strength * squares);
        job->ridges[j] = net->variance * net->strength / (1.0 + net->strength * squares);
        for (int64_t at = j; at < size; at += n_features)
            steps[at] = net->slopes[at] - job->ridges[j] * 2.0 * (steps[at] - mean);
    }
    return penalty;
}

/* Write the left side of Newton's equations, on and above the diagonal. */
static void assemble(const sweep *job, const network *net) {
    int64_t n_features = job->sample->n_features, size = net->n_scores * n_features;
    const double *curvature = net->curvatures;
    for (int64_t a = 0; a < net->n_scores; a++)
        for (int64_t b = 0; b <= a; b++) {
            double *part = net->factors + (b * size + a) * n_features;
            for (int64_t i = 0; i < n_features; i++)
                for (int64_t j = i; j < n_features; j++)
                    part[i * size + j] = part[j * size + i] = *curvature++;
            double between = 2.0 * ((a == b) - 1.0 / (double)(net->n_scores + 1));
            for (int64_t j = 0; j < n_features; j++, part += size + 1)
                *part = *part * (a == b ? 1.0 + DAMPING : 1.0) + between * job->ridges[j];
        }
}

/* Find the network's steps, and return its penalty. */
static double newton(const sweep *job, const network *net) {
    int64_t size = net->n_scores * job->sample->n_features;
    double penalty = shrink(job, net);
    if (!job->keeps_factors) {
        assemble(job, net);
        HB_PICK(factor)(net->factors, size, job->team);
    }
    HB_PICK(solve)(net->factors, size, net->steps);
    return penalty;
}

/* Add the steps, none longer than `most`, to the coefficients; return their sum with the slopes. */
static double take_steps(const sweep *job, const network *net, double most) {
    int64_t size = net->n_scores * job->sample->n_features;
    double longest = 0.0, gain = 0.0;
    for (int64_t at = 0; at < size; at++) longest = hb_max(fabs(net->steps[at]), longest);
    double share = longest > most ? most / longest : 1.0;
    for (int64_t at = 0; at < size; at++) {
        gain += share * net->steps[at] * net->slopes[at];
        net->steps[at] = net->coef[at] + share * net->steps[at];
    }
    return gain;
}

/* Move `count` softmax networks that lie end to end, and leave `net` at the one after them. */
static double move_softmaxes(const sweep *job, network *net, int64_t count, double *gains) {
    int64_t size = net->n_scores * job->sample->n_features;
    double penalty = 0.0;
    for (int64_t n = 0; n < count && !hb_team_interrupted(job->team, 0); n++) {
        penalty += newton(job, net);
        double gain = take_steps(job, net, LONGEST_STEP);
        if (gains) gains[n] = gain;
        net->coef += size, net->slopes += size, net->steps += size;
        net->factors += size * size;
        if (!job->keeps_factors) net->curvatures += triangle(net->n_scores) * job->n_pairs;
    }
    return penalty;
}

/* How far the steps lower the sum of squared residuals. */
static double fall_in_squares(const sweep *job, const network *net) {
    const double *curvature = net->curvatures, *steps = net->steps;
    double fall = 0.0;
    for (int64_t i = 0; i < job->sample->n_features; i++) {
        double half = net->slopes[i] - 0.5 * *curvature++ * steps[i];
        for (int64_t j = i + 1; j < job->sample->n_features; j++) half -= *curvature++ * steps[j];
        fall += 2.0 * steps[i] * half;
    }
    return fall;
}

/* Move every expert's regression for response r, where `net` is the first expert's for the first. */
static double move_regressions(const sweep *job, network net, int64_t r, double *gains,
                               double *new_variances) {
    const hb_hme_penalties *penalties = job->penalties;
    int64_t n_features = job->sample->n_features, n_outputs = job->sample->n_outputs;
    const double *variances = job->tree->variances, pooled = penalties->variances[r];
    const double *masses = job->totals + 1, *squares = masses + job->n_experts;
    double inverses = 0.0, penalty = 0.0;
    for (int64_t k = 0; k < job->n_experts; k++) inverses += 1.0 / variances[k * n_outputs + r];
    double harmonic = (double)job->n_experts / inverses;
    net.centre += r * n_features, net.strength /= pooled;
    for (int64_t k = 0; k < job->n_experts; k++, net.curvatures += job->n_pairs) {
        if (hb_team_interrupted(job->team, 0)) break;
        int64_t at = k * n_outputs + r, first = at * n_features;
        network own = net;
        own.coef += first, own.slopes += first, own.steps += first, own.variance = variances[at];
        penalty += newton(job, &own) + 0.5 * penalties->pooling * log(own.variance / harmonic) +
                   0.5 * penalties->charge * log1p(pooled / own.variance);
        double sum = squares[at] - fall_in_squares(job, &own) + penalties->pooling * harmonic +
                     penalties->charge / (1.0 / own.variance + 1.0 / pooled);
        new_variances[at] = hb_max(MIN_VARIANCE, sum / (masses[k] + penalties->pooling));
        gains[k] += take_steps(job, &own, INFINITY);
    }
    return penalty;
}

/* The first row and the diagonal of each expert's curvature. */
static void copy_moments(const sweep *job, const double *curvatures, double *moments) {
    int64_t n_features = job->sample->n_features;
    for (int64_t k = 0; k < job->n_experts; k++) {
        memcpy(moments, curvatures, (size_t)n_features * sizeof(double));
        moments += n_features;
        for (int64_t j = 0; j < n_features; curvatures += n_features - j++) *moments++ = *curvatures;
    }
}

void hb_hme_maximize(const sweep *job, double *factors, double *results) {
    const hb_hme_tree *tree = job->tree;
    int64_t n_experts = job->n_experts, n_outputs = job->sample->n_outputs;
    int64_t n_coefficients = job->n_slopes * job->sample->n_features;
    double *masses = results + 2, *gains = masses + n_experts, penalty = 0.0;
    for (int64_t k = 0; k < n_experts; k++) masses[k] = job->totals[1 + k], gains[k] = 0.0;

    network net = {.coef = tree->gates, .strength = job->penalties->gate_strength, .variance = 1.0};
    net.slopes = job->totals + job->n_scalars, net.curvatures = net.slopes + n_coefficients;
    net.factors = factors, net.steps = gains + n_experts;
    for (int64_t level = 0, n_gates = 1; level < tree->depth; n_gates *= tree->shape[level++]) {
        net.n_scores = tree->shape[level] - 1;
        penalty += move_softmaxes(job, &net, n_gates, NULL);
    }
    net.coef = tree->experts, net.centre = job->penalties->coef;
    net.strength = job->penalties->expert_strength;
    if (job->sample->is_classes) {
        net.n_scores = n_outputs;
        penalty += move_softmaxes(job, &net, n_experts, gains);
    } else {
        double *variances = gains + n_experts + n_coefficients;
        net.n_scores = 1, net.factors = job->spare_factors;
        for (int64_t r = 0; r < n_outputs; r++)
            penalty += move_regressions(job, net, r, gains, variances);
        copy_moments(job, net.curvatures, variances + n_experts * n_outputs);
    }
    results[0] = job->totals[0], results[1] = job->totals[0] - penalty;
}
