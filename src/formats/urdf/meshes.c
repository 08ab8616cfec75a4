/* A collision's `mesh`. */
#include "src/formats/meshes.h"
#include "src/formats/paths.h"
#include "src/formats/urdf/internal.h"

/* A URDF that was prepared for MuJoCo says where its meshes are. Leaves `path` if it does not. */
static uk_status try_mujoco_folder(uk_reader *reader, const char *name, const char **path) {
    const uk_element *compiler =
        uk_element_child(uk_element_child(reader->root, "mujoco"), "compiler");
    const char *folder = uk_element_attribute(compiler, "meshdir");
    folder = folder ? folder : uk_element_attribute(compiler, "assetdir");
    const char *names[] = {name, uk_base_name(name)};
    for (size_t i = 0; folder && i < UK_COUNT_OF(names) && !uk_file_exists(*path); i++) {
        UK_TRY(uk_path_from_model(reader, folder, names[i], path));
    }
    return UK_OK;
}

static uk_status find_original(uk_reader *reader, const uk_element *element, const char *name,
                               const uk_mesh **mesh) {
    *mesh = uk_reader_given_mesh(reader, name);
    *mesh = *mesh ? *mesh : uk_reader_given_mesh(reader, uk_base_name(name));
    if (*mesh) {
        return UK_OK;
    }
    const char *path = NULL;
    UK_TRY(uk_path_from_uri(reader, name, &path));
    UK_TRY(try_mujoco_folder(reader, name, &path));
    return path ? uk_reader_load_mesh(reader, element, name, path, mesh)
                : UK_REFUSE(reader, element,
                            "\"%s\" is not found; add the folder that holds its package to the "
                            "package paths",
                            name);
}

/* Published files also give one number for all three axes. */
static uk_status read_scale(const uk_reader *reader, const uk_element *element, double *scale) {
    const char *text = uk_element_attribute(element, "scale");
    if (!text || uk_word_count(text) != 1) {
        return uk_read_vector(reader, element, "scale", 3, scale);
    }
    UK_TRY(uk_read_number(reader, element, "scale", UK_FINITE, scale));
    scale[2] = scale[1] = scale[0];
    return UK_OK;
}

/* Bullet marks a collision as concave, and Drake a mesh as convex. */
static bool is_concave(const uk_reader *reader, const uk_element *mesh) {
    const char *marked = uk_element_attribute(mesh->parent->parent, "concave");
    return (marked && uk_has_word("yes true 1", marked)) ||
           (reader->options.concave_meshes && !uk_element_child(mesh, "drake:declare_convex"));
}

uk_status uk_urdf_read_mesh(uk_reader *reader, const uk_element *element, uk_geom_spec *geom) {
    UK_TRY(uk_require_attribute(reader, element, "filename"));
    uk_mesh_options options = UK_MESH_OPTIONS_INIT;
    options.name = uk_element_attribute(element, "filename");
    UK_TRY(read_scale(reader, element, options.scale));
    UK_TRY(find_original(reader, element, options.name, &geom->mesh));
    const double *scale = options.scale;
    if (scale[0] != 1 || scale[1] != 1 || scale[2] != 1 || !uk_mesh_name(geom->mesh)) {
        const uk_pose identity = {.rotation = {.w = 1}};
        UK_TRY(uk_reader_adapt_mesh(reader, element, geom->mesh, identity, options, &geom->mesh));
    }
    return is_concave(reader, element) ? uk_reader_make_concave(reader, element, geom) : UK_OK;
}
