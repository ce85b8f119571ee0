#include <stdatomic.h>

#include "common/isa.h"

static atomic_int forced_isa = -1;

int hb_widest_isa(void) {
#if HB_X86
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw"))
        return HB_AVX512;
    if (__builtin_cpu_supports("avx2")) return HB_AVX2;
#endif
    return HB_BASELINE;
}

int hb_active_isa(void) { return forced_isa < 0 ? hb_widest_isa() : forced_isa; }

int hb_use_isa(int isa) {
    if (isa < HB_BASELINE || isa > hb_widest_isa()) return HB_BAD_ARGUMENT;
    forced_isa = isa;
    return HB_OK;
}
