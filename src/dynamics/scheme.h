/* How a part of a step weighs its forces.
 *
 * A part takes the impulse of all forces at its start, over a time `kick`, and then coasts for h.
 * At order 1 the two are equal. At order 2 a lead of 3/4 of the step takes 1/3 of the impulse and a
 * trail takes the rest, which puts its centre in the middle of the step. Both parts are loaded as
 * the whole is, so what rests or sticks does so in each.
 *
 * Dampers and servos sense a rate and a place that are linear in the part's own mean velocity and
 * in that of the lead before it. These weights are of second order, and damp any gain. */
#ifndef UK_DYNAMICS_SCHEME_H
#define UK_DYNAMICS_SCHEME_H

#include <stdbool.h>

typedef struct uk_scheme {
    double kick;     /* Over h. */
    double period;   /* Likewise: the time from one such part to the next. */
    double rate_now; /* The rate that is sensed, per unit of each velocity. */
    double rate_before;
    double reach_now; /* The place, beyond that of the start, per h times each velocity. */
    double reach_before;
    /* Under a steady acceleration a, the true velocity and place at the start are ahead of the
     * state's by a h and a h^2 times these. */
    double velocity_lag;
    double position_lag;
    bool leads;
} uk_scheme;

#define UK_LEAD_SHARE 0.75

/* For a whole step, and for the pieces of a lead or a trail that keep only its `kick`. */
static inline uk_scheme uk_scheme_plain(double kick) {
    return (uk_scheme){
        .kick = kick, .period = 1, .rate_now = 1, .reach_now = 1, .velocity_lag = 0.5};
}

static inline uk_scheme uk_scheme_lead(void) {
    return (uk_scheme){
        .kick = 4. / 9, .period = 4. / 3, .rate_now = 1, .reach_now = 4. / 3, .leads = true};
}

static inline uk_scheme uk_scheme_trail(void) {
    return (uk_scheme){8. / 3, 4, 3. / 8, 5. / 8, 2, -4, 5. / 3, 1. / 2, false};
}

/* The rate that a damper senses, and how far beyond the start a stiff spring or a servo looks. */
static inline double uk_sensed_rate(const uk_scheme *scheme, double now, double before) {
    return scheme->rate_now * now + scheme->rate_before * before;
}

static inline double uk_sensed_travel(const uk_scheme *scheme, double h, double now,
                                      double before) {
    return h * (scheme->reach_now * now + scheme->reach_before * before);
}

#endif
