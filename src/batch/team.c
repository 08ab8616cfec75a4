#include "src/batch/team.h"

#include <fenv.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "src/batch/cores.h"

/* A thread yields this often before it sleeps, since waking takes as long as a small job. */
enum { PATIENCE = 300 };

typedef struct queue {
    uk_job *job;
    void *context;
    fenv_t arithmetic; /* The caller's, since it may flush tiny numbers to zero, as XLA does. */
    atomic_llong next_item; /* Wide, since each worker counts once past the end. */
    atomic_int end;         /* The count of items, or the lowest that has failed so far. */
    uk_status status;
    uk_error error;
} queue;

/* ns between two questions of a caller that has no more work of its own. */
enum { WATCH_PERIOD = 20000000, SECOND = 1000000000 };

struct uk_team {
    int workers;
    uk_stop stop;
    pthread_t watcher;
    atomic_bool is_stopped;
    pid_t process; /* That the threads belong to, or 0 before they are started. */
    int started;

    pthread_mutex_t lock; /* Guards changes to all that follows, and a queue's failure. */
    pthread_cond_t has_news;
    pthread_cond_t has_drained;
    atomic_uint news; /* Counts the queues, and the closing. */
    atomic_int busy;  /* Threads that are at the queue. */
    queue *open;      /* NULL once its items are all handed out. */
    int named;        /* Threads that have taken their number. */
    bool is_closing;
    pthread_t threads[];
};

int uk_worker_count(int threads, int items) {
    const int wanted = threads > 0 ? threads : uk_core_count();
    const int useful = wanted < items ? wanted : items;
    return useful > 1 ? useful : 1;
}

static void work(uk_team *team, queue *shared, int worker) {
    for (;;) {
        const long long item = atomic_fetch_add(&shared->next_item, 1);
        if (item >= atomic_load(&shared->end)) {
            return;
        }
        uk_error error;
        const uk_status status = shared->job(shared->context, worker, (int)item, &error);
        if (status != UK_OK) {
            (void)pthread_mutex_lock(&team->lock);
            if (item < atomic_load(&shared->end)) {
                atomic_store(&shared->end, (int)item);
                shared->status = status;
                shared->error = error;
            }
            (void)pthread_mutex_unlock(&team->lock);
        }
    }
}

/* Call it with the lock held, which it is again on return. */
static void await_news(uk_team *team, unsigned seen) {
    (void)pthread_mutex_unlock(&team->lock);
    for (int i = 0; i < PATIENCE && atomic_load(&team->news) == seen; i++) {
        (void)sched_yield();
    }
    (void)pthread_mutex_lock(&team->lock);
    while (atomic_load(&team->news) == seen) {
        (void)pthread_cond_wait(&team->has_news, &team->lock);
    }
}

static void *serve(void *argument) {
    uk_team *team = argument;
    (void)pthread_mutex_lock(&team->lock);
    const int worker = ++team->named;
    while (!team->is_closing) {
        const unsigned seen = atomic_load(&team->news);
        queue *shared = team->open;
        if (shared) {
            atomic_fetch_add(&team->busy, 1);
            (void)pthread_mutex_unlock(&team->lock);
            (void)fesetenv(&shared->arithmetic);
            work(team, shared, worker);
            (void)pthread_mutex_lock(&team->lock);
            atomic_fetch_sub(&team->busy, 1);
            (void)pthread_cond_signal(&team->has_drained);
        }
        await_news(team, seen);
    }
    (void)pthread_mutex_unlock(&team->lock);
    return NULL;
}

/* A forked child has none of the threads, and the lock may be held by one of them. */
static void adopt(uk_team *team) {
    *team = (uk_team){.workers = team->workers,
                      .stop = team->stop,
                      .watcher = team->watcher,
                      .is_stopped = atomic_load(&team->is_stopped),
                      .process = getpid(),
                      .lock = PTHREAD_MUTEX_INITIALIZER,
                      .has_news = PTHREAD_COND_INITIALIZER,
                      .has_drained = PTHREAD_COND_INITIALIZER};
}

