/* A model as URDF. The timestep and the ground are options of the loader, and are left to it. */
#include <string.h>

#include "src/export/model_file.h"
#include "src/export/urdf_limits.h"
#include "src/geometry/mesh.h"
#include "src/model/unit.h"
#include "src/support/error.h"

/* With R = Rz(yaw) Ry(pitch) Rx(roll), the half angles' sum and difference are each one arctangent,
 * which stays exact at a pitch of 90 degrees. */
static void write_origin(FILE *file, const double *position, const double *quaternion) {
    const uk_quat q = uk_quat_load(quaternion);
    const double sum = atan2(q.z + q.x, q.w - q.y);
    const double difference = atan2(q.z - q.x, q.w + q.y);
    const double pitch =
        2 * atan2(hypot(q.z - q.x, q.w + q.y), hypot(q.z + q.x, q.w - q.y)) - asin(1);
    uk_xml_raw(file, "<origin");
    uk_xml_numbers(file, "xyz", position, 3);
    uk_xml_numbers(file, "rpy", (double[]){sum - difference, pitch, sum + difference}, 3);
    uk_xml_raw(file, "/>");
}

static uk_status print_obj(const uk_soup *soup, FILE *file, uk_stop stop, uk_error *error) {
    for (int v = 0; v < soup->vertices.count; v++) {
        UK_TRY(uk_check_saving_mesh(stop, v, error));
        const uk_vec3 vertex = soup->vertices.items[v];
        (void)fprintf(file, "v %.17g %.17g %.17g\n", vertex.x, vertex.y, vertex.z);
    }
    /* A hull may have no triangles, but a reader keeps only the vertices that some face uses. */
    const bool has_faces = soup->triangles.count > 0;
    for (int t = 0; t < (has_faces ? soup->triangles.count : soup->vertices.count - 2); t++) {
        UK_TRY(uk_check_saving_mesh(stop, t, error));
        const uk_corners face =
            has_faces ? soup->triangles.items[t] : (uk_corners){{t, t + 1, t + 2}};
        (void)fprintf(file, "f %d %d %d\n", face.at[0] + 1, face.at[1] + 1, face.at[2] + 1);
    }
    return UK_OK;
}

static uk_status write_obj(const uk_mesh *mesh, const char *path, uk_side_files *meshes,
                           uk_stop stop, uk_error *error) {
    if (!UK_RESERVE(meshes->files, meshes->files.count + 1)) {
        return UK_FAIL_MEMORY(error);
    }
    uk_whole_file *file = &meshes->files.items[meshes->files.count];
    UK_TRY(uk_whole_file_open(path, file, error));
    meshes->files.count++;
    return uk_whole_file_finish(file, print_obj(uk_mesh_soup(mesh), file->stream, stop, error),
                                error);
}

typedef struct writer {
    const uk_description *description;
    const char *path;
    FILE *file;
    uk_side_files *meshes;
    uk_stop stop;
} writer;

static uk_status write_mesh(writer *out, const uk_visual_spec *shape, uk_error *error) {
    uk_xml_raw(out->file, "<mesh");
    if (!shape->mesh) {
        uk_xml_text(out->file, "filename", shape->mesh_path);
        uk_xml_numbers(out->file, "scale", shape->mesh_scale, 3);
        return UK_OK;
    }
    const size_t size = strlen(out->path) + sizeof ".2147483647.obj";
    char *path = uk_pool_take(&out->meshes->paths, size);
    if (!path) {
        return UK_FAIL_MEMORY(error);
    }
    (void)snprintf(path, size, "%s.%d.obj", out->path, out->meshes->files.count);
    const char *slash = strrchr(path, '/');
    uk_xml_text(out->file, "filename", slash ? slash + 1 : path);
    return write_obj(shape->mesh, path, out->meshes, out->stop, error);
}

static uk_status write_shape(writer *out, const uk_visual_spec *shape, uk_error *error) {
    FILE *file = out->file;
    const double *size = shape->dimensions;
    write_origin(file, shape->position, shape->quaternion);
    uk_xml_raw(file, "<geometry>");
    switch (shape->shape) {
    case UK_SHAPE_BOX:
        uk_xml_raw(file, "<box");
        uk_xml_numbers(file, "size", (double[]){2 * size[0], 2 * size[1], 2 * size[2]}, 3);
        break;
    case UK_SHAPE_ELLIPSOID:
        (void)fprintf(file, "<drake:ellipsoid a=\"%.17g\" b=\"%.17g\" c=\"%.17g\"", size[0],
                      size[1], size[2]);
        break;
    case UK_SHAPE_SPHERE:
        uk_xml_raw(file, "<sphere");
        uk_xml_number(file, "radius", size[0]);
        break;
    case UK_SHAPE_CAPSULE:
    case UK_SHAPE_CYLINDER:
        uk_xml_raw(file, shape->shape == UK_SHAPE_CAPSULE ? "<capsule" : "<cylinder");
        uk_xml_number(file, "radius", size[0]);
        uk_xml_number(file, "length", 2 * size[1]);
        break;
    default:
        UK_TRY(write_mesh(out, shape, error));
    }
    uk_xml_raw(file, "/></geometry>");
    return UK_OK;
}

