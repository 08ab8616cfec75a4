/* A model as MJCF, with every value spelled out and the meshes inside. */
#include "src/export/mjcf.h"

#include <stdlib.h>
#include <string.h>

#include "src/export/by_body.h"
#include "src/formats/inertia.h"
#include "src/geometry/mesh.h"
#include "src/model/materials.h"
#include "src/model/objects.h"
#include "src/model/unit.h"
#include "src/model/validate.h"
#include "src/support/error.h"

static const char *const shape_words[] = {
    [UK_SHAPE_SPHERE] = "sphere",     [UK_SHAPE_CAPSULE] = "capsule",
    [UK_SHAPE_CYLINDER] = "cylinder", [UK_SHAPE_BOX] = "box",
    [UK_SHAPE_PLANE] = "plane",       [UK_SHAPE_ELLIPSOID] = "ellipsoid",
    [UK_SHAPE_MESH] = "mesh",         [UK_SHAPE_CONCAVE_MESH] = "sdf",
    [UK_SHAPE_CONE] = "cylinder"};

void uk_mjcf_open_tag(FILE *file, int depth, const char *tag, const char *name) {
    (void)fprintf(file, "%*s<%s", 2 * depth, "", tag);
    if (name) {
        uk_xml_text(file, "name", name);
    }
}

void uk_mjcf_put_unless_zero(FILE *file, const char *name, const double *values, int count) {
    if (uk_largest_magnitude(values, count) > 0) {
        uk_xml_numbers(file, name, values, count);
    }
}

void uk_mjcf_put_range(FILE *file, const char *name, const double *range) {
    const double least = range[0] == range[1] ? 1e-15 * fmax(1, fabs(range[1])) : 0;
    uk_xml_numbers(file, name, (double[]){range[0], range[1] + least}, 2);
}

static void put_pose(FILE *file, const double *position, const double *quaternion) {
    uk_mjcf_put_unless_zero(file, "pos", position, 3);
    if (quaternion[0] != 1 || uk_largest_magnitude(quaternion + 1, 3) > 0) {
        uk_xml_numbers(file, "quat", quaternion, 4);
    }
}

static bool lacks_its_mesh(const uk_geom_spec *geom) {
    return uk_shape_takes_mesh(geom->shape) && !geom->mesh;
}

static uk_status write_mesh(FILE *file, const uk_geom_spec *geom, uk_stop stop, uk_error *error) {
    const uk_soup *soup = uk_mesh_soup(geom->mesh);
    uk_mjcf_open_tag(file, 2, "mesh", geom->name);
    uk_xml_raw(file, " vertex=\"");
    for (int v = 0; v < soup->vertices.count; v++) {
        UK_TRY(uk_check_saving_mesh(stop, v, error));
        const uk_vec3 vertex = soup->vertices.items[v];
        uk_xml_raw(file, v > 0 ? " " : "");
        uk_xml_list(file, (double[]){vertex.x, vertex.y, vertex.z}, 3);
    }
    for (int t = 0; t < soup->triangles.count; t++) {
        UK_TRY(uk_check_saving_mesh(stop, t, error));
        const int *corners = soup->triangles.items[t].at;
        (void)fprintf(file, "%s%d %d %d", t == 0 ? "\" face=\"" : " ", corners[0], corners[1],
                      corners[2]);
    }
    uk_xml_raw(file, "\"/>\n");
    return UK_OK;
}

/* MuJoCo refuses a size of 0. */
static void put_size(FILE *file, uk_shape shape, const double *size) {
    const double least = 1e-15; /* m */
    uk_xml_numbers(file, "size",
                   (double[]){fmax(size[0], least), fmax(size[1], least), fmax(size[2], least)},
                   uk_shape_dimension_count(shape));
}

