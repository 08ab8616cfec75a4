/* Turns a description into the tables of model.h. */
#include <stdlib.h>

#include "src/model/drag_box.h"
#include "src/model/keyframes.h"
#include "src/model/meshes.h"
#include "src/model/model.h"
#include "src/model/pairs.h"
#include "src/model/scales.h"
#include "src/model/sensors.h"
#include "src/model/validate.h"
#include "src/model/visuals.h"
#include "src/support/error.h"

/* Linked lists in the order of the description; -1 ends each. */
typedef struct family {
    int *first_child; /* bodies; first_child[UK_WORLD] is valid too. */
    int *next_sibling;
    int *first_joint;
    int *next_joint; /* joints */
    bool *placed;    /* bodies */
} family;

static void lay_out_family(family *f, const uk_description *description, uk_layout *layout) {
    UK_TAKE(layout, f->first_child, description->bodies.count + 1);
    UK_TAKE(layout, f->next_sibling, description->bodies.count);
    UK_TAKE(layout, f->first_joint, description->bodies.count);
    UK_TAKE(layout, f->next_joint, description->joints.count);
    UK_TAKE(layout, f->placed, description->bodies.count);
}

static void link_family(family *f, const uk_description *description) {
    *f->first_child++ = -1;
    for (int b = 0; b < description->bodies.count; b++) {
        f->first_child[b] = f->first_joint[b] = -1;
    }
    for (int b = description->bodies.count - 1; b >= 0; b--) {
        f->next_sibling[b] = f->first_child[description->bodies.items[b].parent];
        f->first_child[description->bodies.items[b].parent] = b;
    }
    for (int j = description->joints.count - 1; j >= 0; j--) {
        f->next_joint[j] = f->first_joint[description->joints.items[j].body];
        f->first_joint[description->joints.items[j].body] = j;
    }
}

/* Links and motions are not counted yet, so their tables get room for the most there can be. */
static void lay_out_model(uk_model *model, uk_layout *layout) {
    const uk_description *description = &model->description;
    UK_TAKE(layout, model->tree.nodes, description->joints.count);
    UK_TAKE(layout, model->links, description->joints.count);
    UK_TAKE(layout, model->motions, model->nv);
    UK_TAKE(layout, model->dofs, model->nv);
    UK_TAKE(layout, model->bodies, description->bodies.count);
    UK_TAKE(layout, model->body_order, description->bodies.count);
    UK_TAKE(layout, model->activations, description->actuators.count);
    UK_TAKE(layout, model->geoms, description->geoms.count);
    model->surfaces = (const uk_surface **)uk_layout_take(layout, (size_t)description->geoms.count *
                                                                      sizeof(void *));
    UK_TAKE(layout, model->joints, description->joints.count);
    UK_TAKE(layout, model->qpos0, model->nq);
    UK_TAKE(layout, model->sensor_addresses, description->sensors.count + 1);
    UK_TAKE(layout, model->scales.dof_mass, model->nv);
    UK_TAKE(layout, model->scales.balance_mass, model->nv);
    UK_TAKE(layout, model->scales.geom_mobility, description->geoms.count);
}

static bool allocate_tables(uk_model *model) {
    const uk_joint_spec *joints = model->description.joints.items;
    for (int j = 0; j < model->description.joints.count; j++) {
        model->nq += uk_joint_nq(joints[j].type);
        model->nv += uk_joint_nv(joints[j].type);
    }
    uk_layout layout = {0};
    lay_out_model(model, &layout);
    if (!uk_layout_allocate(&layout)) {
        return false;
    }
    lay_out_model(model, &layout);
    model->memory = layout.block;
    for (int j = 1; j < model->description.joints.count; j++) {
        model->joints[j].qpos = model->joints[j - 1].qpos + uk_joint_nq(joints[j - 1].type);
        model->joints[j].qvel = model->joints[j - 1].qvel + uk_joint_nv(joints[j - 1].type);
    }
    for (int a = 0; a < model->description.actuators.count; a++) {
        const bool has_state =
            model->description.actuators.items[a].activation != UK_ACTIVATION_NONE;
        model->activations[a] = has_state ? model->na++ : -1;
    }
    return true;
}

