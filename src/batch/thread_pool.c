#include "src/batch/thread_pool.h"

#include <stdlib.h>
#include <string.h>

#include "src/batch/cores.h"
#include "src/support/error.h"

struct uk_thread_pool {
    uk_team *team; /* NULL until a pass has several workers. */
    int workers;
    uk_scheduling scheduling; /* Of the caller that made the team. */
};

uk_status uk_thread_pool_create(uk_thread_pool **pool, uk_error *error) {
    UK_REQUIRE(pool, error);
    uk_thread_pool *created = calloc(1, sizeof *created);
    if (!created) {
        return UK_FAIL_MEMORY(error);
    }
    *pool = created;
    return UK_OK;
}

void uk_thread_pool_free(uk_thread_pool *pool) {
    if (pool) {
        uk_team_free(pool->team);
        free(pool);
    }
}

uk_team *uk_thread_pool_borrow(uk_thread_pool *pool, int workers) {
    /* A lone worker has no thread, so it leaves the pool's for a later pass. */
    if (!pool || workers == 1) {
        return uk_team_create(workers);
    }
    const uk_scheduling scheduling = uk_scheduling_of_caller();
    if (pool->workers == workers &&
        memcmp(&pool->scheduling, &scheduling, sizeof scheduling) == 0) {
        return pool->team;
    }
    uk_team *team = uk_team_create(workers);
    if (team) {
        uk_team_free(pool->team);
        *pool = (uk_thread_pool){team, workers, scheduling};
    }
    return team;
}

void uk_thread_pool_give_back(uk_thread_pool *pool, uk_team *team) {
    if (!pool || pool->team != team) {
        uk_team_free(team);
    }
}