/* A mesh geom that has no mesh becomes a speck that touches nothing, and so keeps its number. */
static void write_geom(FILE *file, int depth, const uk_geom_spec *geom) {
    uk_mjcf_open_tag(file, depth, "geom", geom->name);
    if (lacks_its_mesh(geom)) {
        uk_xml_raw(file, " size=\"1e-6\" contype=\"0\" conaffinity=\"0\"/>\n");
        return;
    }
    uk_xml_text(file, "type", shape_words[geom->shape]);
    const double *size = geom->dimensions;
    if (geom->mesh) {
        uk_xml_text(file, "mesh", geom->name);
    } else if (geom->shape == UK_SHAPE_PLANE) {
        uk_xml_numbers(file, "size", (double[]){size[0], size[1], size[2] > 0 ? size[2] : 1}, 3);
    } else {
        put_size(file, geom->shape, size);
    }
    put_pose(file, geom->position, geom->quaternion);
    uk_xml_numbers(file, "friction",
                   (double[]){geom->friction, geom->spin_friction, geom->roll_friction}, 3);
    (void)fprintf(file, " condim=\"%d\" contype=\"%d\" conaffinity=\"%d\"", geom->condim,
                  (int)geom->contype, (int)geom->conaffinity);
    uk_mjcf_put_unless_zero(file, "priority", (double[]){geom->priority}, 1);
    uk_mjcf_put_unless_zero(file, "rgba", geom->rgba, 4);
    uk_xml_raw(file, "/>\n");
}

static void write_joint(FILE *file, int depth, const uk_joint_spec *joint) {
    static const char *const types[] = {"hinge", "slide", "ball", "free"};
    uk_mjcf_open_tag(file, depth, "joint", joint->name);
    uk_xml_text(file, "type", types[joint->type]);
    uk_mjcf_put_unless_zero(file, "pos", joint->position, 3);
    if (uk_joint_nv(joint->type) == 1) {
        uk_xml_numbers(file, "axis", joint->axis, 3);
        uk_mjcf_put_unless_zero(file, "ref", &joint->reference, 1);
        uk_mjcf_put_unless_zero(file, "springref", &joint->spring_reference, 1);
    }
    if (joint->limited) {
        uk_mjcf_put_range(
            file, "range",
            (double[]){joint->type == UK_JOINT_BALL ? 0 : joint->range[0], joint->range[1]});
    }
    uk_mjcf_put_unless_zero(file, "stiffness", &joint->stiffness, 1);
    uk_mjcf_put_unless_zero(file, "damping", &joint->damping, 1);
    uk_mjcf_put_unless_zero(file, "armature", &joint->armature, 1);
    uk_mjcf_put_unless_zero(file, "frictionloss", &joint->friction_loss, 1);
    uk_xml_raw(file, "/>\n");
}

static void write_site(FILE *file, int depth, const uk_site_spec *site) {
    uk_mjcf_open_tag(file, depth, "site", site->name);
    uk_xml_text(file, "type", shape_words[site->shape]);
    put_size(file, site->shape, site->dimensions);
    put_pose(file, site->position, site->quaternion);
    uk_xml_raw(file, "/>\n");
}

/* What belongs to each body. */
typedef struct outline {
    uk_by_body children, joints, geoms, sites;
    const double **sensed_axes; /* bodies: NULL where no sensor uses the inertial frame. */
} outline;

/* `tree` starts out zeroed, and is to be freed in any case. */
static bool find_outline(const uk_description *description, outline *tree) {
    const int count = description->bodies.count;
    tree->sensed_axes = (const double **)calloc((size_t)count + 1, sizeof *tree->sensed_axes);
    if (!tree->sensed_axes) {
        return false;
    }
    uk_mjcf_find_sensed_axes(description, tree->sensed_axes);
    return UK_LIST_BY_BODY(&tree->children, count, description->bodies, parent) &&
           UK_LIST_BY_BODY(&tree->joints, count, description->joints, body) &&
           UK_LIST_BY_BODY(&tree->geoms, count, description->geoms, body) &&
           UK_LIST_BY_BODY(&tree->sites, count, description->sites, body);
}

static void free_outline(outline *tree) {
    free(tree->children.firsts);
    free(tree->joints.firsts);
    free(tree->geoms.firsts);
    free(tree->sites.firsts);
    free((void *)tree->sensed_axes);
}

static void write_contents(FILE *file, int depth, const uk_description *description,
                           const outline *tree, int body) {
    for (int j = uk_first_of_body(&tree->joints, body); j >= 0; j = tree->joints.next[j]) {
        write_joint(file, depth, &description->joints.items[j]);
    }
    for (int g = uk_first_of_body(&tree->geoms, body); g >= 0; g = tree->geoms.next[g]) {
        write_geom(file, depth, &description->geoms.items[g]);
    }
    for (int s = uk_first_of_body(&tree->sites, body); s >= 0; s = tree->sites.next[s]) {
        write_site(file, depth, &description->sites.items[s]);
    }
}

