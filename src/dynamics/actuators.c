#include "src/dynamics/actuators.h"

#include "src/dynamics/activation.h"
#include "src/dynamics/applied.h"
#include "src/model/objects.h"

static const uk_actuator_spec *spec_of(const uk_stepper *stepper, int actuator) {
    return &stepper->model->description.actuators.items[actuator];
}

/* The degrees of freedom of a ball or free joint, which give the actuator no line; else 0. */
static int spread_count(const uk_stepper *stepper, const uk_actuator_spec *spec) {
    const int count = spec->joint < 0
                          ? 0
                          : uk_joint_nv(stepper->model->description.joints.items[spec->joint].type);
    return count > 1 ? count : 0;
}

static uk_line line_of(const uk_stepper *stepper, const uk_actuator_spec *spec) {
    if (uk_actuator_is_prescribed(spec->type)) {
        return uk_dof_line(-1);
    }
    if (spec->transmission == UK_DRIVES_TENDON) {
        return uk_gauge_line(spec->target);
    }
    return uk_dof_line(spec->joint < 0 || spread_count(stepper, spec)
                           ? -1
                           : stepper->model->joints[spec->joint].dof);
}

static double place_of(const uk_stepper *stepper, const uk_pull *pull) {
    if (pull->line.dof >= 0) {
        return stepper->qpos[pull->qpos];
    }
    return pull->line.gauge >= 0 ? stepper->gauges[pull->line.gauge].start : 0;
}

static double gain_of(const uk_actuator_spec *spec) {
    switch (spec->type) {
    case UK_ACTUATOR_POSITION:
        return spec->kp;
    case UK_ACTUATOR_VELOCITY:
        return spec->kv;
    case UK_ACTUATOR_GENERAL:
        return spec->gain[0];
    default:
        return 1;
    }
}

static uk_row gain_row(const uk_actuator_spec *spec, int actuator, const uk_param_rows *params) {
    static const uk_field fields[] = {[UK_ACTUATOR_POSITION] = UK_FIELD_ACTUATOR_KP,
                                      [UK_ACTUATOR_VELOCITY] = UK_FIELD_ACTUATOR_KV,
                                      [UK_ACTUATOR_GENERAL] = UK_FIELD_ACTUATOR_GAIN};
    return uk_actuator_has_kv(spec->type) ? uk_param_row(params, fields[spec->type], actuator, 0)
                                          : 0;
}

void uk_actuators_init(uk_stepper *stepper) {
    for (int a = 0; a < stepper->model->description.actuators.count; a++) {
        const uk_actuator_spec *spec = spec_of(stepper, a);
        stepper->pulls[a] =
            (uk_pull){.line = line_of(stepper, spec),
                      .qpos = spec->joint < 0 ? -1 : stepper->model->joints[spec->joint].qpos,
                      .spread_count = spread_count(stepper, spec),
                      .gear = spec->gear[0],
                      .range = {spec->force_range[0], spec->force_range[1]}};
    }
}

UK_KERNEL void uk_actuators_begin(uk_stepper *stepper) {
    for (int a = 0; a < stepper->model->description.actuators.count; a++) {
        const uk_actuator_spec *spec = spec_of(stepper, a);
        const double input = uk_actuator_input(stepper, a);
        uk_pull *pull = &stepper->pulls[a];
        pull->force = gain_of(spec) * input + spec->bias;
        if (pull->line.dof >= 0 || pull->line.gauge >= 0) {
            pull->kp = spec->kp - spec->gain[1] * input;
            pull->kv = spec->kv - spec->gain[2] * input;
        }
        uk_pull_begin(stepper, place_of(stepper, pull), pull);
        for (int k = 0; k < pull->spread_count; k++) {
            stepper->drive[stepper->model->joints[spec->joint].dof + k] +=
                stepper->kick * spec->gear[k] * pull->at_rest;
        }
        if (spec->transmission == UK_DRIVES_SITE) {
            uk_thrust_apply(stepper, a, pull->at_rest);
        }
    }
}

