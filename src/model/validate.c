#include "src/model/validate.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "src/model/objects.h"
#include "src/model/unit.h"
#include "src/support/error.h"

/* What a message is about. */
typedef struct subject {
    const char *source;
    int line;
    const char *word;
    const char *name; /* NULL until it is given one. */
    int index;        /* Negative for what is not numbered. */
    uk_error *error;
} subject;

static subject object_subject(const uk_description *description, uk_object kind, int index,
                              uk_error *error) {
    const uk_label label = uk_object_label(description, kind, index);
    return (subject){
        description->options.source, label.line, uk_object_word(kind), *label.name, index, error};
}

static subject plain_subject(const char *source, int line, const char *word, uk_error *error) {
    return (subject){.source = source, .line = line, .word = word, .index = -1, .error = error};
}

UK_PRINTF(2) static uk_status refuse(const subject *about, const char *format, ...) {
    char cause[sizeof about->error->message];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    if (about->name) {
        return UK_FAIL_AT(about->error, UK_BAD_MODEL, about->source, about->line, "%s \"%s\": %s",
                          about->word, about->name, cause);
    }
    if (about->index >= 0) {
        return UK_FAIL_AT(about->error, UK_BAD_MODEL, about->source, about->line,
                          "unnamed %s %d: %s", about->word, about->index, cause);
    }
    return UK_FAIL_AT(about->error, UK_BAD_MODEL, about->source, about->line, "%s: %s", about->word,
                      cause);
}

static uk_status refuse_entry(const subject *about, const char *field, const double *values,
                              int count, int entry, const char *accepted) {
    char subscript[16] = "";
    char value[32] = "NaN";
    if (count > 1) {
        (void)snprintf(subscript, sizeof subscript, "[%d]", entry);
    }
    if (!isnan(values[entry])) {
        (void)snprintf(value, sizeof value, "%g", values[entry]);
    }
    return refuse(about, "%s%s is %s; it must be %s", field, subscript, value, accepted);
}

static uk_status check_finite(const subject *about, const char *field, const double *values,
                              int count) {
    for (int i = 0; i < count; i++) {
        if (!isfinite(values[i])) {
            return refuse_entry(about, field, values, count, i, "finite");
        }
    }
    return UK_OK;
}

static uk_status check_not_negative(const subject *about, const char *field, const double *values,
                                    int count) {
    UK_TRY(check_finite(about, field, values, count));
    for (int i = 0; i < count; i++) {
        if (values[i] < 0) {
            return refuse_entry(about, field, values, count, i, "positive or zero, not negative");
        }
    }
    return UK_OK;
}

static uk_status check_direction(const subject *about, const char *field, const double *values,
                                 int count) {
    UK_TRY(check_finite(about, field, values, count));
    if (uk_largest_magnitude(values, count) == 0) {
        return refuse(about, "%s is zero; give one of any other length, such as %s", field,
                      count == 3 ? "0 0 1" : "1 0 0 0");
    }
    return UK_OK;
}

static uk_status check_range(const subject *about, const char *field, int limited,
                             const double *range) {
    for (int end = 0; end < 2; end++) {
        if (isnan(range[end])) {
            return refuse_entry(about, field, range, 2, end, "a number, which may be infinite");
        }
    }
    if (limited && range[0] > range[1]) {
        return refuse(about, "%s %g to %g is inverted; give the lower end first", field, range[0],
                      range[1]);
    }
    if (limited && range[0] == range[1] && isinf(range[0])) {
        return refuse(about, "%s %g to %g holds no finite value; it must hold at least one", field,
                      range[0], range[1]);
    }
    return UK_OK;
}

static uk_status check_enum(const subject *about, const char *field, int value, int last,
                            const char *type_name) {
    if (value < 0 || value > last) {
        return refuse(about, "%s is %d; it must be a %s, from 0 to %d", field, value, type_name,
                      last);
    }
    return UK_OK;
}

/* From xx yy zz xy xz yz. The pivots of LDL' are positive once rounding error is allowed for. */
static bool is_positive_semidefinite(const double *tensor) {
    const double rounding = 1e-10;
    const double scale = uk_largest_magnitude(tensor, 6);
    if (scale == 0) {
        return true;
    }
    const double xy = tensor[3] / scale;
    const double xz = tensor[4] / scale;
    const double first = tensor[0] / scale + rounding;
    if (first <= 0) {
        return false;
    }
    const double second = tensor[1] / scale + rounding - xy * xy / first;
    const double coupling = tensor[5] / scale - xy * xz / first;
    return second > 0 &&
           tensor[2] / scale + rounding - xz * xz / first - coupling * coupling / second > 0;
}

