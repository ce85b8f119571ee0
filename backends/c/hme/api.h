/* HME (spec/hme.md). */

/* For tests: the functions of common/exp_log.inc, on a multiple of 8 values. */
int hb_exp_log(const double *values, int64_t count, double *exps, double *logs, double *log1ps);