/* Appends the part of a joint that begins `offset` entries into its qpos and qvel. */
static void add_motion(uk_model *model, uk_motion motion, int offset) {
    uk_joint_address *address = &model->joints[motion.joint];
    motion.qpos = address->qpos + offset;
    motion.dof = model->tree.size;
    const bool is_free = model->description.joints.items[motion.joint].type == UK_JOINT_FREE;
    for (int i = 0; i < uk_joint_nv(motion.type); i++) {
        model->dofs[model->tree.size++] = (uk_dof){.joint = motion.joint,
                                                   .qvel = address->qvel + offset + i,
                                                   .slides = motion.type == UK_JOINT_SLIDE,
                                                   .is_free = is_free};
    }
    address->last_motion = model->motion_count;
    model->motions[model->motion_count++] = motion;
}

static void add_free_joint(uk_model *model, int joint, uk_link *link) {
    double *qpos0 = model->qpos0 + model->joints[joint].qpos;
    uk_vec3_store(link->offset.position, qpos0);
    uk_quat_store(link->offset.rotation, qpos0 + 3);
    link->offset = (uk_pose){.rotation = {.w = 1}};
    for (int i = 0; i < 3; i++) {
        const uk_motion slide = {
            .type = UK_JOINT_SLIDE, .joint = joint, .axis = uk_vec3_basis(i), .rest = qpos0[i]};
        add_motion(model, slide, i);
    }
    add_motion(model, (uk_motion){.type = UK_JOINT_BALL, .joint = joint}, 3);
}

static void add_joint(uk_model *model, int joint) {
    const uk_joint_spec *spec = &model->description.joints.items[joint];
    model->qpos0[model->joints[joint].qpos] = spec->type == UK_JOINT_BALL ? 1 : spec->reference;
    const uk_motion motion = {.type = spec->type,
                              .joint = joint,
                              .axis = uk_vec3_load(spec->axis),
                              .anchor = uk_vec3_load(spec->position),
                              .reference = spec->reference,
                              .rest = spec->spring_reference};
    add_motion(model, motion, 0);
}

/* Starts a link at `body`, which would have `place` if it had no joints. */
static uk_status add_link(uk_model *model, const family *f, int body, uk_placement place,
                          uk_error *error) {
    const int index = model->tree.node_count++;
    uk_link *link = &model->links[index];
    *link = (uk_link){.body = body,
                      .root = place.link == UK_WORLD ? index : model->links[place.link].root,
                      .first_motion = model->motion_count,
                      .offset = place.pose};
    const int first_dof = model->tree.size;
    for (int j = f->first_joint[body]; j >= 0; j = f->next_joint[j]) {
        const uk_joint_spec *spec = &model->description.joints.items[j];
        model->joints[j].dof = model->tree.size;
        model->joints[j].link = index;
        if (spec->type != UK_JOINT_FREE) {
            add_joint(model, j);
        } else if (place.link == UK_WORLD && j == f->first_joint[body] && f->next_joint[j] < 0) {
            add_free_joint(model, j, link);
        } else {
            return UK_FAIL_AT(error, UK_BAD_MODEL, model->description.options.source, spec->line,
                              "joint \"%s\": a free joint must be its body's only joint, under a "
                              "parent that does not move",
                              spec->name);
        }
    }
    link->motion_count = model->motion_count - link->first_motion;
    model->tree.nodes[index] = (uk_tree_node){place.link, first_dof, model->tree.size - first_dof};
    model->bodies[body] = (uk_placement){index, {.rotation = {.w = 1}}};
    return UK_OK;
}

static uk_status add_body(uk_model *model, const family *f, int body, uk_error *error) {
    const uk_body_spec *spec = &model->description.bodies.items[body];
    model->bodies[body] =
        uk_place_on_body(model, spec->parent, uk_pose_load(spec->position, spec->quaternion));
    if (f->first_joint[body] >= 0) {
        UK_TRY(add_link(model, f, body, model->bodies[body], error));
    }
    const uk_placement place = model->bodies[body];
    if (place.link != UK_WORLD) {
        uk_inertia *inertia = &model->links[place.link].inertia;
        *inertia =
            uk_inertia_combine(*inertia, uk_inertia_transform(place.pose, uk_body_inertia(spec)));
    }
    f->placed[body] = true;
    return UK_OK;
}

