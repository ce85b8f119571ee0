/* Vector code is written once and compiled for each instruction set:
 *
 *     #define HB_BODY "method/loops.inc"
 *     #include "common/each_isa.h"
 *
 * The body wraps each name that it defines in HB_ISA(name), and may use `lanes` (common/lanes.inc).
 * HB_PICK(name) is the address of the version for the active instruction set. */
#ifndef HB_ISA_H
#define HB_ISA_H

#include "hingebox.h"

int hb_active_isa(void);

#if defined(__x86_64__) && defined(__GNUC__)
#define HB_X86 1
#define HB_PICK(name)                                \
    (hb_active_isa() == HB_AVX512 ? &name##_avx512 \
     : hb_active_isa() == HB_AVX2 ? &name##_avx2   \
                                  : &name##_baseline)
#else
#define HB_X86 0
#define HB_PICK(name) (&name##_baseline)
#endif

#define HB_JOIN_NOW(name, suffix) name##_##suffix
#define HB_JOIN(name, suffix) HB_JOIN_NOW(name, suffix)
#define HB_ISA(name) HB_JOIN(name, HB_SUFFIX)
#define HB_INLINE static inline __attribute__((always_inline, unused))
/* In a loop that is short or strided, where a compiler's own vector code is slower than none. */
#define HB_KEEP_SCALAR __asm__ volatile("")

/* Every instruction set works on this many doubles at once, so sums run in the same order. */
enum { HB_LANES = 8 };

#endif
