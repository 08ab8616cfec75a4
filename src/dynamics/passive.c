#include "src/dynamics/passive.h"

static const uk_joint_spec *joint_of(const uk_model *model, const uk_motion *motion) {
    return &model->description.joints.items[motion->joint];
}

/* From the spring's rest; x alone unless the motion is a ball. */
static uk_vec3 stretch_of(const uk_model *model, const uk_motion *motion, const double *qpos) {
    if (motion->type == UK_JOINT_BALL) {
        return uk_quat_difference(uk_quat_load(model->qpos0 + motion->qpos),
                                  uk_quat_load(qpos + motion->qpos));
    }
    return (uk_vec3){qpos[motion->qpos] - motion->rest, 0, 0};
}

/* How far past the start the spring looks. */
static double travel(const uk_stepper *stepper, int dof, double now, double before) {
    return stepper->model->dofs[dof].stiff_spring
               ? uk_sensed_travel(&stepper->scheme, stepper->h, now, before)
               : 0;
}

/* The impulse against these velocities. */
static double resistance(const uk_stepper *stepper, const uk_joint_spec *joint, int dof, double now,
                         double before) {
    return stepper->kick * (joint->damping * uk_sensed_rate(&stepper->scheme, now, before) +
                            joint->stiffness * travel(stepper, dof, now, before));
}

/* Armature per stiffness. A spring that acts at the start is stable while k h^2 < 4 m, but a pose
 * can bring the inertia m as near 0 as it likes. An armature of k h^2 / 2 bounds m from below with
 * a margin of two, for any number of springs together, and unlike damping it keeps energy. */
static double spring_armature_slope(const uk_model *model, int dof) {
    const double timestep = model->description.options.timestep;
    return model->dofs[dof].stiff_spring ? 0 : timestep * timestep / 2;
}

void uk_passive_init(uk_stepper *stepper) {
    for (int j = 0; j < stepper->model->nv; j++) {
        const uk_joint_spec *joint = uk_dof_joint(stepper->model, j);
        stepper->armatures[j] =
            joint->armature + spring_armature_slope(stepper->model, j) * joint->stiffness;
        stepper->dampings[j] = joint->damping;
    }
    for (int m = 0; m < stepper->model->motion_count; m++) {
        if (joint_of(stepper->model, &stepper->model->motions[m])->stiffness > 0) {
            stepper->springs[stepper->spring_count++] = m;
        }
    }
}

void uk_passive_add_armature(const uk_model *model, int dof, double scale, uk_partials *partials) {
    const int joint = model->dofs[dof].joint;
    uk_tape_add(&partials->tape, scale,
                uk_param_row(&partials->params, UK_FIELD_JOINT_ARMATURE, joint, 0));
    uk_tape_add(&partials->tape, scale * spring_armature_slope(model, dof),
                uk_param_row(&partials->params, UK_FIELD_JOINT_STIFFNESS, joint, 0));
}

static void add_spring(const uk_stepper *stepper, int j, double stiffness, double stretch) {
    const double rate = stepper->kick * stiffness;
    stepper->drive[j] -= rate * (stretch + travel(stepper, j, 0, stepper->u_before[j]));
    stepper->problem.matrix.diagonal[j] += rate * travel(stepper, j, 1, 0);
}

UK_KERNEL void uk_passive_begin(uk_stepper *stepper) {
    const uk_model *model = stepper->model;
    const double now = stepper->kick * stepper->scheme.rate_now;
    const double before = stepper->kick * stepper->scheme.rate_before;
    double *drive = stepper->drive;
    double *diagonal = stepper->problem.matrix.diagonal;
    for (int j = 0; j < model->nv; j++) {
        const double armature = stepper->armatures[j];
        const double damping = stepper->dampings[j];
        drive[j] = armature * stepper->velocity[j] - before * damping * stepper->u_before[j];
        diagonal[j] = armature + now * damping;
    }
    for (int s = 0; s < stepper->spring_count; s++) {
        const uk_motion *motion = &model->motions[stepper->springs[s]];
        const double stiffness = joint_of(model, motion)->stiffness;
        const uk_vec3 stretch = stretch_of(model, motion, stepper->qpos);
        add_spring(stepper, motion->dof, stiffness, stretch.x);
        if (motion->type == UK_JOINT_BALL) {
            add_spring(stepper, motion->dof + 1, stiffness, stretch.y);
            add_spring(stepper, motion->dof + 2, stiffness, stretch.z);
        }
    }
}

