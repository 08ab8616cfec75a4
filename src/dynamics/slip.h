/* How far a contact's second surface slips over its first during a step. */
#ifndef UK_DYNAMICS_SLIP_H
#define UK_DYNAMICS_SLIP_H

#include "src/collision/touch_rows.h"
#include "src/dynamics/links.h"
#include "src/dynamics/stepper.h"

/* What a contact's derivatives share. */
typedef struct uk_contact_rows {
    uk_tape *tape;
    uk_touch_inputs inputs;
    uk_touch_rows touch;
    uk_row3 point;
    uk_row3 torque; /* The turning of spin and rolling friction. */
    /* With the end pose still: */
    uk_row3 lag; /* Minus the drift. */
    uk_row3 levers[2];
    uk_row3 conveyed;
} uk_contact_rows;

void uk_slip_begin(const uk_stepper *stepper, uk_contact_role *contact);
void uk_slip_measure(const uk_stepper *stepper, uk_contact_role *contact);
/* Fills the right sides of a cone's friction rows: the derivatives of  direction . slip  in twists
 * of the end poses. */
void uk_slip_slopes(const uk_stepper *stepper, const uk_contact_role *contact,
                    const uk_vec3 *directions, uk_constraint *c);

/* Fills the last three rows. */
void uk_slip_prepare_rows(const uk_stepper *stepper, const uk_contact_role *contact,
                          uk_contact_rows *rows);
/* Adds to the open row the change in  direction . slip  while the end pose is still. */
void uk_slip_record(const uk_stepper *stepper, const uk_contact_role *contact,
                    const uk_contact_rows *rows, uk_vec3 direction);

/* Likewise for  direction . a side's turn.  A turn theta of the start pose changes that turn by
 * -T theta. */
static inline void uk_turn_record(const uk_stepper *stepper, const uk_contact_rows *rows, int link,
                                  uk_vec3 direction) {
    if (link != UK_WORLD) {
        uk_tape_add3(rows->tape, -1, uk_link_bend(&stepper->links[link], -1, direction),
                     uk_rows_angular(&rows->inputs.twists[0][link]));
    }
}

#endif
