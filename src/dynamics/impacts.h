/* Restitution, at the moment within the step at which the bodies meet.
 *
 * A part that holds a bounce is solved in three goes. With the bouncing contacts lifted, it tells
 * how their gaps would close. With their floors raised to where the rebound would have got, it
 * places the bodies. Then a short tail gives the contacts their outgoing speed. */
#ifndef UK_DYNAMICS_IMPACTS_H
#define UK_DYNAMICS_IMPACTS_H

#include "src/dynamics/partials.h"
#include "src/dynamics/stepper.h"

/* After a solve, lists the contacts that have restitution, were closing, and are felt. False when
 * memory runs out. */
bool uk_impacts_find(uk_stepper *stepper);
/* Adds their contacts to the list, as the impacts now ask. False when memory runs out. */
bool uk_impacts_add(uk_stepper *stepper);

/* Notes their gaps at the present end pose. Returns whether a normal has turned so far by then that
 * the part should be split. */
bool uk_impacts_measure(uk_stepper *stepper, uk_impact_pose pose);
/* The same on the tape, once the end pose's twists are there. */
void uk_impacts_record(uk_stepper *stepper, uk_impact_pose pose, uk_partials *partials);

/* Given both poses, whether one lands during the tail, which should then be shorter. */
bool uk_impacts_land_in_tail(const uk_stepper *stepper);
/* Raises the floors of those that land. */
void uk_impacts_rebound(uk_stepper *stepper);
/* Whether a body that rebounds turns so far, by the present end pose, that the part should be
 * split.
 */
bool uk_impacts_swing(const uk_stepper *stepper);
/* After the solve, gives up putting off any that has landed after all. Returns whether it did. */
bool uk_impacts_recall(uk_stepper *stepper);
/* Asks those that did rebound for their speed. */
void uk_impacts_begin_tail(uk_stepper *stepper);

#endif