/* The triangle inequality says that trace(I) / 2 - I, the second moment of the mass, is positive
 * semi-definite. */
bool uk_inertia_is_possible(const double *tensor) {
    const double slack = 1e-3;
    const double half = (1 + slack) * (tensor[0] + tensor[1] + tensor[2]) / 2;
    const double second_moment[6] = {half - tensor[0], half - tensor[1], half - tensor[2],
                                     -tensor[3],       -tensor[4],       -tensor[5]};
    return is_positive_semidefinite(second_moment);
}

static uk_status check_body(const subject *about, const uk_body_spec *body) {
    const double *inertia = body->inertia;
    UK_TRY(check_finite(about, "position", body->position, 3));
    UK_TRY(check_direction(about, "quaternion", body->quaternion, 4));
    UK_TRY(check_not_negative(about, "mass", &body->mass, 1));
    UK_TRY(check_finite(about, "com", body->com, 3));
    UK_TRY(check_finite(about, "inertia", inertia, 6));
    if (!is_positive_semidefinite(inertia)) {
        return refuse(about,
                      "inertia %g %g %g %g %g %g (xx yy zz xy xz yz) has a negative principal "
                      "moment; it must be positive semi-definite",
                      inertia[0], inertia[1], inertia[2], inertia[3], inertia[4], inertia[5]);
    }
    return UK_OK;
}

static const char *rotating_joint_word(uk_joint_type type) {
    return type == UK_JOINT_BALL ? "ball" : "free";
}

static uk_status check_joint_motion(const subject *about, const uk_joint_spec *joint) {
    UK_TRY(check_finite(about, "position", joint->position, 3));
    UK_TRY(check_finite(about, "reference", &joint->reference, 1));
    UK_TRY(check_range(about, "range", joint->limited, joint->range));
    if (uk_joint_nv(joint->type) == 1) {
        return check_direction(about, "axis", joint->axis, 3);
    }
    if (joint->limited) {
        return refuse(about, "a %s joint cannot be limited; only hinges and slides take a range",
                      rotating_joint_word(joint->type));
    }
    return check_finite(about, "axis", joint->axis, 3);
}

static uk_status check_joint(const subject *about, const uk_joint_spec *joint) {
    UK_TRY(check_enum(about, "type", (int)joint->type, UK_JOINT_FREE, "uk_joint_type"));
    UK_TRY(check_joint_motion(about, joint));
    UK_TRY(check_finite(about, "spring reference", &joint->spring_reference, 1));
    UK_TRY(check_not_negative(about, "stiffness", &joint->stiffness, 1));
    UK_TRY(check_not_negative(about, "damping", &joint->damping, 1));
    UK_TRY(check_not_negative(about, "armature", &joint->armature, 1));
    return check_not_negative(about, "friction loss", &joint->friction_loss, 1);
}

static uk_status check_condim_and_restitution(const subject *about, int condim,
                                              double restitution) {
    if (condim != 0 && condim != 1 && condim != 3 && condim != 4 && condim != 6) {
        return refuse(about, "condim is %d; it must be 1, 3, 4 or 6", condim);
    }
    if (!(restitution <= 1)) {
        return refuse_entry(about, "restitution", &restitution, 1, 0, "from 0 to 1");
    }
    return UK_OK;
}

static uk_status check_coefficients(const subject *about, const uk_geom_spec *geom) {
    UK_TRY(check_not_negative(about, "friction", &geom->friction, 1));
    UK_TRY(check_not_negative(about, "cross friction", &geom->cross_friction, 1));
    UK_TRY(check_not_negative(about, "spin friction", &geom->spin_friction, 1));
    UK_TRY(check_not_negative(about, "roll friction", &geom->roll_friction, 1));
    UK_TRY(check_not_negative(about, "restitution", &geom->restitution, 1));
    UK_TRY(check_finite(about, "friction axis", geom->friction_axis, 3));
    UK_TRY(check_finite(about, "surface velocity", geom->surface_velocity, 6));
    return check_condim_and_restitution(about, geom->condim, geom->restitution);
}

