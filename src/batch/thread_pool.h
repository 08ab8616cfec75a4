/* The team of a pass, which a pool keeps for the next one. `pool` may be NULL in both calls. */
#ifndef UK_BATCH_THREAD_POOL_H
#define UK_BATCH_THREAD_POOL_H

#include "src/batch/team.h"
#include "ukemi/rollout.h"

/* NULL when memory runs out. */
uk_team *uk_thread_pool_borrow(uk_thread_pool *pool, int workers);
void uk_thread_pool_give_back(uk_thread_pool *pool, uk_team *team);

#endif