static void open_body(FILE *file, int depth, const uk_body_spec *body, const double *sensed_axes) {
    uk_mjcf_open_tag(file, depth, "body", body->name);
    put_pose(file, body->position, body->quaternion);
    uk_mjcf_put_unless_zero(file, "gravcomp", &body->gravity_compensation, 1);
    uk_xml_raw(file, body->mocap ? " mocap=\"true\">\n" : ">\n");
    uk_mjcf_open_tag(file, depth + 1, "inertial", NULL);
    uk_xml_numbers(file, "pos", body->com, 3);
    uk_xml_number(file, "mass", body->mass);
    /* MuJoCo's fluid drags on a box along the axes in which the inertia is given, and sensors take
     * those for the inertial frame's. */
    double moments[3];
    const double *axes =
        uk_largest_magnitude(body->drag_box, 3) > 0 ? body->drag_quaternion : sensed_axes;
    if (axes && uk_moments_along(uk_quat_normalize(uk_quat_load(axes)), body->inertia, moments)) {
        uk_xml_numbers(file, "quat", axes, 4);
        uk_xml_numbers(file, "diaginertia", moments, 3);
    } else if (uk_largest_magnitude(body->inertia + 3, 3) == 0) {
        uk_xml_numbers(file, "diaginertia", body->inertia, 3);
    } else {
        uk_xml_numbers(file, "fullinertia", body->inertia, 6);
    }
    uk_xml_raw(file, "/>\n");
}

/* Depth first, from and to UK_WORLD. `ascent` becomes the number of bodies that end on the way. */
static int next_body(const uk_description *description, const outline *tree, int body,
                     int *ascent) {
    int next = uk_first_of_body(&tree->children, body);
    for (*ascent = 0; next < 0 && body != UK_WORLD; ++*ascent) {
        next = tree->children.next[body];
        body = description->bodies.items[body].parent;
    }
    return next < 0 ? UK_WORLD : next;
}

static uk_status write_bodies(FILE *file, const uk_description *description, const outline *tree,
                              uk_stop stop, uk_error *error) {
    int depth = 2;
    int body = UK_WORLD;
    do {
        UK_TRY(uk_check_saving(stop, error));
        if (body != UK_WORLD) {
            open_body(file, depth++, &description->bodies.items[body], tree->sensed_axes[body]);
        }
        write_contents(file, depth, description, tree, body);
        int ascent = 0;
        for (body = next_body(description, tree, body, &ascent); ascent > 0; ascent--) {
            (void)fprintf(file, "%*s</body>\n", 2 * --depth, "");
        }
    } while (body != UK_WORLD);
    return UK_OK;
}

/* In the order in which the joints are written, which need not be the model's. */
static uk_status put_joint_values(FILE *file, const uk_model *model, const outline *tree,
                                  bool is_qpos, const double *values, uk_stop stop,
                                  uk_error *error) {
    const uk_description *description = &model->description;
    const char *separator = is_qpos ? " qpos=\"" : " qvel=\"";
    int ascent = 0;
    for (int body = next_body(description, tree, UK_WORLD, &ascent); body != UK_WORLD;
         body = next_body(description, tree, body, &ascent)) {
        UK_TRY(uk_check_saving(stop, error));
        for (int j = uk_first_of_body(&tree->joints, body); j >= 0; j = tree->joints.next[j]) {
            const uk_joint_spec *joint = &description->joints.items[j];
            uk_xml_raw(file, separator);
            uk_xml_list(file, values + (is_qpos ? model->joints[j].qpos : model->joints[j].qvel),
                        is_qpos ? uk_joint_nq(joint->type) : uk_joint_nv(joint->type));
            separator = " ";
        }
    }
    uk_xml_raw(file, model->nv > 0 ? "\"" : "");
    return UK_OK;
}

static uk_status write_keyframe(FILE *file, const uk_model *model, const outline *tree,
                                const uk_keyframe *key, uk_stop stop, uk_error *error) {
    uk_mjcf_open_tag(file, 2, "key", key->name);
    UK_TRY(put_joint_values(file, model, tree, true, key->qpos, stop, error));
    UK_TRY(put_joint_values(file, model, tree, false, key->qvel, stop, error));
    uk_mjcf_put_unless_zero(file, "act", key->act, key->act_count);
    uk_mjcf_put_unless_zero(file, "ctrl", key->ctrl, key->ctrl_count);
    if (key->mpos_count > 0) {
        uk_xml_numbers(file, "mpos", key->mpos, key->mpos_count);
        uk_xml_numbers(file, "mquat", key->mquat, key->mquat_count);
    }
    uk_xml_raw(file, "/>\n");
    return UK_OK;
}

