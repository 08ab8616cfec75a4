/* Puts the matrices of pose_matrices.h on the tape. */
#include <string.h>

#include "src/dynamics/applied.h"
#include "src/dynamics/contact.h"
#include "src/dynamics/fluid.h"
#include "src/dynamics/pose_matrices.h"

/* Those of the links in a contact, each straight from the coordinates above it. */
static void record_touching_twists(const uk_stepper *stepper, uk_partials *partials) {
    const uk_tree_node *nodes = stepper->model->tree.nodes;
    for (int i = 0; i < stepper->constraints.count; i++) {
        const uk_role *role = &stepper->roles.items[i];
        if (role->kind != UK_ROLE_CONTACT || uk_contact_is_negligible(stepper, i)) {
            continue;
        }
        for (int side = 0; side < 2; side++) {
            const int link = role->contact.touch.links[side];
            uk_row6 *twist = &partials->start.twists[link];
            for (int k = uk_rows_any6(twist) ? UK_WORLD : link; k != UK_WORLD;
                 k = nodes[k].parent) {
                for (int j = nodes[k].first; j < nodes[k].first + nodes[k].count; j++) {
                    uk_tape_add_column(&partials->tape, 1, &stepper->start.axes[j],
                                       partials->position[j]);
                }
            }
            uk_tape_close6(&partials->tape, twist);
        }
    }
}

/* Whether nothing else in a step reads the links' twists. */
static bool has_contacts_alone(const uk_stepper *stepper, const uk_partials *partials) {
    return partials->params.count == 0 && !stepper->reads_end_frames && !uk_has_applied(stepper) &&
           !uk_has_fluid(&stepper->model->description) &&
           uk_pose_takes_matrices(stepper, true, partials);
}

void uk_pose_matrices_record(const uk_stepper *stepper, uk_pose_change change,
                             const uk_pose_stage *stage, uk_partials *partials,
                             uk_pose_rows *rows) {
    const uk_tree *tree = &stage->tree;
    const size_t row_bytes = (size_t)tree->size * sizeof(uk_row);
    const size_t link_bytes = (size_t)tree->node_count * sizeof(uk_row6);
    const int second = partials->matrices->second;
    uk_matrix_stage both;
    if (!uk_tape_add_matrix(&partials->tape, tree->size, second + tree->size, &both)) {
        return;
    }
    uk_pose_matrices_fill(partials->matrices, stage, &stepper->start, both.matrix);
    memset(both.inputs, 0, (size_t)second * sizeof(uk_row));
    memcpy(both.inputs, change.d_position, row_bytes);
    memcpy(both.inputs + second, stage->pose.is_end ? partials->start_position : change.d_velocity,
           row_bytes);
    for (int j = 0; j < tree->size; j++) {
        partials->equations.forces[j] = stage->pose.is_end ? 0 : both.first + j;
    }
    if (stage->pose.is_end) {
        partials->matrices->end = both;
    }
    memset(partials->equations.wrenches, 0, link_bytes);
    memset(rows->drifts, 0, link_bytes);
    memset(rows->twists, 0, link_bytes);
    if (stage->pose.wants_twists && !has_contacts_alone(stepper, partials)) {
        uk_tree_record_spread(tree, change.frames->axes, &partials->tape, change.d_position,
                              rows->twists);
    } else if (!stage->pose.is_end) {
        record_touching_twists(stepper, partials);
    }
}
