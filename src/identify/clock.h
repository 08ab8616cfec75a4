/* Tells uneven sampling from even sampling with rounded or jittered timestamps. */
#ifndef UK_IDENTIFY_CLOCK_H
#define UK_IDENTIFY_CLOCK_H

#include "src/identify/table.h"

/* The median time between rows. */
double uk_table_period(const uk_table *table);

/* Moves the times onto a steady clock if they lie near one, unless that makes the motion rougher.
 * A period that the stamps cannot tell from a multiple of `timestep` becomes that multiple. */
void uk_table_steady_clock(const uk_table *table, double timestep);

#endif
