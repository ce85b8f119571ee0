/* exp and log over `lanes`, within about one unit in the last place. They use plain arithmetic
 * alone, so every instruction set gives the same bits. Include this at the top of an HB_BODY. */
#define hb_bits HB_ISA(hb_bits)
#define hb_select HB_ISA(hb_select)
#define lanes_div HB_ISA(lanes_div)
#define lanes_max HB_ISA(lanes_max)
#define lanes_min HB_ISA(lanes_min)
#define lanes_if_less HB_ISA(lanes_if_less)
#define lanes_exp_within HB_ISA(lanes_exp_within)
#define lanes_exp HB_ISA(lanes_exp)
#define lanes_log HB_ISA(lanes_log)

/* log 2 in two parts; the first has few enough bits that its product with an exponent is exact. */
#define HB_LOG2_HIGH 0x1.62e42feep-1
#define HB_LOG2_LOW 0x1.a39ef35793c76p-33
#define HB_SPREAD(value) ((value) - (hb_register){0})

typedef uint64_t hb_bits __attribute__((vector_size(8 * HB_WIDTH)));

HB_INLINE hb_register hb_select(hb_bits mask, hb_register yes, hb_register no) {
    return (hb_register)((mask & (hb_bits)yes) | (~mask & (hb_bits)no));
}

/* a < b ? yes : no */
HB_INLINE lanes lanes_if_less(lanes a, lanes b, lanes yes, lanes no) {
    HB_EACH_PART no.parts[part] =
        hb_select((hb_bits)(a.parts[part] < b.parts[part]), yes.parts[part], no.parts[part]);
    return no;
}

/* Where either is NaN, these give `a`. */
HB_INLINE lanes lanes_max(lanes a, lanes b) { return lanes_if_less(a, b, b, a); }
HB_INLINE lanes lanes_min(lanes a, lanes b) { return lanes_if_less(b, a, b, a); }

HB_INLINE lanes lanes_div(lanes a, lanes b) {
    HB_EACH_PART a.parts[part] /= b.parts[part];
    return a;
}

/* For values from -708 to 710. */
HB_INLINE lanes lanes_exp_within(lanes held) {
    const double rounder = 0x1.8p52; /* adding this leaves the nearest integer in the low bits */
    HB_EACH_PART {
        hb_register x = held.parts[part];
        hb_register shifted = x * 0x1.71547652b82fep0 + rounder, n = shifted - rounder;
        hb_register r = (x - n * HB_LOG2_HIGH) - n * HB_LOG2_LOW, r2 = r * r, r4 = r2 * r2;
        /* Taylor's series from the square on, grouped so that few operations wait for others. */
        hb_register low = (1 / 2.0 + r * (1 / 6.0)) + r2 * (1 / 24.0 + r * (1 / 120.0));
        hb_register middle =
            (1 / 720.0 + r * (1 / 5040.0)) + r2 * (1 / 40320.0 + r * (1 / 362880.0));
        hb_register high = (1 / 3628800.0 + r * (1 / 39916800.0)) +
                           r2 * (1 / 479001600.0 + r * (1 / 6227020800.0));
        hb_register series = 1.0 + (r + r2 * (low + r4 * (middle + r4 * high)));
        hb_register half_power = (hb_register)(((hb_bits)shifted + 1022) << 52);
        held.parts[part] = (series + series) * half_power;
    }
    return held;
}

/* 0 below -708, so never a subnormal number; infinity above 709.78; NaN for NaN. */
HB_INLINE lanes lanes_exp(lanes values) {
    lanes held = lanes_min(lanes_max(values, lanes_all(-708.0)), lanes_all(710.0));
    return lanes_if_less(values, lanes_all(-708.0), lanes_all(0.0), lanes_exp_within(held));
}

/* As the C library's for every input: -infinity for 0, and NaN below it. */
HB_INLINE lanes lanes_log(lanes values) {
    const uint64_t one = 0x3ff0000000000000, root_half = 0x3fe6a09e667f3bcd;
    HB_EACH_PART {
        hb_register x = values.parts[part];
        hb_bits subnormal = (hb_bits)(x < 0x1p-1022);
        hb_bits bits = (hb_bits)hb_select(subnormal, x * 0x1p54, x) + (one - root_half);
        /* x = 2^n (1 + f), with 1 + f between the roots of 1/2 and of 2. */
        hb_register n = (hb_register)((bits >> 52) | 0x4330000000000000) -
                        hb_select(subnormal, HB_SPREAD(0x1p52 + 1077), HB_SPREAD(0x1p52 + 1023));
        hb_register f = (hb_register)((bits & 0x000fffffffffffff) + root_half) - 1.0;
        /* log(1 + f) = 2 atanh s, arranged so that f, which is exact, carries most of it. */
        hb_register s = f / (2.0 + f), z = s * s, z2 = z * z, z4 = z2 * z2;
        hb_register low = (2 / 3.0 + z * (2 / 5.0)) + z2 * (2 / 7.0 + z * (2 / 9.0));
        hb_register middle = (2 / 11.0 + z * (2 / 13.0)) + z2 * (2 / 15.0 + z * (2 / 17.0));
        hb_register tail = z * (low + z4 * (middle + z4 * (2 / 19.0 + z * (2 / 21.0))));
        hb_register half_square = 0.5 * f * f;
        hb_register small = half_square - (s * (half_square + tail) + n * HB_LOG2_LOW);
        hb_register result = n * HB_LOG2_HIGH + (f - small);
        result = hb_select((hb_bits)(x < (double)INFINITY), result, x);
        result = hb_select((hb_bits)(x == 0.0), HB_SPREAD(-(double)INFINITY), result);
        values.parts[part] = hb_select((hb_bits)(x < 0.0), HB_SPREAD((double)NAN), result);
    }
    return values;
}
