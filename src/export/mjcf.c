/* A model as MJCF, with every value spelled out and the meshes inside. */
#include <stdlib.h>

#include "src/export/model_file.h"
#include "src/model/materials.h"
#include "src/model/objects.h"
#include "src/model/unit.h"
#include "src/model/validate.h"
#include "src/support/error.h"

static void open_tag(FILE *file, int depth, const char *tag, const char *name) {
    (void)fprintf(file, "%*s<%s", 2 * depth, "", tag);
    if (name) {
        uk_xml_text(file, "name", name);
    }
}

static void put_unless_zero(FILE *file, const char *name, const double *values, int count) {
    if (uk_largest_magnitude(values, count) > 0) {
        uk_xml_numbers(file, name, values, count);
    }
}

static void put_pose(FILE *file, const double *position, const double *quaternion) {
    put_unless_zero(file, "pos", position, 3);
    if (quaternion[0] != 1 || uk_largest_magnitude(quaternion + 1, 3) > 0) {
        uk_xml_numbers(file, "quat", quaternion, 4);
    }
}

static bool lacks_its_mesh(const uk_geom_spec *geom) {
    return uk_shape_takes_mesh(geom->shape) && !geom->mesh;
}

static uk_status write_mesh(FILE *file, const uk_geom_spec *geom, uk_error *error) {
    const int coordinates = 3 * uk_mesh_vertex_count(geom->mesh);
    const int corners = 3 * uk_mesh_triangle_count(geom->mesh);
    double *vertices = malloc((size_t)coordinates * sizeof(double) + (size_t)corners * sizeof(int));
    if (!vertices) {
        return UK_FAIL_MEMORY(error);
    }
    int *triangles = (int *)(vertices + coordinates);
    uk_mesh_vertices(geom->mesh, vertices);
    uk_mesh_triangles(geom->mesh, triangles);
    open_tag(file, 2, "mesh", geom->name);
    uk_xml_numbers(file, "vertex", vertices, coordinates);
    for (int i = 0; i < corners; i++) {
        (void)fprintf(file, "%s%d%s", i == 0 ? " face=\"" : " ", triangles[i],
                      i + 1 == corners ? "\"" : "");
    }
    uk_xml_raw(file, "/>\n");
    free(vertices);
    return UK_OK;
}

/* A mesh geom that has no mesh becomes a speck that touches nothing, and so keeps its number. */
static void write_geom(FILE *file, int depth, const uk_geom_spec *geom) {
    static const char *const types[] = {
        [UK_SHAPE_SPHERE] = "sphere",     [UK_SHAPE_CAPSULE] = "capsule",
        [UK_SHAPE_CYLINDER] = "cylinder", [UK_SHAPE_BOX] = "box",
        [UK_SHAPE_PLANE] = "plane",       [UK_SHAPE_ELLIPSOID] = "ellipsoid",
        [UK_SHAPE_MESH] = "mesh",         [UK_SHAPE_CONCAVE_MESH] = "sdf",
        [UK_SHAPE_CONE] = "cylinder"};
    open_tag(file, depth, "geom", geom->name);
    if (lacks_its_mesh(geom)) {
        uk_xml_raw(file, " size=\"1e-6\" contype=\"0\" conaffinity=\"0\"/>\n");
        return;
    }
    uk_xml_text(file, "type", types[geom->shape]);
    const double *size = geom->dimensions;
    if (geom->mesh) {
        uk_xml_text(file, "mesh", geom->name);
    } else if (geom->shape == UK_SHAPE_PLANE) {
        uk_xml_numbers(file, "size", (double[]){size[0], size[1], size[2] > 0 ? size[2] : 1}, 3);
    } else {
        uk_xml_numbers(file, "size", size, uk_shape_dimension_count(geom->shape));
    }
    put_pose(file, geom->position, geom->quaternion);
    uk_xml_numbers(file, "friction",
                   (double[]){geom->friction, geom->spin_friction, geom->roll_friction}, 3);
    (void)fprintf(file, " condim=\"%d\" contype=\"%d\" conaffinity=\"%d\"", geom->condim,
                  (int)geom->contype, (int)geom->conaffinity);
    put_unless_zero(file, "priority", (double[]){geom->priority}, 1);
    put_unless_zero(file, "rgba", geom->rgba, 4);
    uk_xml_raw(file, "/>\n");
}