/* An MJCF pair takes nothing from its geoms, so it gets the coefficients that act. */
static void write_pair(FILE *file, const uk_model *model, int index) {
    const uk_pair_spec *pair = &model->description.pairs.items[index];
    const double sliding = uk_geoms_coefficient(model, pair->geoms, UK_FIELD_GEOM_FRICTION).value;
    const double spin = uk_geoms_coefficient(model, pair->geoms, UK_FIELD_GEOM_SPIN_FRICTION).value;
    const double roll = uk_geoms_coefficient(model, pair->geoms, UK_FIELD_GEOM_ROLL_FRICTION).value;
    (void)fprintf(file, "    <pair name=\"%d\" condim=\"%d\"", index,
                  uk_geoms_condim(model, pair->geoms));
    uk_xml_text(file, "geom1", model->description.geoms.items[pair->geoms[0]].name);
    uk_xml_text(file, "geom2", model->description.geoms.items[pair->geoms[1]].name);
    uk_xml_numbers(file, "friction",
                   (double[]){sliding, pair->cross_friction < 0 ? sliding : pair->cross_friction,
                              spin, roll, roll},
                   5);
    uk_xml_raw(file, "/>\n");
}

static uk_status write_contact_rules(FILE *file, const uk_model *model, uk_stop stop,
                                     uk_error *error) {
    const uk_description *description = &model->description;
    for (int p = 0; p < description->pairs.count; p++) {
        UK_TRY(uk_check_saving(stop, error));
        write_pair(file, model, p);
    }
    for (int e = 0; e < description->exclusions.count; e++) {
        uk_mjcf_open_tag(file, 2, "exclude", NULL);
        for (int side = 0; side < 2; side++) {
            const int body = description->exclusions.items[e].bodies[side];
            uk_xml_text(file, side ? "body2" : "body1", uk_xml_body_name(description, body));
        }
        uk_xml_raw(file, "/>\n");
    }
    return UK_OK;
}

static void open_custom(FILE *file, const char *tag, uk_custom_name name) {
    (void)fprintf(file, "    <%s name=\"%s.", tag, name.kind);
    uk_xml_escaped(file, name.object);
    (void)fprintf(file, ".%s\"", name.field);
}

void uk_mjcf_write_numeric(FILE *file, uk_custom_name name, const double *values, int count) {
    open_custom(file, "numeric", name);
    uk_xml_numbers(file, "data", values, count);
    uk_xml_raw(file, "/>\n");
}

void uk_mjcf_write_text(FILE *file, uk_custom_name name, const char *text) {
    open_custom(file, "text", name);
    uk_xml_text(file, "data", text);
    uk_xml_raw(file, "/>\n");
}

static void write_body_custom(FILE *file, const uk_description *description) {
    for (int b = 0; b < description->bodies.count; b++) {
        const uk_body_spec *body = &description->bodies.items[b];
        double box[7];
        memcpy(box, body->drag_box, sizeof body->drag_box);
        memcpy(box + 3, body->drag_quaternion, sizeof body->drag_quaternion);
        if (uk_largest_magnitude(box, 3) > 0) {
            uk_mjcf_write_numeric(file, (uk_custom_name){"body", body->name, "drag_box"}, box, 7);
        }
    }
    for (int i = 0; i < description->fixed_joints.count; i++) {
        const uk_fixed_joint_spec *weld = &description->fixed_joints.items[i];
        uk_mjcf_write_text(
            file,
            (uk_custom_name){"body", uk_xml_body_name(description, weld->body), "fixed_joint"},
            weld->name);
    }
}

