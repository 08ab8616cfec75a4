#include "src/dynamics/dry_friction.h"

#include "src/dynamics/constraints.h"
#include "src/dynamics/lines.h"

/* The friction impulse is -bound u / speed, where speed (speed - c) = u^2. This is c: the velocity
 * over which sticking turns into sliding, however the step is split. */
static double transition_speed(const uk_stepper *stepper) {
    const double hard = 1e-9;
    return hard + stepper->smoothing / stepper->model->description.options.timestep;
}

/* The degrees of freedom, then the tendons. */
static int line_count(const uk_model *model) {
    return model->nv + model->description.tendons.count;
}

static uk_line line_at(const uk_model *model, int index) {
    return index < model->nv ? uk_dof_line(index) : uk_gauge_line(index - model->nv);
}

static double friction_loss_of(const uk_model *model, uk_line line) {
    return line.dof >= 0 ? uk_dof_joint(model, line.dof)->friction_loss
                         : model->description.tendons.items[line.gauge].friction_loss;
}

static uk_row friction_loss_row(const uk_model *model, uk_line line, const uk_param_rows *params) {
    return line.dof >= 0
               ? uk_param_row(params, UK_FIELD_JOINT_FRICTIONLOSS, model->dofs[line.dof].joint, 0)
               : uk_param_row(params, UK_FIELD_TENDON_FRICTIONLOSS, line.gauge, 0);
}

bool uk_model_has_dry_friction(const uk_model *model) {
    for (int i = 0; i < line_count(model); i++) {
        if (friction_loss_of(model, line_at(model, i)) != 0) {
            return true;
        }
    }
    return false;
}

bool uk_dry_friction_add(uk_stepper *stepper) {
    for (int i = 0; stepper->has_dry_friction && i < line_count(stepper->model); i++) {
        const uk_line line = line_at(stepper->model, i);
        const double friction_loss = friction_loss_of(stepper->model, line);
        if (friction_loss == 0 || !uk_line_moves(stepper, line)) {
            continue;
        }
        uk_role *role = NULL;
        uk_constraint *c = uk_constraints_draft(stepper, UK_ROLE_DRY_FRICTION,
                                                uk_role_key(UK_ROLE_DRY_FRICTION, i, 0, 0), &role);
        if (!c) {
            return false;
        }
        uk_line_attach(stepper, line, role, c);
        c->first_row = 1;
        c->end_row = 2;
        c->bound = stepper->kick * friction_loss;
        c->friction_kappa = c->bound * transition_speed(stepper);
        c->friction_share = 1;
        if (!uk_constraints_accept(stepper)) {
            return false;
        }
    }
    return true;
}

void uk_dry_friction_record(const uk_stepper *stepper, int index, uk_partials *partials) {
    const uk_line line = stepper->roles.items[index].line;
    uk_constraint_rows *rows = &partials->equations.constraints.items[index];
    rows->value[1] =
        uk_tape_sum(&partials->tape, -1 / stepper->h, uk_line_rows(partials, line).lag, 0, 0);
    rows->bound = uk_tape_sum(&partials->tape, stepper->kick,
                              friction_loss_row(stepper->model, line, &partials->params), 0, 0);
    rows->friction_kappa =
        uk_tape_sum(&partials->tape, transition_speed(stepper), rows->bound, 0, 0);
}

void uk_dry_friction_record_absent(const uk_stepper *stepper, uk_partials *partials) {
    const uk_param_rows *params = &partials->params;
    const double c = transition_speed(stepper);
    const bool any =
        params->used[UK_FIELD_JOINT_FRICTIONLOSS] || params->used[UK_FIELD_TENDON_FRICTIONLOSS];
    for (int i = 0; any && i < line_count(stepper->model); i++) {
        const uk_line line = line_at(stepper->model, i);
        if (friction_loss_of(stepper->model, line) == 0) {
            const double u = uk_line_rate(stepper, line);
            const double speed = (c + sqrt(c * c + 4 * u * u)) / 2;
            uk_line_record_push(stepper, line, -stepper->kick * u / speed,
                                friction_loss_row(stepper->model, line, params), partials);
        }
    }
}
