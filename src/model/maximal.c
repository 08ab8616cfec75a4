#include "src/model/maximal.h"

#include <stdlib.h>
#include <string.h>

#include "src/model/link_fit.h"
#include "src/model/unit.h"
#include "src/support/error.h"
#include "ukemi/simulation.h"

/* Where each part begins in a body's state. */
enum { POSITION = 0, QUATERNION = 3, LINEAR_VELOCITY = 7, ANGULAR_VELOCITY = 10 };

static const double *state_of_body(const double *body_states, int body) {
    return body_states + (size_t)body * UK_BODY_STATE_SIZE;
}

static uk_status check_body_states(const uk_model *model, const double *body_states,
                                   uk_error *error) {
    for (int body = 0; body < model->description.bodies.count; body++) {
        const char *name = model->description.bodies.items[body].name;
        const double *values = state_of_body(body_states, body);
        uk_error cause;
        if (uk_check_finite("state", values, UK_BODY_STATE_SIZE, &cause) != UK_OK) {
            return UK_FAIL(error, UK_BAD_ARGUMENT, "body \"%s\": %s", name, cause.message);
        }
        if (uk_largest_magnitude(values + QUATERNION, 4) == 0) {
            return UK_FAIL(error, UK_BAD_ARGUMENT,
                           "body \"%s\": quaternion is zero; no rotation is 1 0 0 0", name);
        }
    }
    return UK_OK;
}

static uk_moving_frame given_frame(const double *body_states, int body) {
    const double *values = state_of_body(body_states, body);
    double quaternion[4];
    memcpy(quaternion, values + QUATERNION, sizeof quaternion);
    uk_make_unit(quaternion, 4);
    return (uk_moving_frame){uk_pose_load(values + POSITION, quaternion),
                             uk_vec3_load(values + LINEAR_VELOCITY),
                             uk_vec3_load(values + ANGULAR_VELOCITY)};
}

static uk_status check_reached(const uk_model *model, int body, uk_moving_frame reached,
                               uk_moving_frame given, uk_error *error) {
    const struct {
        const char *quantity;
        const char *unit;
        uk_vec3 miss;
        double scale; /* A fast body's velocity carries a larger rounding error. */
    } parts[] = {
        {"position", "m", uk_vec3_sub(given.pose.position, reached.pose.position), 1},
        {"orientation", "rad", uk_quat_difference(reached.pose.rotation, given.pose.rotation), 1},
        {"linear velocity", "m/s", uk_vec3_sub(given.linear, reached.linear),
         uk_vec3_norm(given.linear)},
        {"angular velocity", "rad/s", uk_vec3_sub(given.angular, reached.angular),
         uk_vec3_norm(given.angular)},
    };
    const int link = model->bodies[body].link;
    const bool has_joints = link != UK_WORLD && model->links[link].body == body;
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        const double miss = uk_vec3_norm(parts[i].miss);
        const double allowed = UK_FIT_TOLERANCE * fmax(1, parts[i].scale);
        if (!isfinite(miss) || miss > allowed) {
            return UK_FAIL(
                error, UK_BAD_ARGUMENT,
                "body \"%s\": %s is %.3g %s from what %s; it must be within %.3g",
                model->description.bodies.items[body].name, parts[i].quantity, miss, parts[i].unit,
                has_joints ? "its joints allow" : "the weld to its parent allows", allowed);
        }
    }
    return UK_OK;
}

static uk_moving_frame link_frame(const uk_moving_frame *frames, int link) {
    return link == UK_WORLD ? (uk_moving_frame){.pose.rotation.w = 1} : frames[link];
}

/* Each link hangs from its parent as fitted, not as given, so that misses cannot add up unseen. */
static uk_status fit_links(const uk_model *model, const double *body_states, uk_link_fitter *fitter,
                           uk_moving_frame *frames, double *state, uk_error *error) {
    for (int link = 0; link < model->tree.node_count; link++) {
        const int body = model->links[link].body;
        const uk_moving_frame parent = link_frame(frames, model->tree.nodes[link].parent);
        const uk_moving_frame given = given_frame(body_states, body);
        frames[link] = uk_link_fit(fitter, link, parent, given, state);
        UK_TRY(check_reached(model, body, frames[link], given, error));
    }
    return UK_OK;
}

static uk_status check_welds(const uk_model *model, const double *body_states,
                             const uk_moving_frame *frames, uk_error *error) {
    for (int body = 0; body < model->description.bodies.count; body++) {
        const uk_moving_frame carrier = link_frame(frames, model->bodies[body].link);
        const uk_pose pose = uk_pose_multiply(carrier.pose, model->bodies[body].pose);
        UK_TRY(check_reached(model, body, uk_carried_frame(carrier, pose),
                             given_frame(body_states, body), error));
    }
    return UK_OK;
}

/* `trial` is scratch for a state, and `frames` for the links. */
static uk_status fit_state(const uk_model *model, const double *body_states, uk_link_fitter *fitter,
                           uk_moving_frame *frames, double *trial, double *state, uk_error *error) {
    for (int i = 0; i < uk_model_nx(model); i++) {
        trial[i] = state[i];
    }
    uk_model_normalize_qpos(model, trial);
    UK_TRY(fit_links(model, body_states, fitter, frames, trial, error));
    UK_TRY(check_welds(model, body_states, frames, error));
    for (int i = 0; i < uk_model_nx(model); i++) {
        state[i] = trial[i];
    }
    return UK_OK;
}

uk_status uk_model_state_from_bodies(const uk_model *model, const double *body_states,
                                     double *state, uk_error *error) {
    if (model->description.bodies.count == 0) {
        return UK_OK;
    }
    UK_REQUIRE(body_states, error);
    UK_TRY(check_body_states(model, body_states, error));
    uk_link_fitter *fitter = uk_link_fitter_create(model);
    uk_moving_frame *frames = calloc((size_t)model->tree.node_count + 1, sizeof *frames);
    double *trial = calloc((size_t)uk_model_nx(model) + 1, sizeof *trial);
    const uk_status status = fitter && frames && trial ? fit_state(model, body_states, fitter,
                                                                   frames, trial, state, error)
                                                       : UK_FAIL_MEMORY(error);
    uk_link_fitter_free(fitter);
    free(frames);
    free(trial);
    return status;
}
