#include "src/dynamics/inertia_rows.h"

/* The symmetric bilinear form whose value at (r, r) is the parallel-axis term |r|^2 I - r r'. */
static uk_mat3 parallel_axis(uk_vec3 a, uk_vec3 b) {
    const uk_mat3 both = uk_mat3_add_scaled(uk_mat3_outer(a, b), 1, uk_mat3_outer(b, a));
    return uk_mat3_add_scaled(uk_mat3_diagonal(uk_vec3_dot(a, b)), -0.5, both);
}

/* The shift of the link's own centre adds nothing to the tensor, which is least about it. */
int uk_inertia_changes(const uk_model *model, const uk_param_rows *params, int body,
                       uk_inertia_change changes[UK_INERTIA_ENTRIES]) {
    const uk_placement place = model->bodies[body];
    if (place.link == UK_WORLD) {
        return 0;
    }
    const uk_body_spec *spec = &model->description.bodies.items[body];
    const uk_vec3 arm = uk_vec3_sub(uk_pose_apply(place.pose, uk_vec3_load(spec->com)),
                                    model->links[place.link].inertia.com);
    int count = 0;
    const uk_row mass = uk_param_row(params, UK_FIELD_BODY_MASS, body, 0);
    if (mass) {
        changes[count++] = (uk_inertia_change){mass, 1, arm, parallel_axis(arm, arm)};
    }
    const uk_row com = uk_param_row(params, UK_FIELD_BODY_COM, body, 0);
    for (int k = 0; k < 3 && com; k++) {
        const uk_vec3 moment =
            uk_vec3_scale(spec->mass, uk_quat_rotate(place.pose.rotation, uk_vec3_basis(k)));
        changes[count++] =
            (uk_inertia_change){com + k, 0, moment, uk_mat3_scale(2, parallel_axis(arm, moment))};
    }
    const uk_row inertia = uk_param_row(params, UK_FIELD_BODY_INERTIA, body, 0);
    for (int k = 0; k < 6 && inertia; k++) {
        double entries[6] = {0};
        entries[k] = 1;
        changes[count++] =
            (uk_inertia_change){.row = inertia + k,
                                .tensor = uk_mat3_congruence(uk_quat_matrix(place.pose.rotation),
                                                             uk_mat3_symmetric(entries))};
    }
    return count;
}

uk_vec6 uk_momentum_change(const uk_inertia_change *change, const uk_link_frame *frame,
                           const uk_vec6 *twist) {
    const uk_vec3 omega = uk_angular(twist);
    const uk_vec3 velocity = uk_velocity_at(twist, frame->com);
    const uk_vec3 moment = uk_mat3_apply(frame->matrix, change->moment);
    const uk_vec3 linear = uk_vec3_add_scaled(uk_vec3_cross(omega, moment), change->mass, velocity);
    const uk_vec3 spin = uk_mat3_apply(uk_mat3_congruence(frame->matrix, change->tensor), omega);
    return uk_wrench_at(frame->com, linear, uk_vec3_add(spin, uk_vec3_cross(moment, velocity)));
}
