/* How many threads can run at once, and where. */
#ifndef UK_BATCH_CORES_H
#define UK_BATCH_CORES_H

/* The cores that this process may run on, which a container or taskset can restrict. At least 1. */
int uk_core_count(void);

/* Where and how urgently the calling thread runs, which the threads that it starts inherit. */
typedef struct uk_scheduling {
    unsigned char cores[128]; /* A bit for each. */
    int nice;
    int policy;
    int priority; /* Under a real-time policy. */
} uk_scheduling;

uk_scheduling uk_scheduling_of_caller(void);

#endif
