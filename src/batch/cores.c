/* The C library hides sched_getaffinity without this. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */

#include "src/batch/cores.h"

#include <sched.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

int uk_core_count(void) {
#ifdef CPU_COUNT
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
        return CPU_COUNT(&allowed);
    }
#endif
    const long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 1 ? (int)online : 1;
}

uk_scheduling uk_scheduling_of_caller(void) {
    struct sched_param urgency = {0};
    (void)sched_getparam(0, &urgency);
    uk_scheduling own = {.nice = getpriority(PRIO_PROCESS, 0),
                         .policy = sched_getscheduler(0),
                         .priority = urgency.sched_priority};
#ifdef CPU_COUNT
    cpu_set_t allowed;
    _Static_assert(sizeof allowed >= sizeof own.cores, "the copy stays within the set");
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
        memcpy(own.cores, &allowed, sizeof own.cores);
    }
#endif
    return own;
}