static void write_joint(FILE *file, int depth, const uk_joint_spec *joint) {
    static const char *const types[] = {"hinge", "slide", "ball", "free"};
    open_tag(file, depth, "joint", joint->name);
    uk_xml_text(file, "type", types[joint->type]);
    put_unless_zero(file, "pos", joint->position, 3);
    if (uk_joint_nv(joint->type) == 1) {
        uk_xml_numbers(file, "axis", joint->axis, 3);
        put_unless_zero(file, "ref", &joint->reference, 1);
        put_unless_zero(file, "springref", &joint->spring_reference, 1);
    }
    if (joint->limited) {
        uk_xml_numbers(file, "range", joint->range, 2);
    }
    put_unless_zero(file, "stiffness", &joint->stiffness, 1);
    put_unless_zero(file, "damping", &joint->damping, 1);
    put_unless_zero(file, "armature", &joint->armature, 1);
    put_unless_zero(file, "frictionloss", &joint->friction_loss, 1);
    uk_xml_raw(file, "/>\n");
}

static void write_contents(FILE *file, int depth, const uk_description *description, int body) {
    for (int j = 0; j < description->joints.count; j++) {
        if (description->joints.items[j].body == body) {
            write_joint(file, depth, &description->joints.items[j]);
        }
    }
    for (int g = 0; g < description->geoms.count; g++) {
        if (description->geoms.items[g].body == body) {
            write_geom(file, depth, &description->geoms.items[g]);
        }
    }
}

static void open_body(FILE *file, int depth, const uk_body_spec *body) {
    open_tag(file, depth, "body", body->name);
    put_pose(file, body->position, body->quaternion);
    uk_xml_raw(file, ">\n");
    open_tag(file, depth + 1, "inertial", NULL);
    uk_xml_numbers(file, "pos", body->com, 3);
    uk_xml_number(file, "mass", body->mass);
    const bool is_diagonal = uk_largest_magnitude(body->inertia + 3, 3) == 0;
    uk_xml_numbers(file, is_diagonal ? "diaginertia" : "fullinertia", body->inertia,
                   is_diagonal ? 3 : 6);
    uk_xml_raw(file, "/>\n");
}

/* Depth first, without recursion: after a body's subtree, the search goes on behind its number. */
static void write_bodies(FILE *file, const uk_description *description) {
    write_contents(file, 2, description, UK_WORLD);
    int parent = UK_WORLD;
    int depth = 2;
    for (int next = 0; next < description->bodies.count || parent != UK_WORLD; next++) {
        if (next == description->bodies.count) {
            (void)fprintf(file, "%*s</body>\n", 2 * --depth, "");
            next = parent;
            parent = description->bodies.items[parent].parent;
        } else if (description->bodies.items[next].parent == parent) {
            open_body(file, depth++, &description->bodies.items[next]);
            write_contents(file, depth, description, next);
            parent = next;
            next = -1;
        }
    }
}

