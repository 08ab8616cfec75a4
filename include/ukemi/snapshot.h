/* Snapshots: a simulation's time, state, wrenches, tolerance, warm start, and the contacts and
 * joint wrenches of its last step. A restored simulation goes on as the original would, bit for
 * bit. */
#ifndef UKEMI_SNAPSHOT_H
#define UKEMI_SNAPSHOT_H

#include "ukemi/simulation.h"

#ifdef __cplusplus
extern "C" {
#endif

UK_API uk_status uk_simulation_snapshot(const uk_simulation *simulation, uk_bytes *snapshot,
                                        uk_error *error);
/* Refuses, with UK_BAD_DATA, a snapshot that is damaged or whose model has other physics. */
UK_API uk_status uk_simulation_restore(uk_simulation *simulation, const void *snapshot,
                                       size_t length, uk_error *error);

/* The same bytes in a file, which is written whole or not at all. */
UK_API uk_status uk_simulation_save(const uk_simulation *simulation, const char *path,
                                    uk_error *error);
UK_API uk_status uk_simulation_load(uk_simulation *simulation, const char *path, uk_error *error);

#ifdef __cplusplus
}
#endif
#endif
