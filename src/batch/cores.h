/* How many threads can run at once. */
#ifndef UK_BATCH_CORES_H
#define UK_BATCH_CORES_H

/* The cores that this process may run on, which a container or taskset can restrict. At least 1. */
int uk_core_count(void);

#endif
