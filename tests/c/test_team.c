#include <fenv.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>

#include "src/batch/team.h"
#include "tests/c/support.h"

enum { WORKERS = 4, ITEMS = 100, ROUNDS = 200 };

/* cmocka's assertions are for the main thread, so the jobs only take notes. */
typedef struct tally {
    pthread_t caller;
    atomic_int visits[ITEMS];
    atomic_int inside[WORKERS];
    atomic_int faults; /* A worker's number that is out of range, shared, or on the wrong thread. */
    int first_failure; /* Every item from this one on fails. */
} tally;

static uk_status visit(void *context, int worker, int item, uk_error *error) {
    tally *notes = context;
    const int is_caller = pthread_equal(pthread_self(), notes->caller) != 0;
    if (worker < 0 || worker >= WORKERS || is_caller != (worker == 0)) {
        notes->faults++;
        return UK_OK;
    }
    notes->faults += notes->inside[worker]++;
    if (item == notes->first_failure) {
        (void)sched_yield(); /* So that later items tend to fail sooner. */
    }
    notes->visits[item]++;
    notes->inside[worker]--;
    (void)snprintf(error->message, sizeof error->message, "item %d", item);
    return item < notes->first_failure ? UK_OK : UK_STEP_FAILED;
}

static void test_each_item_is_done_once_in_every_round(void **state) {
    (void)state;
    for (int workers = 1; workers <= WORKERS; workers++) {
        uk_team *team = uk_team_create(workers);
        for (int round = 0; round < ROUNDS; round++) {
            const int items = round % (ITEMS + 1);
            tally notes = {.caller = pthread_self(), .first_failure = ITEMS};
            assert_int_equal(uk_team_run(team, items, visit, &notes, NULL), UK_OK);
            assert_int_equal(notes.faults, 0);
            for (int i = 0; i < ITEMS; i++) {
                assert_int_equal(notes.visits[i], i < items);
            }
        }
        uk_team_free(team);
    }
}

static void test_the_lowest_failure_is_reported_and_all_before_it_are_done(void **state) {
    (void)state;
    uk_team *team = uk_team_create(WORKERS);
    for (int round = 0; round < ROUNDS; round++) {
        tally notes = {.caller = pthread_self(), .first_failure = 37};
        uk_error error;
        assert_int_equal(uk_team_run(team, ITEMS, visit, &notes, &error), UK_STEP_FAILED);
        assert_string_equal(error.message, "item 37");
        for (int i = 0; i <= notes.first_failure; i++) {
            assert_int_equal(notes.visits[i], 1);
        }
        assert_int_equal(notes.visits[ITEMS - 1], 0);
    }
    uk_team_free(team);
}

static uk_status meet(void *context, int worker, int item, uk_error *error) {
    (void)worker, (void)item, (void)error;
    atomic_int *arrived = context;
    ++*arrived;
    while (*arrived < WORKERS) {
        (void)sched_yield();
    }
    return UK_OK;
}

static uk_status run_at_once(uk_team *team, uk_job *meeting) {
    atomic_int arrived = 0;
    return uk_team_run(team, WORKERS, meeting, &arrived, NULL);
}

/* Fewer threads would wait for ever. */
static void test_all_workers_run_at_once(void **state) {
    (void)state;
    uk_team *team = uk_team_create(WORKERS);
    atomic_int arrived = 0;
    assert_int_equal(uk_team_run(team, WORKERS, meet, &arrived, NULL), UK_OK);
    assert_int_equal(arrived, WORKERS);
    uk_team_free(team);
}

static uk_status meet_rounding_upward(void *context, int worker, int item, uk_error *error) {
    (void)meet(context, worker, item, error);
    return fegetround() == FE_UPWARD ? UK_OK : UK_STEP_FAILED;
}

static void test_waiting_threads_take_up_the_callers_arithmetic(void **state) {
    (void)state;
    uk_team *team = uk_team_create(WORKERS);
    assert_int_equal(run_at_once(team, meet), UK_OK);

    assert_int_equal(fesetround(FE_UPWARD), 0);
    const uk_status status = run_at_once(team, meet_rounding_upward);
    assert_int_equal(fesetround(FE_TONEAREST), 0);

    assert_int_equal(status, UK_OK);
    uk_team_free(team);
}

static uk_status meet_with_own_signals(void *context, int worker, int item, uk_error *error) {
    (void)meet(context, worker, item, error);
    sigset_t blocked;
    (void)pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    return sigismember(&blocked, SIGTERM) == (worker > 0) && !sigismember(&blocked, SIGSEGV)
               ? UK_OK
               : UK_STEP_FAILED;
}

static void test_only_the_caller_takes_the_programs_signals(void **state) {
    (void)state;
    uk_team *team = uk_team_create(WORKERS);
    assert_int_equal(run_at_once(team, meet_with_own_signals), UK_OK);
    uk_team_free(team);
}

static void test_there_are_no_more_workers_than_items(void **state) {
    (void)state;
    assert_int_equal(uk_worker_count(8, 3), 3);
    assert_int_equal(uk_worker_count(2, 3), 2);
    assert_int_equal(uk_worker_count(0, 1), 1);
    assert_int_equal(uk_worker_count(8, 0), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_item_is_done_once_in_every_round),
        cmocka_unit_test(test_the_lowest_failure_is_reported_and_all_before_it_are_done),
        cmocka_unit_test(test_all_workers_run_at_once),
        cmocka_unit_test(test_waiting_threads_take_up_the_callers_arithmetic),
        cmocka_unit_test(test_only_the_caller_takes_the_programs_signals),
        cmocka_unit_test(test_there_are_no_more_workers_than_items),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