static bool can_write(const uk_visual_spec *shape) {
    const bool is_mesh = shape->shape == UK_SHAPE_MESH || shape->shape == UK_SHAPE_CONCAVE_MESH;
    return is_mesh ? shape->mesh || shape->mesh_path
                   : shape->shape != UK_SHAPE_PLANE && shape->shape != UK_SHAPE_CONE;
}

static uk_status write_visual(writer *out, const uk_visual_spec *shape, uk_error *error) {
    if (!can_write(shape)) {
        return UK_OK;
    }
    uk_xml_raw(out->file, "    <visual>");
    UK_TRY(write_shape(out, shape, error));
    if (uk_largest_magnitude(shape->rgba, 4) > 0) {
        uk_xml_raw(out->file, "<material name=\"\"><color");
        uk_xml_numbers(out->file, "rgba", shape->rgba, 4);
        uk_xml_raw(out->file, "/></material>");
    }
    uk_xml_raw(out->file, "</visual>\n");
    return UK_OK;
}

static uk_status write_geom(writer *out, const uk_geom_spec *geom, uk_error *error) {
    uk_visual_spec shape = {.shape = geom->shape, .mesh = geom->mesh};
    memcpy(shape.dimensions, geom->dimensions, sizeof shape.dimensions);
    memcpy(shape.position, geom->position, sizeof shape.position);
    memcpy(shape.quaternion, geom->quaternion, sizeof shape.quaternion);
    memcpy(shape.rgba, geom->rgba, sizeof shape.rgba);
    if (!uk_urdf_collides(geom) || !can_write(&shape)) {
        return write_visual(out, &shape, error);
    }
    uk_xml_raw(out->file, "    <collision");
    uk_xml_text(out->file, "name", geom->name);
    uk_xml_raw(out->file,
               geom->shape == UK_SHAPE_CONCAVE_MESH ? " concave=\"yes\">\n      " : ">\n      ");
    UK_TRY(write_shape(out, &shape, error));
    uk_xml_raw(out->file, "\n      <drake:proximity_properties><drake:mu_dynamic");
    uk_xml_number(out->file, "value", geom->friction);
    uk_xml_raw(out->file, "/></drake:proximity_properties>\n    </collision>\n");
    return UK_OK;
}

static void write_inertial(FILE *file, const uk_body_spec *body) {
    static const char *const names[] = {"ixx", "iyy", "izz", "ixy", "ixz", "iyz"};
    uk_xml_raw(file, "    <inertial>\n      <origin");
    uk_xml_numbers(file, "xyz", body->com, 3);
    uk_xml_raw(file, "/><mass");
    uk_xml_number(file, "value", body->mass);
    uk_xml_raw(file, "/>\n      <inertia");
    for (int e = 0; e < 6; e++) {
        uk_xml_number(file, names[e], body->inertia[e]);
    }
    uk_xml_raw(file, "/>\n    </inertial>\n");
}

static uk_status write_link(writer *out, int body, uk_error *error) {
    const uk_description *description = out->description;
    uk_xml_raw(out->file, "  <link");
    uk_xml_text(out->file, "name", uk_xml_body_name(description, body));
    uk_xml_raw(out->file, ">\n");
    if (body != UK_WORLD) {
        write_inertial(out->file, &description->bodies.items[body]);
    }
    for (int g = 0; g < description->geoms.count; g++) {
        const uk_geom_spec *geom = &description->geoms.items[g];
        UK_TRY(geom->body == body ? write_geom(out, geom, error) : UK_OK);
    }
    for (int v = 0; v < description->visuals.count; v++) {
        const uk_visual_spec *visual = &description->visuals.items[v];
        UK_TRY(visual->body == body ? write_visual(out, visual, error) : UK_OK);
    }
    uk_xml_raw(out->file, "  </link>\n");
    return UK_OK;
}

/* Follows the joint's name. `to_zero` takes the body from its pose to where its joint reads 0. */
static void write_attachment(const writer *out, const char *type, int child, uk_pose to_zero) {
    const uk_body_spec *body = &out->description->bodies.items[child];
    (void)fprintf(out->file, " type=\"%s\">\n    <parent", type);
    uk_xml_text(out->file, "link", uk_xml_body_name(out->description, body->parent));
    uk_xml_raw(out->file, "/><child");
    uk_xml_text(out->file, "link", body->name);
    uk_xml_raw(out->file, "/>");
    const uk_pose pose = uk_pose_multiply(uk_pose_load(body->position, body->quaternion), to_zero);
    double position[3];
    double quaternion[4];
    uk_vec3_store(pose.position, position);
    uk_quat_store(pose.rotation, quaternion);
    write_origin(out->file, position, quaternion);
}

