#define _POSIX_C_SOURCE 200809L
#include "common/team.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <time.h>

#include "hingebox.h"

enum { MAX_THREADS = 256, SPINS_PER_YIELD = 2000, TASKS_PER_CLOCK_READING = 4 };
static const double POLL_SECONDS = 0.05, SPIN_SECONDS = 0.001;

typedef struct {
    hb_team *team;
    pthread_t thread;
    int number;
} member;

struct hb_team {
    int size;
    member *members;
    pthread_mutex_t lock;
    pthread_cond_t wake;
    double last_poll;
    hb_task *task;
    void *context;
    int64_t n_tasks;
    atomic_bool stopping, interrupted;
    _Alignas(64) _Atomic int64_t round;
    _Alignas(64) _Atomic int64_t next_task;
    _Alignas(64) atomic_int busy;
};

static int (*poll_hook)(void);

void hb_set_poll(int (*poll)(void)) { poll_hook = poll; }

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

bool hb_team_interrupted(hb_team *team, int worker) {
    if (worker == 0 && poll_hook && !team->interrupted &&
        seconds() - team->last_poll > POLL_SECONDS) {
        team->interrupted = poll_hook() != 0;
        team->last_poll = seconds();
    }
    return team->interrupted;
}

static void take_tasks(hb_team *team, int worker) {
    for (int64_t task; (task = team->next_task++) < team->n_tasks;) {
        if (hb_team_interrupted(team, worker)) return;
        team->task(team->context, task, worker);
    }
}

/* Rounds follow each other within microseconds, and waking a sleeper takes far longer. */
static void await_round(hb_team *team, int64_t finished) {
    for (double start = seconds(); seconds() - start < SPIN_SECONDS; sched_yield())
        for (int spin = 0; spin < SPINS_PER_YIELD; spin++)
            if (team->round != finished) return;
    pthread_mutex_lock(&team->lock);
    while (team->round == finished) pthread_cond_wait(&team->wake, &team->lock);
    pthread_mutex_unlock(&team->lock);
}

static void *serve(void *argument) {
    member *self = argument;
    for (int64_t finished = 0;; finished++) {
        await_round(self->team, finished);
        if (self->team->stopping) return NULL;
        take_tasks(self->team, self->number);
        self->team->busy--;
    }
}

static void start_round(hb_team *team) {
    pthread_mutex_lock(&team->lock);
    team->round++;
    pthread_cond_broadcast(&team->wake);
    pthread_mutex_unlock(&team->lock);
}

hb_team *hb_team_start(hb_arena *arena, int n_threads) {
    int wanted = n_threads < 1 ? 1 : n_threads > MAX_THREADS ? MAX_THREADS : n_threads;
    hb_team *team = HB_ZEROS(arena, hb_team, 1);
    member *members = HB_NEW(arena, member, wanted);
    if (!team || !members) return NULL;
    team->members = members;
    team->last_poll = seconds();
    pthread_mutex_init(&team->lock, NULL);
    pthread_cond_init(&team->wake, NULL);
    /* Where the system refuses a thread, fewer do the same work. */
    for (team->size = 1; team->size < wanted; team->size++) {
        member *recruit = &members[team->size];
        *recruit = (member){.team = team, .number = team->size};
        if (pthread_create(&recruit->thread, NULL, serve, recruit)) break;
    }
    return team;
}

void hb_team_stop(hb_team *team) {
    if (!team) return;
    team->stopping = true;
    start_round(team);
    for (int worker = 1; worker < team->size; worker++)
        pthread_join(team->members[worker].thread, NULL);
    pthread_cond_destroy(&team->wake);
    pthread_mutex_destroy(&team->lock);
}

int hb_team_size(const hb_team *team) { return team->size; }

int hb_team_run(hb_team *team, int64_t n_tasks, hb_task *task, void *context) {
    if (team->size == 1 || n_tasks < 2) {
        for (int64_t next = 0; next < n_tasks && !team->interrupted; next++) {
            task(context, next, 0);
            if (next % TASKS_PER_CLOCK_READING == 0) hb_team_interrupted(team, 0);
        }
    } else {
        team->task = task;
        team->context = context;
        team->n_tasks = n_tasks;
        team->next_task = 0;
        team->busy = team->size - 1;
        start_round(team);
        take_tasks(team, 0);
        for (int64_t spin = 1; team->busy; spin++)
            if (spin % SPINS_PER_YIELD == 0) sched_yield();
    }
    return team->interrupted ? HB_INTERRUPTED : HB_OK;
}
