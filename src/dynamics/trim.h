/* Ballast is sized for a weight that may lie on the floor, and would leave a slack chain all but
 * frozen. So a part keeps only as much of it as its tension needs. */
#ifndef UK_DYNAMICS_TRIM_H
#define UK_DYNAMICS_TRIM_H

#include "src/dynamics/stepper.h"

/* Given a solved part. Takes ballast off after the first solve, and only puts it back after later
 * ones. Returns whether any changed. */
bool uk_trim_ballast(uk_stepper *stepper);

#endif
