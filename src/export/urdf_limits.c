#include "src/export/urdf_limits.h"

#include "src/model/drag_box.h"
#include "src/model/pairs.h"
#include "src/model/unit.h"
#include "src/support/error.h"

static uk_status refuse(const char *what, const char *kind, const char *name, uk_error *error) {
    return UK_FAIL(
        error, UK_BAD_MODEL,
        "URDF cannot hold %s, which %s \"%s\" has; write MJCF, to a name that ends in .xml", what,
        kind, name);
}

bool uk_urdf_collides(const uk_geom_spec *geom) {
    return geom->contype || geom->conaffinity;
}

static bool is_ground(const uk_geom_spec *geom) {
    return geom->shape == UK_SHAPE_PLANE && geom->body == UK_WORLD && geom->position[2] == 0 &&
           uk_largest_magnitude(geom->quaternion + 1, 2) == 0 && geom->friction == 0 &&
           geom->restitution == 0 && geom->priority == 0 && geom->condim <= 3 &&
           ((geom->contype | geom->conaffinity) & 1U) &&
           uk_largest_magnitude(geom->friction_axis, 3) == 0 &&
           uk_largest_magnitude(geom->surface_velocity, 6) == 0;
}

static const char *geom_fault(const uk_geom_spec *geom) {
    if (is_ground(geom) || !uk_urdf_collides(geom)) {
        return NULL;
    }
    if (geom->shape == UK_SHAPE_PLANE || geom->shape == UK_SHAPE_CONE) {
        return "the shape of a plane or a cone";
    }
    if (geom->restitution > 0) {
        return "restitution";
    }
    if (geom->condim != 3 || uk_largest_magnitude(geom->friction_axis, 3) > 0 ||
        uk_largest_magnitude(geom->surface_velocity, 6) > 0) {
        return "any friction but plain sliding";
    }
    return geom->contype != 1 || geom->conaffinity != 1 || geom->priority != 0
               ? "contact masks or a priority"
               : NULL;
}

const uk_closure_spec *uk_urdf_mimic_of(const uk_description *description, int joint) {
    for (int c = 0; c < description->closures.count; c++) {
        const uk_closure_spec *closure = &description->closures.items[c];
        if (closure->type == UK_CLOSE_JOINTS && closure->child == joint) {
            return closure;
        }
    }
    return NULL;
}

static const char *closure_fault(const uk_description *description,
                                 const uk_closure_spec *closure) {
    if (closure->type != UK_CLOSE_JOINTS) {
        return "a loop";
    }
    if (closure->inactive || closure->parent < 0 ||
        uk_largest_magnitude(closure->coefficients + 2, 3) > 0) {
        return "a coupling that is switched off, has no leader or is not linear";
    }
    int chain = 0;
    for (const uk_closure_spec *link = closure; link && chain <= description->closures.count;
         chain++) {
        link = uk_urdf_mimic_of(description, link->parent);
    }
    return uk_urdf_mimic_of(description, closure->child) != closure ||
                   chain > description->closures.count
               ? "a joint that follows two others, or itself"
               : NULL;
}

static const char *joint_fault(const uk_description *description, int index) {
    const uk_joint_spec *joint = &description->joints.items[index];
    for (int j = 0; j < index; j++) {
        if (description->joints.items[j].body == joint->body) {
            return "a body that is shared with another joint";
        }
    }
    bool has_motor = false;
    for (int a = 0; a < description->actuators.count; a++) {
        has_motor = has_motor || description->actuators.items[a].joint == index;
    }
    const bool mimics = uk_urdf_mimic_of(description, index) != NULL;
    if (has_motor == mimics && uk_joint_nv(joint->type) == 1) {
        return mimics ? "a motor on a mimic" : "motion without a motor";
    }
    if (joint->type == UK_JOINT_BALL && joint->limited) {
        return "a cone limit";
    }
    if (joint->stiffness > 0 || joint->armature > 0) {
        return "a spring or an armature";
    }
    return uk_largest_magnitude(joint->position, 3) > 0 || (joint->reference != 0 && !mimics)
               ? "an anchor or a reference away from zero"
               : NULL;
}

static bool is_plain_motor(const uk_description *description, int index) {
    const uk_actuator_spec *actuator = &description->actuators.items[index];
    return actuator->type == UK_ACTUATOR_MOTOR && actuator->joint >= 0 &&
           (index == 0 || description->actuators.items[index - 1].joint < actuator->joint) &&
           uk_joint_nv(description->joints.items[actuator->joint].type) == 1 &&
           actuator->gear[0] == 1 && !actuator->force_limited &&
           actuator->activation == UK_ACTIVATION_NONE &&
           actuator->ctrl_range[0] == -actuator->ctrl_range[1];
}