static uk_status write_actuator(FILE *file, const uk_description *description,
                                const uk_actuator_spec *actuator, uk_error *error) {
    static const char *const tags[] = {"motor", "position", "velocity"};
    if (description->joints.count == 0) {
        return UK_FAIL(error, UK_BAD_MODEL,
                       "MJCF cannot hold actuator \"%s\", as there is no joint", actuator->name);
    }
    const bool is_idle = actuator->joint < 0;
    open_tag(file, 2, tags[is_idle ? UK_ACTUATOR_MOTOR : actuator->type], actuator->name);
    uk_xml_text(file, "joint", description->joints.items[is_idle ? 0 : actuator->joint].name);
    uk_xml_numbers(file, "gear", is_idle ? (double[]){0} : actuator->gear,
                   uk_actuator_gear_count(description, actuator));
    if (!is_idle && uk_actuator_has_kp(actuator->type)) {
        uk_xml_number(file, "kp", actuator->kp);
    }
    if (!is_idle && uk_actuator_has_kv(actuator->type)) {
        uk_xml_number(file, "kv", actuator->kv);
    }
    if (actuator->ctrl_limited) {
        uk_xml_numbers(file, "ctrlrange", actuator->ctrl_range, 2);
    }
    if (actuator->force_limited) {
        uk_xml_numbers(file, "forcerange", actuator->force_range, 2);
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

static void write_contact_rules(FILE *file, const uk_model *model) {
    const uk_description *description = &model->description;
    for (int p = 0; p < description->pairs.count; p++) {
        write_pair(file, model, p);
    }
    for (int e = 0; e < description->exclusions.count; e++) {
        open_tag(file, 2, "exclude", NULL);
        for (int side = 0; side < 2; side++) {
            const int body = description->exclusions.items[e].bodies[side];
            uk_xml_text(file, side ? "body2" : "body1",
                        body == UK_WORLD ? "world" : description->bodies.items[body].name);
        }
        uk_xml_raw(file, "/>\n");
    }
}

static void open_custom(FILE *file, const char *tag, const uk_geom_spec *geom, const char *field) {
    (void)fprintf(file, "    <%s name=\"geom.", tag);
    uk_xml_escaped(file, geom->name);
    (void)fprintf(file, ".%s\"", field);
}

static void write_numeric(FILE *file, const uk_geom_spec *geom, const char *field,
                          const double *values, int count) {
    open_custom(file, "numeric", geom, field);
    uk_xml_numbers(file, "data", values, count);
    uk_xml_raw(file, "/>\n");
}

static void write_custom(FILE *file, const uk_description *description) {
    for (int g = 0; g < description->geoms.count; g++) {
        const uk_geom_spec *geom = &description->geoms.items[g];
        if (geom->restitution > 0) {
            write_numeric(file, geom, "restitution", &geom->restitution, 1);
        }
        if (uk_largest_magnitude(geom->friction_axis, 3) > 0) {
            write_numeric(file, geom, "friction_axis", geom->friction_axis, 3);
            write_numeric(file, geom, "cross_friction", &geom->cross_friction, 1);
        }
        if (uk_largest_magnitude(geom->surface_velocity, 6) > 0) {
            write_numeric(file, geom, "surface_velocity", geom->surface_velocity, 6);
        }
        if (geom->shape == UK_SHAPE_CONE) {
            open_custom(file, "text", geom, "shape");
            uk_xml_raw(file, " data=\"cone\"/>\n");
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

uk_status uk_write_mjcf(const uk_model *model, FILE *file, uk_error *error) {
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
    (void)fprintf(file,
                  ">\n    <flag contact=\"%s\" filterparent=\"%s\"/>\n  </option>\n  <asset>\n",
                  options->no_contact ? "disable" : "enable",
                  options->parents_collide ? "disable" : "enable");
    for (int g = 0; g < description->geoms.count; g++) {
        if (description->geoms.items[g].mesh) {
            UK_TRY(write_mesh(file, &description->geoms.items[g], error));
        }
    }
    uk_xml_raw(file, "  </asset>\n  <worldbody>\n");
    write_bodies(file, description);
    uk_xml_raw(file, "  </worldbody>\n  <contact>\n");
    write_contact_rules(file, model);
    uk_xml_raw(file, "  </contact>\n  <actuator>\n");
    for (int a = 0; a < description->actuators.count; a++) {
        UK_TRY(write_actuator(file, description, &description->actuators.items[a], error));
    }
    uk_xml_raw(file, "  </actuator>\n  <custom>\n");
    write_custom(file, description);
    uk_xml_raw(file, "  </custom>\n</mujoco>\n");
    return UK_OK;
}