static void write_custom(FILE *file, const uk_description *description) {
    for (int g = 0; g < description->geoms.count; g++) {
        const uk_geom_spec *geom = &description->geoms.items[g];
        if (geom->restitution > 0) {
            uk_mjcf_write_numeric(file, (uk_custom_name){"geom", geom->name, "restitution"},
                                  &geom->restitution, 1);
        }
        if (uk_largest_magnitude(geom->friction_axis, 3) > 0) {
            uk_mjcf_write_numeric(file, (uk_custom_name){"geom", geom->name, "friction_axis"},
                                  geom->friction_axis, 3);
            uk_mjcf_write_numeric(file, (uk_custom_name){"geom", geom->name, "cross_friction"},
                                  &geom->cross_friction, 1);
        }
        if (uk_largest_magnitude(geom->surface_velocity, 6) > 0) {
            uk_mjcf_write_numeric(file, (uk_custom_name){"geom", geom->name, "surface_velocity"},
                                  geom->surface_velocity, 6);
        }
        if (geom->shape == UK_SHAPE_CONE) {
            uk_mjcf_write_text(file, (uk_custom_name){"geom", geom->name, "shape"}, "cone");
        }
    }
    for (int p = 0; p < description->pairs.count; p++) {
        if (description->pairs.items[p].restitution >= 0) {
            (void)fprintf(file, "    <numeric name=\"pair.%d.restitution\"", p);
            uk_xml_number(file, "data", description->pairs.items[p].restitution);
            uk_xml_raw(file, "/>\n");
        }
    }
    uk_xml_raw(file, description->options.pyramid_cone
                         ? "    <numeric name=\"pyramid_cone\" data=\"1\"/>\n"
                         : "");
}

static uk_status write_model(const uk_model *model, const outline *tree, FILE *file, uk_stop stop,
                             uk_error *error) {
    const uk_description *description = &model->description;
    const uk_builder_options *options = &description->options;
    for (int b = 0; b < description->bodies.count; b++) {
        if (!uk_inertia_is_possible(description->bodies.items[b].inertia)) {
            return UK_FAIL(error, UK_BAD_MODEL,
                           "MJCF cannot hold the inertia of body \"%s\", which fits no real body",
                           description->bodies.items[b].name);
        }
    }
    uk_xml_raw(file, "<mujoco>\n  <compiler angle=\"radian\" autolimits=\"true\" "
                     "inertiafromgeom=\"false\"/>\n  <option");
    uk_xml_number(file, "timestep", options->timestep);
    uk_xml_numbers(file, "gravity", options->gravity, 3);
    uk_mjcf_put_unless_zero(file, "density", &options->density, 1);
    uk_mjcf_put_unless_zero(file, "viscosity", &options->viscosity, 1);
    uk_mjcf_put_unless_zero(file, "wind", options->wind, 3);
    (void)fprintf(file,
                  ">\n    <flag contact=\"%s\" filterparent=\"%s\"/>\n  </option>\n  <asset>\n",
                  options->no_contact ? "disable" : "enable",
                  options->parents_collide ? "disable" : "enable");
    for (int g = 0; g < description->geoms.count; g++) {
        if (description->geoms.items[g].mesh) {
            UK_TRY(write_mesh(file, &description->geoms.items[g], stop, error));
        }
    }
    uk_xml_raw(file, "  </asset>\n  <worldbody>\n");
    UK_TRY(write_bodies(file, description, tree, stop, error));
    uk_xml_raw(file, "  </worldbody>\n  <contact>\n");
    UK_TRY(write_contact_rules(file, model, stop, error));
    uk_xml_raw(file, "  </contact>\n");
    UK_TRY(uk_mjcf_write_mechanism(model, file, stop, error));
    UK_TRY(uk_mjcf_write_sensors(description, file, error));
    uk_xml_raw(file, "  <keyframe>\n");
    for (int k = 0; k < description->keyframes.count; k++) {
        UK_TRY(write_keyframe(file, model, tree, &description->keyframes.items[k], stop, error));
    }
    uk_xml_raw(file, "  </keyframe>\n  <custom>\n");
    write_body_custom(file, description);
    write_custom(file, description);
    uk_mjcf_write_mechanism_custom(description, file);
    uk_xml_raw(file, "  </custom>\n</mujoco>\n");
    return UK_OK;
}

uk_status uk_write_mjcf(const uk_model *model, FILE *file, uk_stop stop, uk_error *error) {
    outline tree = {0};
    const uk_status status = find_outline(&model->description, &tree)
                                 ? write_model(model, &tree, file, stop, error)
                                 : UK_FAIL_MEMORY(error);
    free_outline(&tree);
    return status;
}