static uk_status check_colour(const subject *about, const double *rgba) {
    for (int i = 0; i < 4; i++) {
        if (!(rgba[i] >= 0 && rgba[i] <= 1)) {
            return refuse_entry(about, "rgba", rgba, 4, i, "from 0 to 1");
        }
    }
    return UK_OK;
}

static uk_status check_geom(const subject *about, const uk_geom_spec *geom) {
    UK_TRY(check_enum(about, "shape", (int)geom->shape, UK_SHAPE_CONE, "uk_shape"));
    if (geom->mesh && !uk_shape_takes_mesh(geom->shape)) {
        return refuse(about, "it has a mesh, which needs the shape UK_SHAPE_MESH or "
                             "UK_SHAPE_CONCAVE_MESH");
    }
    UK_TRY(
        check_not_negative(about, "size", geom->dimensions, uk_shape_dimension_count(geom->shape)));
    UK_TRY(check_finite(about, "size", geom->dimensions, 3));
    UK_TRY(check_finite(about, "position", geom->position, 3));
    UK_TRY(check_direction(about, "quaternion", geom->quaternion, 4));
    UK_TRY(check_not_negative(about, "mass", &geom->mass, 1));
    UK_TRY(check_not_negative(about, "density", &geom->density, 1));
    UK_TRY(check_colour(about, geom->rgba));
    return check_coefficients(about, geom);
}

static uk_status check_actuator(const subject *about, const uk_actuator_spec *actuator) {
    UK_TRY(
        check_enum(about, "type", (int)actuator->type, UK_ACTUATOR_VELOCITY, "uk_actuator_type"));
    UK_TRY(check_finite(about, "gear", actuator->gear, 6));
    UK_TRY(check_not_negative(about, "kp", &actuator->kp, 1));
    UK_TRY(check_not_negative(about, "kv", &actuator->kv, 1));
    UK_TRY(check_range(about, "control range", actuator->ctrl_limited, actuator->ctrl_range));
    return check_range(about, "force range", actuator->force_limited, actuator->force_range);
}

uk_status uk_validate_options(const uk_builder_options *options, uk_error *error) {
    const subject about = plain_subject(options->source, 0, "model", error);
    UK_TRY(check_not_negative(&about, "timestep", &options->timestep, 1));
    UK_TRY(check_finite(&about, "gravity", options->gravity, 3));
    return check_finite(&about, "total mass", &options->total_mass, 1);
}

uk_status uk_validate_object(const uk_description *description, uk_object kind, int index,
                             uk_origin origin, uk_error *error) {
    subject about = object_subject(description, kind, index, error);
    if (origin == UK_FROM_CALLER) {
        about.source = NULL;
        about.line = 0;
    }
    switch (kind) {
    case UK_BODY:
        return check_body(&about, &description->bodies.items[index]);
    case UK_JOINT:
        return check_joint(&about, &description->joints.items[index]);
    case UK_GEOM:
        return check_geom(&about, &description->geoms.items[index]);
    default:
        return check_actuator(&about, &description->actuators.items[index]);
    }
}

uk_status uk_validate_pair(const char *source, const uk_pair_spec *pair, uk_error *error) {
    const subject about = plain_subject(source, pair->line, "pair", error);
    UK_TRY(check_finite(&about, "friction", &pair->friction, 1));
    UK_TRY(check_finite(&about, "cross friction", &pair->cross_friction, 1));
    UK_TRY(check_finite(&about, "spin friction", &pair->spin_friction, 1));
    UK_TRY(check_finite(&about, "roll friction", &pair->roll_friction, 1));
    return check_condim_and_restitution(&about, pair->condim, pair->restitution);
}

uk_status uk_validate_visual(const char *source, const uk_visual_spec *visual, uk_error *error) {
    subject about = plain_subject(source, 0, "visual", error);
    about.name = visual->name;
    UK_TRY(check_enum(&about, "shape", (int)visual->shape, UK_SHAPE_CONE, "uk_shape"));
    if ((visual->mesh != NULL) + (visual->mesh_path != NULL) !=
        uk_shape_takes_mesh(visual->shape)) {
        return refuse(&about, "a mesh shape needs either a mesh or a path, and no other takes one");
    }
    UK_TRY(check_not_negative(&about, "size", visual->dimensions, 3));
    UK_TRY(check_finite(&about, "position", visual->position, 3));
    UK_TRY(check_direction(&about, "quaternion", visual->quaternion, 4));
    UK_TRY(check_finite(&about, "mesh scale", visual->mesh_scale, 3));
    return check_colour(&about, visual->rgba);
}