static uk_pull_rows record_law(const uk_stepper *stepper, int actuator, uk_partials *partials) {
    uk_tape *tape = &partials->tape;
    const uk_param_rows *params = &partials->params;
    const uk_actuator_spec *spec = spec_of(stepper, actuator);
    const uk_row d_input = uk_actuator_record_input(stepper, actuator, partials);
    uk_pull_rows rows = {.gear = uk_param_row(params, UK_FIELD_ACTUATOR_GEAR, actuator, 0),
                         .force = d_input};
    if (!uk_actuator_has_kv(spec->type)) {
        return rows;
    }
    const double input = uk_actuator_input(stepper, actuator);
    rows.force = uk_tape_sum(tape, gain_of(spec), d_input, input, gain_row(spec, actuator, params));
    rows.kp = uk_actuator_has_kp(spec->type)
                  ? uk_param_row(params, UK_FIELD_ACTUATOR_KP, actuator, 0)
                  : 0;
    rows.kv = uk_param_row(params, UK_FIELD_ACTUATOR_KV, actuator, 0);
    if (spec->type == UK_ACTUATOR_GENERAL) {
        uk_row *const sums[3] = {&rows.force, &rows.kp, &rows.kv};
        rows.force = uk_tape_sum(tape, 1, rows.force, 1,
                                 uk_param_row(params, UK_FIELD_ACTUATOR_BIAS, actuator, 0));
        for (int k = 1; k < 3; k++) {
            uk_tape_add(tape, -spec->gain[k], d_input);
            *sums[k] = uk_tape_sum(tape, 1, *sums[k], -input,
                                   uk_param_row(params, UK_FIELD_ACTUATOR_GAIN, actuator, k));
        }
    }
    return rows;
}

/* The commonest kind in a few instructions: a motor on one joint, with its control for a force. */
static bool record_motor(const uk_stepper *stepper, int actuator, uk_partials *partials) {
    const uk_actuator_spec *spec = spec_of(stepper, actuator);
    const uk_pull *pull = &stepper->pulls[actuator];
    const double ctrl_value = stepper->ctrl[actuator];
    uk_pen pen;
    if (spec->type != UK_ACTUATOR_MOTOR || spec->activation != UK_ACTIVATION_NONE ||
        pull->line.dof < 0 || pull->kp != 0 || pull->kv != 0 || pull->is_clamped ||
        ctrl_value < spec->ctrl_range[0] || ctrl_value > spec->ctrl_range[1] ||
        partials->params.used[UK_FIELD_ACTUATOR_GEAR] ||
        !uk_tape_take_pen(&partials->tape, 2, &pen)) {
        return false;
    }
    const uk_row ctrl = uk_tape_input(partials->first_ctrl + actuator);
    uk_row *force = &partials->equations.forces[pull->line.dof];
    uk_pen_start(&pen, *force);
    uk_pen_add(&pen, stepper->kick * pull->gear, ctrl);
    *force = uk_pen_close(&pen);
    uk_tape_return_pen(&partials->tape, pen);
    partials->pulls[actuator] = (uk_pull_rows){.force = ctrl};
    return true;
}

void uk_actuators_record(const uk_stepper *stepper, uk_partials *partials) {
    for (int a = 0; a < stepper->model->description.actuators.count; a++) {
        if (record_motor(stepper, a, partials)) {
            continue;
        }
        const uk_actuator_spec *spec = spec_of(stepper, a);
        const uk_pull *pull = &stepper->pulls[a];
        const uk_row d_force = uk_pull_record(stepper, a, place_of(stepper, pull),
                                              record_law(stepper, a, partials), partials);
        for (int k = 0; k < pull->spread_count; k++) {
            const uk_line line = uk_dof_line(stepper->model->joints[spec->joint].dof + k);
            uk_line_record_push(stepper, line, stepper->kick * spec->gear[k], d_force, partials);
            uk_line_record_push(stepper, line, stepper->kick * pull->at_rest,
                                uk_param_row(&partials->params, UK_FIELD_ACTUATOR_GEAR, a, k),
                                partials);
        }
        if (spec->transmission == UK_DRIVES_SITE) {
            uk_thrust_record(stepper, a, pull->at_rest, d_force, partials);
        }
    }
}
