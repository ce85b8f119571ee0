/* Threads that live for one fit, so that a forked child never inherits a pool. */
#ifndef HB_TEAM_H
#define HB_TEAM_H

#include <stdbool.h>
#include <stdint.h>

#include "common/arena.h"

typedef struct hb_team hb_team;

/* `worker` is below hb_team_size, and picks scratch space. Results must not depend on it. */
typedef void hb_task(void *context, int64_t task, int worker);

/* Return a team of up to n_threads, the caller included, or NULL if the arena failed. Stop it
 * before releasing the arena. */
hb_team *hb_team_start(hb_arena *arena, int n_threads);
void hb_team_stop(hb_team *team);
int hb_team_size(const hb_team *team);

/* Run tasks 0 to n_tasks - 1 and wait for them. After an interrupt, this and every later run skips
 * its remaining tasks and returns HB_INTERRUPTED. */
int hb_team_run(hb_team *team, int64_t n_tasks, hb_task *task, void *context);

/* Poll for an interrupt from inside a long task or a serial loop, whose worker is 0. */
bool hb_team_interrupted(hb_team *team, int worker);

#endif
