/* The values of links.h, for a group of links at a time. */
#include "src/dynamics/links.h"
#include "src/dynamics/momentum_groups.h"

UK_WIDE_KERNEL(void, uk_links_layout)(uk_stepper *stepper, uk_layout *layout) {
    const int count = stepper->model->tree.node_count;
    UK_TAKE(layout, stepper->links, uk_padded(count) + 1);
    UK_TAKE(layout, stepper->momentum_groups, uk_group_count(count));
    UK_TAKE(layout, stepper->twists, uk_padded(count));
    UK_TAKE(layout, stepper->next_twists, uk_padded(count));
    UK_TAKE(layout, stepper->problem.wrenches, uk_padded(count));
    UK_TAKE(layout, stepper->problem.matrix.blocks, uk_padded(count));
}

static int links_from(const uk_stepper *stepper, int group) {
    return stepper->model->tree.node_count - UK_WIDTH * group;
}

static void begin(bool is_half, uk_stepper *stepper, int group) {
    const int first = UK_WIDTH * group;
    uk_spacing of_links = uk_spacing_of(links_from(stepper, group), sizeof(uk_link));
    of_links.is_half = is_half;
    const uk_spacing q = uk_spacing_padded(is_half, sizeof(uk_link_step));
    const uk_inertia *inertia = &uk_moving_link(stepper, first)->inertia;
    uk_link_step *link = &stepper->links[first];
    const uk_wide33 tensor =
        uk_wide33_congruence(uk_wide33_gather(&stepper->start.links[first].matrix,
                                              uk_spacing_padded(is_half, sizeof(uk_link_frame))),
                             uk_wide33_gather(&inertia->tensor, of_links));
    const uk_wide_spatial twist = uk_wide_spatial_gather(
        stepper->twists[first].v, uk_spacing_padded(is_half, sizeof(uk_vec6)));
    const uk_wide3 com = stepper->start.link_groups[group].com;
    const uk_wide mass = uk_wide_gather(&inertia->mass, of_links);
    const uk_vec3 fall =
        uk_vec3_scale(stepper->kick, uk_vec3_load(stepper->model->description.options.gravity));
    const uk_wide3 spin = uk_wide33_apply(tensor, twist.angular);
    const uk_wide3 linear =
        uk_wide3_scale(mass, uk_wide3_add_cross(twist.linear, twist.angular, com));
    const uk_wide3 fallen = {linear.x + mass * fall.x, linear.y + mass * fall.y,
                             linear.z + mass * fall.z};
    stepper->momentum_groups[group].mass = mass;
    stepper->momentum_groups[group].tensor = tensor;
    uk_wide_spatial_scatter(twist.angular, twist.linear, link->twist.v, q);
    const uk_wide3 moment = uk_wide3_add_cross(spin, com, linear);
    stepper->momentum_groups[group].momentum = (uk_wide_spatial){moment, linear};
    uk_wide_spatial_scatter(moment, linear, link->momentum.v, q);
    uk_wide_spatial_scatter(uk_wide3_add_cross(spin, com, fallen), fallen, link->incoming.v, q);
}

UK_WIDE_KERNEL(void, uk_links_begin)(uk_stepper *stepper) {
    const uk_tree *tree = &stepper->model->tree;
    uk_tree_spread(tree, stepper->start.axes, stepper->velocity, stepper->twists);
    for (int g = 0; g < uk_group_count(tree->node_count); g++) {
        UK_ON_GROUP(links_from(stepper, g), begin, stepper, g);
    }
}

static void evaluate(bool is_half, const uk_stepper *stepper, int group) {
    const int first = UK_WIDTH * group;
    const uk_spacing q = uk_spacing_padded(is_half, sizeof(uk_link_step));
    uk_momentum_group *own = &stepper->momentum_groups[group];
    const uk_wide_turn turn = own->turn;
    uk_link_step *link = &stepper->links[first];
    uk_vec6 *wrenches = &stepper->problem.wrenches[first];
    const uk_wide rate = uk_wide_all(1 / stepper->h);
    const uk_wide3 y = uk_wide3_scale(rate, uk_wide33_apply(own->tensor, turn.phi));
    const uk_wide3 once = uk_wide3_cross(turn.phi, y);
    const uk_wide3 linear =
        uk_wide3_scale(own->mass * rate, stepper->end.link_groups[group].com_travel);
    uk_wide3 moment = uk_wide3_add_cross(y, stepper->start.link_groups[group].com, linear);
    moment = uk_wide3_add_scaled(moment, uk_wide_all(0.5), once);
    moment = uk_wide3_add_cross(moment, uk_wide3_scale(turn.coefficient, turn.phi), once);
    const uk_wide_spatial incoming = uk_wide_spatial_gather(link->incoming.v, q);
    uk_wide_spatial_scatter(uk_wide3_sub(incoming.angular, moment),
                            uk_wide3_sub(incoming.linear, linear), wrenches->v,
                            uk_spacing_padded(is_half, sizeof *wrenches));
    own->carried = (uk_wide_spatial){moment, linear};
    uk_wide_scatter2(turn.phi.x, turn.phi.y, &link->turn.x, q);
    uk_wide_scatter2(turn.phi.z, turn.coefficient, &link->turn.z, q);
}

