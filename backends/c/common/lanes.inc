/* HB_LANES doubles, held in as many registers as the instruction set needs. */
#define hb_register HB_ISA(hb_register)
#define lanes HB_ISA(lanes)
#define lanes_all HB_ISA(lanes_all)
#define lanes_load HB_ISA(lanes_load)
#define lanes_store HB_ISA(lanes_store)
#define lanes_add HB_ISA(lanes_add)
#define lanes_sub HB_ISA(lanes_sub)
#define lanes_mul HB_ISA(lanes_mul)
#define lanes_scale HB_ISA(lanes_scale)
#define lanes_add_scaled HB_ISA(lanes_add_scaled)
#define lanes_accumulate HB_ISA(lanes_accumulate)
#define lanes_sum HB_ISA(lanes_sum)
#define HB_EACH_PART \
    _Pragma("GCC unroll 4") for (int part = 0; part < HB_LANES / HB_WIDTH; part++)

typedef double hb_register __attribute__((vector_size(8 * HB_WIDTH), aligned(8), may_alias));
typedef struct {
    hb_register parts[HB_LANES / HB_WIDTH];
} lanes;

HB_INLINE lanes lanes_all(double value) {
    lanes result;
    HB_EACH_PART result.parts[part] = value - (hb_register){0};
    return result;
}

HB_INLINE lanes lanes_load(const double *from) {
    lanes result;
    HB_EACH_PART result.parts[part] = *(const hb_register *)(from + part * HB_WIDTH);
    return result;
}

HB_INLINE void lanes_store(double *to, lanes value) {
    HB_EACH_PART { *(hb_register *)(to + part * HB_WIDTH) = value.parts[part]; }
}

HB_INLINE lanes lanes_add(lanes a, lanes b) {
    HB_EACH_PART a.parts[part] += b.parts[part];
    return a;
}

HB_INLINE lanes lanes_sub(lanes a, lanes b) {
    HB_EACH_PART a.parts[part] -= b.parts[part];
    return a;
}

HB_INLINE lanes lanes_mul(lanes a, lanes b) {
    HB_EACH_PART a.parts[part] *= b.parts[part];
    return a;
}

HB_INLINE lanes lanes_scale(lanes a, double scale) { return lanes_mul(a, lanes_all(scale)); }

HB_INLINE lanes lanes_add_scaled(lanes sum, lanes a, double scale) {
    return lanes_add(sum, lanes_scale(a, scale));
}

HB_INLINE void lanes_accumulate(double *sum, lanes a) {
    lanes_store(sum, lanes_add(lanes_load(sum), a));
}

/* ((0 + 4) + (2 + 6)) + ((1 + 5) + (3 + 7)) on every instruction set. */
HB_INLINE double lanes_sum(lanes a) {
#if HB_WIDTH == 2
    hb_register pair = (a.parts[0] + a.parts[2]) + (a.parts[1] + a.parts[3]);
#else
    typedef double two __attribute__((vector_size(16)));
    typedef double four __attribute__((vector_size(32)));
#if HB_WIDTH == 4
    four half = a.parts[0] + a.parts[1];
#else
    hb_register all = a.parts[0];
    four half = (four){all[0], all[1], all[2], all[3]} + (four){all[4], all[5], all[6], all[7]};
#endif
    two pair = (two){half[0], half[1]} + (two){half[2], half[3]};
#endif
    return pair[0] + pair[1];
}
