/* Describing the node in hand (T2). */
#include "cart/grower.h"

static double describe_responses(grower *g, int64_t node) {
    const double *y = g->y, *weights = g->weights;
    double weight = 0.0, sum = 0.0, excess = 0.0, squares = 0.0;
    for (int64_t i = g->start; i < g->end; i++) weight += weights[i], sum += weights[i] * y[i];
    double mean = sum / weight;
    for (int64_t i = g->start; i < g->end; i++) {
        double residual = y[i] - mean, weighted = weights[i] * residual;
        g->duos[i] = (duo){weights[i], weighted};
        excess += weighted;
        squares += weighted * residual;
    }
    g->width = 2;
    g->whole[0] = g->weight = weight;
    g->whole[1] = excess;
    g->whole_impurity = hb_cart_impurity(g, g->whole);
    g->tree.predictions[node] = mean + excess / weight;
    return g->tree.risks[node] = hb_max(squares + g->whole_impurity, 0.0);
}

static void choose_class(grower *g, int64_t node, const double *counts) {
    int64_t n_classes = g->problem.n_classes, best = 0;
    double *costs = memset(g->part, 0, (size_t)n_classes * sizeof *costs), least = INFINITY;
    for (int64_t k = 0; k < n_classes; k++)
        for (int64_t j = 0; counts[k] > 0 && j < n_classes; j++)
            costs[j] += counts[k] * g->problem.costs[k * n_classes + j];
    for (int64_t j = 0; j < n_classes; j++) least = hb_min(least, costs[j]);
    while (best < n_classes - 1 && costs[best] > least + HB_TIE_SHARE * least) best++;
    g->tree.predictions[node] = (double)best;
    g->tree.risks[node] = costs[best];
}

static double describe_classes(grower *g, int64_t node) {
    int32_t n_classes = g->problem.n_classes;
    double *counts = g->tree.counts + node * n_classes;
    memset(counts, 0, (size_t)n_classes * sizeof *counts);
    for (int64_t i = g->start; i < g->end; i++) counts[(int)g->y[i]] += g->weights[i];
    choose_class(g, node, counts);
    g->weight = g->width = 0;
    for (int32_t k = 0; k < n_classes; k++) {
        if (!(counts[k] > 0)) continue;
        g->weight += counts[k];
        g->whole[g->sum_of_class[k] = g->width++] = counts[k] * g->class_scales[k];
    }
    if (g->width < 2) return 0.0;
    for (int64_t i = g->start; i < g->end; i++) {
        int k = (int)g->y[i];
        double mass = g->weights[i] * g->class_scales[k], sum = g->sum_of_class[k];
        g->duos[i] = g->width == 2 ? (duo){mass - mass * sum, mass * sum} : (duo){mass, sum};
    }
    return g->whole_impurity = hb_cart_impurity(g, g->whole);
}

double hb_cart_describe(grower *g, int64_t node) {
    return g->problem.n_classes ? describe_classes(g, node) : describe_responses(g, node);
}