/* Whether the geom is on a fixed base, and may touch a link that is jointed to it. */
static bool base_touches_its_neighbours(const uk_model *model, int base) {
    const uk_description *description = &model->description;
    if (model->geoms[base].link != UK_WORLD || description->geoms.items[base].body == UK_WORLD) {
        return false;
    }
    for (int g = 0; g < description->geoms.count; g++) {
        const int link = model->geoms[g].link;
        if (link != UK_WORLD && model->links[link].root == link &&
            uk_dof_joint(model, model->tree.nodes[link].first)->type != UK_JOINT_FREE &&
            uk_geoms_may_collide(model, base, g)) {
            return true;
        }
    }
    return false;
}

/* The reader excludes a fixed base from the links that are jointed to it, and no others. */
static bool has_own_contact_rules(const uk_model *model) {
    const uk_description *description = &model->description;
    for (int e = 0; e < description->exclusions.count; e++) {
        const int *bodies = description->exclusions.items[e].bodies;
        if (bodies[0] == UK_WORLD || bodies[1] == UK_WORLD) {
            return true;
        }
        const int links[2] = {model->bodies[bodies[0]].link, model->bodies[bodies[1]].link};
        const int moving = links[links[0] == UK_WORLD];
        if ((links[0] != UK_WORLD && links[1] != UK_WORLD) ||
            (moving != UK_WORLD && model->links[moving].root != moving)) {
            return true;
        }
    }
    const uk_builder_options *options = &description->options;
    return description->pairs.count > 0 || options->no_contact || options->parents_collide ||
           options->pyramid_cone;
}

static uk_status check_beyond_tree(const uk_description *description, uk_stop stop,
                                   uk_error *error) {
    for (int c = 0; c < description->closures.count; c++) {
        const uk_closure_spec *closure = &description->closures.items[c];
        UK_TRY(uk_check_saving(stop, error));
        const char *fault = closure_fault(description, closure);
        UK_TRY(fault ? refuse(fault, "closure", closure->name, error) : UK_OK);
    }
    for (int b = 0; b < description->bodies.count; b++) {
        const uk_body_spec *body = &description->bodies.items[b];
        if (body->gravity_compensation != 0 || body->mocap) {
            return refuse(body->mocap ? "a mocap pose" : "gravity compensation", "body", body->name,
                          error);
        }
    }
    if (description->tendons.count > 0) {
        return refuse("a path", "tendon", description->tendons.items[0].name, error);
    }
    if (description->sensors.count > 0) {
        return refuse("readings", "sensor", description->sensors.items[0].name, error);
    }
    if (description->sites.count > 0) {
        return refuse("a frame of its own", "site", description->sites.items[0].name, error);
    }
    return description->keyframes.count > 0
               ? refuse("a state", "keyframe", description->keyframes.items[0].name, error)
               : UK_OK;
}

uk_status uk_urdf_check(const uk_model *model, uk_stop stop, uk_error *error) {
    const uk_description *description = &model->description;
    UK_TRY(check_beyond_tree(description, stop, error));
    bool base_touches = false;
    for (int g = 0; g < description->geoms.count; g++) {
        UK_TRY(uk_check_saving(stop, error));
        base_touches = base_touches || base_touches_its_neighbours(model, g);
        const char *fault = geom_fault(&description->geoms.items[g]);
        UK_TRY(fault ? refuse(fault, "geom", description->geoms.items[g].name, error) : UK_OK);
    }
    for (int j = 0; j < description->joints.count; j++) {
        UK_TRY(uk_check_saving(stop, error));
        const char *fault = joint_fault(description, j);
        UK_TRY(fault ? refuse(fault, "joint", description->joints.items[j].name, error) : UK_OK);
    }
    for (int a = 0; a < description->actuators.count; a++) {
        if (!is_plain_motor(description, a)) {
            return refuse("more than a plain motor's settings", "actuator",
                          description->actuators.items[a].name, error);
        }
    }
    const uk_builder_options usual = UK_BUILDER_OPTIONS_INIT;
    const double *gravity = description->options.gravity;
    if (uk_vec3_norm(uk_vec3_sub(uk_vec3_load(gravity), uk_vec3_load(usual.gravity))) > 0 ||
        uk_has_fluid(description) || base_touches || has_own_contact_rules(model)) {
        return UK_FAIL(
            error, UK_BAD_MODEL,
            "URDF cannot hold this model's gravity, fluid or contact rules; write MJCF, to a "
            "name that ends in .xml");
    }
    return UK_OK;
}
