/* Compile HB_BODY once for each instruction set; see common/isa.h. Use once in a source file. */
#include <math.h>
#include <string.h>

#include "common/isa.h"

#define HB_PRAGMA(text) _Pragma(#text)
#ifdef __clang__
#define HB_BEGIN_TARGET(features) \
    HB_PRAGMA(clang attribute push(__attribute__((target(features))), apply_to = function))
#define HB_END_TARGET HB_PRAGMA(clang attribute pop)
#else
#define HB_BEGIN_TARGET(features) HB_PRAGMA(GCC push_options) HB_PRAGMA(GCC target(features))
#define HB_END_TARGET HB_PRAGMA(GCC pop_options)
#endif

#define HB_SUFFIX baseline
#define HB_WIDTH 2
#include "common/lanes.inc"
#include HB_BODY
#undef HB_SUFFIX
#undef HB_WIDTH

#if HB_X86
HB_BEGIN_TARGET("avx2")
#define HB_SUFFIX avx2
#define HB_WIDTH 4
#include "common/lanes.inc"
#include HB_BODY
#undef HB_SUFFIX
#undef HB_WIDTH
HB_END_TARGET

HB_BEGIN_TARGET("avx512f,avx512dq,avx512vl,avx512bw")
#define HB_SUFFIX avx512
#define HB_WIDTH 8
#include "common/lanes.inc"
#include HB_BODY
#undef HB_SUFFIX
#undef HB_WIDTH
HB_END_TARGET
#endif
