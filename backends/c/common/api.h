/* What all kernels share. */

enum hb_status { HB_OK, HB_NO_MEMORY, HB_BAD_ARGUMENT, HB_INTERRUPTED };

/* Instruction sets. All give the same bits; the widest that the processor has is the default. */
enum hb_isa { HB_BASELINE, HB_AVX2, HB_AVX512 };
int hb_widest_isa(void);
int hb_use_isa(int isa);

/* Long kernels call `poll` on the caller's thread about twenty times a second. If it returns
 * non-zero, they stop with HB_INTERRUPTED. */
void hb_set_poll(int (*poll)(void));

/* Add 1 or -1 to the number of callers that are running many like fits. While there are any, large
 * released blocks are used again, since the system takes long to supply fresh memory. */
void hb_recycle(int change);

/* For tests: make the allocation after the next `count` fail, once. A negative count cancels.
 * Return what was left of the previous count, which is negative if its failure has happened. */
int64_t hb_fail_allocation_after(int64_t count);
/* For tests: the number of blocks now allocated. */
int64_t hb_live_allocations(void);
/* For tests: the exp and log of exp_log.inc, on a multiple of 8 values. */
int hb_exp_log(const double *values, int64_t count, double *exps, double *logs);

/* For each column, write its row numbers by rising value; ties by row, gaps last. */
int hb_sort_columns(const double *table, int64_t n_rows, int64_t n_columns, int n_threads,
                    int32_t *order);