/* In two passes, since short loops let the processor overlap their rounds. */
UK_WIDE_KERNEL(bool, uk_links_evaluate)(uk_stepper *stepper, uk_span links, double turn_limit) {
    const uk_span groups = uk_groups_of(links);
    uk_wide largest = {0};
    for (int g = groups.first; g < groups.end; g++) {
        uk_wide_quat_log(&stepper->end.link_groups[g].turn, &stepper->momentum_groups[g].turn);
        largest = uk_wide_max(largest, stepper->momentum_groups[g].turn.squared);
    }
    for (int g = groups.first; g < groups.end; g++) {
        UK_ON_GROUP(links_from(stepper, g), evaluate, stepper, g);
    }
    return uk_wide_less(largest, uk_wide_all(turn_limit * turn_limit)) ==
           (1U << (unsigned)UK_WIDTH) - 1;
}

UK_WIDE_KERNEL(void, uk_links_complete)(uk_stepper *stepper) {
    uk_wide largest = {0};
    for (int g = 0; g < uk_group_count(stepper->model->tree.node_count); g++) {
        const uk_momentum_group *own = &stepper->momentum_groups[g];
        const int first = UK_WIDTH * g;
        uk_wide_spatial_scatter(own->carried.angular, own->carried.linear,
                                stepper->links[first].carried.v,
                                uk_spacing_padded(false, sizeof(uk_link_step)));
        largest = uk_wide_max(largest, own->turn.squared);
    }
    double most = 0;
    for (int lane = 0; lane < UK_WIDTH; lane++) {
        most = uk_max(most, largest[lane]);
    }
    stepper->largest_turn = sqrt(most);
}

/* With y = J phi and T's coefficient c, which has the slope c' in |phi|^2,
 *   d(T y) / d(phi) = T J - [y] / 2 + c (phi . y + phi y' - 2 y phi') + 2 c' phi x (phi x y) phi'.
 */
static uk_wide33 spin_slope(uk_wide_turn turn, uk_wide33 bending, uk_wide33 tensor) {
    const uk_wide3 y = uk_wide33_apply(tensor, turn.phi);
    const uk_wide c = turn.coefficient;
    const uk_wide c_slope = uk_wide_log_coefficient_slope(turn);
    const uk_wide along = uk_wide3_dot(turn.phi, y);
    const uk_wide3 per_phi = uk_wide3_add_scaled(
        uk_wide3_scale(-2 * (c + c_slope * turn.squared), y), 2 * c_slope * along, turn.phi);
    uk_wide33 slope = uk_wide33_skew(c * along, uk_wide3_scale(uk_wide_all(-0.5), y));
    slope = uk_wide33_add_outer(slope, uk_wide3_scale(c, turn.phi), y);
    slope = uk_wide33_add_outer(slope, per_phi, turn.phi);
    return uk_wide33_add(slope, uk_wide33_multiply_transposed(bending, tensor));
}

/* A block is h d(carried) / d(twist of the end pose). */
static void differentiate(bool is_half, const uk_stepper *stepper, int group) {
    uk_momentum_group *own = &stepper->momentum_groups[group];
    const uk_wide33 bending = uk_wide_log_jacobian(own->turn);
    const uk_wide33 block =
        uk_wide33_multiply_transposed(spin_slope(own->turn, bending, own->tensor), bending);
    const int first = UK_WIDTH * group;
    own->spin_block = block;
    uk_wide_inertia_scatter(
        own->mass, stepper->start.link_groups[group].com, stepper->end.link_groups[group].com,
        block, &stepper->problem.matrix.blocks[first], uk_spacing_padded(is_half, sizeof(uk_mat6)));
}

UK_WIDE_KERNEL(void, uk_links_differentiate)(uk_stepper *stepper, uk_span links) {
    const uk_span groups = uk_groups_of(links);
    for (int g = groups.first; g < groups.end; g++) {
        UK_ON_GROUP(links_from(stepper, g), differentiate, stepper, g);
    }
}

static void load_inertias(bool is_half, const uk_stepper *stepper, int group, uk_side side,
                          uk_mat6 *inertias) {
    const uk_momentum_group *own = &stepper->momentum_groups[group];
    const uk_link_group *at =
        &(side == UK_LEFT ? &stepper->start : &stepper->end)->link_groups[group];
    uk_wide33 tensor = own->tensor;
    if (side == UK_RIGHT) {
        tensor = uk_wide33_congruence(uk_wide_quat_matrix(at->turn), tensor);
    }
    uk_wide_inertia_scatter(own->mass, at->com, at->com, tensor, inertias,
                            uk_spacing_padded(is_half, sizeof *inertias));
}

UK_WIDE_KERNEL(void, uk_links_load_inertias)(const uk_stepper *stepper, uk_side side,
                                             uk_mat6 *inertias) {
    for (int g = 0; g < uk_group_count(stepper->model->tree.node_count); g++) {
        UK_ON_GROUP(links_from(stepper, g), load_inertias, stepper, g, side,
                    inertias + (ptrdiff_t)UK_WIDTH * g);
    }
}
