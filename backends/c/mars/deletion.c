/* The backward pass (M12) on T, the inverse of the triangular factor. The coefficients are T z, and
 * deleting term j raises the RSS by |coef j|^2 / |row j of T|^2. Rotations that push row j into the
 * last column leave the smaller model's T and z, so a deletion costs the square of the size. */
#include <math.h>
#include <string.h>

#include "common/numbers.h"
#include "common/team.h"
#include "hingebox.h"

typedef struct {
    int64_t n_terms, n_responses, size;
    int32_t *kept;
    double *inverse; /* column after column; row t belongs to term t */
    double *projected, *coef, *rises;
} submodel;

static void invert(const double *triangle, submodel *model, hb_team *team) {
    int64_t m = model->n_terms;
    for (int64_t j = 0; j < m && !hb_team_interrupted(team, 0); j++) {
        double *column = model->inverse + j * m;
        for (int64_t k = 0; k < j; k++) {
            const double *earlier = model->inverse + k * m, scale = triangle[k * m + j];
            for (int64_t i = 0; i <= k; i++) column[i] -= scale * earlier[i];
        }
        column[j] = 1.0;
        for (int64_t i = 0; i <= j; i++) column[i] /= triangle[j * m + j];
    }
}

static void solve(submodel *model, double *coef) {
    int64_t m = model->n_terms, width = model->n_responses;
    memset(model->rises, 0, (size_t)m * sizeof(double));
    memset(model->coef, 0, (size_t)(m * width) * sizeof(double));
    for (int64_t j = 0; j < model->size; j++) {
        const double *column = model->inverse + j * m;
        int64_t n_filled = model->kept[j] + 1;
        for (int64_t i = 0; i < n_filled; i++) model->rises[i] += column[i] * column[i];
        for (int64_t k = 0; k < width; k++) {
            double z = model->projected[j * width + k];
            for (int64_t i = 0; i < n_filled; i++) model->coef[k * m + i] += column[i] * z;
        }
    }
    memset(coef, 0, (size_t)(m * width) * sizeof(double));
    for (int64_t j = 0; j < model->size; j++) {
        int64_t term = model->kept[j];
        double square = 0.0;
        for (int64_t k = 0; k < width; k++)
            square += hb_square(coef[term * width + k] = model->coef[k * m + term]);
        model->rises[term] = square / model->rises[term];
    }
}

/* Return the place in `kept` of the newest term that ties with the cheapest. */
static int64_t cheapest(const submodel *model, double tolerance) {
    double least = INFINITY;
    for (int64_t j = 1; j < model->size; j++) least = hb_min(least, model->rises[model->kept[j]]);
    int64_t place = model->size - 1;
    while (place > 1 && model->rises[model->kept[place]] > least + tolerance) place--;
    return place;
}

static void rotate(double *restrict a, double *restrict b, int64_t count, double c, double s) {
    for (int64_t i = 0; i < count; i++) {
        double old = a[i];
        a[i] = c * old - s * b[i];
        b[i] = s * old + c * b[i];
    }
}

static void delete_term(submodel *model, int64_t place) {
    int64_t m = model->n_terms, width = model->n_responses, term = model->kept[place];
    for (int64_t j = place; j + 1 < model->size; j++) {
        double *left = model->inverse + j * m, *right = left + m;
        double length = sqrt(hb_square(left[term]) + hb_square(right[term]));
        double c = right[term] / length, s = left[term] / length;
        rotate(left, right, model->kept[j + 1] + 1, c, s);
        rotate(model->projected + j * width, model->projected + (j + 1) * width, width, c, s);
        left[term] = 0.0;
        model->kept[j] = model->kept[j + 1];
    }
    model->size--;
}

int hb_mars_delete(const double *triangle, const double *projected, int32_t n_terms,
                   int32_t n_responses, double rss, double tss, int32_t *deleted, double *path_rss,
                   double *path_coef) {
    if (n_terms < 1 || n_responses < 1) return HB_BAD_ARGUMENT;
    int64_t n_coef = (int64_t)n_terms * n_responses;
    hb_arena arena = {0};
    hb_team *team = hb_team_start(&arena, 1);
    submodel model = {n_terms,
                      n_responses,
                      n_terms,
                      HB_NEW(&arena, int32_t, n_terms),
                      HB_ZEROS(&arena, double, (int64_t)n_terms * n_terms),
                      HB_NEW(&arena, double, n_coef),
                      HB_NEW(&arena, double, n_coef),
                      HB_NEW(&arena, double, n_terms)};
    int status = HB_NO_MEMORY;
    if (!arena.failed) {
        for (int32_t term = 0; term < n_terms; term++) model.kept[term] = term;
        memcpy(model.projected, projected, (size_t)n_coef * sizeof(double));
        invert(triangle, &model, team);
        while ((status = hb_team_interrupted(team, 0) ? HB_INTERRUPTED : HB_OK) == HB_OK) {
            solve(&model, path_coef + (model.size - 1) * n_coef);
            path_rss[model.size - 1] = rss;
            if (model.size == 1) break;
            int64_t place = cheapest(&model, hb_tie_tolerance(rss, tss));
            *deleted++ = model.kept[place];
            rss += model.rises[model.kept[place]];
            delete_term(&model, place);
        }
    }
    hb_team_stop(team);
    hb_release(&arena);
    return status;
}
