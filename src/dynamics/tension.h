/* How strong the braces of braces.h must be. */
#ifndef UK_DYNAMICS_TENSION_H
#define UK_DYNAMICS_TENSION_H

#include "src/dynamics/stepper.h"

/* Before the first solve: braces the taut ropes for all that may hang from them. */
void uk_tension_guess(uk_stepper *stepper);
/* Given a solved part. Returns whether any brace or ballast changed, so that it is to be solved
 * again. */
bool uk_tension_brace(uk_stepper *stepper);
/* Whether a servo or a stiff spring pulls a span too hard. A brace would slow what they drive. */
bool uk_tension_needs_shorter_part(const uk_stepper *stepper);

#endif
