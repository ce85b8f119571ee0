/* Reading four rows' Bézier values at once is twice as fast as a compiler's gather. */
#ifndef HB_GAM_QUARTET
#define HB_GAM_QUARTET
typedef double quartet __attribute__((vector_size(32), aligned(8), may_alias));
#ifdef __clang__
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
typedef int64_t quartet_places __attribute__((vector_size(32)));
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (quartet_places){__VA_ARGS__})
#endif
#endif

/* A cell's values start at step * cell. c[k] gets the k-th value for each of the four rows. */
HB_INLINE void HB_ISA(read_controls)(const double *controls, int64_t step, const int32_t *cells,
                                     quartet c[4]) {
    quartet rows[4];
    for (int i = 0; i < 4; i++) rows[i] = *(const quartet *)(controls + step * cells[i]);
    quartet even_ab = SHUFFLE(rows[0], rows[1], 0, 4, 2, 6);
    quartet even_cd = SHUFFLE(rows[2], rows[3], 0, 4, 2, 6);
    quartet odd_ab = SHUFFLE(rows[0], rows[1], 1, 5, 3, 7);
    quartet odd_cd = SHUFFLE(rows[2], rows[3], 1, 5, 3, 7);
    c[0] = SHUFFLE(even_ab, even_cd, 0, 1, 4, 5);
    c[1] = SHUFFLE(odd_ab, odd_cd, 0, 1, 4, 5);
    c[2] = SHUFFLE(even_ab, even_cd, 2, 3, 6, 7);
    c[3] = SHUFFLE(odd_ab, odd_cd, 2, 3, 6, 7);
}
