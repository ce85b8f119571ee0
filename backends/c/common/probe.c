/* Lets tests call the vector exp and log. */
#define HB_BODY "common/probe.inc"
#include "common/each_isa.h"

int hb_exp_log(const double *values, int64_t count, double *exps, double *logs) {
    if (count < 0 || count % HB_LANES) return HB_BAD_ARGUMENT;
    HB_PICK(probe)(values, count, exps, logs);
    return HB_OK;
}