static void write_mimic(const writer *out, const uk_closure_spec *coupling) {
    const double multiplier = coupling->coefficients[1];
    uk_xml_raw(out->file, "/>\n    <mimic");
    uk_xml_text(out->file, "joint", out->description->joints.items[coupling->parent].name);
    uk_xml_number(out->file, "multiplier", multiplier);
    uk_xml_number(out->file, "offset",
                  coupling->references[0] + coupling->coefficients[0] -
                      multiplier * coupling->references[1]);
}

static void write_joint(const writer *out, int index) {
    static const char *const types[] = {"revolute", "prismatic", "spherical", "floating"};
    const uk_description *description = out->description;
    const uk_joint_spec *joint = &description->joints.items[index];
    FILE *file = out->file;
    uk_xml_raw(file, "  <joint");
    uk_xml_text(file, "name", joint->name);
    const uk_vec3 back = uk_vec3_scale(-joint->reference, uk_vec3_load(joint->axis));
    write_attachment(
        out, joint->type == UK_JOINT_HINGE && !joint->limited ? "continuous" : types[joint->type],
        joint->body,
        joint->type == UK_JOINT_SLIDE ? (uk_pose){back, {.w = 1}}
                                      : (uk_pose){.rotation = uk_quat_exp(back)});
    uk_xml_raw(file, "\n    <dynamics");
    uk_xml_number(file, "damping", joint->damping);
    uk_xml_number(file, "friction", joint->friction_loss);
    if (uk_joint_nv(joint->type) == 1) {
        uk_xml_raw(file, "/><axis");
        uk_xml_numbers(file, "xyz", joint->axis, 3);
        double effort = 0;
        for (int a = 0; a < description->actuators.count; a++) {
            const uk_actuator_spec *motor = &description->actuators.items[a];
            effort = motor->joint == index && motor->ctrl_limited ? motor->ctrl_range[1] : effort;
        }
        uk_xml_raw(file, "/><limit velocity=\"0\"");
        uk_xml_number(file, "effort", effort);
        for (int end = 0; joint->limited && end < 2; end++) {
            uk_xml_number(file, end ? "upper" : "lower", joint->range[end]);
        }
    }
    if (uk_urdf_mimic_of(description, index)) {
        write_mimic(out, uk_urdf_mimic_of(description, index));
    }
    uk_xml_raw(file, "/>\n  </joint>\n");
}

static uk_status write_welds(const writer *out, uk_error *error) {
    const uk_description *description = out->description;
    for (int b = 0; b < description->bodies.count; b++) {
        UK_TRY(uk_check_saving(out->stop, error));
        bool has_joint = false;
        for (int j = 0; j < description->joints.count; j++) {
            has_joint = has_joint || description->joints.items[j].body == b;
        }
        const char *name = NULL;
        for (int i = 0; i < description->fixed_joints.count; i++) {
            const uk_fixed_joint_spec *weld = &description->fixed_joints.items[i];
            name = weld->body == b ? weld->name : name;
        }
        if (!has_joint) {
            uk_xml_raw(out->file, "  <joint name=\"");
            uk_xml_escaped(out->file, name ? name : description->bodies.items[b].name);
            uk_xml_raw(out->file, name ? "\"" : "_weld\"");
            write_attachment(out, "fixed", b, (uk_pose){.rotation.w = 1});
            uk_xml_raw(out->file, "\n  </joint>\n");
        }
    }
    return UK_OK;
}

uk_status uk_write_urdf(const uk_model *model, const char *path, FILE *file, uk_side_files *meshes,
                        uk_stop stop, uk_error *error) {
    UK_TRY(uk_urdf_check(model, stop, error));
    writer out = {.description = &model->description,
                  .path = path,
                  .file = file,
                  .meshes = meshes,
                  .stop = stop};
    uk_xml_raw(
        file,
        "<?xml version=\"1.0\"?>\n<robot name=\"model\" xmlns:drake=\"http://drake.mit.edu\">\n");
    for (int body = UK_WORLD; body < model->description.bodies.count; body++) {
        UK_TRY(uk_check_saving(stop, error));
        UK_TRY(write_link(&out, body, error));
    }
    for (int j = 0; j < model->description.joints.count; j++) {
        UK_TRY(uk_check_saving(stop, error));
        write_joint(&out, j);
    }
    UK_TRY(write_welds(&out, error));
    uk_xml_raw(file, "</robot>\n");
    return UK_OK;
}
