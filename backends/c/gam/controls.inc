/* Reading the Bézier values of four rows at once, which is twice as fast as a compiler's gather. */
#ifndef HB_GAM_FOUR
#define HB_GAM_FOUR
typedef double four __attribute__((vector_size(32), aligned(8), may_alias));
#ifdef __clang__
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
typedef int64_t four_places __attribute__((vector_size(32)));
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (four_places){__VA_ARGS__})
#endif
#endif

/* A cell's values start at step * cell. c[k] gets the k-th value for each of the four rows. */
HB_INLINE void HB_ISA(read_controls)(const double *controls, int64_t step, const int32_t *cells,
                                     four c[4]) {
    four rows[4];
    for (int i = 0; i < 4; i++) rows[i] = *(const four *)(controls + step * cells[i]);
    four even[] = {SHUFFLE(rows[0], rows[1], 0, 4, 2, 6), SHUFFLE(rows[2], rows[3], 0, 4, 2, 6)};
    four odd[] = {SHUFFLE(rows[0], rows[1], 1, 5, 3, 7), SHUFFLE(rows[2], rows[3], 1, 5, 3, 7)};
    c[0] = SHUFFLE(even[0], even[1], 0, 1, 4, 5);
    c[1] = SHUFFLE(odd[0], odd[1], 0, 1, 4, 5);
    c[2] = SHUFFLE(even[0], even[1], 2, 3, 6, 7);
    c[3] = SHUFFLE(odd[0], odd[1], 2, 3, 6, 7);
}