/* It leaves the program's signals to the program's threads, but for its faults and a profiler's. */
static bool start_thread(uk_team *team) {
    static const int OWN[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGPROF};
    sigset_t blocked;
    sigset_t callers;
    (void)sigfillset(&blocked);
    for (size_t i = 0; i < sizeof OWN / sizeof *OWN; i++) {
        (void)sigdelset(&blocked, OWN[i]);
    }
    (void)pthread_sigmask(SIG_BLOCK, &blocked, &callers);
    const int failure = pthread_create(&team->threads[team->started], NULL, serve, team);
    (void)pthread_sigmask(SIG_SETMASK, &callers, NULL);
    return failure == 0;
}

static void start_threads(uk_team *team) {
    if (team->process != getpid()) {
        adopt(team);
    }
    while (team->started < team->workers - 1 && start_thread(team)) {
        team->started++;
    }
}

uk_team *uk_team_create(int workers) {
    uk_team *team = calloc(1, sizeof *team + (size_t)workers * sizeof(pthread_t));
    if (team) {
        team->workers = workers;
    }
    return team;
}

static void announce(uk_team *team, queue *shared) {
    (void)pthread_mutex_lock(&team->lock);
    team->open = shared;
    team->is_closing = !shared;
    atomic_fetch_add(&team->news, 1);
    (void)pthread_mutex_unlock(&team->lock);
    (void)pthread_cond_broadcast(&team->has_news);
}

void uk_team_free(uk_team *team) {
    if (team && team->process == getpid()) {
        announce(team, NULL);
        for (int i = 0; i < team->started; i++) {
            (void)pthread_join(team->threads[i], NULL);
        }
        (void)pthread_cond_destroy(&team->has_news);
        (void)pthread_cond_destroy(&team->has_drained);
        (void)pthread_mutex_destroy(&team->lock);
    }
    free(team);
}

void uk_team_watch(uk_team *team, uk_stop stop) {
    team->stop = stop;
    team->watcher = pthread_self();
    atomic_store(&team->is_stopped, false);
}

int uk_team_should_stop(void *team) {
    uk_team *self = team;
    if (self->stop.should_stop && !atomic_load(&self->is_stopped) &&
        pthread_equal(pthread_self(), self->watcher) && uk_should_stop(self->stop)) {
        atomic_store(&self->is_stopped, true);
    }
    return atomic_load(&self->is_stopped);
}

/* Call it with the lock held, which it is again on return. */
static void await_drain(uk_team *team) {
    while (atomic_load(&team->busy) > 0) {
        struct timespec until = {0};
        (void)clock_gettime(CLOCK_REALTIME, &until);
        until.tv_sec += (until.tv_nsec + WATCH_PERIOD) / SECOND;
        until.tv_nsec = (until.tv_nsec + WATCH_PERIOD) % SECOND;
        if (pthread_cond_timedwait(&team->has_drained, &team->lock, &until) != 0) {
            (void)pthread_mutex_unlock(&team->lock);
            (void)uk_team_should_stop(team);
            (void)pthread_mutex_lock(&team->lock);
        }
    }
}

uk_status uk_team_run(uk_team *team, int items, uk_job *job, void *context, uk_error *error) {
    start_threads(team);
    queue shared = {.job = job, .context = context, .end = items};
    (void)fegetenv(&shared.arithmetic);
    announce(team, &shared);
    work(team, &shared, 0);
    /* The last items are about to end. Yielding here would give a busy core away for a slice. */
    for (int i = 0; i < 100 * PATIENCE && atomic_load(&team->busy) > 0; i++) {
    }
    (void)pthread_mutex_lock(&team->lock);
    team->open = NULL;
    await_drain(team);
    (void)pthread_mutex_unlock(&team->lock);
    if (shared.status != UK_OK && error) {
        *error = shared.error;
    }
    return shared.status;
}