/* With the end pose still, u falls by 1 / h for each unit of position. */
UK_KERNEL void uk_passive_find_slopes(const uk_stepper *stepper, uk_own_slopes *slopes) {
    const uk_model *model = stepper->model;
    const double rate = 1 / stepper->h;
    const double now = stepper->kick * stepper->scheme.rate_now;
    for (const uk_motion *m = model->motions; m < model->motions + model->motion_count; m++) {
        const double *armatures = stepper->armatures + m->dof;
        uk_own_slopes *own = slopes + m->dof;
        if (m->type == UK_JOINT_BALL) {
            for (int k = 0; k < 3; k++) {
                own[k] = (uk_own_slopes){0, armatures[k]};
            }
        } else {
            *own =
                (uk_own_slopes){rate * (*armatures + now * stepper->dampings[m->dof]), *armatures};
        }
    }
    for (int s = 0; s < stepper->spring_count; s++) {
        const uk_motion *m = &model->motions[stepper->springs[s]];
        if (m->type != UK_JOINT_BALL) {
            slopes[m->dof].per_position += stepper->kick * joint_of(model, m)->stiffness *
                                           (rate * travel(stepper, m->dof, 1, 0) - 1);
        }
    }
}

static void record_ball(const uk_stepper *stepper, const uk_motion *motion, uk_partials *partials) {
    const uk_joint_spec *joint = joint_of(stepper->model, motion);
    uk_tape *tape = &partials->tape;
    if (joint->stiffness == 0 && joint->damping == 0 && joint->armature == 0) {
        return;
    }
    const uk_mat3 stretch_slope =
        joint->stiffness > 0 ? uk_log_jacobian(stretch_of(stepper->model, motion, stepper->qpos))
                             : (uk_mat3){0};
    for (int k = 0; k < 3; k++) {
        const int j = motion->dof + k;
        uk_tape_add(tape, 1, partials->equations.forces[j]);
        uk_tape_add(tape,
                    (stepper->armatures[j] + resistance(stepper, joint, j, 1, 0)) / stepper->h,
                    partials->lag[j]);
        uk_tape_add3(tape, -stepper->kick * joint->stiffness, stretch_slope.row[k],
                     uk_rows_load(partials->position + motion->dof));
        partials->equations.forces[j] = uk_tape_close(tape);
    }
}

/* What a trail senses of its lead. */
static void record_lead(const uk_stepper *stepper, uk_partials *partials) {
    uk_row *forces = partials->equations.forces;
    for (int j = 0; j < stepper->model->nv; j++) {
        const double slope = -resistance(stepper, uk_dof_joint(stepper->model, j), j, 0, 1);
        forces[j] = uk_tape_sum(&partials->tape, 1, forces[j], slope, partials->u_before[j]);
    }
}

static void record_parameters(const uk_stepper *stepper, const uk_motion *motion,
                              uk_partials *partials) {
    uk_tape *tape = &partials->tape;
    const double kick = stepper->kick;
    double stretch[3];
    uk_vec3_store(stretch_of(stepper->model, motion, stepper->qpos), stretch);
    for (int k = 0; k < uk_joint_nv(motion->type); k++) {
        const int j = motion->dof + k;
        const double u = stepper->u[j];
        uk_tape_add(tape, 1, partials->equations.forces[j]);
        uk_tape_add(tape, -kick * (stretch[k] + travel(stepper, j, u, stepper->u_before[j])),
                    uk_param_row(&partials->params, UK_FIELD_JOINT_STIFFNESS, motion->joint, 0));
        uk_tape_add(tape, -kick * uk_sensed_rate(&stepper->scheme, u, stepper->u_before[j]),
                    uk_param_row(&partials->params, UK_FIELD_JOINT_DAMPING, motion->joint, 0));
        uk_passive_add_armature(stepper->model, j, stepper->velocity[j] - u, partials);
        partials->equations.forces[j] = uk_tape_close(tape);
    }
}

void uk_passive_record(const uk_stepper *stepper, uk_partials *partials) {
    const uk_model *model = stepper->model;
    const uk_motion *end = model->motions + model->motion_count;
    for (const uk_motion *motion = model->motions; motion < end; motion++) {
        if (motion->type == UK_JOINT_BALL) {
            record_ball(stepper, motion, partials);
        }
    }
    if (stepper->scheme.rate_before != 0 || stepper->scheme.reach_before != 0) {
        record_lead(stepper, partials);
    }
    for (const uk_motion *motion = model->motions;
         motion < end && uk_passive_has_rows(&partials->params); motion++) {
        record_parameters(stepper, motion, partials);
    }
}

double uk_spring_energy(const uk_model *model, const double *qpos) {
    double energy = 0;
    for (int m = 0; m < model->motion_count; m++) {
        const uk_vec3 stretch = stretch_of(model, &model->motions[m], qpos);
        energy +=
            joint_of(model, &model->motions[m])->stiffness * uk_vec3_dot(stretch, stretch) / 2;
    }
    return energy;
}
