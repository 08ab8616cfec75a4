#include "src/identify/notes.h"

#include <stdio.h>
#include <string.h>

#include "src/identify/uncertainty.h"
#include "src/support/error.h"

/* Of its scale: a variable with a standard error above this is barely determined, and one this near
 * to a bound is at it. */
static const double VAGUE = 0.5;
static const double AT_BOUND = 2e-6;
/* The least entry of the projector onto flat directions that couples two variables. */
static const double COUPLED = 1e-4;

static const char *why_no_effect(uk_field field) {
    switch (field) {
    case UK_FIELD_GEOM_FRICTION:
    case UK_FIELD_GEOM_CROSS_FRICTION:
    case UK_FIELD_GEOM_SPIN_FRICTION:
    case UK_FIELD_GEOM_ROLL_FRICTION:
        return "; either the geom never slips, or the other geom's coefficient acts, as the larger "
               "of two does";
    case UK_FIELD_GEOM_RESTITUTION:
        return "; either the geom never bounces, or the other geom's coefficient acts, as the "
               "larger of two does";
    case UK_FIELD_GEOM_SIZE:
    case UK_FIELD_GEOM_POS:
    case UK_FIELD_GEOM_VERTICES:
        return "; that part of the geom touches nothing";
    case UK_FIELD_BODY_MASS:
        return "; a body falls alike whatever its mass";
    default:
        return "";
    }
}

/* The first variable of a group speaks for it, and the others leave `text` empty. */
static void describe_group(const uk_study *study, int v, uk_error *text) {
    const int count = study->unknowns->count;
    char others[sizeof text->message] = "";
    for (int k = 0; k < count; k++) {
        if (k != v && isinf(study->errors[k]) && fabs(study->shares[v * count + k]) > COUPLED) {
            if (k < v) {
                return;
            }
            const size_t used = strlen(others);
            (void)snprintf(others + used, sizeof others - used, "%s%s", used > 0 ? ", " : "",
                           study->unknowns->variables[k].label);
        }
    }
    uk_error_write(
        text, NULL, 0,
        "%s cannot be determined: the motion stays the same when it changes together with %s",
        study->unknowns->variables[v].label, *others ? others : "other parameters");
}

static void describe(const uk_study *study, int v, uk_error *text) {
    const uk_variable *variable = &study->unknowns->variables[v];
    const double value = study->values[v];
    const double scale = uk_variable_scale(variable, value);
    const bool is_lowest = value - variable->lower <= AT_BOUND * scale;
    if (uk_is_lone_mass(study, v)) {
        uk_error_write(text, NULL, 0,
                       "%s cannot be determined: a tossed body moves alike whatever it weighs; "
                       "weigh it, and fit its inertia if that is in doubt",
                       variable->label);
    } else if (uk_has_no_effect(study, v)) {
        uk_error_write(text, NULL, 0, "%s cannot be determined: it has no effect on the motion%s",
                       variable->label, why_no_effect(variable->field));
    } else if (isinf(study->errors[v])) {
        describe_group(study, v, text);
    } else if (variable->field == UK_FIELD_BODY_MASS && uk_has_no_unit_of_mass(study->model)) {
        uk_error_write(
            text, NULL, 0,
            "%s cannot be determined by the logs alone: under gravity and contact only ratios "
            "count, so it rests on the inertias, masses and priors that were given",
            variable->label);
    } else if (is_lowest || variable->upper - value <= AT_BOUND * scale) {
        uk_error_write(text, NULL, 0, "%s ended at its %s bound, %g", variable->label,
                       is_lowest ? "lower" : "upper",
                       is_lowest ? variable->lower : variable->upper);
    } else if (fabs(value - study->untuned[v]) >= 2 * study->errors[v]) {
        uk_error_write(text, NULL, 0,
                       "%s has no one value that explains the logs: %.3g fits from sample to "
                       "sample, and %.3g, "
                       "which was taken, predicts best over %g s",
                       variable->label, study->untuned[v], value, study->options.horizon);
    } else if (study->errors[v] > VAGUE * scale) {
        uk_error_write(text, NULL, 0, "%s is barely determined: its standard error is %.2g",
                       variable->label, study->errors[v]);
    }
}

bool uk_write_notes(const uk_study *study, uk_pool *pool, uk_notes *notes) {
    if (!UK_RESERVE(*notes, study->unknowns->count)) {
        return false;
    }
    for (int v = 0; v < study->unknowns->count; v++) {
        uk_error text = {0};
        describe(study, v, &text);
        if (*text.message) {
            const char *note = uk_pool_copy(pool, text.message, strlen(text.message));
            if (!note) {
                return false;
            }
            notes->items[notes->count++] = note;
        }
    }
    return true;
}
