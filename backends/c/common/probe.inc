#include "common/exp_log.inc"

static void HB_ISA(probe)(const double *values, int64_t count, double *exps, double *logs) {
    for (int64_t i = 0; i < count; i += HB_LANES) {
        lanes x = lanes_load(values + i);
        lanes_store(exps + i, lanes_exp(x));
        lanes_store(logs + i, lanes_log(x));
    }
}