/* Depth first, without recursion: a chain may be thousands of bodies long. */
static uk_status add_bodies(uk_model *model, const family *f, uk_error *error) {
    const uk_body_spec *bodies = model->description.bodies.items;
    int *order = model->body_order;
    for (int body = f->first_child[UK_WORLD]; body >= 0;) {
        UK_TRY(add_body(model, f, body, error));
        *order++ = body;
        int next = f->first_child[body];
        for (; next < 0 && body != UK_WORLD; body = bodies[body].parent) {
            next = f->next_sibling[body];
        }
        body = next;
    }
    for (int body = 0; body < model->description.bodies.count; body++) {
        if (!f->placed[body]) {
            return UK_FAIL_AT(error, UK_BAD_MODEL, model->description.options.source,
                              bodies[body].line,
                              "body \"%s\": its parents form a cycle and never reach the world",
                              bodies[body].name);
        }
    }
    return UK_OK;
}

static uk_status build_links(uk_model *model, uk_error *error) {
    family f;
    uk_layout layout = {0};
    lay_out_family(&f, &model->description, &layout);
    if (!uk_layout_allocate(&layout)) {
        return UK_FAIL_MEMORY(error);
    }
    lay_out_family(&f, &model->description, &layout);
    link_family(&f, &model->description);
    const uk_status status = add_bodies(model, &f, error);
    free(layout.block);
    return status;
}

static uk_status place_geoms(uk_model *model, uk_error *error) {
    for (int g = 0; g < model->description.geoms.count; g++) {
        const uk_geom_spec *spec = &model->description.geoms.items[g];
        model->geoms[g] =
            uk_place_on_body(model, spec->body, uk_pose_load(spec->position, spec->quaternion));
        if (spec->shape == UK_SHAPE_PLANE && model->geoms[g].link != UK_WORLD) {
            return UK_FAIL_AT(error, UK_BAD_MODEL, model->description.options.source, spec->line,
                              "geom \"%s\": a plane must belong to a body that does not move",
                              spec->name);
        }
    }
    return UK_OK;
}

static uk_status compile(uk_model *model, const uk_model *original, uk_error *error) {
    if (!allocate_tables(model)) {
        return UK_FAIL_MEMORY(error);
    }
    uk_drag_boxes_fix(&model->description);
    UK_TRY(uk_sensors_complete(model, error));
    UK_TRY(build_links(model, error));
    UK_TRY(place_geoms(model, error));
    UK_TRY(uk_model_find_surfaces(model, original, error));
    UK_TRY(uk_linkage_build(model, error));
    UK_TRY(uk_model_measure(model, original, error));
    /* Vast numbers can spoil whatever was worked out since its object was added. */
    UK_TRY(uk_validate_objects(&model->description, UK_FROM_SOURCE, error));
    UK_TRY(uk_linkage_survey(model, original != NULL, error));
    UK_TRY(uk_keyframes_complete(model, error));
    return uk_model_index_pairs(model, error);
}

uk_status uk_model_compile(uk_description *description, const uk_model *original, uk_model **model,
                           uk_error *error) {
    uk_model *built = calloc(1, sizeof *built);
    if (!built) {
        uk_description_free(description);
        return UK_FAIL_MEMORY(error);
    }
    built->description = *description;
    *description = (uk_description){0};
    const uk_status status = compile(built, original, error);
    if (status == UK_OK) {
        *model = built;
    } else {
        uk_model_free(built);
    }
    return status;
}

void uk_model_free(uk_model *model) {
    if (model) {
        uk_appearance_free(model->appearance);
        uk_linkage_free(model);
        uk_description_free(&model->description);
        uk_key_map_free(&model->pairs);
        uk_key_map_free(&model->exclusions);
        free(model->memory);
        free(model);
    }
}