static uk_status check_number(const subject *about, const char *field, int number, int count) {
    if (number >= 0 && number < count) {
        return UK_OK;
    }
    if (count == 0) {
        return refuse(about, "%s %d does not exist; none was added", field, number);
    }
    return refuse(about, "%s %d does not exist; the numbers run from 0 to %d", field, number,
                  count - 1);
}

static uk_status check_body_or_world(const subject *about, const char *field, int body,
                                     const uk_description *description) {
    return body == UK_WORLD ? UK_OK : check_number(about, field, body, description->bodies.count);
}

static uk_status check_driven_joint(const subject *about, const uk_actuator_spec *actuator,
                                    const uk_description *description) {
    if (actuator->joint < 0) {
        return UK_OK;
    }
    UK_TRY(check_number(about, "joint", actuator->joint, description->joints.count));
    const uk_joint_spec *joint = &description->joints.items[actuator->joint];
    if (actuator->type != UK_ACTUATOR_MOTOR && uk_joint_nv(joint->type) > 1) {
        return refuse(about,
                      "a servo cannot drive the %s joint \"%s\"; it needs a hinge or a slide",
                      rotating_joint_word(joint->type), joint->name);
    }
    return UK_OK;
}

static uk_status check_object_references(const uk_description *description, uk_object kind,
                                         int index, uk_error *error) {
    const subject about = object_subject(description, kind, index, error);
    switch (kind) {
    case UK_BODY:
        return check_body_or_world(&about, "parent body", description->bodies.items[index].parent,
                                   description);
    case UK_JOINT:
        if (description->joints.items[index].body == UK_WORLD) {
            return refuse(&about, "the world cannot move; put the joint in a body");
        }
        return check_number(&about, "body", description->joints.items[index].body,
                            description->bodies.count);
    case UK_GEOM:
        return check_body_or_world(&about, "body", description->geoms.items[index].body,
                                   description);
    default:
        return check_driven_joint(&about, &description->actuators.items[index], description);
    }
}

static uk_status check_pair_references(const uk_description *description, const uk_pair_spec *pair,
                                       uk_error *error) {
    const subject about = plain_subject(description->options.source, pair->line, "pair", error);
    UK_TRY(check_number(&about, "geom", pair->geoms[0], description->geoms.count));
    UK_TRY(check_number(&about, "geom", pair->geoms[1], description->geoms.count));
    if (pair->geoms[0] == pair->geoms[1]) {
        return refuse(&about, "geom \"%s\" is paired with itself; give two different geoms",
                      description->geoms.items[pair->geoms[0]].name);
    }
    return UK_OK;
}

static uk_status check_exclusion(const uk_description *description, uk_exclusion exclusion,
                                 uk_error *error) {
    const subject about = plain_subject(description->options.source, 0, "exclusion", error);
    UK_TRY(check_body_or_world(&about, "body", exclusion.bodies[0], description));
    return check_body_or_world(&about, "body", exclusion.bodies[1], description);
}

uk_status uk_validate_references(const uk_description *description, uk_error *error) {
    for (uk_object kind = UK_BODY; uk_object_is_known(kind); kind++) {
        for (int i = 0; i < uk_object_count(description, kind); i++) {
            UK_TRY(check_object_references(description, kind, i, error));
        }
    }
    for (int i = 0; i < description->pairs.count; i++) {
        UK_TRY(check_pair_references(description, &description->pairs.items[i], error));
    }
    for (int i = 0; i < description->exclusions.count; i++) {
        UK_TRY(check_exclusion(description, description->exclusions.items[i], error));
    }
    const subject visual = plain_subject(description->options.source, 0, "visual", error);
    for (int i = 0; i < description->visuals.count; i++) {
        UK_TRY(
            check_body_or_world(&visual, "body", description->visuals.items[i].body, description));
    }
    return UK_OK;
}
