/* Lets tests call the vector exp and log. */
#define HB_BODY "hme/probe.inc"
#include "common/each_isa.h"

int hb_exp_log(const double *values, int64_t count, double *exps, double *logs, double *log1ps) {
    if (count < 0 || count % HB_LANES) return HB_BAD_ARGUMENT;
    HB_PICK(probe)(values, count, exps, logs, log1ps);
    return HB_OK;
}
